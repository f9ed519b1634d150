"""Signals, threads and other processes."""

import io
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pytest
from scenes import NETWORK, boxed_scenes, stripes

import ocellus
from ocellus._watcher import Watcher
from ocellus.sklearn import SVC, AdaBoostClassifier, GridSearchCV, RandomForestClassifier, XGBClassifier

PICTURES, LABELS = stripes(12, seed=1)
ROWS = np.random.default_rng(0).normal(size=(2000, 20))
NOISE = np.arange(len(ROWS)) % 2
SCENES, BOXES = boxed_scenes(30, seed=0)

# Each would run for many minutes.
ENDLESS: dict[str, Callable[[], object]] = {
    "boosting": lambda: XGBClassifier(n_estimators=10**9).fit(ROWS, NOISE),
    "forest": lambda: RandomForestClassifier(10**6).fit(ROWS, NOISE),
    "svm": lambda: SVC(kernel="linear", C=1e9).fit(ROWS, np.arange(len(ROWS)) % 10),
    "search": lambda: GridSearchCV(AdaBoostClassifier(), {"n_estimators": [10**9]}).fit(ROWS, NOISE),
    "detector": lambda: ocellus.train(
        SCENES, boxes=BOXES, pretrained=NETWORK, effort="thorough", group="none"
    ),
    "embed": lambda: ocellus.embed(np.broadcast_to(SCENES[0], (10**6, *SCENES[0].shape)), NETWORK),
}


@pytest.mark.parametrize("work", ENDLESS)
def test_ctrl_c_ends_the_work(work: str, monkeypatch: pytest.MonkeyPatch) -> None:
    ticks = iter(range(5, -1, -1))

    def press_on_the_fifth_tick(*_: object) -> None:
        if next(ticks, None) == 0:
            os.kill(os.getpid(), signal.SIGINT)

    monkeypatch.setattr(Watcher, "show", press_on_the_fifth_tick)
    # The call returns only when its threads have stopped.
    with pytest.raises(KeyboardInterrupt):
        ENDLESS[work]()
    assert SVC().fit(ROWS[:20], NOISE[:20]).n_support_.sum() > 0


def test_other_threads_run_during_a_call(monkeypatch: pytest.MonkeyPatch) -> None:
    # Unlike Python code, a function in C gives no other thread a turn, so only the extension can.
    monkeypatch.setattr(Watcher, "show", staticmethod(id))
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        ENDLESS["boosting"]()


def test_threads_share_a_model(network_classifier: ocellus.Model) -> None:
    with ThreadPoolExecutor(4) as pool:
        batches = list(pool.map(network_classifier.predict, [PICTURES] * 8))
    assert batches == [network_classifier.predict(PICTURES)] * 8


def work(model: ocellus.Model) -> list[Any]:
    forest = RandomForestClassifier(20, random_state=0).fit(ROWS[:200], NOISE[:200])
    return [model.predict(PICTURES[0]), model.predict(PICTURES), forest.predict_proba(ROWS[-9:]).tolist()]


@pytest.mark.parametrize("method", sorted({"fork", "spawn"} & set(multiprocessing.get_all_start_methods())))
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_workers_use_a_model_that_their_parent_has_used(
    network_classifier: ocellus.Model, method: str
) -> None:
    expected = work(network_classifier)
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.apply_async(work, [network_classifier]).get(timeout=120) == expected


def test_progress_shows_when_asked_for(monkeypatch: pytest.MonkeyPatch) -> None:
    class Screen(io.StringIO):
        def write(self, text: str) -> int:
            super().write(text)
            if "%" in text:
                raise KeyboardInterrupt
            return len(text)

    monkeypatch.setattr(sys, "stderr", screen := Screen())
    ocellus.train(PICTURES, LABELS, pretrained=False, effort="quick")
    assert screen.getvalue() == ""
    ocellus.show_progress(True)
    try:
        with pytest.raises(KeyboardInterrupt):
            ENDLESS["embed"]()
    finally:
        ocellus.show_progress(None)
    assert screen.getvalue().split()[0] == "embed"
