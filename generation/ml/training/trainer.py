"""The training loop. It keeps a moving average of the weights, which is what ships."""

import json
import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save

from generation.corpus.tune import Tune
from generation.music.errors import MusicError

from ..config import ModelConfig
from ..transformer import ChordTransformer, weight_shapes
from ..weights import read_tensors, write_file
from . import torch_operations
from .examples import batches
from .loss import batch_loss
from .muon import muon_step

_CHECKPOINT_FORMAT = "chordsite-checkpoint/1"
_WARM_UP_STEPS = 100
_HIDDEN_MATRICES = (".attend", ".mix", ".up", ".down")


@dataclass(frozen=True)
class Schedule:
    steps: int
    positions: int  # in a batch
    learning_rate: float
    weight_decay: float
    seed: int

    def rate(self, step: int) -> float:
        return self.learning_rate * min(1, (step + 1) / _WARM_UP_STEPS) * (1 - 0.95 * step / self.steps)


def untrained_model(config: ModelConfig, seed: int) -> ChordTransformer:
    rng = np.random.default_rng(seed)

    def initial(name: str, shape: tuple[int, ...]) -> np.ndarray:
        if name.endswith((".bias", ".likeness")):
            return np.zeros(shape, np.float32)
        spread = 0.08 if name in ("tokens", "details") else 0.3 * shape[0] ** -0.5
        return rng.normal(0, spread, shape).astype(np.float32)

    return ChordTransformer(config, {name: initial(name, shape) for name, shape in weight_shapes(config).items()})


def fast_precision() -> torch.dtype:
    """bfloat16 multiplies four times faster where the hardware has it, and four times slower where it is emulated."""
    if torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.bfloat16 if native else torch.float32


@contextmanager
def _without_denormals() -> Iterator[None]:
    """Recall weights underflow, and arithmetic on denormal floats is many times slower."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)


def _frozen(model: ChordTransformer) -> ChordTransformer:
    weights = {name: torch.tensor(weight) for name, weight in model.weights.items()}
    return ChordTransformer(replace(model.config, dropout=0), weights, torch_operations)


class Trainer:
    """Muon for the hidden matrices and AdamW for the rest, on a GPU if there is one."""

    def __init__(self, start: ChordTransformer, schedule: Schedule, teachers: Sequence[ChordTransformer] = ()) -> None:
        if torch.cuda.is_available():
            torch.set_default_device("cuda")
        self.precision = fast_precision()
        self.schedule = schedule
        self.step = 0
        self.weights = {name: torch.tensor(weight, requires_grad=True) for name, weight in start.weights.items()}
        self.model = ChordTransformer(start.config, self.weights, torch_operations)
        self.teachers = [_frozen(teacher) for teacher in teachers]
        self.teacher_digests = [teacher.digest for teacher in teachers]
        self.average = {name: weight.detach().clone() for name, weight in self.weights.items()}
        self.momenta = {
            name: torch.zeros_like(w) for name, w in self.average.items() if name.endswith(_HIDDEN_MATRICES)
        }
        # The likeness tables hold scores, which have far to go.
        groups = [
            {"params": [weight], "pace": 8 if name.endswith(".likeness") else 1}
            | {"weight_decay": 0 if name.endswith((".likeness", ".bias")) else schedule.weight_decay}
            for name, weight in sorted(self.weights.items())
            if name not in self.momenta
        ]
        self.adam = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)

    def averaged(self) -> ChordTransformer:
        return ChordTransformer(self.model.config, {name: w.cpu().numpy() for name, w in self.average.items()})

    def run(self, tunes: Sequence[Tune]) -> Iterator[float]:
        """Train to the end of the schedule, yielding each step's loss for a position."""
        seed = self.schedule.seed + self.step
        torch.manual_seed(seed)
        for examples in batches(tunes, self.schedule.positions, random.Random(seed)):
            if self.step >= self.schedule.steps:
                return
            device = self.weights["tokens"].device.type
            with _without_denormals():
                with torch.autocast(device, enabled=self.precision == torch.bfloat16, dtype=torch.bfloat16):
                    loss = batch_loss(self.model, examples, self.teachers)
                (loss / self.schedule.positions).backward()
                self._update()
            yield loss.item() / sum(len(example.rows) for example in examples)

    def _update(self) -> None:
        rate = self.schedule.rate(self.step)
        self.step += 1
        torch.nn.utils.clip_grad_norm_(self.weights.values(), 1.0, foreach=True)
        for group in self.adam.param_groups:
            group["lr"] = rate * group["pace"]
        self.adam.step()
        for name, momentum in self.momenta.items():
            muon_step(self.weights[name], momentum, rate, self.schedule.weight_decay, self.precision)
        for name, weight in self.weights.items():
            weight.grad = None
            # The average reaches back over about a tenth of the steps so far.
            self.average[name].lerp_(weight.detach(), min(1, 10 / self.step))

    def _settings(self, trained_on: str) -> str:
        return json.dumps([asdict(self.model.config), asdict(self.schedule), self.teacher_digests, trained_on])

    def _parts(self) -> dict[str, dict[str, torch.Tensor]]:
        return {"weights": self.weights, "average": self.average, "momenta": self.momenta}

    def save(self, path: Path, trained_on: str) -> None:
        parts = self._parts() | self.adam.state_dict()["state"]
        tensors = {f"{part}/{name}": t.numpy(force=True) for part, named in parts.items() for name, t in named.items()}
        metadata = {"format": _CHECKPOINT_FORMAT, "settings": self._settings(trained_on), "step": str(self.step)}
        write_file(path, save(tensors, metadata))

    def resume(self, path: Path, trained_on: str) -> None:
        tensors, metadata = read_tensors(path, _CHECKPOINT_FORMAT)
        if metadata["settings"] != self._settings(trained_on):
            raise MusicError(f"{path} is from a run with other settings; delete it to start again.")
        states: dict[int, dict[str, torch.Tensor]] = {}
        for key, tensor in tensors.items():
            part, name = key.split("/")
            if part.isdigit():
                states.setdefault(int(part), {})[name] = torch.tensor(tensor)
            else:
                self._parts()[part][name].detach().copy_(torch.tensor(tensor))
        self.adam.load_state_dict(self.adam.state_dict() | {"state": states})
        self.step = int(metadata["step"])
