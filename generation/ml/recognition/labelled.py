"""Songs with known chords: `NAME.mid` beside `NAME.lab` and, where the set has keys, `NAME.key`."""

import tarfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from generation.music.errors import MusicError
from generation.music.keys import Key
from generation.music.midi.performance import Performance
from generation.music.progression import MelodyNote


class Label(NamedTuple):
    start: float
    end: float
    text: str


@dataclass(frozen=True)
class LabelledSong:
    name: str
    midi: bytes
    chords: list[Label]
    keys: list[Label]

    @property
    def main_key(self) -> Key | None:
        """The key that lasts longest."""
        keys = self.keys
        lasting = max(keys, key=lambda key: sum(k.end - k.start for k in keys if k.text == key.text), default=None)
        return Key.parse(lasting.text) if lasting else None


def labelled_songs(folder: Path, collection: str) -> list[LabelledSong]:
    """The songs of a collection that lies anywhere under `folder`, unpacked or as a .tar.xz."""
    files = _files(folder, collection)

    def labels(name: str) -> list[Label]:
        rows = (line.split("\t") for line in files.get(name, b"").decode().splitlines())
        return [Label(float(start), float(end), text) for start, end, text in rows]

    names = sorted(name.removesuffix(".mid") for name in files if name.endswith(".mid"))
    return [LabelledSong(name, files[f"{name}.mid"], labels(f"{name}.lab"), labels(f"{name}.key")) for name in names]


def melody_delay(performance: Performance, melody: Sequence[MelodyNote]) -> float | None:
    """The beats by which an arrangement plays a melody later than it was written down apart, if it does play it."""
    played = _places(performance)
    shares = {delay / 2: np.isin(_written(melody, delay / 2), played).sum() for delay in range(-16, 33)}
    best = max(shares, key=shares.__getitem__)
    return best if shares[best] > 0.85 * len(melody) else None


def sung_notes(performance: Performance, melody: Sequence[MelodyNote]) -> NDArray[np.bool_]:
    """Which of an arrangement's notes are that melody."""
    delay = melody_delay(performance, melody)
    return np.isin(_places(performance), [] if delay is None else _written(melody, delay))


def _places(performance: Performance) -> NDArray[np.int64]:
    """One number for each note's sixteenth and pitch."""
    sixteenths = np.round(4 * performance.clock.to_beats(performance.notes["start"])).astype(int)
    return np.asarray(sixteenths * 128 + performance.notes["pitch"])


def _written(melody: Sequence[MelodyNote], delay: float) -> NDArray[np.int64]:
    start, _, pitch = np.array(melody).reshape(-1, 3).T
    return np.asarray(np.round(4 * (start + delay)) * 128 + pitch, int)


def _files(folder: Path, collection: str) -> dict[str, bytes]:
    if unpacked := next(folder.rglob(collection), None):
        return {path.name: path.read_bytes() for path in unpacked.iterdir() if path.is_file()}
    if packed := next(folder.rglob(f"{collection}.tar.xz"), None):
        with tarfile.open(packed) as archive:
            return {Path(entry.name).name: file.read() for entry in archive if (file := archive.extractfile(entry))}
    raise MusicError(f"There is no {collection} collection in {folder}.")
