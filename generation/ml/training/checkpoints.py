"""A small network's weights part of the way through training, so that an interrupted run can go on."""

from collections.abc import Callable, Mapping
from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import Tensor

from ..weights import write_file


def resumed(checkpoint: Path, initial: Callable[[], dict[str, Tensor]]) -> tuple[dict[str, Tensor], int]:
    """Weights that are ready to train, and the steps that they have had."""
    weights = load_file(checkpoint) if checkpoint.exists() else initial()
    done = int(weights.pop("steps", 0))
    return {name: weight.requires_grad_() for name, weight in weights.items()}, done


def save_checkpoint(checkpoint: Path, weights: Mapping[str, Tensor], steps: int) -> None:
    write_file(checkpoint, save({**weights, "steps": torch.tensor(steps)}))
