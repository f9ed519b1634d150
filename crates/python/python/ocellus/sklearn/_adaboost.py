"""`AdaBoostClassifier`."""

from collections.abc import Iterator
from typing import Any, ClassVar

import numpy as np
import sklearn.ensemble
from numpy.typing import ArrayLike, NDArray
from sklearn.metrics import accuracy_score
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.validation import check_is_fitted

from .. import _native
from ._base import Examples, Floats, Settings, TreeEnsemble, margins, softmax


class AdaBoostClassifier(TreeEnsemble):
    """AdaBoost (SAMME), as `sklearn.ensemble.AdaBoostClassifier`.

    `estimator` is a `DecisionTreeClassifier` with a `max_depth`, or `None` for stumps.
    """

    _family = "adaboost"
    _parameter_constraints: ClassVar = sklearn.ensemble.AdaBoostClassifier._parameter_constraints
    _supported: ClassVar = {}

    def __init__(
        self,
        estimator: Any = None,
        *,
        n_estimators: int = 50,
        learning_rate: float = 1.0,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.n_estimators = n_estimators
        self.learning_rate = learning_rate
        self.random_state = random_state

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The class of each row."""
        return self._classes(self._scores(X))

    def decision_function(self, X: ArrayLike) -> Floats:
        """The trees' weighted mean vote for each class; of two classes, the second's lead."""
        return margins(self._mean_votes(self._scores(X)))

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The probability of each of `classes_`, for each row."""
        return self._probabilities(self._scores(X))

    def staged_predict(self, X: ArrayLike) -> Iterator[NDArray[Any]]:
        """`predict` after each tree."""
        return map(self._classes, self._stages(X))

    def staged_decision_function(self, X: ArrayLike) -> Iterator[Floats]:
        """`decision_function` after each tree."""
        return (margins(self._mean_votes(votes)) for votes in self._stages(X))

    def staged_predict_proba(self, X: ArrayLike) -> Iterator[Floats]:
        """`predict_proba` after each tree."""
        return map(self._probabilities, self._stages(X))

    def staged_score(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None
    ) -> Iterator[float]:
        """`score` after each tree."""
        return (accuracy_score(y, found, sample_weight=sample_weight) for found in self.staged_predict(X))

    def _stages(self, X: ArrayLike) -> Iterator[Floats]:
        check_is_fitted(self)
        total = np.zeros(1)
        for votes in self._votes_by_tree(self._rows(X)):
            total = total + votes
            yield total

    def _votes_by_tree(self, rows: NDArray[np.float32]) -> Iterator[Floats]:
        for tree in range(self._model.trees()):
            yield self._votes(self._model.with_trees(tree, tree + 1).scores(rows, self._watcher()))

    def _votes(self, scores: NDArray[Any]) -> Floats:
        """The summed weight of the trees that vote for each class. One without rows has a negative score."""
        return np.maximum(scores[:, : len(self.classes_)].astype(np.float64), 0)

    def _classes(self, scores: Floats) -> NDArray[Any]:
        return self._best(self._votes(scores))

    def _mean_votes(self, scores: Floats) -> Floats:
        votes, classes = self._votes(scores), len(self.classes_)
        total = votes.sum(axis=1, keepdims=True)
        return np.asarray((classes * votes - total) / ((classes - 1) * np.where(total > 0, total, 1)))

    def _probabilities(self, scores: Floats) -> Floats:
        return softmax(self._mean_votes(scores) / (len(self.classes_) - 1))

    def _tree(self) -> Any:
        return DecisionTreeClassifier(max_depth=1) if self.estimator is None else self.estimator

    def _check_params(self) -> None:
        super()._check_params()
        if self.estimator is None:
            return
        tree, remedy = self.estimator, "use a DecisionTreeClassifier, and set only its `max_depth`"
        if type(tree) is not DecisionTreeClassifier:
            raise self._unsupported(f"estimator={tree!r}", remedy)
        tree._validate_params()
        # AdaBoost replaces its trees' `random_state`.
        plain = DecisionTreeClassifier(max_depth=tree.max_depth, random_state=tree.random_state)
        if repr(tree) != repr(plain):
            raise self._unsupported(f"estimator={tree!r}", remedy)

    def _examples(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None) -> Examples:
        examples = super()._examples(X, y, sample_weight)
        # Of two classes the family keeps only the difference of the votes, and scikit-learn's margins need
        # their sum too. A third class without rows keeps them apart.
        examples.classes = max(examples.classes, 3)
        return examples

    def _settings(self, examples: Examples) -> Settings:
        depth = 1 if self.estimator is None else self.estimator.max_depth or len(examples.rows)
        settings = {"variant": "discrete", "rounds": self.n_estimators, "learning_rate": self.learning_rate}
        return settings | {"max_depth": depth}

    def _describe(self, examples: Examples, solution: "_native._Solution") -> None:
        self.estimator_ = self._tree()
        self.n_classes_ = len(self.classes_)
        self.feature_importances_ = self._importances()
        weights = np.array([votes.sum() for votes in self._votes_by_tree(examples.rows[:1])])
        errors = (self.n_classes_ - 1) / (self.n_classes_ - 1 + np.exp(weights / self.learning_rate))
        unused = (0, self.n_estimators - len(weights))
        self.estimator_weights_ = np.pad(weights, unused)
        self.estimator_errors_ = np.pad(errors, unused, constant_values=1)
