"""Grooves, read from grooves.toml, and the laying of their patterns over a progression's bars."""

import math
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

from .progression import BEAT_TOLERANCE, Meter, Progression

STEP = 0.25
_STEPS_IN_BAR = {"four": 16, "three": 12, "six": 12}
_ATTACKS, _PUSHES = "123", "abc"


class Hit(NamedTuple):
    """An attack, in beats. `weight` is 1 on a bar line and falls with the subdivision."""

    start: float
    end: float
    weight: float = 1.0
    push: bool = False


class _Step(NamedTuple):
    time: float
    sign: str
    weight: float


@dataclass(frozen=True)
class Groove:
    """`genre` is the one that it suggests, and `token` the one of `prompts.GROOVES` by which the model knows it."""

    label: str
    genre: str
    token: str
    description: str
    tempo: int
    patterns: Mapping[str, Mapping[str, str]]
    bass_line: tuple[str, ...]
    figure: tuple[int, ...] = ()
    swing: float = 0.5
    swing_unit: float = 0.5
    walks: bool = False
    bass_first: bool = False

    def hits(self, part: str, progression: Progression, levels: Sequence[int]) -> list[Hit]:
        """The attacks of one part over a whole progression, given each bar's energy as 0, 1 or 2."""
        hits: list[Hit] = []
        end = progression.beats
        for step in reversed(list(self._steps(part, progression, levels))):
            if step.sign != ".":
                hits.append(Hit(step.time, end, step.weight, step.sign in _PUSHES))
            end = step.time
        return hits[::-1]

    def _steps(self, part: str, progression: Progression, levels: Sequence[int]) -> Iterator[_Step]:
        meter, lines = progression.meter, progression.bar_lines
        pickup = len(lines) > 2 and lines[1] < meter.quarters - BEAT_TOLERANCE
        # A pickup is the end of a bar that began before the piece did.
        starts = (lines[1] - meter.quarters, *lines[1:-1]) if pickup else lines[:-1]
        turn = -int(pickup)
        for start, end, level in zip(starts, lines[1:], levels, strict=True):
            for kind, length in _stretches(end - start, meter):
                pattern, stop = self.patterns[kind].get(part, "-"), min(start + length, progression.beats)
                signs = _signs(pattern, turn * _STEPS_IN_BAR[kind] % len(pattern), length, level)
                for step, sign in signs:
                    time = start + (step * STEP if kind == "six" else self._swung(step * STEP))
                    if 0 <= time < stop - BEAT_TOLERANCE:
                        yield _Step(time, sign, _weight(step, kind))
                start += length
                turn += 1

    def _swung(self, beat: float) -> float:
        pair = 2 * self.swing_unit
        whole, part = divmod(beat / pair, 1)
        return pair * (whole + (2 * part * self.swing if part <= 0.5 else 1 - 2 * (1 - part) * (1 - self.swing)))


@lru_cache(maxsize=4096)
def _signs(pattern: str, first: int, length: float, level: int) -> list[tuple[int, str]]:
    """The steps of a stretch on which something starts or stops at this energy."""
    heard = {*_ATTACKS[: level + 1], *_PUSHES[: level + 1], *"." * (level > 0)}
    steps = range(math.ceil(length / STEP - BEAT_TOLERANCE))
    return [(step, sign) for step in steps if (sign := pattern[(first + step) % len(pattern)]) in heard]


def _stretches(quarters: float, meter: Meter) -> Iterator[tuple[str, float]]:
    """A bar as patterns and how much of each: 5/4 is a 3/4 bar and half a 4/4 bar."""
    compound = meter.pulse * meter.unit == 12
    while quarters > BEAT_TOLERANCE:
        kind = "six" if compound else "three" if round(quarters, 2) in (3, 5, 6, 9) else "four"
        length = min(quarters, _STEPS_IN_BAR[kind] * STEP)
        yield kind, length
        quarters -= length


def _weight(step: int, kind: str) -> float:
    pulse = 6 if kind == "six" else 4
    return 1.0 if step == 0 else 0.75 if step % pulse == 0 else 0.5 if step % 2 == 0 else 0.25


def _groove(table: dict[str, Any]) -> Groove:
    patterns = {
        kind: {part: pattern.replace(" ", "").replace("|", "") for part, pattern in table.pop(kind).items()}
        for kind in _STEPS_IN_BAR
    }
    settings: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value for name, value in table.items()
    }
    return Groove(patterns=patterns, **settings)


_TABLES = tomllib.loads(files(__package__).joinpath("grooves.toml").read_text("utf-8"))
GROOVES = {name: _groove(_TABLES[table.pop("like", name)] | table) for name, table in _TABLES.items()}
GROOVE_CHOICES = [(name, groove.label) for name, groove in GROOVES.items()]
