"""Estimates the seconds that a tree search of the face study takes: FACES_ZIP PEER FEATURES.

A whole search takes up to half an hour, so a part of it is timed on the first fold, one task per core
as in the reference script, and scaled. The estimate assumes a perfect balance over the cores and leaves
out the refit, both in the peer's favour.

- adaboost: every learning rate for 40 of the 2,000 rounds, which all cost the same.
- xgboost, lightgbm: every learning rate. Trees shrink as rate x rounds grows, so a slow rate is run up
  to 25 times higher, to no more than 0.1, for as many times fewer rounds.
- forest, intelex: the first 60 of the 1,000 draws.
"""

import json
import sys
import time
import warnings
from collections.abc import Iterator
from typing import Any

import face_study
import numpy as np
from joblib import Parallel, cpu_count, delayed
from numpy.typing import NDArray
from sklearn import ensemble, model_selection

Array = NDArray[Any]
# A model, and how many times its work the search does in one fold.
Part = tuple[Any, float]

ADABOOST_ROUNDS = 40
FOREST_DRAWS = 60


def adaboost_parts() -> Iterator[Part]:
    for rate, _ in face_study.adaboost_job()[1]:
        model = ensemble.AdaBoostClassifier(
            learning_rate=rate,
            n_estimators=ADABOOST_ROUNDS,
            algorithm="SAMME.R",
            random_state=1,
        )
        yield model, 2000 / ADABOOST_ROUNDS


def boosting_parts(peer: str) -> Iterator[Part]:
    from lightgbm import LGBMClassifier
    from xgboost import XGBClassifier

    like_xgboost = {
        "max_depth": 6,
        "num_leaves": 64,
        "reg_lambda": 1,
        "min_child_weight": 1,
    }
    for rate, _ in face_study.boosting_job()[1]:
        haste = int(np.clip(0.1 / rate, 1, 25))
        settings: dict[str, Any] = {
            "learning_rate": rate * haste,
            "n_estimators": 5000 // haste,
            "n_jobs": 1,
        }
        if peer == "xgboost":
            yield XGBClassifier(**settings), haste
        else:
            settings |= like_xgboost
            yield LGBMClassifier(**settings, min_child_samples=1, verbose=-1), haste


def forest_parts(peer: str) -> Iterator[Part]:
    from sklearnex.ensemble import RandomForestClassifier

    forest = RandomForestClassifier if peer == "intelex" else ensemble.RandomForestClassifier
    draws = face_study.forest_job()[1]
    for params, _ in draws[:FOREST_DRAWS]:
        yield forest(100, random_state=1, n_jobs=1, **params), len(draws) / FOREST_DRAWS


def seconds(model: Any, rows: Array, labels: Array, held_out: Array) -> float:
    warnings.simplefilter("ignore")
    start = time.perf_counter()
    model.fit(rows, labels).predict(held_out)
    return time.perf_counter() - start


def main() -> None:
    path, peer, features = sys.argv[1:]
    if peer == "adaboost":
        folds, parts = 5, list(adaboost_parts())
    elif peer in ("xgboost", "lightgbm"):
        folds, parts = 3, list(boosting_parts(peer))
    else:
        folds, parts = 5, list(forest_parts(peer))
    patches, labels = face_study.load(path, "train", slice(None, None, 4))
    rows = getattr(face_study, features)(patches)
    train, held_out = next(model_selection.StratifiedKFold(folds).split(rows, labels))
    fitted, scored = face_study.scaled(rows[train], rows[held_out])
    times = Parallel(n_jobs=-1)(delayed(seconds)(model, fitted, labels[train], scored) for model, _ in parts)
    per_fold = sum(taken * scale for taken, (_, scale) in zip(times, parts, strict=True))
    print(json.dumps({"seconds": folds * per_fold / cpu_count()}))


if __name__ == "__main__":
    main()
