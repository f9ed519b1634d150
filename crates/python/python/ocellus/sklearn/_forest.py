"""`RandomForestClassifier`."""

from numbers import Integral
from typing import Any, ClassVar

import numpy as np
import sklearn.ensemble
from numpy.typing import ArrayLike
from sklearn.tree import DecisionTreeClassifier

from .. import _native
from ._base import Examples, Floats, Settings, TreeEnsemble

# The family gives a class without votes a probability of 1e-6, so that its logarithm is finite.
_NO_VOTES = 1.01e-6


class RandomForestClassifier(TreeEnsemble):
    """A random forest, as `sklearn.ensemble.RandomForestClassifier`. A feature has up to 256 bins."""

    _family = "forest"
    _parameter_constraints: ClassVar = sklearn.ensemble.RandomForestClassifier._parameter_constraints
    _supported: ClassVar = {
        "criterion": ("gini",),
        "max_leaf_nodes": (None,),
        "min_impurity_decrease": (0.0,),
        "oob_score": (False,),
        "verbose": (0,),
        "warm_start": (False,),
        "ccp_alpha": (0.0,),
        "monotonic_cst": (None,),
    }

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        criterion: str = "gini",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_features: float | str | None = "sqrt",
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        bootstrap: bool = True,
        oob_score: bool = False,
        n_jobs: int | None = None,
        random_state: Any = None,
        verbose: int = 0,
        warm_start: bool = False,
        class_weight: dict[Any, float] | str | None = None,
        ccp_alpha: float = 0.0,
        max_samples: float | None = None,
        monotonic_cst: ArrayLike | None = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.criterion = criterion
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.max_features = max_features
        self.max_leaf_nodes = max_leaf_nodes
        self.min_impurity_decrease = min_impurity_decrease
        self.bootstrap = bootstrap
        self.oob_score = oob_score
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose
        self.warm_start = warm_start
        self.class_weight = class_weight
        self.ccp_alpha = ccp_alpha
        self.max_samples = max_samples
        self.monotonic_cst = monotonic_cst

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The mean share of each of `classes_` in the leaves that a row reaches."""
        shares = np.exp(self._scores(X))
        shares[shares < _NO_VOTES] = 0
        return np.asarray(shares / shares.sum(axis=1, keepdims=True))

    def _check_params(self) -> None:
        super()._check_params()
        if self.class_weight == "balanced_subsample" or isinstance(self.class_weight, list):
            raise self._unsupported(f"class_weight={self.class_weight!r}", "use 'balanced' or a dict")
        if self.max_samples is not None and not self.bootstrap:
            raise ValueError("`max_samples` needs `bootstrap=True`")

    def _settings(self, examples: Examples) -> Settings:
        rows, features = examples.rows.shape
        drawn = self.max_samples or 1.0
        share = drawn / rows if isinstance(drawn, Integral) else drawn
        if share > 1:
            raise self._unsupported(f"max_samples={drawn}", f"use up to the {rows} rows that there are")
        # To the family, 1.0 is a count.
        is_all_rows = not isinstance(self.min_samples_split, Integral) and self.min_samples_split == 1
        is_count = isinstance(self.max_features, Integral)
        return {
            "trees": self.n_estimators,
            "max_depth": self.max_depth,
            "min_samples_split": rows if is_all_rows else self.min_samples_split,
            "min_samples_leaf": self.min_samples_leaf,
            "max_features": min(int(self.max_features or 0), features)
            if is_count
            else self.max_features or "all",
            "min_weight_fraction_leaf": self.min_weight_fraction_leaf,
            "bootstrap": self.bootstrap,
            "draw_by_weight": self.bootstrap and bool(np.ptp(examples.weights)),
            "subsample": share,
        }

    def _describe(self, examples: Examples, solution: "_native._Solution") -> None:
        self.n_classes_ = len(self.classes_)
        self.n_outputs_ = 1
        self.estimator_ = DecisionTreeClassifier()
        self.feature_importances_ = self._importances()
