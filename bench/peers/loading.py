"""Times the reference's fast Pillow path on the JPEG files below FOLDER."""

import json
import sys
import timeit
from pathlib import Path

import photo_study


def main() -> None:
    folder = Path(sys.argv[1])

    def load() -> None:
        photo_study.squares(sorted(folder.rglob("*.jpg")))

    print(json.dumps({"seconds": min(timeit.repeat(load, number=1, repeat=3))}))


if __name__ == "__main__":
    main()
