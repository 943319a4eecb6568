"""Finds the collections in a data folder, whether packed as .tar.xz or unpacked."""

import hashlib
import tarfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

# A group is named after one of these only if it has no other tune, so that adding them moves no tune to another split.
LATER_COLLECTIONS = ("pop909-structure", "openewld", "cocopops", "mpb")
COLLECTIONS = (
    "ireal",
    "ireal-jazzband",
    "real-book",
    "billboard",
    "marl-pop",
    "choco-isophonics",
    "choco-biab",
    "nottingham",
    "when-in-rome",
    "free-midi-chords",
    "pop909-cl",
    *LATER_COLLECTIONS,
)
# Their licences forbid commercial use, so nothing that ships may be trained on them.
_NON_COMMERCIAL = ("rwc-pop", "dcml-mozart")
_ARCHIVE = ".tar.xz"
_SUFFIXES = (".txt", ".xlab", ".lab", ".key", ".beats", ".jams", ".abc", ".json", ".hum", ".csv", ".mxl")
_LOOSE_SUFFIXES = (".jams", ".lab", ".xlab", ".abc")


@dataclass(frozen=True)
class Collection:
    name: str
    path: Path
    members: tuple[Path, ...]  # the archive itself, or the files of a folder

    def digest(self) -> bytes:
        digest = hashlib.sha256(self.name.encode())
        for member in self.members:
            digest.update(member.relative_to(self.path).as_posix().encode() + member.read_bytes())
        return digest.digest()

    def files(self) -> dict[PurePosixPath, bytes]:
        """Each file, by its path in the collection."""
        return dict(sorted(self._contents()))

    def _contents(self) -> Iterator[tuple[PurePosixPath, bytes]]:
        if self.path.is_dir():
            for member in self.members:
                yield PurePosixPath(member.relative_to(self.path).as_posix()), member.read_bytes()
            return
        with tarfile.open(self.path) as archive:
            for entry in archive:
                if entry.name.lower().endswith(_SUFFIXES) and (packed := archive.extractfile(entry)):
                    yield PurePosixPath(*PurePosixPath(entry.name).parts[1:]), packed.read()


def find_collections(folder: Path) -> list[Collection]:
    """Each known collection once, and each other folder that holds JAMS, lab, xlab or ABC files."""
    folder = folder.resolve()
    found = {collection.name: collection for collection in _walk(folder, folder)}
    return [found[name] for name in sorted(found)]


def _walk(path: Path, top: Path) -> Iterator[Collection]:
    name = path.name.removesuffix(_ARCHIVE)
    if name in _NON_COMMERCIAL:
        return
    if name in COLLECTIONS:
        files = (file for file in path.rglob("*") if file.suffix.lower() in _SUFFIXES)
        yield Collection(name, path, tuple(sorted(files)) if path.is_dir() else (path,))
    elif path.is_dir():
        entries = sorted(path.iterdir())
        if loose := tuple(entry for entry in entries if entry.suffix.lower() in _LOOSE_SUFFIXES):
            yield Collection(name if path == top else path.relative_to(top).as_posix(), path, loose)
        for entry in entries:
            yield from _walk(entry, top)
