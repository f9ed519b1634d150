"""Times a peer's SVM or logistic regression, and saves its rows for our side: JOB DATA_DIR OUT_DIR [ROWS]."""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import face_study
import numpy as np
import photo_study
from numpy.typing import NDArray
from sklearn import linear_model, model_selection, svm
from stopwatch import fastest

Array = NDArray[Any]
COST = 5.0
PENALTIES = np.logspace(1.5, -1, 20)


def save(out: Path, name: str, rows: Array, labels: Array) -> None:
    np.save(out / f"{name}-rows.npy", np.ascontiguousarray(rows, dtype=np.float32))
    np.save(out / f"{name}-labels.npy", labels.astype(np.uint32))


def machines(data: Path, out: Path, rows: str) -> dict[str, Any]:
    """Fits on the first rows of all face patches, shuffled, and predicts as many of the last."""
    from sklearnex import svm as intelex

    splits = [face_study.load(data / "faces.zip", split, slice(None)) for split in ("train", "test")]
    images, labels = (np.concatenate(parts) for parts in zip(*splits, strict=True))
    order, count = np.random.default_rng(0).permutation(len(labels)), int(rows)
    x, y = (face_study.pixels(images)[order] * 2 - 1).astype(np.float32), labels[order]
    save(out, "train", x[:count], y[:count])
    save(out, "test", x[-count:], y[-count:])

    def measure(peer: Any, repeats: int) -> dict[str, float]:
        fit, model = fastest(repeats, lambda: peer.SVC(C=COST).fit(x[:count], y[:count]))
        predict, found = fastest(repeats, lambda: model.predict(x[-count:]))
        return {"fit": fit, "predict": predict, "accuracy": float(np.mean(found == y[-count:]))}

    return {"c": COST, "scikit-learn": measure(svm, 1), "scikit-learn-intelex": measure(intelex, 5)}


def cats(data: Path, out: Path) -> tuple[Array, Array]:
    paths, labels = photo_study.listing(data / "cats/train")
    rows = photo_study.flat(paths)
    save(out, "train", rows, labels)
    return rows, labels


def liblinear(l1: float, l2: float) -> Any:
    return linear_model.LogisticRegression(C=1 / (l1 + l2), l1_ratio=l1 / (l1 + l2), solver="liblinear")


def penalties(data: Path, out: Path) -> list[dict[str, float]]:
    x, y = cats(data, out)

    def measure(l1: float, l2: float) -> dict[str, float]:
        seconds, model = fastest(1, lambda: liblinear(l1, l2).fit(x, y))
        loss = np.logaddexp(0, (1 - 2 * y) * model.decision_function(x)).sum()
        objective = loss + l1 * np.abs(model.coef_).sum() + l2 * (model.coef_**2).sum() / 2
        return {"l1": l1, "l2": l2, "seconds": seconds, "objective": objective}

    return [measure(1.0, 0.0), measure(0.0, 1.0)]


def path(data: Path, out: Path) -> dict[str, float]:
    """The search of the model `logistic` in pipelines/cats.toml: one of its five folds, scaled up."""
    x, y = cats(data, out)
    first = [next(model_selection.StratifiedKFold(5).split(x, y))]
    grid = {"C": 1 / PENALTIES}
    search = model_selection.GridSearchCV(liblinear(1.0, 0.0), grid, cv=first, refit=False, n_jobs=-1)
    return {"seconds": 5 * fastest(1, lambda: search.fit(x, y))[0]}


def descent(data: Path, _: Path) -> Any:
    return photo_study.descent(
        *photo_study.listing(data / "cats/train"), *photo_study.listing(data / "cats/test")
    )


if __name__ == "__main__":
    jobs: dict[str, Callable[..., Any]] = {job.__name__: job for job in (machines, penalties, path, descent)}
    name, data_dir, out_dir, *rest = sys.argv[1:]
    print(json.dumps(jobs[name](Path(data_dir), Path(out_dir), *rest)))
