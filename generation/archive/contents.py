"""The kinds of row in an archive, each after those that it links to."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from generation.composer.archiving import Compositions, Takes
from generation.core.archiving import RowKind
from generation.library.archiving import Pieces
from generation.music.stored import Format
from generation.practice.archiving import PRACTICE_KINDS
from generation.styles.archiving import Styles

MANIFEST = "archive.json"


class Manifest(Struct):
    """An import takes only the `bio`. The rest belongs to the old site, and is there for the record."""

    bio: Annotated[str, Meta(max_length=500, pattern=r"^[^\x00]*$")]
    username: str = ""
    email: str = ""
    liked_styles: list[str] = []
    shared_progressions: list[dict[str, str]] = []


FORMAT = Format("archive", Manifest)
ROW_KINDS: tuple[RowKind[Any], ...] = (Pieces(), Styles(), Compositions(), Takes(), *PRACTICE_KINDS)
