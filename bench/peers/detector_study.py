"""Runs one command of the reference's detectors.py, with the same arguments, and prints its result as JSON."""

import json
import sys

import detectors


def main() -> None:
    command, *arguments = sys.argv[1:]
    if command == "score":
        truth, found, iou = arguments
        boxes = detectors.read_boxes(truth), detectors.read_boxes(found)
        result = detectors.score(*boxes, float(iou))
    else:
        job = {"run": detectors.run, "train-dlib": detectors.train_dlib}[command]
        result = {"seconds": job(*arguments)}
    print(json.dumps(result))


if __name__ == "__main__":
    main()
