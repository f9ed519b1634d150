"""Ocellus's learners with the names, parameters and defaults of scikit-learn and XGBoost.

A search over them is one shared computation, also at the end of a `Pipeline`.
"""

import importlib.util

if importlib.util.find_spec("sklearn") is None:
    raise ModuleNotFoundError(
        "ocellus.sklearn needs scikit-learn\nhelp: pip install 'ocellus-vision[sklearn]'", name="sklearn"
    )

from ._adaboost import AdaBoostClassifier
from ._forest import RandomForestClassifier
from ._logistic import LogisticRegression
from ._search import GridSearchCV, RandomizedSearchCV
from ._svm import SVC
from ._xgboost import XGBClassifier

__all__ = [
    "SVC",
    "AdaBoostClassifier",
    "GridSearchCV",
    "LogisticRegression",
    "RandomForestClassifier",
    "RandomizedSearchCV",
    "XGBClassifier",
]
