"""Grooves, read from grooves.toml, and the laying of their patterns over a bar."""

import math
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

from .progression import BEAT_TOLERANCE, Meter

STEP = 0.25
STEPS_IN_BAR = {"four": 16, "three": 12, "six": 12}
PITCHED = ("chords", "backing", "sparkle", "bass", "guitar")
RELEASE = "."
# Signs that are heard from low, medium or high energy upward, and what each then stands for.
_GRADED = {sign: (level, signs[0]) for signs in ("123", "abc", "xyz") for level, sign in enumerate(signs)}

Pattern = tuple[str, str, str]  # at each energy


class Step(NamedTuple):
    """`weight` is 1 on a bar line and falls with the subdivision."""

    time: float
    sign: str
    weight: float


class BarShape(NamedTuple):
    """`skipped` is the part of a whole bar that a pickup lacks."""

    meter: Meter
    length: float
    skipped: float = 0


@dataclass(frozen=True, eq=False)
class Groove:
    """`genre` is the one that it suggests. grooves.toml explains the rest."""

    label: str
    description: str
    genre: str
    token: str
    tempo: int
    fills: str
    figure: tuple[int, ...]
    patterns: Mapping[str, Mapping[str, tuple[Pattern, ...]]]
    swing: float = 0.5
    swing_unit: float = 0.5
    bass_first: bool = False
    chromatic: bool = False
    guitar_leads: bool = False
    pedal: bool = False
    sparkles: bool = False

    def swung(self, beat: float) -> float:
        pair = 2 * self.swing_unit
        whole, part = divmod(beat / pair, 1)
        return pair * (whole + (2 * part * self.swing if part <= 0.5 else 1 - 2 * (1 - part) * (1 - self.swing)))


@lru_cache(maxsize=16384)
def steps_of(groove: Groove, part: str, bar: BarShape, level: int, variation: int, turn: int) -> tuple[Step, ...]:
    """Where something starts or stops in the `turn`th bar of a passage, in beats from the start of that bar."""
    steps: list[Step] = []
    start = -bar.skipped
    stretches = list(_stretches(bar.length + bar.skipped, bar.meter))
    for number, (kind, length) in enumerate(stretches, turn * len(stretches)):
        patterns = groove.patterns[kind]
        variations = patterns.get(part) or patterns.get("chords" if part == "backing" else "") or ((RELEASE,) * 3,)
        pattern = variations[variation % len(variations)][level]
        # In 2/4, two bars make one of the pattern's.
        first = number * (8 if bar.meter.quarters == 2 else STEPS_IN_BAR[kind])
        for step in range(math.ceil(length / STEP - BEAT_TOLERANCE)):
            time = start + (step * STEP if kind == "six" else groove.swung(step * STEP))
            sign = pattern[(first + step) % len(pattern)]
            repeated = sign == RELEASE and steps and steps[-1].sign == RELEASE
            if sign != "-" and not repeated and 0 <= time < bar.length - BEAT_TOLERANCE:
                steps.append(Step(time, sign, _weight(step, kind)))
        start += length
    return tuple(steps)


def is_compound(meter: Meter) -> bool:
    return meter.pulse * meter.unit == 12


def _stretches(quarters: float, meter: Meter) -> Iterator[tuple[str, float]]:
    """A bar as patterns and how much of each: 5/4 is a 3/4 bar and half a 4/4 bar."""
    while quarters > BEAT_TOLERANCE:
        kind = "six" if is_compound(meter) else "three" if round(quarters, 2) in (3, 5, 6, 9) else "four"
        length = min(quarters, STEPS_IN_BAR[kind] * STEP)
        yield kind, length
        quarters -= length


def _weight(step: int, kind: str) -> float:
    pulse = 6 if kind == "six" else 4
    return 1.0 if step == 0 else 0.75 if step % pulse == 0 else 0.5 if step % 2 == 0 else 0.25


def _pattern(text: str) -> Pattern:
    """A pattern that serves every energy is legato at the lowest."""

    def at(level: int, signs: str) -> str:
        graded = (_GRADED.get(sign, (0, sign)) for sign in signs if sign not in " |")
        return "".join(sign if least <= level else "-" for least, sign in graded)

    low, medium, high = text.split("/") if "/" in text else (text.replace(RELEASE, "-"), text, text)
    return at(0, low), at(1, medium), at(2, high)


def _grooves(tables: Mapping[str, dict[str, Any]]) -> dict[str, Groove]:
    grooves: dict[str, Groove] = {}
    for name, table in tables.items():
        like = (
            vars(grooves[table.pop("like")]) if "like" in table else {"patterns": {kind: {} for kind in STEPS_IN_BAR}}
        )
        patterns = {}
        for kind, inherited in like["patterns"].items():
            own = {
                part: tuple(map(_pattern, [texts] if isinstance(texts, str) else texts))
                for part, texts in table.pop(kind, {}).items()
            }
            has_drums = bool(own.keys() - PITCHED)
            patterns[kind] = {part: kept for part, kept in inherited.items() if part in PITCHED or not has_drums} | own
        settings: dict[str, Any] = like | table | {"patterns": patterns}
        settings["figure"] = tuple(settings["figure"])
        grooves[name] = Groove(**settings)
    return grooves


GROOVES = _grooves(tomllib.loads(files(__package__).joinpath("grooves.toml").read_text("utf-8")))
GROOVE_CHOICES = [(name, groove.label) for name, groove in GROOVES.items()]
