"""Low-rank adapters. One is passed with each call and never merged, so many styles share one model."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from .encoding import BOUNDARY
from .operations import Array, Floats, log_softmax

# An untrained adapter offers nothing.
_OFFER_BIAS = -9.0
# For each strength, how far in nats an offer stands above its usual place.
_OFFER_LIFTS = ((0.0, 0.6, 1.0, 1.3), (-20.0, -1.2, 0.0, 2.0))


class Adapter(NamedTuple):
    # "<layer>.a" is [inputs, rank] and "<layer>.b" is [rank, outputs].
    tensors: Mapping[str, Array]
    strength: float = 1.0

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
