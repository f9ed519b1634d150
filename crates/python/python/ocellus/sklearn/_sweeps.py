"""A search's candidates and splits as sweeps of the extension, and the scores that come back."""

import time
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import _safe_indexing

from .. import _native
from .._json import to_json
from .._watcher import Watcher
from ._base import Classifier, Examples, Scored

# The rows of so many bytes are prepared before their sweeps are run.
_WAVE_BYTES = 256 << 20

Indices = NDArray[np.intp]
Judge = Callable[[Classifier, Scored, Indices], Any]
"""Gives a candidate's score, or a dict of them, on the rows with some indices."""
Outcomes = dict[tuple[int, int], dict[str, Any]]
"""What scikit-learn records of a fit, by candidate and split."""


@dataclass
class Group:
    """Candidates that see the same rows, by their positions in the search."""

    steps: Pipeline | None
    """Those before the classifier."""
    classifiers: dict[int, Classifier]


@dataclass
class Sweep:
    """A group on one split."""

    family: str
    settings: str
    examples: Examples
    held_out: NDArray[np.float32]
    """The rows of each of `judged` in turn."""
    judged: dict[str, Indices]
    split: int
    group: Group
    classes: NDArray[Any]


def weight_parameter(estimator: Any) -> str:
    """The parameter of `fit` that holds the classifier's sample weights."""
    return f"{estimator.steps[-1][0]}__sample_weight" if type(estimator) is Pipeline else "sample_weight"


def group_candidates(estimator: Any, candidates: list[dict[str, Any]]) -> list[Group]:
    """Leaves out the candidates that do not end in one of our classifiers with sound parameters."""
    groups: dict[Hashable, Group] = {}
    for position, params in enumerate(candidates):
        last, earlier = clone(estimator).set_params(**clone(params, safe=False)), {}
        whole = last
        if type(whole) is Pipeline:
            name, last = whole.steps[-1]
            earlier = {key: value for key, value in params.items() if key.partition("__")[0] != name}
        if (key := _sharing_key(last)) is not None:
            key = (key, *((name, _identity(value)) for name, value in sorted(earlier.items())))
            if key not in groups:
                groups[key] = Group(whole[:-1] if whole is not last and len(whole) > 1 else None, {})
            groups[key].classifiers[position] = last
    return list(groups.values())


def _sharing_key(estimator: Any) -> Hashable | None:
    # A user's subclass may fit or predict in its own way.
    if not isinstance(estimator, Classifier) or not type(estimator).__module__.startswith(__package__):
        return None
    try:
        estimator._check_params()
    except ValueError:
        return None
    return estimator._sharing_key()


def _identity(value: object) -> Hashable:
    return (type(value), value) if isinstance(value, Number | str) else id(value)


@dataclass
class SharedSearch:
    """Scores groups of candidates. A fit that fails here is left out, for scikit-learn to repeat and report."""

    X: Any
    y: Any
    sample_weight: Any
    splits: list[tuple[Indices, Indices]]
    judge: Judge
    judges_training_rows: bool
    threads: int

    def run(self, groups: list[Group]) -> Outcomes:
        outcomes: Outcomes = {}
        started = time.perf_counter()
        collector = Collector(
            self, sum(len(group.classifiers) for group in groups) * len(self.splits), outcomes
        )
        for collector.sweeps in self._waves(groups):
            _native.search(collector.sweeps, collector)
        fitting = time.perf_counter() - started - sum(it["score_time"] for it in outcomes.values())
        for outcome in outcomes.values():
            outcome["fit_time"] = fitting / len(outcomes)
        return outcomes

    def _waves(self, groups: list[Group]) -> Iterator[list[Sweep]]:
        wave: list[Sweep] = []
        for split in range(len(self.splits)):
            for group in groups:
                try:
                    wave.append(self._sweep(group, split))
                except Exception:  # noqa: BLE001, S112
                    continue
                if sum(it.examples.rows.nbytes + it.held_out.nbytes for it in wave) >= _WAVE_BYTES:
                    yield wave
                    wave = []
        yield wave

    def _sweep(self, group: Group, split: int) -> Sweep:
        train, test = self.splits[split]
        judged = {"test_scores": test} | ({"train_scores": train} if self.judges_training_rows else {})
        X, y = _safe_indexing(self.X, train), _safe_indexing(self.y, train)
        held_out = [_safe_indexing(self.X, indices) for indices in judged.values()]
        if group.steps is not None:
            steps = clone(group.steps)
            X = steps.fit_transform(X, y)
            held_out = [steps.transform(rows) for rows in held_out]
        weights = None if self.sample_weight is None else _safe_indexing(self.sample_weight, train)
        first = clone(next(iter(group.classifiers.values())))
        examples = first._examples(X, y, weights)
        settings = to_json([classifier._settings(examples) for classifier in group.classifiers.values()])
        rows = np.concatenate([first._rows(rows) for rows in held_out])
        return Sweep(first._family, settings, examples, rows, judged, split, group, first.classes_)


class Collector(Watcher):
    """Judges each candidate's scores while the extension computes the next."""

    def __init__(self, search: SharedSearch, fits: int, outcomes: Outcomes) -> None:
        super().__init__(search.threads)
        self.sweeps: list[Sweep] = []
        self._judge = search.judge
        self._fits = fits
        self._outcomes = outcomes
        self._started = time.perf_counter()

    def take(self, position: int, members: list[int], scores: list[NDArray[np.float32]]) -> None:
        sweep = self.sweeps[position]
        candidates = list(sweep.group.classifiers.items())
        ends = np.cumsum([len(indices) for indices in sweep.judged.values()])
        for member, table in zip(members, scores, strict=True):
            (candidate, classifier), started = candidates[member], time.perf_counter()
            classifier.classes_ = sweep.classes
            try:
                outcome = {
                    name: self._judge(classifier, Scored(table[end - len(indices) : end]), indices)
                    for (name, indices), end in zip(sweep.judged.items(), ends, strict=True)
                }
            except Exception:  # noqa: BLE001, S112
                continue
            outcome |= {"score_time": time.perf_counter() - started, "fit_error": None}
            self._outcomes[candidate, sweep.split] = outcome

    def show(self, bar: tuple[str, int, int, int] | None) -> None:
        done, seconds = len(self._outcomes), time.perf_counter() - self._started
        super().show(("search", done, self._fits, int(seconds * (self._fits - done) / max(done, 1))))
