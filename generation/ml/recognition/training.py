"""Fitting the network to frames with known answers."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional
from tqdm import tqdm

from generation.ml.recognition.examples import BASS, CHANGE, CHORD, DOWNBEAT, KEY, UNKNOWN, Frames
from generation.ml.recognition.features import Floats
from generation.ml.recognition.network import Logits, forward, weight_shapes
from generation.ml.training.checkpoints import resumed, save_checkpoint
from generation.ml.training.muon import orthogonal
from generation.music.qualities import FAMILIES

_CROP = 96  # frames taken from one place
_WARM_UP = 100
_CHECKPOINT_EVERY = 500
_MATRIX_RATE, _OTHER_RATE = 0.015, 0.004


def _initial_weights() -> dict[str, torch.Tensor]:
    weights = {}
    for name, shape in weight_shapes().items():
        gain = 0.0 if len(shape) == 1 else 0.3 if name.endswith(("out", "head")) else 2.0 if name == "input" else 1.0
        weights[name] = torch.randn(shape) * gain / shape[0] ** 0.5
    return weights


def _batch(pools: Sequence[tuple[Frames, int]], rng: np.random.Generator) -> tuple[torch.Tensor, torch.Tensor]:
    """Crops laid end to end. The network meets a splice as it would a sudden change of section."""
    crops = [
        (pool.features[start : start + _CROP], pool.answers[start : start + _CROP])
        for pool, count in pools
        for start in rng.integers(len(pool.answers) - _CROP, size=count)
    ]
    features, answers = (torch.from_numpy(np.concatenate(arrays)) for arrays in zip(*crops, strict=True))
    return features / 255, answers.long()


def _loss(logits: Logits, answers: torch.Tensor) -> torch.Tensor:
    def choice(scores: torch.Tensor, column: int) -> torch.Tensor:
        return functional.cross_entropy(scores, answers[:, column], ignore_index=UNKNOWN, reduction="sum")

    def yes_or_no(scores: torch.Tensor, column: int) -> torch.Tensor:
        known = answers[:, column] != UNKNOWN
        return functional.binary_cross_entropy_with_logits(
            scores[known], answers[known, column].float(), reduction="sum"
        )

    bass_given_root = logits.bass[torch.arange(len(answers)), answers[:, CHORD] // len(FAMILIES) % 12]
    total = choice(logits.chord, CHORD) + 0.5 * choice(bass_given_root, BASS) + 0.2 * choice(logits.key, KEY)
    return (total + yes_or_no(logits.change, CHANGE) + 0.5 * yes_or_no(logits.downbeat, DOWNBEAT)) / len(answers)


class _Muon(torch.optim.Optimizer):
    """With less momentum than the chord model's, and no scaling by shape."""

    def __init__(self, matrices: list[torch.Tensor]) -> None:
        super().__init__(matrices, {"lr": _MATRIX_RATE})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        group = self.param_groups[0]
        for matrix in group["params"]:
            momentum = self.state[matrix].setdefault("momentum", torch.zeros_like(matrix)).lerp_(matrix.grad, 0.08)
            update = orthogonal(matrix.grad.lerp(momentum, 0.92))
            matrix.mul_(1 - 0.02 * group["lr"]).sub_(update, alpha=group["lr"])


def train(pools: Sequence[tuple[Frames, int]], steps: int, checkpoint: Path, seed: int = 0) -> dict[str, Floats]:
    """Each step takes the given number of crops from each pool. Goes on from `checkpoint` if that exists."""
    torch.manual_seed(seed)
    weights, done = resumed(checkpoint, _initial_weights)
    matrices = [name for name in weights if name.endswith(("input", "time", "roots", "out"))]
    optimisers = {
        _Muon([weights[name] for name in matrices]): _MATRIX_RATE,
        torch.optim.AdamW([w for name, w in weights.items() if name not in matrices], _OTHER_RATE): _OTHER_RATE,
    }
    rng = np.random.default_rng([seed, done])
    progress = tqdm(range(done, steps), initial=done, total=steps, desc="Training", mininterval=2)
    recent = 0.0
    for step in progress:
        features, answers = _batch(pools, rng)
        loss = _loss(forward(torch, weights, features), answers)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(weights.values(), 2.0)
        for optimiser, rate in optimisers.items():
            optimiser.param_groups[0]["lr"] = rate * min((step - done + 1) / _WARM_UP, 1 - step / steps)
            optimiser.step()
            optimiser.zero_grad()
        recent += (loss.item() - recent) / min(step - done + 1, 200)
        progress.set_postfix(loss=f"{recent:.3f}", refresh=False)
        if (step + 1) % _CHECKPOINT_EVERY == 0:
            save_checkpoint(checkpoint, weights, step + 1)
    return {name: weight.detach().numpy() for name, weight in weights.items()}
