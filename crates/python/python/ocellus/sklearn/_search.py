"""`GridSearchCV` and `RandomizedSearchCV`."""

import time
from itertools import product
from typing import Any, Self

import numpy as np
from sklearn import get_config, model_selection
from sklearn.base import clone, is_classifier
from sklearn.metrics._scorer import _BaseScorer, _MultimetricScorer, _PassthroughScorer
from sklearn.model_selection._search import BaseSearchCV
from sklearn.model_selection._validation import _fit_and_score, _score, _warn_or_raise_about_fit_failures
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing, indexable
from sklearn.utils.parallel import Parallel, delayed
from sklearn.utils.validation import _check_method_params, _num_samples

from ._base import Classifier, Scored, threads_for
from ._sweeps import Indices, Judge, Outcomes, SharedSearch, group_candidates, weight_parameter


class _Search(BaseSearchCV):  # type: ignore[misc]
    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        """Scores every candidate on every split, and refits the best. `params` may hold `groups` and weights."""
        self._validate_params()
        scorers, refit_metric = self._get_scorers()
        if y is None or not self._can_share(scorers, params):
            super().fit(X, y, **params)
            return self

        (X, y), candidates = indexable(X, y), self._candidates()
        routed = self._get_routed_params_for_fit(_check_method_params(X, params=params))
        splitter = model_selection.check_cv(self.cv, y, classifier=is_classifier(self.estimator))
        splits = list(splitter.split(X, y, **routed.splitter.split))
        if not splits or not candidates:
            raise ValueError("No fits were performed: there are no splits, or no candidates.")
        if self.verbose:
            fits = len(splits) * len(candidates)
            print(
                f"Fitting {len(splits)} folds for each of {len(candidates)} candidates, totalling {fits} fits"
            )

        outcomes = self._evaluate(X, y, candidates, splits, scorers, routed)
        _warn_or_raise_about_fit_failures(outcomes, self.error_score)
        self.n_splits_ = len(splits)
        self.multimetric_ = isinstance(scorers, _MultimetricScorer)
        self.scorer_ = scorers._scorers if self.multimetric_ else scorers
        self.cv_results_ = self._format_results(candidates, len(splits), outcomes)
        if self.refit or not self.multimetric_:
            self._choose(refit_metric)
        if self.refit:
            self._refit(X, y, routed.estimator.fit)
        return self

    def _candidates(self) -> list[dict[str, Any]]:
        raise NotImplementedError

    def _can_share(self, scorers: Any, params: dict[str, Any]) -> bool:
        """A function of the fitted estimator, a callback or routed metadata needs each fit to be made."""
        each = scorers._scorers.values() if isinstance(scorers, _MultimetricScorer) else [scorers]
        return (
            (isinstance(self.estimator, Classifier) or type(self.estimator) is Pipeline)
            and all(isinstance(scorer, _BaseScorer | _PassthroughScorer) for scorer in each)
            and params.keys() <= {"groups", weight_parameter(self.estimator)}
            and not hasattr(self, "_skl_callbacks")
            and not get_config()["enable_metadata_routing"]
        )

    def _evaluate(
        self, X: Any, y: Any, candidates: list[dict[str, Any]], splits: list[Any], scorers: Any, routed: Any
    ) -> list[dict[str, Any]]:
        """The outcome of each candidate on each split. What the sweeps leave out is fitted alone."""
        weights = routed.estimator.fit.get(weight_parameter(self.estimator))
        judge = self._judge(y, scorers, routed.scorer.score)
        n_jobs = getattr(self.estimator, "n_jobs", None) if self.n_jobs is None else self.n_jobs
        rows = np.arange(_num_samples(y))
        indices = [(rows[train], rows[test]) for train, test in splits]
        search = SharedSearch(X, y, weights, indices, judge, self.return_train_score, threads_for(n_jobs))
        outcomes = search.run(group_candidates(self.estimator, candidates))
        if self.verbose > 1:
            _print(outcomes, candidates, len(splits))

        fits = list(product(range(len(candidates)), range(len(splits))))
        missing = [fit for fit in fits if fit not in outcomes]
        alone = Parallel(n_jobs=self.n_jobs if missing else 1, pre_dispatch=self.pre_dispatch)(
            delayed(_fit_and_score)(
                clone(self.estimator),
                X,
                y,
                train=splits[split][0],
                test=splits[split][1],
                parameters=candidates[candidate],
                scorer=scorers,
                fit_params=routed.estimator.fit,
                score_params=routed.scorer.score,
                return_train_score=self.return_train_score,
                return_times=True,
                error_score=self.error_score,
                verbose=self.verbose,
            )
            for candidate, split in missing
        )
        outcomes.update(zip(missing, alone, strict=True))
        return [outcomes[fit] for fit in fits]

    def _judge(self, y: Any, scorers: Any, params: dict[str, Any]) -> Judge:
        if self.scoring in (None, "accuracy") and not params:
            # The checks in `accuracy_score` take longer than a candidate's share of a sweep.
            labels = np.asarray(y).ravel()
            return lambda classifier, X, indices: float((classifier.predict(X) == labels[indices]).mean())  # type: ignore[arg-type]

        if isinstance(scorers, _MultimetricScorer):
            scorers = _MultimetricScorer(scorers=scorers._scorers, raise_exc=True)

        def judge(classifier: Classifier, X: Scored, indices: Indices) -> Any:
            of_rows = _check_method_params(y, params=params, indices=indices)
            return _score(classifier, X, _safe_indexing(y, indices), scorers, of_rows, "raise")

        return judge

    def _choose(self, metric: Any) -> None:
        self.best_index_ = self._select_best_index(self.refit, metric, self.cv_results_)
        self.best_params_ = self.cv_results_["params"][self.best_index_]
        if not callable(self.refit):
            self.best_score_ = self.cv_results_[f"mean_test_{metric}"][self.best_index_]

    def _refit(self, X: Any, y: Any, params: dict[str, Any]) -> None:
        self.best_estimator_ = clone(self.estimator).set_params(**clone(self.best_params_, safe=False))
        started = time.perf_counter()
        self.best_estimator_.fit(X, y, **params)
        self.refit_time_ = time.perf_counter() - started
        if hasattr(self.best_estimator_, "feature_names_in_"):
            self.feature_names_in_ = self.best_estimator_.feature_names_in_


class GridSearchCV(_Search, model_selection.GridSearchCV):  # type: ignore[misc]
    """`sklearn.model_selection.GridSearchCV`, in which candidates that end in our classifiers share their work."""

    def _candidates(self) -> list[dict[str, Any]]:
        return list(model_selection.ParameterGrid(self.param_grid))


class RandomizedSearchCV(_Search, model_selection.RandomizedSearchCV):  # type: ignore[misc]
    """`sklearn.model_selection.RandomizedSearchCV`, with the same draws, which share their work."""

    def _candidates(self) -> list[dict[str, Any]]:
        draws = model_selection.ParameterSampler(
            self.param_distributions, self.n_iter, random_state=self.random_state
        )
        return list(draws)


def _print(outcomes: Outcomes, candidates: list[dict[str, Any]], splits: int) -> None:
    for (candidate, split), outcome in sorted(outcomes.items()):
        params = ", ".join(f"{name}={value}" for name, value in sorted(candidates[candidate].items()))
        print(f"[CV {split + 1}/{splits}] END {params}; score={outcome['test_scores']}")
