"""Runs the reference's DINOv2 job from photos to a scored model, and prints its results: FOLDER."""

import json
import sys

import photo_study


def main() -> None:
    (folder,) = sys.argv[1:]
    splits = [
        *photo_study.listing(f"{folder}/train"),
        *photo_study.listing(f"{folder}/test"),
    ]
    print(json.dumps(photo_study.dinov2(*splits)))


if __name__ == "__main__":
    main()
