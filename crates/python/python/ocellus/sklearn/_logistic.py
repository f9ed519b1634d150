"""`LogisticRegression`."""

from collections.abc import Hashable
from typing import Any, ClassVar

import numpy as np
import sklearn.linear_model
from numpy.typing import ArrayLike

from .. import _native
from ._base import Examples, Floats, ProbabilisticClassifier, Settings, margins

_USUAL_TOL = 1e-4
_USUAL_MAX_ITER = 100


class LogisticRegression(ProbabilisticClassifier):
    """Logistic regression, as `sklearn.linear_model.LogisticRegression`."""

    _family = "logistic"
    _parameter_constraints: ClassVar = sklearn.linear_model.LogisticRegression._parameter_constraints
    _supported: ClassVar = {
        # These all seek one minimum. "liblinear" penalises the intercept, and so has another.
        "solver": ("lbfgs", "newton-cg", "newton-cholesky", "sag", "saga"),
        "dual": (False,),
        "fit_intercept": (True,),
        "intercept_scaling": (1,),
        "verbose": (0,),
        "warm_start": (False,),
    }

    def __init__(
        self,
        penalty: str | None = "deprecated",
        *,
        C: float = 1.0,
        l1_ratio: float | None = 0.0,
        dual: bool = False,
        tol: float = _USUAL_TOL,
        fit_intercept: bool = True,
        intercept_scaling: float = 1,
        class_weight: dict[Any, float] | str | None = None,
        random_state: Any = None,
        solver: str = "lbfgs",
        max_iter: int = _USUAL_MAX_ITER,
        verbose: int = 0,
        warm_start: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        self.penalty = penalty
        self.C = C
        self.l1_ratio = l1_ratio
        self.dual = dual
        self.tol = tol
        self.fit_intercept = fit_intercept
        self.intercept_scaling = intercept_scaling
        self.class_weight = class_weight
        self.random_state = random_state
        self.solver = solver
        self.max_iter = max_iter
        self.verbose = verbose
        self.warm_start = warm_start
        self.n_jobs = n_jobs

    def decision_function(self, X: ArrayLike) -> Floats:
        """The log-odds of the second class for each row; with more than two classes, each one's score."""
        return margins(self._scores(X) - self._offset)

    def _sharing_key(self) -> Hashable | None:
        # A sweep starts each fit from the last, which would undo an early stop that was asked for.
        stops_early = self.max_iter < _USUAL_MAX_ITER or self.tol > _USUAL_TOL
        return None if stops_early else (self._family, repr(self.class_weight))

    def _settings(self, examples: Examples) -> Settings:
        strength = 0.0 if self.penalty is None else 1 / (self.C * examples.mean_weight)
        share = self._l1_share()
        settings: Settings = {"l1": share * strength, "l2": (1 - share) * strength, "max_iter": self.max_iter}
        return settings if self.tol == _USUAL_TOL else settings | {"tol": self.tol}

    def _l1_share(self) -> float:
        if self.penalty not in ("l1", "l2"):
            return self.l1_ratio or 0.0
        share = float(self.penalty == "l1")
        if self.l1_ratio not in (None, 0.0, share):
            raise self._unsupported(
                f"l1_ratio={self.l1_ratio} with penalty={self.penalty!r}", "leave one out"
            )
        return share

    def _describe(self, examples: Examples, solution: "_native._Solution") -> None:
        at_origin = self._model.scores(np.zeros_like(examples.rows[:1]), self._watcher())
        self.coef_ = np.array(self._model.feature_maps())
        self._offset = float(at_origin.mean())
        self.intercept_ = margins(at_origin.astype(np.float64) - self._offset).ravel()
        self.n_iter_ = np.array(solution["steps"], dtype=np.int32)
        if self.n_iter_[0] >= self.max_iter:
            self._warn_of_early_stop()
