"""The one loader of stored documents: rows, undo steps, job parameters, style files, archives and backups.

>>> class Capo(msgspec.Struct):
...     fret: int
>>> CAPO = Format("capo", Capo, version=2, upgrades={1: lambda old: {"fret": old["position"]}})
>>> CAPO.load({"version": 1, "position": 3})
Capo(fret=3)
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Generic, TypeVar

import msgspec

from .errors import MusicError

Schema = TypeVar("Schema")
# Plain JSON, as a row holds it. Inside a schema it is a document of another format, which carries its own version.
Document = dict[str, Any]
Count = Annotated[int, msgspec.Meta(ge=0, le=2**53)]
Finite = Annotated[float, msgspec.Meta(ge=-(2**53), le=2**53)]


class NewerFormat(MusicError):
    """Only an upgrade of Chordsite can open this."""


class _Stamp(msgspec.Struct):
    version: Annotated[int, msgspec.Meta(ge=1)] = 1


@dataclass(frozen=True)
class Format(Generic[Schema]):
    """`upgrades[n]` turns a document of version n into one of n + 1. A version that only adds defaults needs none."""

    name: str
    schema: type[Schema]
    version: int = 1
    upgrades: Mapping[int, Callable[[Document], Document]] = field(default_factory=dict)

    def dump(self, value: Schema) -> Document:
        # Through JSON, so that it equals what the database gives back. The hook takes NumPy's numbers.
        plain = msgspec.json.encode(value, enc_hook=lambda number: number.item())
        return {"version": self.version, **msgspec.json.decode(plain)}

    def load(self, document: object) -> Schema:
        """Raises MusicError for a document that is damaged, and NewerFormat for one from a later release."""
        try:
            version = msgspec.convert(document, _Stamp).version
            if version > self.version:
                raise NewerFormat(f"This {self.name} was saved by a newer Chordsite.")
            for step in range(version, self.version):
                if upgrade := self.upgrades.get(step):
                    document = upgrade(msgspec.convert(document, Document))
            return msgspec.convert(document, self.schema)
        except (msgspec.ValidationError, LookupError, TypeError) as error:
            raise MusicError(f"This {self.name} is damaged: {error}.") from None

    def encode(self, value: Schema) -> bytes:
        return msgspec.json.encode(self.dump(value))


def parsed(text: bytes | str, name: str) -> Document:
    try:
        return msgspec.json.decode(text, type=Document)
    except (msgspec.DecodeError, RecursionError):
        raise MusicError(f"This {name} is damaged: it cannot be read.") from None
