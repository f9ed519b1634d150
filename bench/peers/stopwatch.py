"""Timing that several peers' scripts share."""

import time
from collections.abc import Callable
from typing import Any


def fastest(repeats: int, work: Callable[[], Any]) -> tuple[float, Any]:
    """The least time that `work` takes, and its last outcome."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        outcome = work()
        times.append(time.perf_counter() - start)
    return min(times), outcome
