"""A trained style, and its file: safetensors, with its habits, passages and recipe in the header."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct
from safetensors import SafetensorError
from safetensors.numpy import load, save

from generation.music.errors import MusicError
from generation.music.habits import Habits
from generation.music.stored import Document, Format, parsed
from generation.music.taught import TaughtPassage

from ..adapters import FIELD_CONTEXTS, Adapter
from ..encoding import BOUNDARY, FAMILY_COUNT, FIELD_SIZES
from ..operations import Floats
from ..readout import CLASS_RECALLS
from ..transformer import ChordTransformer, ModelConfig
from .cues import Cues
from .recipe import MAX_TARGETS, Recipe

_KIND = "chordsite-style"
MAX_FILE_BYTES = 1_000_000
# The scale of the adapter for each setting of the strength control.
STRENGTHS = {"hint": 0.6, "light": 0.8, "normal": 1.0, "strong": 1.15, "insist": 1.3}
# Far above what training gives, and far below what would overflow.
_LARGEST_VALUE = 100


class _Header(Struct):
    base: str
    recipe: str | None = None
    taught: str | None = None


class _Taught(Struct):
    habits: Document
    passages: Annotated[list[Document], Meta(max_length=MAX_TARGETS)]


_FORMAT = Format("style", _Header, version=2)
_TAUGHT = Format("style", _Taught)


def foundation(model: ChordTransformer) -> str:
    """Names the base weights and the form of a style. A style with another has to be trained again."""
    return hashlib.sha256(f"{model.digest}/{_FORMAT.version}".encode()).hexdigest()


def adapter_shapes(config: ModelConfig, manner: bool, passage_chords: int) -> dict[str, tuple[int, ...]]:
    inputs = 2 * config.width + 1
    shapes: dict[str, tuple[int, ...]] = {"passages": (inputs, passage_chords)} if passage_chords else {}
    if manner:
        shapes |= {
            "manner": (inputs, 2 * BOUNDARY),
            "trust": (1 + CLASS_RECALLS,),
            "rehearsal": (FAMILY_COUNT, BOUNDARY),
        }
        shapes |= {f"field{index}": (sum(FIELD_CONTEXTS), size) for index, size in FIELD_SIZES.items()}
    return shapes


@dataclass(frozen=True, eq=False)
class TrainedStyle:
    tensors: Mapping[str, Floats]
    base: str  # the `foundation` that it was trained on
    recipe: Recipe | None = None
    habits: Habits | None = None
    passages: tuple[TaughtPassage, ...] = ()
    losses: list[float] = field(default_factory=list)  # for each step; not kept in the file

    def adapter(self, strength: float = 1.0) -> Adapter:
        return Adapter(self.tensors, strength, self.habits, Cues(self.passages))

    def to_bytes(self) -> bytes:
        metadata = {"format": f"{_KIND}/{_FORMAT.version}", "base": self.base}
        if self.recipe:
            metadata["recipe"] = json.dumps(self.recipe.to_dict(), separators=(",", ":"))
        if self.habits:
            passages = [passage.to_dict() for passage in self.passages]
            metadata["taught"] = _TAUGHT.encode(_Taught(self.habits.to_dict(), passages)).decode()
        return save({name: tensor.astype(np.float16) for name, tensor in self.tensors.items()}, metadata)

    def without_recipe(self) -> "TrainedStyle":
        """For other people: the recipe holds the owner's pieces."""
        return replace(self, recipe=None)

    @classmethod
    def from_bytes(cls, data: bytes, model: ChordTransformer) -> "TrainedStyle":
        """If its `base` is not the model's `foundation`, only its recipe is of use: train that again."""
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
        recipe = Recipe.from_dict(parsed(header.recipe, "style's recipe")) if header.recipe else None
        if header.base != foundation(model):
            if recipe is None:
                raise MusicError(
                    "This style comes from another release of Chordsite, and its file has no music to learn it again "
                    "from. Download it again from the site that it came from."
                )
            return cls({}, header.base, recipe)
        taught = _TAUGHT.load(parsed(header.taught or "", "style"))
        passages = tuple(map(TaughtPassage.from_dict, taught.passages))
        wanted = adapter_shapes(model.config, "manner" in tensors, sum(len(each.chords) for each in passages))
        if not tensors or {name: tensor.shape for name, tensor in tensors.items()} != wanted:
            raise MusicError("This style is damaged: its tensors have the wrong names or shapes.")
        floats = {name: tensor.astype(np.float32) for name, tensor in tensors.items()}
        return cls(floats, header.base, recipe, Habits.from_dict(taught.habits), passages)


def _metadata(data: bytes) -> dict[str, str]:
    """safetensors gives the header only for a path."""
    return json.loads(data[8 : 8 + int.from_bytes(data[:8], "little")]).get("__metadata__") or {}
