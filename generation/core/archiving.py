"""What an archive holds of each kind of row, and how a row from outside proves that it is usable."""

from collections.abc import Mapping
from typing import Any, Generic, TypeVar

from generation.core.models import Owned
from generation.music.errors import MusicError

Row = TypeVar("Row", bound=Owned)


Record = dict[str, Any]


class RowKind(Generic[Row]):
    """Columns that are not among the `fields`, such as who may see the row, start again from their defaults."""

    folder: str
    model: type[Row]
    fields: tuple[str, ...]
    links: Mapping[str, type[Owned]] = {}

    def extras(self, row: Row) -> Record:
        """What its record holds besides the fields and links."""
        return {}

    def file_name(self, row: Row) -> str:
        return str(row)

    def check(self, row: Row, record: Record) -> None:
        """Raise if the row, which is not saved yet, would break a page."""
        raise NotImplementedError

    def save(self, row: Row, record: Record) -> None:
        row.save()


def require(condition: object, problem: str) -> None:
    if not condition:
        raise MusicError(problem)
