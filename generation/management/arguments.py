"""Argument types that the commands share."""

from argparse import ArgumentTypeError
from collections.abc import Callable


def between(low: int, high: int, kind: Callable[[str], float] = int) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not low <= (value := kind(text)) <= high:
            raise ArgumentTypeError(f"choose from {low} to {high}")
        return value

    return number


positive = between(1, 10**9)
