"""The kinds of row in an archive, each after those that it links to."""

from typing import Any

from generation.composer.archiving import Compositions, Takes
from generation.core.archiving import RowKind
from generation.library.archiving import Pieces
from generation.practice.archiving import Drills
from generation.styles.archiving import Styles

FORMAT_VERSION = 1
MANIFEST = "archive.json"


ROW_KINDS: tuple[RowKind[Any], ...] = (Pieces(), Styles(), Compositions(), Takes(), Drills())
