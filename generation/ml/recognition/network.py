"""A small convolutional network over time, run once for each of the twelve roots with the same weights.

Transposing the notes therefore transposes the answer exactly. The one `forward` serves torch, to train, and NumPy,
so that analysing a file never waits for torch to load.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from safetensors.numpy import load_file, save_file
from threadpoolctl import threadpool_limits

from generation.ml.recognition.features import FEATURES, Floats
from generation.music.qualities import FAMILIES

SHIPPED_WEIGHTS = Path(__file__).parents[2] / "weights" / "recogniser.safetensors"

WIDTH = 32
_SHARED = 4  # channels that each root shows to the other eleven
# Each block averages `stride` frames into a step, which makes a wide view cheap, and looks `dilation` steps each way.
_BLOCKS = ((1, 1), (2, 1), (2, 2), (4, 2), (4, 4), (2, 1), (1, 2))
_STEP = max(stride for stride, _ in _BLOCKS)
_MARGIN = 24  # frames of context on either side of a window
_WINDOW = 448  # frames run at once: few enough to stay in the processor's cache
_INTERVAL = (np.arange(12)[:, None] - np.arange(12)) % 12  # [pitch class, root]
_BASS, _KEY, _NO_CHORD, _OUTPUTS = (len(FAMILIES) + n for n in (0, 12, 14, 17))


class Logits(NamedTuple):
    """Arrays of whichever library ran the network, with frames first."""

    chord: Any  # (frames, 12 * families + 1); the last is "no chord"
    bass: Any  # (frames, root, semitones above that root)
    key: Any  # (frames, 12 * 2): each tonic, major then minor
    change: Any  # (frames,): a chord starts here
    downbeat: Any  # (frames,)


def weight_shapes() -> dict[str, tuple[int, ...]]:
    shapes: dict[str, tuple[int, ...]] = {"input": (12 * FEATURES, WIDTH), "input_bias": (WIDTH,)}
    for n in range(len(_BLOCKS)):
        shapes |= {
            f"{n}.time": (3 * WIDTH, WIDTH),
            f"{n}.share": (WIDTH, _SHARED),
            f"{n}.roots": (12 * _SHARED, WIDTH),
            f"{n}.bias": (WIDTH,),
            f"{n}.out": (WIDTH, WIDTH),
        }
    return shapes | {"head": (WIDTH, _OUTPUTS), "head_bias": (_OUTPUTS,)}


def forward(xp: ModuleType, weights: Mapping[str, Any], features: Any) -> Logits:
    """`xp` is numpy or torch. The number of frames is a multiple of four, and time wraps around at the ends."""
    frames = len(features)
    relu = (lambda values: np.maximum(values, 0, out=values)) if xp is np else xp.relu

    def from_every_root(values: Any, weight: Any) -> Any:
        circulant = weight.reshape(12, -1, WIDTH)[_INTERVAL].swapaxes(1, 2).reshape(-1, 12 * WIDTH)
        return (values.reshape(-1, len(circulant)) @ circulant).reshape(-1, WIDTH)

    state = relu(from_every_root(features, weights["input"]) + weights["input_bias"])  # (frames * 12, WIDTH)
    for n, (stride, dilation) in enumerate(_BLOCKS):
        grouped = state.reshape(-1, stride, 12 * WIDTH)
        steps = grouped.mean(1).reshape(-1, WIDTH) if stride > 1 else state
        before, now, after = weights[f"{n}.time"].reshape(3, WIDTH, WIDTH)
        mixed = steps @ now
        mixed += weights[f"{n}.bias"]
        mixed += from_every_root(steps @ weights[f"{n}.share"], weights[f"{n}.roots"])
        mixed += xp.roll(steps @ before, 12 * dilation, 0)
        mixed += xp.roll(steps @ after, -12 * dilation, 0)
        state = (grouped + (relu(mixed) @ weights[f"{n}.out"]).reshape(-1, 1, 12 * WIDTH)).reshape(-1, WIDTH)
    out = (state @ weights["head"] + weights["head_bias"]).reshape(frames, 12, _OUTPUTS)
    no_chord, change, downbeat = out[:, :, _NO_CHORD:].mean(1).T
    return Logits(
        chord=xp.concatenate([out[:, :, :_BASS].reshape(frames, -1), no_chord[:, None]], 1),
        bass=out[:, :, _BASS:_KEY],
        key=out[:, :, _KEY:_NO_CHORD].reshape(frames, -1),
        change=change,
        downbeat=downbeat,
    )


def listen(weights: Mapping[str, Floats], features: Floats) -> Logits:
    """The network's answer for a whole piece, with silence before and after it."""
    padded = np.pad(features, ((_MARGIN, _MARGIN + -len(features) % _STEP), (0, 0), (0, 0)))
    windows = [forward(np, weights, padded[at : at + _WINDOW + 2 * _MARGIN]) for at in range(0, len(features), _WINDOW)]
    outputs = (np.concatenate([part[_MARGIN:-_MARGIN] for part in parts]) for parts in zip(*windows, strict=True))
    return Logits(*(output[: len(features)] for output in outputs))


@cache
def load_weights(path: Path = SHIPPED_WEIGHTS) -> dict[str, Floats]:
    threadpool_limits(1, "blas")  # More threads only spin on matrices this small.
    return {name: values.astype(np.float32) for name, values in load_file(path).items()}


def save_weights(weights: Mapping[str, Floats], path: Path) -> None:
    """Written by rename, so that a running site never loads half a file."""
    partial = path.with_suffix(".partial")
    save_file({name: values.astype(np.float16) for name, values in weights.items()}, partial, {"format": "1"})
    partial.replace(path)
