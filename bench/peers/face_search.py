"""Runs one job of the reference's face study, and prints its results: FACES_ZIP MODEL FEATURES."""

import json
import sys

import face_study


def main() -> None:
    path, model, features = sys.argv[1:]
    train, labels = face_study.load(path, "train", slice(None, None, 4))
    test, test_labels = face_study.load(path, "test", slice(472))
    extract = getattr(face_study, features)
    result = face_study.run(model, extract(train), labels, extract(test), test_labels)
    print(json.dumps(result, default=lambda value: value.item()))


if __name__ == "__main__":
    main()
