"""Songs with known chords: `NAME.mid` beside `NAME.lab` and, where the set has keys, `NAME.key`."""

import tarfile
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from generation.music.errors import MusicError
from generation.music.keys import Key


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


def _files(folder: Path, collection: str) -> dict[str, bytes]:
    if unpacked := next(folder.rglob(collection), None):
        return {path.name: path.read_bytes() for path in unpacked.iterdir() if path.is_file()}
    if packed := next(folder.rglob(f"{collection}.tar.xz"), None):
        with tarfile.open(packed) as archive:
            return {Path(entry.name).name: file.read() for entry in archive if (file := archive.extractfile(entry))}
    raise MusicError(f"There is no {collection} collection in {folder}.")
