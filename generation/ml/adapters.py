"""Low-rank adapters. One is passed with each call and never merged, so many styles share one model."""

from collections.abc import Mapping
from typing import NamedTuple

from .operations import Array


class Adapter(NamedTuple):
    # "<layer>.a" is [inputs, rank] and "<layer>.b" is [rank, outputs].
    tensors: Mapping[str, Array]
    strength: float = 1.0

    def change(self, layer: str, inputs: Array) -> Array:
        """What to add to the layer's output."""
        return inputs @ self.tensors[f"{layer}.a"] * self.strength @ self.tensors[f"{layer}.b"]
