"""`SVC`."""

from collections.abc import Hashable
from typing import Any, ClassVar, Self

import numpy as np
import sklearn.svm
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone
from sklearn.model_selection import StratifiedKFold
from sklearn.utils._param_validation import StrOptions
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from .. import _native
from ._base import Classifier, Examples, Floats, Settings

_USUAL_TOL = 1e-3
_USUAL_CACHE_SIZE = 200


class SVC(Classifier):
    """A support vector machine, as `sklearn.svm.SVC`. It has the kernel "laplacian" too."""

    _family = "svm"
    _parameter_constraints: ClassVar[dict[str, Any]] = sklearn.svm.SVC._parameter_constraints | {
        "kernel": [*sklearn.svm.SVC._parameter_constraints["kernel"], StrOptions({"laplacian"})]
    }
    _supported: ClassVar = {
        "kernel": ("rbf", "linear", "poly", "laplacian"),
        "shrinking": (True,),
        "verbose": (False,),
    }

    def __init__(
        self,
        *,
        C: float = 1.0,
        kernel: str = "rbf",
        degree: int = 3,
        gamma: float | str = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        probability: bool | str = "deprecated",
        tol: float = _USUAL_TOL,
        cache_size: float = _USUAL_CACHE_SIZE,
        class_weight: dict[Any, float] | str | None = None,
        verbose: bool = False,
        max_iter: int = -1,
        decision_function_shape: str = "ovr",
        break_ties: bool = False,
        random_state: Any = None,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.degree = degree
        self.gamma = gamma
        self.coef0 = coef0
        self.shrinking = shrinking
        self.probability = probability
        self.tol = tol
        self.cache_size = cache_size
        self.class_weight = class_weight
        self.verbose = verbose
        self.max_iter = max_iter
        self.decision_function_shape = decision_function_shape
        self.break_ties = break_ties
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fits the machine to the rows `X` and their classes `y`."""
        super().fit(X, y, sample_weight)
        if self._has_probabilities():
            from sklearn.calibration import CalibratedClassifierCV

            rarest = np.unique(np.asarray(y), return_counts=True)[1].min()
            folds = StratifiedKFold(int(np.clip(rarest, 2, 5)), shuffle=True, random_state=self.random_state)
            plain = clone(self).set_params(probability=False, decision_function_shape="ovr")
            self._calibrated = CalibratedClassifierCV(plain, cv=folds, ensemble=False).fit(
                X, y, sample_weight
            )
        return self

    def decision_function(self, X: ArrayLike) -> Floats:
        """The margin of each row; with more than two classes, one per class or per pair of classes."""
        margins = self._scores(X)
        if len(self.classes_) == 2:
            return margins[:, 0]
        if self.decision_function_shape == "ovo":
            return -margins
        sums = self._by_class(-margins, margins)
        return np.asarray(self._by_class(margins <= 0, margins > 0) + sums / (3 * (np.abs(sums) + 1)))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The class of each row, by the votes of all pairs of classes."""
        if self.break_ties and self.decision_function_shape == "ovo":
            raise ValueError("break_ties must be False when decision_function_shape is 'ovo'")
        margins = self._scores(X)
        if len(self.classes_) == 2:
            return self.classes_.take((margins[:, 0] > 0).astype(np.intp))
        votes = self.decision_function(X) if self.break_ties else self._by_class(margins <= 0, margins > 0)
        return self._best(votes)

    def _has_probabilities(self) -> bool:
        return self.probability != "deprecated" and bool(self.probability)

    @available_if(_has_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: ArrayLike) -> Floats:
        """With `probability=True`, each class's probability, by a sigmoid fitted to out-of-fold margins."""
        check_is_fitted(self)
        self._rows(X)
        return np.asarray(self._calibrated.predict_proba(X))

    @available_if(_has_probabilities)  # type: ignore[untyped-decorator]
    def predict_log_proba(self, X: ArrayLike) -> Floats:
        """The logarithm of `predict_proba`."""
        return np.asarray(np.log(self.predict_proba(X)))

    @property
    def coef_(self) -> Floats:
        """Under the linear kernel, the weights of each pair of classes."""
        if self.kernel != "linear":
            raise AttributeError("coef_ is only available when using a linear kernel")
        check_is_fitted(self)
        ends = np.cumsum(self.n_support_)[:-1]
        factors, vectors = np.split(self.dual_coef_, ends, axis=1), np.split(self.support_vectors_, ends)
        pairs = zip(*np.triu_indices(len(self.classes_), 1), strict=True)
        return np.array([factors[a][b - 1] @ vectors[a] + factors[b][a] @ vectors[b] for a, b in pairs])

    def _by_class(self, for_first: NDArray[Any], for_second: NDArray[Any]) -> Floats:
        """The sum for each class of what its pairs give to their first and their second class."""
        first, second = np.triu_indices(len(self.classes_), 1)
        classes = np.eye(len(self.classes_))
        return np.asarray(for_first @ classes[first] + for_second @ classes[second])

    def _sharing_key(self) -> Hashable | None:
        # A sweep starts each fit from the last, which would undo an early stop that was asked for.
        return (self._family, repr(self.class_weight), self.cache_size) if self.max_iter == -1 else None

    def _class_weights(self, y: NDArray[Any], sample_weight: Floats | None) -> Floats:
        self.class_weight_ = super()._class_weights(y, None)
        return self.class_weight_

    def _examples(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None) -> Examples:
        examples = super()._examples(X, y, sample_weight)
        examples.memory = None if self.cache_size == _USUAL_CACHE_SIZE else int(self.cache_size * 2**20)
        return examples

    def _settings(self, examples: Examples) -> Settings:
        settings: Settings = {"kernel": self.kernel, "c": self.C * examples.mean_weight}
        # A search groups candidates by their settings, so those that the kernel does not read are left out.
        if self.kernel != "linear":
            settings["gamma"] = 1 / examples.rows.shape[1] if self.gamma == "auto" else self.gamma
        if self.kernel == "poly":
            settings |= {"degree": self.degree, "coef0": self.coef0}
        if self.max_iter != -1:
            settings["max_iter"] = self.max_iter
        return settings if self.tol == _USUAL_TOL else settings | {"tol": self.tol}

    def _describe(self, examples: Examples, solution: "_native._Solution") -> None:
        terms = [term for of_class in solution["support"] for term in of_class]
        rows = np.array([row for row, _ in terms], dtype=np.intp)
        # With more than two classes, scikit-learn's margins favour the first of a pair.
        sign = 1.0 if examples.classes == 2 else -1.0
        self.support_ = examples.positions[rows].astype(np.int32)
        self.support_vectors_ = examples.rows[rows].astype(np.float64)
        self.n_support_ = np.array([len(of_class) for of_class in solution["support"]], dtype=np.int32)
        self.dual_coef_ = sign * np.array([beta for _, beta in terms]).reshape(-1, examples.classes - 1).T
        self.intercept_ = sign * np.array(solution["biases"])
        self.n_iter_ = np.array(solution["steps"], dtype=np.int32)
        self.shape_fit_ = examples.rows.shape
        self.fit_status_ = int(0 < self.max_iter <= self.n_iter_.max())
        if self.fit_status_:
            self._warn_of_early_stop()
