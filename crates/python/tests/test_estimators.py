"""Each estimator against scikit-learn's checks, and against its original."""

import inspect
from typing import Any

import numpy as np
import pytest
import xgboost
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import calibration, datasets, ensemble, linear_model, model_selection, svm
from sklearn.exceptions import ConvergenceWarning
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.estimator_checks import check_estimator

import ocellus.sklearn as ours

ORIGINALS = {
    "SVC": svm,
    "LogisticRegression": linear_model,
    "AdaBoostClassifier": ensemble,
    "RandomForestClassifier": ensemble,
    "XGBClassifier": xgboost,
    "GridSearchCV": model_selection,
    "RandomizedSearchCV": model_selection,
}

# These two ask that a weight of n gives the predictions of n copies of a row, to seven digits.
WEIGHT_CHECKS = [f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse")]
WHY_WEIGHTS_DIFFER = {
    "SVC": 'gamma="scale" counts rows, not weights, and the solver stops at `tol`; the original fails too',
    "LogisticRegression": "the solver stops at `tol`, and computes in 32 bits",
    "RandomForestClassifier": "a bootstrap draws rows, not weights; the original fails too",
    "XGBClassifier": "rounding in 32 bits decides between equally good splits",
}
MISSING_ATTRIBUTES = {"SVC": {"probA_", "probB_"}, "RandomForestClassifier": {"estimators_samples_"}}


def problem(classes: int) -> tuple[Any, Any, Any, Any]:
    """Training rows, their labels and weights, and other rows."""
    shares = np.arange(1, classes + 1) / sum(range(classes + 1))
    X, y = datasets.make_classification(
        400, 8, n_informative=5, n_classes=classes, weights=shares, flip_y=0.05, random_state=0
    )
    return X[:200], y[:200], np.random.default_rng(0).uniform(0.5, 4, 200), X[200:]


def fit_both(name: str, params: dict[str, Any], classes: int, weighted: bool = False) -> tuple[Any, Any, Any]:
    X, y, weights, unseen = problem(classes)
    mine, theirs = (
        getattr(module, name)(**params).fit(X, y, sample_weight=weights if weighted else None)
        for module in (ours, ORIGINALS[name])
    )
    return mine, theirs, unseen


@pytest.mark.parametrize(
    "estimator",
    [
        ours.SVC(),
        ours.LogisticRegression(),
        ours.AdaBoostClassifier(),
        ours.RandomForestClassifier(),
        ours.XGBClassifier(),
        ours.GridSearchCV(ours.SVC(), {"C": [0.1, 1]}, cv=2, error_score="raise"),
        ours.RandomizedSearchCV(
            ours.LogisticRegression(), {"C": [0.1, 1]}, n_iter=2, cv=2, error_score="raise"
        ),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
@pytest.mark.filterwarnings("ignore")
def test_scikit_learns_checks_pass(estimator: Any) -> None:
    reason = WHY_WEIGHTS_DIFFER.get(type(estimator).__name__)
    expected = dict.fromkeys(WEIGHT_CHECKS if reason else [], reason)
    results = check_estimator(estimator, expected_failed_checks=expected, on_fail=None)
    assert {it["check_name"]: it["exception"] for it in results if it["status"] == "failed"} == {}
    assert {it["check_name"] for it in results if it["status"] == "xfail"} == set(expected)


@pytest.mark.parametrize("name", ORIGINALS)
def test_the_parameters_and_defaults_are_the_originals(name: str) -> None:
    def parameters(module: Any) -> list[Any]:
        if name == "XGBClassifier":
            return sorted((key, repr(value)) for key, value in module.XGBClassifier().get_params().items())
        listed = inspect.signature(getattr(module, name)).parameters.values()
        return [(it.name, it.kind, repr(it.default)) for it in listed]

    assert parameters(ours) == parameters(ORIGINALS[name])


@pytest.mark.parametrize("name", [name for name in ORIGINALS if not name.endswith("CV")])
@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_the_fitted_attributes_are_the_originals(name: str) -> None:
    def attributes(estimator: Any) -> set[str]:
        return {it for it in dir(estimator) if it.endswith("_") and it[0] != "_" and hasattr(estimator, it)}

    mine, theirs, _ = fit_both(name, {"n_jobs": 1} if name == "XGBClassifier" else {}, classes=3)
    assert attributes(theirs) - attributes(mine) == MISSING_ATTRIBUTES.get(name, set())


def test_a_forest_is_the_mean_of_its_estimators() -> None:
    X, y, _, unseen = problem(3)
    forest = ours.RandomForestClassifier(7, max_depth=3).fit(X, y)
    each = np.array([tree.predict_proba(unseen) for tree in forest.estimators_])
    assert len(np.unique(each, axis=0)) == 7
    assert_allclose(each.mean(axis=0), forest.predict_proba(unseen), atol=1e-5)


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize(
    "params",
    [
        {},
        {"kernel": "linear", "C": 0.05, "class_weight": "balanced"},
        {"kernel": "poly", "degree": 2, "coef0": 1, "gamma": "auto", "decision_function_shape": "ovo"},
        {"gamma": 0.3, "C": 5, "break_ties": True, "cache_size": 0.01, "class_weight": {0: 3}},
    ],
)
def test_svc_has_the_originals_solution(params: dict[str, Any], classes: int) -> None:
    mine, theirs, X = fit_both("SVC", params | {"tol": 1e-5}, classes, weighted=bool(params))
    assert_array_equal(mine.support_, theirs.support_)
    linear = ["coef_"] if params.get("kernel") == "linear" else []
    for name in ["n_support_", "support_vectors_", "dual_coef_", "intercept_", "class_weight_", *linear]:
        assert_allclose(getattr(mine, name), getattr(theirs, name), atol=5e-3, err_msg=name)
    assert_allclose(mine.decision_function(X), theirs.decision_function(X), atol=2e-3)
    assert_array_equal(mine.predict(X), theirs.predict(X))


def test_svc_has_probabilities_when_asked() -> None:
    X, y, _, unseen = problem(3)
    folds = model_selection.StratifiedKFold(shuffle=True, random_state=1)
    theirs = calibration.CalibratedClassifierCV(svm.SVC(), cv=folds, ensemble=False).fit(X, y)
    mine = ours.SVC(probability=True, random_state=1).fit(X, y)
    assert_allclose(mine.predict_proba(unseen), theirs.predict_proba(unseen), atol=0.02)
    assert not hasattr(ours.SVC(), "predict_proba")


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "params",
    [
        {},
        {"C": 0.01, "class_weight": "balanced"},
        {"C": 0.1, "l1_ratio": 0.5, "solver": "saga", "random_state": 0},
    ],
)
def test_logistic_regression_has_the_originals_weights(params: dict[str, Any], classes: int) -> None:
    mine, theirs, X = fit_both("LogisticRegression", params | {"tol": 1e-6, "max_iter": 9999}, classes, True)
    assert_allclose(mine.coef_, theirs.coef_, atol=2e-3)
    assert_allclose(mine.intercept_, theirs.intercept_, atol=2e-3)
    assert_allclose(mine.decision_function(X), theirs.decision_function(X), atol=5e-3)
    assert_allclose(mine.predict_proba(X), theirs.predict_proba(X), atol=1e-3)


def test_svc_stops_where_it_is_told() -> None:
    X, y, *_ = problem(3)
    assert ours.SVC(max_iter=10_000).fit(X, y).fit_status_ == 0
    with pytest.warns(ConvergenceWarning):
        stopped = ours.SVC(max_iter=5).fit(X, y)
    assert (list(stopped.n_iter_), stopped.fit_status_) == ([5, 5, 5], 1)


def test_logistic_regression_stops_where_it_is_told() -> None:
    X, y, *_ = problem(3)
    steps = [ours.LogisticRegression(tol=tol).fit(X, y).n_iter_[0] for tol in (0.1, 1e-4)]
    assert steps[0] < steps[1]
    with pytest.warns(ConvergenceWarning):
        assert ours.LogisticRegression(max_iter=2).fit(X, y).n_iter_ == [2]


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "params", [{}, {"estimator": DecisionTreeClassifier(max_depth=2), "learning_rate": 0.5}]
)
def test_adaboost_has_the_originals_trees(params: dict[str, Any], classes: int) -> None:
    mine, theirs, X = fit_both(
        "AdaBoostClassifier", params | {"n_estimators": 10, "random_state": 0}, classes, True
    )
    for name in ("estimator_weights_", "estimator_errors_"):
        assert_allclose(getattr(mine, name), getattr(theirs, name), atol=1e-4, err_msg=name)
    # Below the root two features may tie, and the original's seed then decides between them.
    assert_allclose(mine.feature_importances_, theirs.feature_importances_, atol=0.01 if params else 1e-4)
    # Below the root, a threshold may lie elsewhere in the gap between two training rows.
    X = problem(classes)[0] if params else X
    for method in ("predict", "decision_function", "predict_proba"):
        assert_allclose(getattr(mine, method)(X), getattr(theirs, method)(X), atol=1e-4)
        stages = [list(getattr(model, f"staged_{method}")(X)) for model in (mine, theirs)]
        assert_allclose(stages[0], stages[1], atol=1e-4)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "params",
    [
        {},
        {"max_depth": 2, "max_features": None, "max_samples": 90, "min_samples_leaf": 10},
        {"min_samples_leaf": 0.05},
        {"class_weight": {0: 20}},
        {
            "min_weight_fraction_leaf": 0.2,
            "bootstrap": False,
            "class_weight": "balanced",
            "n_estimators": 1000,
        },
    ],
)
def test_a_forest_has_the_originals_probabilities(params: dict[str, Any], classes: int) -> None:
    mine, theirs, X = fit_both(
        "RandomForestClassifier", {"n_estimators": 200, "random_state": 0} | params, classes
    )
    assert np.abs(mine.predict_proba(X) - theirs.predict_proba(X)).mean() < 0.035
    assert_allclose(mine.feature_importances_, theirs.feature_importances_, atol=0.04)


@pytest.mark.parametrize(
    ("classes", "params"), [(2, {"scale_pos_weight": 2}), (2, {"reg_alpha": 2}), (3, {"gamma": 3})]
)
def test_boosting_has_the_originals_probabilities(params: dict[str, Any], classes: int) -> None:
    usual = {"n_estimators": 8, "max_depth": 2, "reg_lambda": 20, "min_child_weight": 5, "n_jobs": 1}
    mine, theirs, X = fit_both("XGBClassifier", usual | params, classes, weighted=True)
    if "scale_pos_weight" in params:
        # XGBoost then starts one Newton step towards the weighted prior, and we start at it.
        rows, labels, weights, _ = problem(classes)
        theirs.set_params(base_score=mine.intercept_[0]).fit(rows, labels, sample_weight=weights)
    assert_allclose(mine.intercept_, theirs.intercept_, atol=1e-4)
    assert np.abs(mine.predict(X, output_margin=True) - theirs.predict(X, output_margin=True)).mean() < 0.05
    for rounds in (None, (0, 3)):
        tables = [model.predict_proba(X, iteration_range=rounds) for model in (mine, theirs)]
        assert np.abs(tables[0] - tables[1]).mean() < 0.01


@pytest.mark.parametrize(
    "estimator",
    [
        ours.SVC(kernel="sigmoid"),
        ours.SVC(shrinking=False),
        ours.LogisticRegression(fit_intercept=False),
        ours.LogisticRegression(solver="liblinear"),
        ours.AdaBoostClassifier(svm.SVC()),
        ours.AdaBoostClassifier(DecisionTreeClassifier(min_samples_leaf=5)),
        ours.RandomForestClassifier(criterion="entropy"),
        ours.RandomForestClassifier(class_weight="balanced_subsample"),
        ours.RandomForestClassifier(monotonic_cst=np.zeros(8)),
        ours.XGBClassifier(booster="dart"),
        ours.XGBClassifier(missing=0.0),
    ],
    ids=repr,
)
def test_what_we_do_not_support_is_an_error(estimator: Any) -> None:
    with pytest.raises(ValueError, match="does not support"):
        estimator.fit(*problem(2)[:2])
