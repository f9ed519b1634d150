"""Times the package's `predict` on one array and on a list of them: MODEL PICTURES_NPY SINGLES."""

import json
import sys

import numpy as np
from stopwatch import fastest

import ocellus

# Brief work is repeated for about so many seconds.
PATIENCE = 0.5


def main() -> None:
    model, pictures, singles = ocellus.load(sys.argv[1]), list(np.load(sys.argv[2])), int(sys.argv[3])

    def one_by_one() -> None:
        for picture in pictures[:singles]:
            model.predict(picture)

    repeats = int(PATIENCE / fastest(1, one_by_one)[0]) + 1
    one, together = fastest(repeats, one_by_one)[0], fastest(repeats, lambda: len(model.predict(pictures)))[0]
    print(json.dumps({"one": one / singles, "all": together, "repeats": repeats}))


if __name__ == "__main__":
    main()
