"""Choosing among candidates, by the faults that a musician would find. Roots count from the tonic."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ..encoding import BASS, CHORD_CLASS, END, FAMILY_COUNT, LENGTH, Ints
from .form import FAMILY_NAMES, ROOTS
from .passages import Candidate, Passage
from .writer import Writer

# Roots that lead home: V, IV, ii, bVII, vii and bII.
_CADENCE_FAULTS = {7: 0.0, 5: 0.5, 2: 1.5, 10: 0.5, 11: 1.0, 1: 1.0}
# Chords that are borrowed too often to need resolving, by root and family.
_BORROWED = {(5, "min"), (5, "min6"), (5, "min7"), (5, "7"), (0, "7"), (10, "7"), (2, "maj"), (2, "7"), (1, "maj7")} | {
    (root, family) for root in (3, 5, 8, 10) for family in ("maj", "maj7")
}
_THREE_CHORD_GENRES = ("folk", "country", "blues")
# Bars after which music repeats with the phrase, and against it.
_LAGS = ((2, 4, 8), (1.5, 2.5, 3, 3.5, 5, 6, 7))
# Sampling strays from a repeat far more often than folk tunes do.
_FOLK_REPETITION = 8.0
_QUICK_PACE = 1.5
_LEAST_AT_HOME = 0.12
_MOST_CHROMATIC = 0.55
_FIT_WEIGHT = 0.7
_STYLE_REWARD = 1.5


def choose(
    candidates: Sequence[Candidate], count: int, passage: Passage, writer: Writer, avoid: Sequence[Ints] = ()
) -> list[Candidate]:
    """The best `count`, each as unlike the others, and the timelines in `avoid`, as it can be."""
    timelines = np.array([timeline_of(candidate.rows) for candidate in candidates])
    costs = np.array([_faults(candidate, passage, writer) for candidate in candidates])
    phrased, limping = (_repetition(ROOTS[timelines], writer.conditioning.bar, lags) for lags in _LAGS)
    costs += 6 * np.maximum(0, limping - phrased)
    costs -= _FOLK_REPETITION * phrased * (writer.conditioning.prompt.genre == "folk")

    def likeness(other: Ints) -> np.ndarray:
        shared = (timelines // FAMILY_COUNT == other // FAMILY_COUNT).mean(1)
        return 4 * np.maximum(0, 2 * shared - 1) + 20 * (timelines == other).all(1)

    crowding = sum(map(likeness, avoid), np.zeros(len(candidates)))
    chosen = []
    for _ in range(count):
        best = int((costs + crowding).argmin())
        chosen.append(candidates[best])
        crowding = np.maximum(crowding, likeness(timelines[best]))
        costs[best] = np.inf
    return chosen


def timeline_of(rows: Ints) -> Ints:
    """The class that sounds on each eighth note."""
    return np.repeat(rows[:, CHORD_CLASS], rows[:, LENGTH] + 1)


def _repetition(roots: Ints, bar: int, lags: Sequence[float]) -> np.ndarray:
    """The most that each timeline repeats after one of these numbers of bars, and at least a half."""
    steps = [round(lag * bar) for lag in lags if (lag + 2.5) * bar <= roots.shape[1]]
    return np.max([np.full(len(roots), 0.5), *((roots[:, n:] == roots[:, :-n]).mean(1) for n in steps)], 0)


def _faults(candidate: Candidate, passage: Passage, writer: Writer) -> float:
    """Roughly in nats. Likelihood itself is no merit: the likeliest take is the dullest."""
    rows, palette, bar = candidate.rows, writer.palette, writer.conditioning.bar
    classes = [*rows[:, CHORD_CLASS].tolist(), *passage.after[:1, CHORD_CLASS].tolist()]
    roots = ROOTS[rows[:, CHORD_CLASS]].tolist()
    bars = (passage.stop - passage.start) // bar
    cost = -_FIT_WEIGHT * candidate.fit - _STYLE_REWARD * min(2, int(candidate.styled.sum()))

    if not passage.blues:
        cost += 1.5 * max(0, min(bars, 3 if bars < 8 else 4) - len(set(roots)))
        cost += 0.7 * (
            bars >= 8 and len(set(roots)) < 5 and writer.conditioning.prompt.genre not in _THREE_CHORD_GENRES
        )
        # Rocking between two chords, and sitting on one root.
        cost += 0.7 * sum(roots[n : n + 3] == roots[n + 2 : n + 5] for n in range(len(roots) - 4))
        cost += 0.7 * sum(len(set(roots[n : n + 3])) == 1 for n in range(len(roots) - 2))
        if writer.conditioning.prompt.energy == "high":
            cost += 3 * max(0, _QUICK_PACE - len(roots) / bars)
    cost += sum(
        not styled and palette.chromatic[chord_class] and not _has_a_reason(chord_class, following)
        for (chord_class, following), styled in zip(pairwise(classes), candidate.styled, strict=False)
    )
    cost += 6 * max(0, palette.chromatic[classes].mean() - _MOST_CHROMATIC)
    heard = [*passage.before[1:, CHORD_CLASS].tolist(), *classes]
    if bars >= 4:
        # The key has to be heard, and before the last chord.
        body = rows[: -1 if passage.ending == "resolve" else None]
        at_home = (palette.tonic[body[:, CHORD_CLASS]] * (body[:, LENGTH] + 1)).sum() / (bars * bar)
        cost += 2 * max(0, 1 - at_home / _LEAST_AT_HOME) * (len(passage.before) == 1 or bars >= 8)
    if len(passage.before) == 1:
        cost += 1.5 * (palette.chromatic[classes[0]] and not palette.tonic[classes[0]]) + 1.5 * (rows[0, BASS] != 0)

    if passage.ending == "resolve":
        for chord_class in [chord_class for chord_class in heard if ROOTS[chord_class] != 0][-1:]:
            cost += _CADENCE_FAULTS.get(ROOTS[chord_class], 4.0)
            # In a major key, a minor chord on the fifth has no pull toward home.
            cost += 2 * (
                ROOTS[chord_class] == 7
                and palette.chromatic[chord_class]
                and FAMILY_NAMES[chord_class].startswith("min")
            )
        cost += 2 * (len(roots) > 1 and roots[-2] == 0)
    elif passage.ending:
        cost += 1.0 * (palette.chromatic[classes[-1]] and not _has_a_reason(classes[-1], _first_idea(passage, rows)))
    return float(cost)


def _first_idea(passage: Passage, rows: Ints) -> int:
    whole = np.concatenate([passage.before[1:], rows])
    return int(whole[whole[:, END] > passage.opening][0, CHORD_CLASS])


def _has_a_reason(chord_class: int, following: int) -> bool:
    """Whether a chromatic chord is a familiar borrowing, or moves on as such a chord is expected to."""
    root, family = chord_class // FAMILY_COUNT, FAMILY_NAMES[chord_class]
    move = (following // FAMILY_COUNT - root) % 12
    rises = move == 1 and family in ("dim", "dim7", "maj", "7")
    falls = move in (0, 5, 11) and family not in ("maj7", "maj6")
    return (root, family) in _BORROWED or falls or rises
