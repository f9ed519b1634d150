"""Our searches against scikit-learn's."""

from typing import Any

import numpy as np
import pandas
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from sklearn import datasets, model_selection, svm
from sklearn.decomposition import PCA
from sklearn.exceptions import FitFailedWarning
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

import ocellus.sklearn as ours
from ocellus.sklearn._base import Classifier

X, y = datasets.make_classification(150, 8, n_informative=5, n_classes=3, flip_y=0.05, random_state=0)
SVM_GRID = {"C": [0.1, 1, 10], "gamma": [0.01, "scale"]}


@pytest.fixture
def fits(monkeypatch: pytest.MonkeyPatch) -> list[Classifier]:
    """The estimators that have been fitted on their own."""
    fitted: list[Classifier] = []
    fit = Classifier.fit

    def counted(self: Classifier, X: Any, y: Any, sample_weight: Any = None) -> Classifier:
        fitted.append(self)
        return fit(self, X, y, sample_weight)

    monkeypatch.setattr(Classifier, "fit", counted)
    return fitted


def assert_same_results(mine: Any, theirs: Any, atol: float = 2e-3) -> None:
    assert list(mine.cv_results_) == list(theirs.cv_results_)
    assert repr(mine.cv_results_["params"]) == repr(theirs.cv_results_["params"])
    for key in (key for key in mine.cv_results_ if key.startswith("split")):
        assert_allclose(mine.cv_results_[key], theirs.cv_results_[key], atol=atol, err_msg=key)
    assert {it for it in vars(theirs) if it.endswith("_")} <= set(vars(mine))


def test_changing_the_import_keeps_the_results(fits: list[Classifier]) -> None:
    table, names = pandas.DataFrame(X, columns=list("abcdefgh")), pandas.Series(np.array(list("xyz"))[y])
    mine = ours.GridSearchCV(ours.SVC(), SVM_GRID).fit(table, names)
    theirs = model_selection.GridSearchCV(svm.SVC(), SVM_GRID).fit(table, names)
    assert_same_results(mine, theirs)
    assert (mine.best_params_, mine.score(table, names)) == (theirs.best_params_, theirs.score(table, names))
    assert fits == [mine.best_estimator_]


@pytest.mark.parametrize("labels", [y, y == 1], ids=["three", "two"])
@pytest.mark.parametrize(
    ("estimator", "grid"),
    [
        (ours.LogisticRegression(), {"C": [0.1, 5], "l1_ratio": [0, 1], "class_weight": [None, "balanced"]}),
        (ours.AdaBoostClassifier(), {"n_estimators": [3, 20], "learning_rate": [0.1, 1]}),
        (ours.RandomForestClassifier(10), {"max_depth": [2, None], "random_state": [1, 2]}),
        (ours.XGBClassifier(subsample=0.8, random_state=0), {"n_estimators": [2, 9], "max_depth": [1, 3]}),
    ],
    ids=lambda it: type(it).__name__,
)
def test_shared_work_gives_what_separate_fits_do(
    estimator: Any, grid: dict[str, Any], labels: Any, fits: list[Classifier]
) -> None:
    options = {
        "scoring": ["accuracy", "neg_brier_score"],
        "refit": False,
        "cv": 3,
        "return_train_score": True,
    }
    weights = np.arange(len(y)) % 4
    mine = ours.GridSearchCV(estimator, grid, **options).fit(X, labels, sample_weight=weights)
    assert fits == []
    separate = model_selection.GridSearchCV(estimator, grid, **options).fit(X, labels, sample_weight=weights)
    assert_same_results(mine, separate)


def test_a_pipeline_shares_its_work_over_groups(fits: list[Classifier]) -> None:
    space = {"pca__n_components": [2, 5], "svc__C": stats.loguniform(0.1, 10)}
    options = {"n_iter": 6, "random_state": 0, "scoring": "roc_auc", "cv": model_selection.GroupKFold(3)}
    given = {"groups": np.arange(len(y)) // 10, "svc__sample_weight": 1 + np.arange(len(y)) % 3}
    mine, theirs = (
        search(make_pipeline(StandardScaler(), PCA(), machine), space, **options).fit(X, y == 1, **given)
        for search, machine in [
            (ours.RandomizedSearchCV, ours.SVC()),
            (model_selection.RandomizedSearchCV, svm.SVC()),
        ]
    )
    assert_same_results(mine, theirs, atol=0.01)
    assert len(fits) == 1


def test_other_estimators_and_scorers_are_fitted_one_by_one(fits: list[Classifier]) -> None:
    pipeline = Pipeline([("scale", StandardScaler()), ("last", ours.SVC())])
    grid = [{"last__C": [1, 10], "scale": [StandardScaler(), "passthrough"]}, {"last": [GaussianNB()]}]
    mine = ours.GridSearchCV(pipeline, grid, refit=False).fit(X, y)
    assert fits == []
    assert_same_results(mine, model_selection.GridSearchCV(pipeline, grid, refit=False).fit(X, y))

    def sparsity(machine: Any, *_: Any) -> float:
        return -float(machine.n_support_.mean())

    mine = ours.GridSearchCV(ours.SVC(), SVM_GRID, scoring=sparsity).fit(X, y)
    assert_same_results(mine, model_selection.GridSearchCV(ours.SVC(), SVM_GRID, scoring=sparsity).fit(X, y))


def test_an_svcs_probabilities_can_be_scored() -> None:
    arguments, options = (ours.SVC(probability=True, random_state=0), {"C": [1]}), {"scoring": "neg_log_loss"}
    mine, theirs = (
        module.GridSearchCV(*arguments, **options).fit(X, y) for module in (ours, model_selection)
    )
    assert_same_results(mine, theirs)


@pytest.mark.parametrize("grid", [{"C": [1, -1]}, {"C": [1, 1e40]}, {"kernel": ["rbf", "sigmoid"]}])
@pytest.mark.filterwarnings("ignore:One or more of the test scores")
def test_a_candidate_that_fails_gets_the_error_score(grid: dict[str, Any]) -> None:
    with pytest.warns(FitFailedWarning, match="5 fits failed"):
        search = ours.GridSearchCV(ours.SVC(), grid).fit(X, y)
    assert np.isnan(search.cv_results_["mean_test_score"]).tolist() == [False, True]
    with pytest.raises(ValueError, match=r"must be|does not support"):
        ours.GridSearchCV(ours.SVC(), grid, error_score="raise").fit(X, y)
