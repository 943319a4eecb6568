"""A trained style, and its file: safetensors with a format version, the base weights' digest and the recipe."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from msgspec import Struct
from safetensors import SafetensorError
from safetensors.numpy import load, save

from generation.music.errors import MusicError
from generation.music.habits import Habits
from generation.music.stored import Format, parsed
from generation.music.taught import TaughtPassage

from ..adapters import Adapter
from ..encoding import CLASS_COUNT, FIELD_SIZES
from ..operations import Floats
from ..transformer import ChordTransformer, ModelConfig
from .cues import Cues
from .patterns import patterns_of
from .recipe import Recipe

_KIND = "chordsite-style"
MAX_FILE_BYTES = 1_000_000
# The scale of the adapter for each setting of the strength control.
STRENGTHS = {"hint": 0.6, "light": 0.8, "normal": 1.0, "strong": 1.15, "insist": 1.3}
_RANK, _FIELD_RANK, _OFFER_RANK = 24, 4, 8
# Far above what training gives, and far below what would overflow.
_LARGEST_VALUE = 100


class _Header(Struct):
    base: str
    recipe: str | None = None


_FORMAT = Format("style", _Header)


def adapter_shapes(config: ModelConfig) -> dict[str, tuple[int, int]]:
    shapes = config.shapes()
    layers = {
        "last.up": (2 * config.width, _RANK),
        "head": (config.width + shapes["last.up"][1], _RANK),
        **{f"field{index}": (shapes[f"field{index}"][0], _FIELD_RANK) for index in FIELD_SIZES},
    }
    inputs = {f"{name}.a": shape for name, shape in layers.items()}
    outputs = {f"{name}.b": (rank, shapes[name][1]) for name, (_, rank) in layers.items()}
    return inputs | outputs | {"offer.a": (config.width, _OFFER_RANK), "offer.b": (_OFFER_RANK, CLASS_COUNT)}


@dataclass(frozen=True, eq=False)
class TrainedStyle:
    tensors: Mapping[str, Floats]
    base: str  # the digest of the weights that it was trained on
    recipe: Recipe | None = None
    losses: list[float] = field(default_factory=list)  # for each step; not kept in the file

    def adapter(self, strength: float = 1.0) -> Adapter:
        if self.recipe is None:
            return Adapter(self.tensors, strength)
        cues = Cues([TaughtPassage(*pattern) for pattern in patterns_of(self.recipe)])
        return Adapter(self.tensors, strength, Habits.of(self.recipe.pieces), cues)

    def to_bytes(self) -> bytes:
        metadata = {"format": f"{_KIND}/{_FORMAT.version}", "base": self.base}
        if self.recipe:
            metadata["recipe"] = json.dumps(self.recipe.to_dict(), separators=(",", ":"))
        return save({name: tensor.astype(np.float16) for name, tensor in self.tensors.items()}, metadata)

    def without_recipe(self) -> "TrainedStyle":
        """For other people: the recipe holds the owner's pieces."""
        return replace(self, recipe=None)

    @classmethod
    def from_bytes(cls, data: bytes, model: ChordTransformer) -> "TrainedStyle":
        """If its `base` is not the model's digest, only its recipe is of use: train that again."""
        if len(data) > MAX_FILE_BYTES:
            raise MusicError(f"This is not a style file: it is over {MAX_FILE_BYTES // 1000:,} KB.")
        try:
            tensors, metadata = load(data), _metadata(data)
        except (SafetensorError, KeyError, TypeError):
            raise MusicError("This is not a style file: it cannot be read as safetensors.") from None
        kind, _, version = metadata.get("format", "").partition("/")
        if kind != _KIND or not version.isdecimal() or len(version) > 9:
            raise MusicError("This is not a Chordsite style.")
        header = _FORMAT.load(metadata | {"version": int(version)})
        if not all(tensor.dtype.kind == "f" and (abs(tensor) <= _LARGEST_VALUE).all() for tensor in tensors.values()):
            raise MusicError("This style is damaged: it holds values that are not finite or are far too large.")
        shapes = {name: tensor.shape for name, tensor in tensors.items()}
        if header.base == model.digest and shapes != adapter_shapes(model.config):
            raise MusicError("This style is damaged: its tensors have the wrong names or shapes.")
        recipe = Recipe.from_dict(parsed(header.recipe, "style's recipe")) if header.recipe else None
        if header.base != model.digest and recipe is None:
            raise MusicError("This style was trained on other weights, and has no recipe to train it again from.")
        return cls({name: tensor.astype(np.float32) for name, tensor in tensors.items()}, header.base, recipe)


def _metadata(data: bytes) -> dict[str, str]:
    """safetensors gives the header only for a path."""
    return json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")]).get("__metadata__") or {}
