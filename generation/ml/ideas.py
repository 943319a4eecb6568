"""Ideas: the next chord by its root and its third, so that Dm, Dm7 and Dm9 are one suggestion and not three.

Shapes: N positions, I ideas at each, V variants of each.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from generation.music.qualities import FAMILIES

from .adapters import Adapter
from .encoding import BASS, BOUNDARY, FAMILY_COUNT, PLACE_VALUES, Ints
from .operations import Floats, bounded_exp, pick, row_starts, row_sums
from .readout import CHORD_FIELDS, HiddenStates, Prediction, Readout

_KIN = (
    ("maj", "maj6", "maj7", "7", "aug"),
    ("min", "min6", "min7", "minmaj7"),
    ("dim", "dim7", "hdim7"),
    ("sus2", "sus4", "7sus4", "5"),
)
_KIND_OF_FAMILY = np.array([next(kind for kind, kin in enumerate(_KIN) if family in kin) for family in FAMILIES])
_ROOTS, _FAMILIES = np.divmod(np.arange(BOUNDARY), FAMILY_COUNT)
IDEA_OF_CLASS = _ROOTS * len(_KIN) + _KIND_OF_FAMILY[_FAMILIES]
_MEMBERS = np.eye(12 * len(_KIN), dtype=np.float32)[IDEA_OF_CLASS]
# [ideas, FAMILY_COUNT] the classes on an idea's root, and which of them are its own.
_ON_ROOT = np.arange(BOUNDARY).reshape(12, -1).repeat(len(_KIN), 0)
_IS_OWN = pick(_MEMBERS.T, _ON_ROOT)
_CLASSES_TRIED = 2
_KNOWN_PLACES, _BASS_PLACE = PLACE_VALUES[:BASS], np.array(PLACE_VALUES[BASS])
_COLUMNS = np.arange(512, dtype=np.int32)
_LOW_BITS, _HIGH_BITS = np.array(_COLUMNS[-1]), np.array(~_COLUMNS[-1])


class StyleRun(NamedTuple):
    """Neighbouring positions that share a style."""

    adapter: Adapter
    positions: slice
    states: HiddenStates


class RankedIdeas(NamedTuple):
    ideas: Ints  # [N, I]
    probabilities: Floats  # [N, I]
    variants: Ints  # [N, I, V] as `whole_codes`, likeliest first
    variant_probabilities: Floats  # [N, I, V]


def idea_probabilities(expected: Floats) -> Floats:
    """[N, ideas] from the classes' [N, BOUNDARY] probabilities."""
    return expected.dot(_MEMBERS)


def class_probabilities(prediction: Prediction) -> Floats:
    """[N, BOUNDARY] given that the piece goes on."""
    chances = np.exp(prediction.classes[:, :BOUNDARY])
    return chances / row_sums(chances)


def rank_ideas(
    readout: Readout, base: Prediction, expected: Floats, runs: Sequence[StyleRun], top: int, variants: int
) -> RankedIdeas:
    """`expected` holds the classes' probabilities, in each position's own style.

    The ideas are ranked exactly. Their variants come from one narrow beam, which may miss a faint one.
    """
    count, chances = len(expected), idea_probabilities(expected)
    ideas = (-chances).argsort(kind="stable")[:, :top]
    classes = _ON_ROOT.take(ideas, 0).reshape(count, -1)
    # Each row is one idea's beam, and `places` counts through all the rows.
    beams = pick(expected, classes).reshape(ideas.size, -1) * _IS_OWN.take(ideas.ravel(), 0)
    places = _highest(beams, _CLASSES_TRIED).reshape(count, -1)
    chords = readout.begin(base, classes.take(places))
    for field in CHORD_FIELDS:
        logits = readout.field_logits(base, chords)
        for adapter, positions, states in runs:
            own = slice(positions.start * places.shape[1], positions.stop * places.shape[1])
            logits[own] = adapter.field(states, chords.known[positions], logits[own])
        choices = bounded_exp(logits)
        choices *= beams.take(places).reshape(-1, 1) / row_sums(choices)
        beams = choices.reshape(ideas.size, -1)
        places = _highest(beams, variants).reshape(count, -1)
        parents, values = np.divmod(places, choices.shape[1])
        if field != BASS:
            chords = readout.extend(base, chords.chosen(parents), values)
    codes = chords.known.dot(_KNOWN_PLACES).take(parents) + values * _BASS_PLACE
    shape = (*ideas.shape, variants)
    return RankedIdeas(ideas, pick(chances, ideas), codes.reshape(shape), beams.take(places).reshape(shape))


def _highest(beams: Floats, count: int) -> Ints:
    """Where each row's highest values stand among all of them, highest first."""
    # A probability's bits sort as it does, and sorting them with its place in the lowest is far quicker than argsort.
    keys = beams.view(np.int32) & _HIGH_BITS
    keys |= _COLUMNS[: beams.shape[1]]
    keys.sort()
    return (keys[:, : -count - 1 : -1] & _LOW_BITS) + row_starts(*beams.shape)
