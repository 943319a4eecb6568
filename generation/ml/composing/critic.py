"""Choosing among candidates, by the faults that a musician would find. Roots count from the tonic."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ..encoding import BASS, CHORD_CLASS, FAMILY_COUNT, LENGTH, Ints
from .form import FAMILY_NAMES, ROOTS
from .passages import Candidate, Passage, Surroundings, timeline_of
from .writer import Writer

# Roots that lead home: V, IV, ii, bVII, vii and bII.
_CADENCE_FAULTS = {7: 0.0, 5: 0.5, 2: 1.5, 10: 0.5, 11: 1.0, 1: 1.0}
# Chords that are borrowed too often to need resolving, by root and family.
_BORROWED = {(5, "min"), (5, "min6"), (5, "min7"), (5, "7"), (0, "7"), (10, "7"), (2, "maj"), (2, "7"), (1, "maj7")} | {
    (root, family) for root in (3, 5, 8, 10) for family in ("maj", "maj7")
}
# Bars after which music repeats with the phrase, and against it.
_LAGS = ((2, 4, 8), (1.5, 2.5, 3, 3.5, 5, 6, 7))
_QUICK_PACE = 1.5
_LEAST_AT_HOME = 0.12
_MOST_CHROMATIC = 0.55
_FIT_WEIGHT = 0.7
_STYLE_REWARD = 1.5
_THE_SAME = 20.0


def choose(
    candidates: Sequence[Candidate], passage: Passage, around: Surroundings, writer: Writer, others: list[Ints]
) -> Candidate:
    """The best, and as unlike the timelines of `others` as it can be. Its own is added to them."""
    length = passage.stop - passage.start
    timelines = np.array([each.timeline for each in candidates])
    roots = ROOTS[timelines]
    costs = np.array([_faults(candidate, passage, around, writer) for candidate in candidates])
    phrased, limping = (_repetition(roots, passage.bar, lags) for lags in _LAGS)
    costs += 6 * np.maximum(0, limping - phrased)

    def likeness(timelines_to_avoid: Sequence[Ints], weight: float) -> np.ndarray:
        avoided = np.array(timelines_to_avoid)[:, None]
        shared = (roots == ROOTS[avoided]).mean(-1)
        return np.asarray((weight * np.maximum(0, 2 * shared - 1) + _THE_SAME * (timelines == avoided).all(-1)).max(0))

    old = [] if around.old is None else [timeline_of(around.old, length)]
    if avoided := [*old, *(others if around.guide is None else ())]:
        costs += likeness(avoided, 4)
    if around.rivals:
        rivals = np.array([timeline_of(rival, length) for rival in around.rivals])
        opening = slice(2 * passage.bar)
        opens_alike = (roots[:, opening] == ROOTS[rivals[:, None, opening]]).all(-1).any(0)
        costs += likeness(list(rivals), 8) + 2 * opens_alike
    best = int(costs.argmin())
    others.append(timelines[best])
    return candidates[best]


def _repetition(roots: Ints, bar: int, lags: Sequence[float]) -> np.ndarray:
    """The most that each timeline repeats after one of these numbers of bars, and at least a half."""
    steps = [round(lag * bar) for lag in lags if (lag + 2.5) * bar <= roots.shape[1]]
    return np.max([np.full(len(roots), 0.5), *((roots[:, n:] == roots[:, :-n]).mean(1) for n in steps)], 0)


def _faults(candidate: Candidate, passage: Passage, around: Surroundings, writer: Writer) -> float:
    """Roughly in nats. Likelihood itself is no merit: the likeliest take is the dullest."""
    rows = candidate.rows
    cost = -_FIT_WEIGHT * candidate.fit - _STYLE_REWARD * min(2, int(candidate.taught.sum()))
    pace = len(rows) / passage.bars
    if passage.chords_a_bar:
        cost += 4 * abs(math.log(pace / passage.chords_a_bar))
    elif passage.pace == "high" and not passage.blues:
        cost += 3 * max(0, _QUICK_PACE - pace)
    if around.closes_with is not None:
        closing = zip(rows[::-1, CHORD_CLASS], around.closes_with[::-1, CHORD_CLASS], strict=False)
        cost += 2 * sum(written != habit for written, habit in closing)
    if writer.style_leads:
        return float(cost)
    if not passage.blues:
        cost += _monotony(ROOTS[rows[:, CHORD_CLASS]].tolist(), passage)
    return float(cost + _straying(candidate, passage, around, writer) + _weak_close(rows, passage, around, writer))


def _monotony(roots: list[int], passage: Passage) -> float:
    fewest, distinct = passage.character.fewest_roots, len(set(roots))
    cost = 1.5 * max(0, min(passage.bars, fewest, 3 if passage.bars < 8 else 4) - distinct)
    cost += 0.7 * (passage.bars >= 8 and distinct < fewest)
    # Sitting on one root and, but where vamps are at home, rocking between two.
    cost += 0.7 * sum(len(set(roots[n : n + 3])) == 1 for n in range(len(roots) - 2))
    return cost + 0.7 * (fewest > 2) * sum(roots[n : n + 3] == roots[n + 2 : n + 5] for n in range(len(roots) - 4))


def _straying(candidate: Candidate, passage: Passage, around: Surroundings, writer: Writer) -> float:
    """Chromatic chords that lead nowhere, and a key or a mode that is not heard."""
    rows, palette = candidate.rows, writer.palette
    written = rows[:, CHORD_CLASS].tolist()
    onward = around.after[:1, CHORD_CLASS].tolist() or written[:1] * (passage.ending in ("loop", "open"))
    cost = float(
        sum(
            not taught and palette.chromatic[chord_class] and not _has_a_reason(chord_class, following)
            for (chord_class, following), taught in zip(pairwise(written + onward), candidate.taught, strict=False)
        )
    )
    cost += 6 * max(0, palette.chromatic[written].mean() - _MOST_CHROMATIC)
    if passage.bars >= 4 and around.conditioning.prompt.section not in ("pre-chorus", "bridge", "b"):
        # The key has to be heard, and before the last chord.
        body = rows[: -1 if passage.ending == "resolve" else None]
        at_home = (palette.tonic[body[:, CHORD_CLASS]] * (body[:, LENGTH] + 1)).sum() / (passage.stop - passage.start)
        cost += 2 * max(0, 1 - at_home / _LEAST_AT_HOME) * (passage.opens_take or passage.bars >= 8)
        cost += 4 * (writer.key.modal and not palette.modal[written].any())
    if len(around.before) == 1:
        cost += 1.5 * (palette.chromatic[written[0]] and not palette.tonic[written[0]]) + 1.5 * (rows[0, BASS] != 0)
    return cost


def _weak_close(rows: Ints, passage: Passage, around: Surroundings, writer: Writer) -> float:
    if passage.ending != "resolve":
        return 0.0
    heard = [*around.before[1:, CHORD_CLASS].tolist(), *rows[:, CHORD_CLASS].tolist()]
    cost = 2.0 * (len(rows) > 1 and ROOTS[heard[-2]] == 0)
    for chord_class in [chord_class for chord_class in heard if ROOTS[chord_class] != 0][-1:]:
        root = ROOTS[chord_class]
        # In a major key, a minor chord on the fifth has no pull toward home.
        limp = root == 7 and writer.palette.chromatic[chord_class] and FAMILY_NAMES[chord_class].startswith("min")
        cost += _CADENCE_FAULTS.get(root, 4.0) + 2 * limp
    return cost


def _has_a_reason(chord_class: int, following: int) -> bool:
    """Whether a chromatic chord is a familiar borrowing, or moves on as such a chord is expected to."""
    root, family = chord_class // FAMILY_COUNT, FAMILY_NAMES[chord_class]
    move = (following // FAMILY_COUNT - root) % 12
    rises = move == 1 and family in ("dim", "dim7", "maj", "7")
    falls = move in (0, 5, 11) and family not in ("maj7", "maj6")
    return (root, family) in _BORROWED or falls or rises
