"""Timing a call."""

import time
from collections.abc import Callable
from statistics import median


def milliseconds(call: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    call(*arguments)
    return 1000 * (time.perf_counter() - started)


def median_ms(call: Callable[..., object], repeats: int, *arguments: object) -> float:
    return median(milliseconds(call, *arguments) for _ in range(repeats))
