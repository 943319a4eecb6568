"""Fitting the melody network to tunes with known chords."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from tqdm import tqdm

from ..operations import Floats
from ..training import torch_operations
from ..training.checkpoints import resumed, save_checkpoint
from ..training.muon import muon_step
from .examples import CHANGE, CLASS, KEY, PLACE, SUNG, UNKNOWN, MelodyWindows
from .kinds import INTO_KINDS
from .network import WIDTH, WINDOW, MelodyLogits, forward, weight_shapes

_BATCH = 24
_RATE = 0.006
_DECAY = 0.25
_DROPOUT = 0.25
_WARM_UP = 40
_CHECKPOINT_EVERY = 250
_UNSUNG_WEIGHT = 0.3
_KINDS = torch.from_numpy(INTO_KINDS)


def _initial_weights() -> dict[str, Tensor]:
    gains = {"bias": 0.0, "out": 0.3, "classes": 0.1, "others": 0.1, "gates": 0.1, "fits": 0.5, "input": 3.0}
    shapes = weight_shapes().items()
    return {name: torch.randn(shape) * gains.get(name.split(".")[-1], 1.0) / shape[0] ** 0.5 for name, shape in shapes}


def _loss(logits: MelodyLogits, answers: Tensor) -> Tensor:
    answers = answers.flatten(0, 1)
    weights = torch.where(answers[:, SUNG] == 1, 1.0, _UNSUNG_WEIGHT)[:, None] * (answers != UNKNOWN)
    classes, keys, places, change = (part.flatten(0, 1).float() for part in logits)
    known = answers.clamp(min=0)
    chances = classes.softmax(1)
    own = chances.gather(1, known[:, CLASS, None])[:, 0]
    # Collections differ over whether to write a seventh, so the triad counts for more than the rest.
    triad = (chances @ _KINDS * _KINDS[known[:, CLASS]]).sum(1)
    losses = {
        CLASS: -0.4 * (own + 1e-9).log() - 0.6 * (triad + 1e-9).log(),
        KEY: 0.15 * functional.cross_entropy(keys, known[:, KEY], reduction="none"),
        PLACE: 0.7 * functional.cross_entropy(places, known[:, PLACE], reduction="none"),
        CHANGE: functional.binary_cross_entropy_with_logits(change, known[:, CHANGE].float(), reduction="none"),
    }
    return torch.stack([(loss * weights[:, column]).mean() for column, loss in losses.items()]).sum()


def _dropout(rng: np.random.Generator, precision: torch.dtype) -> Callable[[Tensor], Tensor]:
    """Masks are cut from one long one, as drawing each would take longer than the step."""
    size = _BATCH * WINDOW * WIDTH
    kept = functional.dropout(torch.ones(2 * size), _DROPOUT).to(precision)
    return lambda values: values * kept[rng.integers(size) :][:size].view_as(values)


def train(windows: MelodyWindows, steps: int, checkpoint: Path, seed: int, half: bool = False) -> dict[str, Floats]:
    """Goes on from `checkpoint` if that exists. `half` uses bfloat16, which is quicker only where the CPU has it."""
    torch.manual_seed(seed)
    precision = torch.bfloat16 if half else torch.float32
    weights, done = resumed(checkpoint, _initial_weights)
    momenta = {name: torch.zeros_like(weight) for name, weight in weights.items() if name[0].isdigit()}
    adam = torch.optim.AdamW([w for name, w in weights.items() if name not in momenta], weight_decay=_DECAY / 3)
    rng = np.random.default_rng([seed, done])
    dropout, recent = _dropout(rng, precision), 0.0
    progress = tqdm(range(done, steps), initial=done, total=steps, desc="Training", mininterval=5)
    for step in progress:
        features, answers = map(torch.from_numpy, windows.batch(_BATCH, rng))
        with torch.autocast("cpu", torch.bfloat16, enabled=half):
            logits = forward(weights, features, torch_operations, dropout)
        loss = _loss(logits, answers)
        loss.backward()
        rate = _RATE * min((step - done + 1) / _WARM_UP, 1, 1.4 * (1 - step / steps))
        adam.param_groups[0]["lr"] = rate
        adam.step()
        for name, momentum in momenta.items():
            muon_step(weights[name], momentum, rate, _DECAY, precision)
        for weight in weights.values():
            weight.grad = None
        recent += (loss.item() - recent) / min(step - done + 1, 100)
        progress.set_postfix(loss=f"{recent:.3f}", refresh=False)
        if (step + 1) % _CHECKPOINT_EVERY == 0:
            save_checkpoint(checkpoint, weights, step + 1)
    return {name: weight.detach().numpy() for name, weight in weights.items()}
