"""An Ocellus model: scikit-learn's nearest neighbours. It makes no use of the sample weights."""

import json
import pickle
import sys
from pathlib import Path

import numpy as np
from sklearn.neighbors import KNeighborsClassifier


def fit(folder: Path) -> None:
    neighbours = json.loads((folder / "params.json").read_text())["neighbours"]
    classes = json.loads((folder / "task.json").read_text())["classes"]
    model = KNeighborsClassifier(neighbours).fit(np.load(folder / "x.npy"), np.load(folder / "y.npy"))
    (folder / "model").write_bytes(pickle.dumps((model, classes)))


def predict(folder: Path) -> None:
    model, classes = pickle.loads((folder / "model").read_bytes())
    rows = np.load(folder / "x.npy")
    # A fold may lack a class, which then keeps a column of zeros.
    probabilities = np.zeros((len(rows), classes))
    probabilities[:, model.classes_] = model.predict_proba(rows)
    np.save(folder / "probabilities.npy", probabilities)


if __name__ == "__main__":
    action, exchange = sys.argv[-2:]
    {"fit": fit, "predict": predict}[action](Path(exchange))
