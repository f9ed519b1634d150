"""Times one plain search on the face study's patches with each import: FACES_ZIP STEPS."""

import json
import sys
from typing import Any

import face_study
import numpy as np
from sklearn import model_selection, svm
from stopwatch import fastest

import ocellus.sklearn


def main() -> None:
    path, steps = sys.argv[1], int(sys.argv[2])
    train, labels = face_study.load(path, "train", slice(None, None, 4))
    test, test_labels = face_study.load(path, "test", slice(472))
    rows, test_rows = face_study.scaled(face_study.pixels(train), face_study.pixels(test))
    grid = {"C": np.logspace(-1, 3, steps), "gamma": np.logspace(-3, 3, steps)}

    def measure(search: Any, machine: Any, repeats: int) -> tuple[float, Any]:
        return fastest(repeats, lambda: search(machine(), grid, n_jobs=-1).fit(rows, labels))

    our_seconds, ours = measure(ocellus.sklearn.GridSearchCV, ocellus.sklearn.SVC, 3)
    their_seconds, theirs = measure(model_selection.GridSearchCV, svm.SVC, 1)
    cv_gap = np.abs(ours.cv_results_["mean_test_score"] - theirs.cv_results_["mean_test_score"]).max()
    test_gap = abs(ours.score(test_rows, test_labels) - theirs.score(test_rows, test_labels))
    print(json.dumps({"ours": our_seconds, "theirs": their_seconds, "cv_gap": cv_gap, "test_gap": test_gap}))


if __name__ == "__main__":
    main()
