"""Prints the seconds and the results of the reference's HOG job, imports aside: FOLDER."""

import json
import sys

from photo_study import hog, listing, timed


def main() -> None:
    train, test = (listing(f"{sys.argv[1]}/{split}") for split in ("train", "test"))
    results, seconds = timed(lambda: hog(*train, *test))
    print(json.dumps({"seconds": seconds, **results}))


if __name__ == "__main__":
    main()
