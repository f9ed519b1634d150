"""What the estimators share: scikit-learn's inputs to a family's, and a family's scores back."""

import warnings
from collections.abc import Hashable
from dataclasses import dataclass
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.typing import ArrayLike, NDArray
from scipy import sparse, special
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state, compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from .. import _native
from .._json import to_json
from .._watcher import Watcher

Floats = NDArray[np.float64]
Settings = dict[str, Any]

_AS_ROWS: dict[str, Any] = {"accept_sparse": "csr", "dtype": np.float32, "order": "C"}


@dataclass
class Examples:
    """Rows as a family learns from them. Those without weight are left out."""

    rows: NDArray[np.float32]
    labels: NDArray[np.uint32]
    weights: NDArray[np.float32]
    """Divided by `mean_weight`, which an estimator makes up for in its penalties."""
    mean_weight: float
    positions: NDArray[np.intp]
    """Of the rows, in the caller's X."""
    classes: int
    seed: int
    memory: int | None


@dataclass
class Scored:
    """Stands in for X where a search has computed the family's scores already."""

    scores: NDArray[np.float32]


class Classifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    _family: ClassVar[str]
    _supported: ClassVar[dict[str, tuple[Any, ...]]]
    """The parameters of which we support only some values, with those values."""

    _offset = 0.0
    """A constant in every class's score, without which the intercepts add up to zero, as the originals' do."""

    classes_: NDArray[Any]
    random_state: Any

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fits the model to the rows `X` and their classes `y`."""
        self._check_params()
        examples = self._examples(X, y, sample_weight)
        settings = to_json(self._settings(examples))
        self._model, solution = _native.fit(self._family, settings, examples, self._watcher())
        self._describe(examples, solution)
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The class of each row."""
        return self._best(self._scores(X))

    def _best(self, scores: Floats) -> NDArray[Any]:
        return np.asarray(self.classes_[scores.argmax(axis=1)])

    def _settings(self, examples: Examples) -> Settings:
        """The parameters as the family knows them."""
        raise NotImplementedError

    def _describe(self, examples: Examples, solution: "_native._Solution") -> None:
        """Sets the fitted attributes."""
        raise NotImplementedError

    def _sharing_key(self) -> Hashable | None:
        """Equal for candidates that can be swept on the same examples; `None` if this one is fitted alone."""
        seed = int(self.random_state) if isinstance(self.random_state, Integral) else None
        return self._family, seed, repr(getattr(self, "class_weight", None))

    def _check_params(self) -> None:
        self._validate_params()
        for name, values in self._supported.items():
            value = getattr(self, name)
            if not any(value is known or (np.isscalar(value) and value == known) for known in values):
                raise self._unsupported(f"{name}={value!r}", "use " + " or ".join(map(repr, values)))

    def _unsupported(self, what: str, remedy: str) -> ValueError:
        return ValueError(f"Ocellus's {type(self).__name__} does not support {what}\nhelp: {remedy}")

    def _warn_of_early_stop(self) -> None:
        message = f"the solver stopped at max_iter={self.max_iter}\nhelp: raise it, or scale the features"
        warnings.warn(message, ConvergenceWarning, stacklevel=4)

    def _examples(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None) -> Examples:
        rows, targets = validate_data(self, X, y, **_AS_ROWS)
        check_classification_targets(targets)
        self.classes_, labels = np.unique(targets, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError(
                f"there is only one class, {self.classes_[0]}, and a classifier needs two or more"
            )
        weights = _check_sample_weight(sample_weight, rows, dtype=np.float64, ensure_non_negative=True)
        weights = weights * self._class_weights(targets, weights)[labels]
        if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
            raise ValueError(
                "the weights of the classes must be finite and not negative, and some above zero"
            )
        positions = np.flatnonzero(weights)
        mean = weights[positions].mean()
        return Examples(
            rows=_dense(rows if weights.all() else rows[positions]),
            labels=labels[positions].astype(np.uint32),
            weights=np.maximum(weights[positions] / mean, np.finfo(np.float32).tiny).astype(np.float32),
            mean_weight=float(mean),
            positions=positions,
            classes=len(self.classes_),
            seed=int(check_random_state(self.random_state).randint(2**31 - 1)),
            memory=None,
        )

    def _class_weights(self, y: NDArray[Any], sample_weight: Floats | None) -> Floats:
        rule = getattr(self, "class_weight", None)
        return np.asarray(compute_class_weight(rule, classes=self.classes_, y=y, sample_weight=sample_weight))

    def _rows(self, X: ArrayLike) -> NDArray[np.float32]:
        return _dense(validate_data(self, X, reset=False, **_AS_ROWS))

    def _scores(self, X: ArrayLike | Scored) -> Floats:
        if isinstance(X, Scored):
            return X.scores.astype(np.float64)
        check_is_fitted(self)
        return self._model.scores(self._rows(X), self._watcher()).astype(np.float64)

    def _watcher(self) -> Watcher:
        return Watcher(threads_for(getattr(self, "n_jobs", None)))

    def _importances(self) -> Floats:
        return np.array(self._model.feature_maps()[0])

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        return state | {"_model": self._model.to_bytes(Watcher())} if "_model" in state else state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "_model" in state:
            self._model = _native.Fitted.from_bytes(state["_model"], Watcher())


class ProbabilisticClassifier(Classifier):
    def predict_proba(self, X: ArrayLike) -> Floats:
        """The probability of each of `classes_`, for each row."""
        return softmax(self._scores(X))

    def predict_log_proba(self, X: ArrayLike) -> Floats:
        """The logarithm of `predict_proba`."""
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))


class TreeEnsemble(ProbabilisticClassifier):
    @property
    def estimators_(self) -> list[Self]:
        """For each tree, the ensemble with that tree alone."""
        check_is_fitted(self)
        return [self._with_tree(tree) for tree in range(self._model.trees())]

    def _with_tree(self, tree: int) -> Self:
        # `copy` would go through `__getstate__`, and so write out the whole model.
        alone: Self = object.__new__(type(self))
        alone.__dict__ = self.__dict__ | {"_model": self._model.with_trees(tree, tree + 1)}
        return alone


def softmax(scores: Floats) -> Floats:
    return np.asarray(special.softmax(scores, axis=1))


def margins(scores: Floats) -> Floats:
    """Of two classes the second's lead, and of more each one's score."""
    return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores


def threads_for(n_jobs: int | None) -> int:
    return 0 if n_jobs in (None, -1) else int(effective_n_jobs(n_jobs))


def _dense(rows: Any) -> NDArray[np.float32]:
    return np.asarray(np.require(rows.toarray() if sparse.issparse(rows) else rows, requirements=["C", "A"]))
