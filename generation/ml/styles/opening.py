"""A command's `--style`."""

from pathlib import Path

from ..adapters import Adapter
from ..transformer import ChordTransformer
from ..weights import MODEL_FORMAT, base_model, load_model
from .files import MAX_FILE_BYTES, TrainedStyle, foundation
from .training import train_style


def open_style(path: Path | None, strength: float = 1.0) -> tuple[ChordTransformer, Adapter | None]:
    """The model and adapter for a command's `--style`: none, a style, or whole weights from `finetune --full`."""
    model = base_model()
    if path is None:
        return model, None
    with path.open("rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES and MODEL_FORMAT.encode() in data:
        return load_model(path), None
    style = TrainedStyle.from_bytes(data, model)
    if style.recipe and style.base != foundation(model):
        style = train_style(model, style.recipe)
    return model, style.adapter(strength)
