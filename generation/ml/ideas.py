"""Ideas: the next chord by its root and its third, so that Dm, Dm7 and Dm9 are one suggestion and not three.

Shapes: N positions, I ideas at each, V variants of each.
"""

from typing import NamedTuple

import numpy as np

from generation.music.qualities import FAMILIES

from .encoding import BOUNDARY, CHORD_CLASS, FAMILY_COUNT, Ints
from .operations import Floats, pick
from .readout import CHORD_FIELDS, Prediction, Readout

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
_OWN_FAMILIES = np.where(np.arange(len(_KIN))[:, None] == _KIND_OF_FAMILY, 0, -1e4).astype(np.float32)
# [ideas, FAMILY_COUNT] the classes on an idea's root, and what keeps the other ideas' out of its ranking.
_ON_ROOT = np.arange(BOUNDARY).reshape(12, -1).repeat(len(_KIN), 0)
_KEPT_OUT = np.tile(_OWN_FAMILIES, (12, 1))
_CLASSES_TRIED = 2


class RankedIdeas(NamedTuple):
    ideas: Ints  # [N, I]
    probabilities: Floats  # [N, I]
    variants: Ints  # [N, I, V, fields] likeliest first
    variant_probabilities: Floats  # [N, I, V]


def idea_probabilities(going_on: Floats) -> Floats:
    """[N, ideas] from the classes' [N, BOUNDARY] log probabilities."""
    return np.exp(going_on).dot(_MEMBERS)


def rank_ideas(readout: Readout, prediction: Prediction, going_on: Floats, top: int, variants: int) -> RankedIdeas:
    """The ideas are ranked exactly. Their variants come from one narrow beam, which may miss a faint one."""
    count, chances = len(going_on), idea_probabilities(going_on)
    ideas = (-chances).argsort(kind="stable")[:, :top]
    classes = _ON_ROOT.take(ideas, 0).reshape(count, -1)
    scores = pick(going_on, classes).reshape(ideas.size, -1) + _KEPT_OUT.take(ideas.ravel(), 0)
    places = (-scores).argsort(kind="stable")[:, :_CLASSES_TRIED]
    scores = pick(scores, places)
    known = np.zeros((ideas.size, _CLASSES_TRIED, 1 + len(CHORD_FIELDS)), np.int64)
    known[..., CHORD_CLASS] = pick(classes.reshape(ideas.size, -1), places)
    each = np.arange(ideas.size)[:, None]
    for field in CHORD_FIELDS:
        choices = readout.next_field(prediction, known[..., :field].reshape(count, -1, field))
        extended = (choices.reshape(*scores.shape, -1) + scores[..., None]).reshape(ideas.size, -1)
        places = extended.argpartition(-variants)[:, -variants:]
        scores = pick(extended, places)
        parents, values = np.divmod(places, choices.shape[-1])
        known = known[each, parents]
        known[..., field] = values
    order = (-scores).argsort()
    shape = (*ideas.shape, variants)
    return RankedIdeas(
        ideas, pick(chances, ideas), known[each, order].reshape(*shape, -1), np.exp(pick(scores, order)).reshape(shape)
    )
