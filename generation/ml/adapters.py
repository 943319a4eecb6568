"""A style at work: a correction of the base model's finished prediction, so that one reading serves every style.

It has up to three parts: weights for a musician's manner, weights for where taught passages fit, and the passages'
plain cue rule. Shapes: N positions, K candidate chords at each, S chords in all the passages, D width.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from generation.music.habits import Habits

from .encoding import BOUNDARY, CHORD_CLASS, FAMILY_COUNT, LENGTH, SEEN_FROM, Ints
from .operations import Floats, log_softmax, normalise, pick
from .styles.cues import Cues

if TYPE_CHECKING:
    from .readout import HiddenStates

Chance = TypeVar("Chance", float, Floats)
_OWN_LIFT = 2
# Part of every guess stays the base's, which bounds what a wrong idea of the musician can cost.
_BASE_SHARE = 0.25
# Below this the base's log probabilities are noise, which a change of temperature must not magnify.
_FAINTEST = -12
# For each strength: how far in nats a passage's start stands above its usual place, and how surely it then goes on.
_STRENGTHS, _LIFTS, _SURENESS = (0.0, 0.6, 1.0, 1.3), (-20.0, -1.2, 0.0, 2.0), (0.0, 0.4, 0.9, 0.97)
# In nats, how far a passage's own bass or colours stand above all others together.
_OWN_DETAILS = 3.0
# Rows of a field's table: the family, the class seen from the scale, and the class seen from the last root.
FIELD_CONTEXTS = (FAMILY_COUNT, BOUNDARY, BOUNDARY)
# [root, scale, class, context]
_FIELD_ROWS = np.stack(
    np.broadcast_arrays(SEEN_FROM % FAMILY_COUNT, SEEN_FROM % BOUNDARY, SEEN_FROM[:, None] % BOUNDARY), -1
) + np.cumsum([0, *FIELD_CONTEXTS[:-1]])


def is_styles_own(probability: Chance, base_probability: Chance) -> NDArray[np.bool_]:
    """A chord is a style's own, and is marked so on every page, where the style makes it twice as likely."""
    return np.asarray(probability > _OWN_LIFT * base_probability)


def style_inputs(states: "HiddenStates", features: Floats) -> Floats:
    """[N, 2D + 1] what the base made of the piece, the last few chords plainly, and a constant."""
    return np.concatenate([features, normalise(states.embedded), np.ones((len(features), 1), np.float32)], 1)


def base_evidence(states: "HiddenStates", classes: Floats) -> Floats:
    """[N, kinds, BOUNDARY] the base's opinion and what it recalls, which a musician may bear out more or less."""
    return np.concatenate([np.maximum(classes[:, None], _FAINTEST), states.recalled], 1)[..., :BOUNDARY]


def class_views(frames: Ints) -> Ints:
    """[N, 2 * BOUNDARY] each class's column among those seen from the current root, and then from the scale."""
    return (SEEN_FROM[frames[:, :2], :BOUNDARY] + np.array([[0], [BOUNDARY]])).reshape(len(frames), -1)


def manner_change(tensors: Mapping[str, Floats], inputs: Floats, frames: Ints, evidence: Floats) -> Floats:
    """[N, BOUNDARY] what a manner adds to the base's log probabilities."""
    seen = pick(inputs @ tensors["manner"], class_views(frames))
    return seen[:, :BOUNDARY] + seen[:, BOUNDARY:] + tensors["trust"] @ evidence


def with_manner(base: Floats, change: Floats) -> Floats:
    """[N, BOUNDARY] probabilities, from the base's log probabilities."""
    plain, changed = np.exp(log_softmax(np.stack((base, base + change))))
    return _BASE_SHARE * plain + (1 - _BASE_SHARE) * changed


def field_rows(frames: Ints, classes: Ints) -> Ints:
    """[N, 3] the rows of a field's table that speak for [N] classes."""
    return _FIELD_ROWS[frames[:, 0], frames[:, 1], classes]


class Adapter(NamedTuple):
    """Its tensors are any of those that `styles.files.adapter_shapes` names."""

    tensors: Mapping[str, Floats]
    strength: float = 1.0
    habits: Habits | None = None
    cues: Cues = Cues()
    # On where the style leads the composer, and draws on what it learned by rehearsing.
    writing: bool = False
    # Off only to measure what the weights do alone.
    by_rule: bool = True

    def classes(self, states: "HiddenStates", features: Floats, base: Floats) -> Floats:
        """[N, CLASS_COUNT] log probabilities in place of the base's. The chance that the piece ends is left alone."""
        inputs, chances = style_inputs(states, features), np.exp(base)
        going_on = chances[:, :BOUNDARY]
        total = going_on.sum(1, keepdims=True)
        if "manner" in self.tensors:
            change = manner_change(self.tensors, inputs, states.frames, base_evidence(states, base))
            shares = with_manner(base[:, :BOUNDARY], self.strength * change)
        else:
            shares = going_on / total
        if self.writing and "rehearsal" in self.tensors:
            shares = self._as_rehearsed(shares, states)
        if "passages" in self.tensors:
            shares = self._with_passages(shares, inputs, states.frames[:, :1])
        if self.by_rule:
            self._follow_cues(shares, states)
        going_on[:] = shares * total
        return np.log(chances + 1e-20)

    def _as_rehearsed(self, shares: Floats, states: "HiddenStates") -> Floats:
        last = states.earlier[np.arange(len(shares)), -1 - states.ahead, CHORD_CLASS]
        change = pick(self.tensors["rehearsal"][last % FAMILY_COUNT], SEEN_FROM[states.frames[:, 0], :BOUNDARY])
        shares = shares * np.exp(np.clip(self.strength * change, -10, 10) * (last != BOUNDARY)[:, None])
        return shares / shares.sum(1, keepdims=True)

    def _with_passages(self, shares: Floats, inputs: Floats, roots: Ints) -> Floats:
        """The weights say how likely each of the passages' chords is to come next, or none of them."""
        lift = float(np.interp(self.strength, _STRENGTHS, _LIFTS))
        odds = np.exp(np.minimum(inputs @ self.tensors["passages"] + lift, 30))  # [N, S]
        classes = SEEN_FROM[-roots % 12, self.cues.moves]
        np.add.at(shares, (np.arange(len(shares))[:, None], classes), odds)
        return shares / shares.sum(1, keepdims=True)

    def _follow_cues(self, shares: Floats, states: "HiddenStates") -> None:
        """A passage's start is raised to second place, so that it is on offer and not forced. Then it is expected."""
        for position, _, played, (chord_class, *_) in self.cues.at(states):
            row = shares[position]
            others = np.delete(row, chord_class)
            if played:
                sureness = np.interp(self.strength, _STRENGTHS, _SURENESS)
                wanted = others.sum() * sureness / (1 - sureness)
            else:
                second, first = np.partition(others, -2)[-2:]
                lift = np.interp(self.strength, _STRENGTHS, _LIFTS)
                wanted = max(first**0.3 * second**0.7, first / 7) * np.exp(lift)
            row[chord_class] = max(row[chord_class], wanted)
            row /= row.sum()

    def field(self, states: "HiddenStates", known: Ints, logits: Floats) -> Floats:
        """The base's [N * K, values] logits for the field after the [N, K, fields] known, changed in place."""
        _, candidates, field = known.shape
        if (table := self.tensors.get(f"field{field}")) is not None:
            rows = _FIELD_ROWS[states.frames[:, :1], states.frames[:, 1:2], known[..., CHORD_CLASS]].reshape(-1, 3)
            logits += self.strength * table.take(rows, 0).sum(1)
        # A passage's own bass and colours go to its chord where it is cued, and to no other.
        for position, _, _, chord in self.cues.at(states) if field != LENGTH and self.by_rule else ():
            for candidate in np.flatnonzero((known[position] == chord[:field]).all(1)):
                row = logits[position * candidates + candidate]
                row[chord[field]] = np.logaddexp.reduce(row) + _OWN_DETAILS
        return logits

    def passage_classes(self, states: "HiddenStates") -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """[N, BOUNDARY] the classes that would start a taught passage here, and those that would go on with one."""
        marked = np.zeros((2, len(states.frames), BOUNDARY), bool)
        for cue in self.cues.at(states):
            marked[int(cue.played > 0), cue.position, cue.chord[CHORD_CLASS]] = True
        return marked[0], marked[1]
