"""Times one fit and one batch prediction of each peer on every core: FACES_ZIP FAMILY SAMPLES FOLDER.

The rows are all face patches and their mirror images, shuffled: the first SAMPLES to train on and the
last 30,000 to predict. They are left in FOLDER as .npy files, for Ocellus to use too.
"""

import json
import sys
from typing import Any

import face_study
import numpy as np
from joblib import cpu_count
from lightgbm import LGBMClassifier
from numpy.typing import NDArray
from sklearn import ensemble
from sklearnex.ensemble import RandomForestClassifier
from stopwatch import fastest
from xgboost import XGBClassifier

Array = NDArray[Any]

PREDICTED_ROWS = 30_000


def peers(family: str) -> dict[str, Any]:
    """100 trees each: boosted at rate 0.3 to depth 6, or a forest's, grown out on sqrt features."""
    cores = cpu_count()
    if family == "forest":
        return {
            "scikit-learn": ensemble.RandomForestClassifier(n_jobs=cores, random_state=1),
            "scikit-learn-intelex": RandomForestClassifier(n_jobs=cores, random_state=1),
        }
    return {
        "XGBoost": XGBClassifier(n_jobs=cores),
        "LightGBM": LGBMClassifier(learning_rate=0.3, max_depth=6, reg_lambda=1, n_jobs=cores, verbose=-1),
        "scikit-learn": ensemble.HistGradientBoostingClassifier(
            learning_rate=0.3, max_depth=6, l2_regularization=1, early_stopping=False
        ),
    }


def shuffled_patches(path: str) -> tuple[Array, Array]:
    splits = [face_study.load(path, split, slice(None)) for split in ("train", "test")]
    patches, labels = (np.concatenate(parts) for parts in zip(*splits, strict=True))
    rows = face_study.pixels(np.concatenate([patches, patches[:, :, ::-1]])).astype(np.float32)
    order = np.random.default_rng(0).permutation(len(rows))
    return rows[order], np.tile(labels, 2)[order].astype(np.uint32)


def measure(model: Any, data: dict[str, Array]) -> dict[str, float]:
    return {
        "fit": fastest(2, lambda: model.fit(data["train-rows"], data["train-labels"]))[0],
        "predict": fastest(5, lambda: model.predict_proba(data["test-rows"]))[0],
        "accuracy": float(np.mean(model.predict(data["test-rows"]) == data["test-labels"])),
    }


def main() -> None:
    path, family, samples, folder = sys.argv[1:]
    rows, labels = shuffled_patches(path)
    data = {
        "train-rows": rows[: int(samples)],
        "train-labels": labels[: int(samples)],
        "test-rows": rows[-PREDICTED_ROWS:],
        "test-labels": labels[-PREDICTED_ROWS:],
    }
    for name, values in data.items():
        np.save(f"{folder}/{name}.npy", values)
    print(json.dumps({name: measure(model, data) for name, model in peers(family).items()}))


if __name__ == "__main__":
    main()
