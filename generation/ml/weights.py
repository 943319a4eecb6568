"""Weight files: safetensors in half precision, with the model's shape in the header."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save
from threadpoolctl import threadpool_limits

from generation.music.errors import MusicError

from .config import ModelConfig
from .transformer import ChordTransformer, weight_shapes

BASE_WEIGHTS = Path(__file__).parents[1] / "weights" / "base.safetensors"
MODEL_FORMAT = "chordsite-model/1"
Tensors = dict[str, NDArray[np.floating]]


def write_file(path: Path, data: bytes) -> None:
    """Written by rename, so that a reader never meets half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    partial.write_bytes(data)
    partial.replace(path)


def read_tensors(path: Path, expected_format: str) -> tuple[Tensors, Mapping[str, str]]:
    try:
        with safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
            if metadata.get("format") != expected_format:
                raise MusicError(f"{path} is not a {expected_format} file.")
            return {name: file.get_tensor(name) for name in file.offset_keys()}, metadata
    except SafetensorError as error:
        raise MusicError(f"{path} is not a safetensors file: {error}.") from None


def save_model(model: ChordTransformer, path: Path, trained_on: str) -> None:
    metadata = {"format": MODEL_FORMAT, "config": json.dumps(asdict(model.config)), "trained_on": trained_on}
    write_file(path, save({name: weight.astype(np.float16) for name, weight in model.weights.items()}, metadata))


def load_model(path: Path) -> ChordTransformer:
    tensors, metadata = read_tensors(path, MODEL_FORMAT)
    weights = {name: tensor.astype(np.float32) for name, tensor in tensors.items()}
    config = ModelConfig(**json.loads(metadata["config"]))
    # Prompts that are newer than the weights have no effect on them.
    newer = weight_shapes(config)["tokens"][0] - len(weights["tokens"])
    model = ChordTransformer(config, weights | {"tokens": np.pad(weights["tokens"], ((0, newer), (0, 0)))})
    model.trained_on = metadata["trained_on"]
    model.digest = hashlib.sha256(path.read_bytes()).hexdigest()
    return model


@cache
def base_model() -> ChordTransformer:
    """The shipped model, shared by the whole process. A style with another `digest` has to be retrained."""
    # Its steps are too small to gain from threads, which would only compete with other members' work.
    threadpool_limits(1, "blas")
    return load_model(BASE_WEIGHTS)
