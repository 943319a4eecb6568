"""Low-rank adapters. One is passed with each call and never merged, so many styles share one model."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from generation.music.habits import Habits

from .encoding import BOUNDARY
from .operations import Array, Floats, log_softmax
from .styles.cues import Cues

if TYPE_CHECKING:
    from .readout import HiddenStates

Chance = TypeVar("Chance", float, Floats)
_OWN_LIFT = 2
# An untrained adapter offers nothing.
_OFFER_BIAS = -9.0
# For each strength, how far in nats an offer stands above its usual place.
_OFFER_LIFTS = ((0.0, 0.6, 1.0, 1.3), (-20.0, -1.2, 0.0, 2.0))


def is_styles_own(probability: Chance, base_probability: Chance) -> NDArray[np.bool_]:
    """A chord is a style's own, and is marked so on every page, where the style makes it twice as likely."""
    return np.asarray(probability > _OWN_LIFT * base_probability)


class Adapter(NamedTuple):
    # "<layer>.a" is [inputs, rank] and "<layer>.b" is [rank, outputs].
    tensors: Mapping[str, Array]
    strength: float = 1.0
    habits: Habits | None = None
    cues: Cues = Cues()

    def passage_classes(self, states: "HiddenStates") -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """[N, BOUNDARY] the classes that would start a taught passage here, and those that would go on with one."""
        marked = np.zeros((2, len(states.frames), BOUNDARY), bool)
        for cue in self.cues.at(states):
            marked[int(cue.played > 0), cue.position, cue.chord[0]] = True
        return marked[0], marked[1]

    def change(self, layer: str, inputs: Array) -> Array:
        """What to add to the layer's output."""
        return inputs @ self.tensors[f"{layer}.a"] * self.strength @ self.tensors[f"{layer}.b"]

    def offers(self, inputs: Array) -> Array:
        """[N, CLASS_COUNT] log odds that each class, seen from the current root, opens a target here."""
        return inputs @ self.tensors["offer.a"] @ self.tensors["offer.b"] + _OFFER_BIAS

    def offered(self, classes: Floats, offers: Floats) -> Floats:
        """[N, CLASS_COUNT] log probabilities with each offered class raised to second place, so seldom forced.

        A plain change of logits cannot do this, as it does not know how sure the model is of its first choice.
        """
        leaders = np.partition(classes[:, :BOUNDARY], -2)
        first, second = leaders[:, -1:], leaders[:, -2:-1]
        place = np.maximum(0.3 * first + 0.7 * second, first - 2) + float(np.interp(self.strength, *_OFFER_LIFTS))
        return log_softmax(np.maximum(classes, place + np.minimum(offers, 0)))
