"""How often one chord follows two others in real tunes, in any key: a table that is cheap enough to search with."""

from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

from generation.music.chords import Chord

TABLE = Path(__file__).with_name("odds.safetensors")
STEPS_A_NAT = 16

_GROUPS = (
    ("maj",), ("maj7",), ("maj6",), ("min",), ("min7",), ("min6", "minmaj7"), ("7",), ("hdim7",), ("dim", "dim7"),
    ("sus4", "sus2", "7sus4", "aug", "5"),
)  # fmt: skip
_KINDS = {family: kind for kind, group in enumerate(_GROUPS) for family in group}
_COUNT = len(_GROUPS)
_SMOOTHING = 30  # The weight of the shorter context, in tunes.

Sound = tuple[int, int]  # a root's pitch class and a kind
NO_SOUND: Sound = (0, _COUNT)


def sound_of(chord: Chord) -> Sound:
    return chord.root.pitch_class, _KINDS[chord.family]


def costs_after(earlier: Sound, last: Sound) -> bytes:
    """Negative log probabilities in steps, each at its `place`."""
    row = (earlier[1] * 12 + (last[0] - earlier[0]) % 12) * (_COUNT + 1) + last[1]
    return _rows()[row]


def place(last: Sound, sound: Sound) -> int:
    return (sound[0] - last[0]) % 12 * _COUNT + sound[1]


@cache
def _rows() -> list[bytes]:
    return [row.tobytes() for row in load_file(TABLE)["costs"].reshape(-1, 12 * _COUNT)]


def count_changes(tunes: Iterable[Sequence[Chord]], path: Path = TABLE) -> None:
    """A tune counts once for each pattern, however often it repeats it."""
    triples = np.zeros((_COUNT + 1, 12, _COUNT + 1, 12 * _COUNT))
    for chords in tunes:
        sounds = list(map(sound_of, chords))
        runs = zip(sounds, sounds[1:], sounds[2:], strict=False)
        for found in {(a[1], (b[0] - a[0]) % 12, b[1], place(b, c)) for a, b, c in runs}:
            triples[found] += 1

    def smoothed(counts: np.ndarray, shorter: np.ndarray) -> np.ndarray:
        return np.asarray((counts + _SMOOTHING * shorter) / (counts.sum(-1, keepdims=True) + _SMOOTHING))

    kinds = triples.reshape(-1, _COUNT).sum(0) + 1
    chances = smoothed(triples, smoothed(triples.sum((0, 1)), np.tile(kinds / kinds.sum() / 12, 12)))
    save_file({"costs": np.minimum(255, -STEPS_A_NAT * np.log(chances)).round().astype(np.uint8)}, path)
