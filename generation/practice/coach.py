"""A progression taken through twelve keys: what to play next, with how much help, and how it has gone."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from enum import IntEnum
from functools import cached_property
from random import Random
from typing import NamedTuple

from generation.music.chords import Chord, merge_repeats
from generation.music.errors import MusicError
from generation.music.keyfinding import find_key
from generation.music.keys import Key
from generation.music.progression import Progression

MAX_CHORDS = 128
KEY_COUNT = 12
ORDERS = ("fifths", "chromatic", "random", "weak")
# A right answer counts in full up to the first time, and for less until the second.
QUICK_SECONDS, SLOW_SECONDS = 3.0, 10.0
# Whoever takes longer has left the keyboard.
LONGEST_SECONDS = 30.0
_SLOW_CREDIT = 0.3
WEAK_BELOW = 0.7


class Hint(IntEnum):
    KEYS = 0
    SYMBOL = 1
    NUMERAL = 2
    NOTHING = 3


class Change(NamedTuple):
    """The way into a chord. The first has no chord before it: it is found from anywhere."""

    before: Chord | None
    chord: Chord


@dataclass(frozen=True)
class Exercise:
    chords: tuple[Chord, ...]
    key: Key

    @classmethod
    def of(cls, progression: Progression, most: int = MAX_CHORDS) -> "Exercise":
        """Without rests, lengths or repeated strikes."""
        chords = merge_repeats(progression.chords)
        if not chords:
            raise MusicError("There are no chords in those bars.")
        if len(chords) > most:
            raise MusicError(f"The limit here is {most:,} chords, and this has {len(chords):,}. Choose fewer bars.")
        key = progression.key or find_key(chords)
        return cls(tuple(map(key.spell, chords)), key)

    def on(self, tonic: int) -> "Exercise":
        """In the key on this pitch class."""
        semitones = tonic - self.key.tonic.pitch_class
        key = self.key.transposed(semitones)
        return Exercise(tuple(key.spell(chord.transposed(semitones)) for chord in self.chords), key)

    @cached_property
    def path(self) -> list[Change]:
        return [Change(*pair) for pair in zip((None, *self.chords), self.chords, strict=False)]

    @cached_property
    def changes(self) -> list[Change]:
        """Each once, in the order in which they first come. Results refer to them by their place here."""
        return list(dict.fromkeys(self.path))


class Tally(NamedTuple):
    """One change in one key on one day. `fluency` and `hint` are as the last try left them."""

    day: date
    tonic: int
    change: int
    tries: int = 0
    right: int = 0
    seconds: float = 0.0  # summed over the right answers
    fluency: float = 0.0  # from 0 to 1; each try counts as much as all before it
    hint: int = Hint.KEYS


def credit(right: bool, seconds: float) -> float:
    lateness = min(1, max(0, (seconds - QUICK_SECONDS) / (SLOW_SECONDS - QUICK_SECONDS)))
    return right * (1 - lateness * (1 - _SLOW_CREDIT))


def tallied(before: Tally, day: date, right: bool, seconds: float) -> Tally:
    """With one more try. The hint fades after a right answer in good time, and comes back after a wrong one."""
    earned = credit(right, seconds)
    tries, rights, total = (before.tries, before.right, before.seconds) if before.day == day else (0, 0, 0.0)
    hint = before.hint + (earned >= WEAK_BELOW) - (not right)
    return before._replace(
        day=day,
        tries=tries + 1,
        right=rights + right,
        seconds=round(total + right * min(seconds, LONGEST_SECONDS), 2),
        fluency=round((before.fluency + earned) / 2 if before.tries else earned, 3),
        hint=int(min(max(hint, Hint.KEYS), Hint.NOTHING)),
    )


class Round(NamedTuple):
    exercise: Exercise  # in the round's key
    places: range  # the chords to play
    review: bool


class Coach:
    """Chooses the rounds of one exercise from the latest tally of each change in each key."""

    def __init__(self, exercise: Exercise, tallies: Iterable[Tally] = (), keys: Sequence[int] | None = None) -> None:
        self.exercise = exercise
        # Fifths fall, as music does: C, F, Bb.
        self.keys = list(keys or ((exercise.key.tonic.pitch_class + 5 * turn) % KEY_COUNT for turn in range(KEY_COUNT)))
        self.latest = {(tally.tonic, tally.change): tally for tally in sorted(tallies)}

    def note(self, tally: Tally) -> None:
        self.latest[tally.tonic, tally.change] = tally

    def hint(self, tonic: int, change: int) -> Hint:
        tally = self.latest.get((tonic, change))
        return Hint(tally.hint) if tally else Hint.KEYS

    def tonics(self, order: str, seed: int) -> list[int]:
        """One lap: every key once. A key not yet played comes after the weak ones, and before the fluent."""
        if order == "random":
            return Random(seed).sample(self.keys, len(self.keys))
        if order == "chromatic":
            return sorted(self.keys, key=lambda tonic: (tonic - self.keys[0]) % KEY_COUNT)
        return sorted(self.keys, key=self._fluency) if order == "weak" else self.keys

    def _fluency(self, tonic: int) -> float:
        return min((tally.fluency for tally in self.latest.values() if tally.tonic == tonic), default=WEAK_BELOW)

    def whole(self, tonic: int) -> Round:
        return Round(self.exercise.on(tonic), range(len(self.exercise.chords)), review=False)

    def review(self, rng: Random, last: int | None = None) -> Round | None:
        """A weak change with the chord before it, the weaker the likelier. Not in the `last` key, if others are."""
        weak = [tally for tally in self.latest.values() if tally.fluency < WEAK_BELOW and tally.tonic in self.keys]
        weak = [tally for tally in weak if tally.tonic != last] or weak
        if not weak:
            return None
        (tally,) = rng.choices(weak, [(1 - tally.fluency) ** 2 for tally in weak])
        place = self.exercise.path.index(self.exercise.changes[tally.change])
        return Round(self.exercise.on(tally.tonic), range(max(0, place - 1), place + 1), review=True)
