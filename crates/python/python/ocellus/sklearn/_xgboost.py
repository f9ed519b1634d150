"""`XGBClassifier`."""

from collections.abc import Hashable
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils._param_validation import Interval
from sklearn.utils.validation import check_is_fitted

from .. import _native
from ._base import Classifier, Examples, Floats, Settings, margins, softmax

_COUNTS = ("max_depth", "max_bin")
_NUMBERS = ("learning_rate", "subsample", "colsample_bytree", "colsample_bynode")
# These are weighed against sums over the rows' weights. Each has its default.
_PENALTIES = {"gamma": 0.0, "min_child_weight": 1.0, "reg_alpha": 0.0, "reg_lambda": 1.0}
_USUAL_ROUNDS = 100


class XGBClassifier(Classifier):
    """Gradient-boosted trees, as `xgboost.XGBClassifier`. The classes may have any names."""

    _family = "boosting"
    _parameter_constraints: ClassVar = {
        **{name: [Interval(Integral, 1, None, closed="left"), None] for name in (*_COUNTS, "n_estimators")},
        **{name: [Interval(Real, 0, None, closed="left"), None] for name in (*_NUMBERS, *_PENALTIES)},
        "scale_pos_weight": [Interval(Real, 0, None, closed="neither"), None],
        "n_jobs": [Integral, None],
        "random_state": ["random_state"],
    }
    _supported: ClassVar = {
        "objective": ("binary:logistic", "multi:softprob", "multi:softmax", None),
        "max_leaves": (None, 0),
        "grow_policy": (None, "depthwise"),
        "verbosity": (None, 0, 1),
        "booster": (None, "gbtree"),
        "tree_method": (None, "auto", "hist"),
        "max_delta_step": (None, 0),
        "sampling_method": (None, "uniform"),
        "colsample_bylevel": (None, 1),
        "base_score": (None,),
        "num_parallel_tree": (None, 1),
        "monotone_constraints": (None,),
        "interaction_constraints": (None,),
        "importance_type": (None, "gain"),
        "device": (None, "cpu"),
        "validate_parameters": (None, True),
        "enable_categorical": (False,),
        "feature_types": (None,),
        "feature_weights": (None,),
        "max_cat_to_onehot": (None,),
        "max_cat_threshold": (None,),
        "multi_strategy": (None, "one_output_per_tree"),
        # XGBoost's own choices for the objective.
        "eval_metric": (None, "logloss", "mlogloss"),
        "early_stopping_rounds": (None,),
        "callbacks": (None,),
    }

    def __init__(
        self,
        *,
        objective: str | None = "binary:logistic",
        max_depth: int | None = None,
        max_leaves: int | None = None,
        max_bin: int | None = None,
        grow_policy: str | None = None,
        learning_rate: float | None = None,
        n_estimators: int | None = None,
        verbosity: int | None = None,
        booster: str | None = None,
        tree_method: str | None = None,
        n_jobs: int | None = None,
        gamma: float | None = None,
        min_child_weight: float | None = None,
        max_delta_step: float | None = None,
        subsample: float | None = None,
        sampling_method: str | None = None,
        colsample_bytree: float | None = None,
        colsample_bylevel: float | None = None,
        colsample_bynode: float | None = None,
        reg_alpha: float | None = None,
        reg_lambda: float | None = None,
        scale_pos_weight: float | None = None,
        base_score: float | None = None,
        random_state: Any = None,
        missing: float = np.nan,
        num_parallel_tree: int | None = None,
        monotone_constraints: Any = None,
        interaction_constraints: Any = None,
        importance_type: str | None = None,
        device: str | None = None,
        validate_parameters: bool | None = None,
        enable_categorical: bool = False,
        feature_types: Any = None,
        feature_weights: Any = None,
        max_cat_to_onehot: int | None = None,
        max_cat_threshold: int | None = None,
        multi_strategy: str | None = None,
        eval_metric: Any = None,
        early_stopping_rounds: int | None = None,
        callbacks: Any = None,
    ) -> None:
        self.objective = objective
        self.max_depth = max_depth
        self.max_leaves = max_leaves
        self.max_bin = max_bin
        self.grow_policy = grow_policy
        self.learning_rate = learning_rate
        self.n_estimators = n_estimators
        self.verbosity = verbosity
        self.booster = booster
        self.tree_method = tree_method
        self.n_jobs = n_jobs
        self.gamma = gamma
        self.min_child_weight = min_child_weight
        self.max_delta_step = max_delta_step
        self.subsample = subsample
        self.sampling_method = sampling_method
        self.colsample_bytree = colsample_bytree
        self.colsample_bylevel = colsample_bylevel
        self.colsample_bynode = colsample_bynode
        self.reg_alpha = reg_alpha
        self.reg_lambda = reg_lambda
        self.scale_pos_weight = scale_pos_weight
        self.base_score = base_score
        self.random_state = random_state
        self.missing = missing
        self.num_parallel_tree = num_parallel_tree
        self.monotone_constraints = monotone_constraints
        self.interaction_constraints = interaction_constraints
        self.importance_type = importance_type
        self.device = device
        self.validate_parameters = validate_parameters
        self.enable_categorical = enable_categorical
        self.feature_types = feature_types
        self.feature_weights = feature_weights
        self.max_cat_to_onehot = max_cat_to_onehot
        self.max_cat_threshold = max_cat_threshold
        self.multi_strategy = multi_strategy
        self.eval_metric = eval_metric
        self.early_stopping_rounds = early_stopping_rounds
        self.callbacks = callbacks

    def predict(
        self, X: ArrayLike, *, output_margin: bool = False, iteration_range: tuple[int, int] | None = None
    ) -> NDArray[Any]:
        """The class of each row, or its margin, by all rounds or by those of `iteration_range`."""
        scores = self._scores_within(X, iteration_range)
        return margins(scores - self._offset) if output_margin else self._best(scores)

    def predict_proba(self, X: ArrayLike, *, iteration_range: tuple[int, int] | None = None) -> Floats:
        """The probability of each of `classes_`, for each row."""
        return softmax(self._scores_within(X, iteration_range))

    def _scores_within(self, X: ArrayLike, rounds: tuple[int, int] | None) -> Floats:
        if rounds is None:
            return self._scores(X)
        check_is_fitted(self)
        per_round = 1 if self.n_classes_ == 2 else self.n_classes_
        first, end = rounds[0] * per_round, rounds[1] * per_round or self._model.trees()
        if not 0 <= first < end <= self._model.trees():
            raise ValueError(f"iteration_range={rounds} is not within the rounds that were fitted")
        return self._model.with_trees(first, end).scores(self._rows(X), self._watcher()).astype(np.float64)

    def _check_params(self) -> None:
        super()._check_params()
        if not (isinstance(self.missing, float) and np.isnan(self.missing)):
            raise self._unsupported(f"missing={self.missing!r}", "fill in missing values first")

    def _sharing_key(self) -> Hashable | None:
        return super()._sharing_key(), self.scale_pos_weight

    def _class_weights(self, y: NDArray[Any], sample_weight: Floats | None) -> Floats:
        if self.scale_pos_weight in (None, 1):
            return np.ones(len(self.classes_))
        if len(self.classes_) > 2:
            raise self._unsupported("`scale_pos_weight` with more than two classes", "use `sample_weight`")
        return np.array([1.0, self.scale_pos_weight])

    def _settings(self, examples: Examples) -> Settings:
        given = {name: getattr(self, name) for name in (*_COUNTS, *_NUMBERS, *_PENALTIES)}
        given = _PENALTIES | {name: value for name, value in given.items() if value is not None}
        scaled = {name: given[name] / examples.mean_weight for name in _PENALTIES}
        return given | scaled | {"rounds": self.n_estimators or _USUAL_ROUNDS}

    def _describe(self, examples: Examples, solution: "_native._Solution") -> None:
        self.n_classes_ = len(self.classes_)
        prior = self._model.with_trees(0, 0).scores(examples.rows[:1], self._watcher()).astype(np.float64)
        self._offset = float(prior.mean())
        self.intercept_ = softmax(prior)[:, 1] if self.n_classes_ == 2 else prior[0] - self._offset
        self.feature_importances_ = self._importances()
