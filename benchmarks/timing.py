"""Timing a call, and measuring a process."""

import time
from collections.abc import Callable
from pathlib import Path
from statistics import median


def milliseconds(call: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    call(*arguments)
    return 1000 * (time.perf_counter() - started)


def median_ms(call: Callable[..., object], repeats: int, *arguments: object) -> float:
    return median(milliseconds(call, *arguments) for _ in range(repeats))


def peak_mb(pid: int) -> float:
    """The most memory that a running process has held."""
    (line,) = (line for line in Path(f"/proc/{pid}/status").read_text().splitlines() if line.startswith("VmHWM"))
    return int(line.split()[1]) / 1024
