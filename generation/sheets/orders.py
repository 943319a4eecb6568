"""What can be asked of the engraver, and what it answers."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

MOST_BARS, MOST_CHORDS, MOST_NOTES = 400, 1_200, 3_000
MOST_CAPO = 9


class SheetOptions(Struct, frozen=True):
    """How the music is written down. None of these changes it."""

    part: Literal["concert", "b-flat", "e-flat"] = "concert"
    capo: Annotated[int, Meta(ge=0, le=MOST_CAPO)] = 0
    figures: Literal["none", "numerals", "nashville"] = "none"
    repeats: Literal["signs", "written"] = "signs"
    width: Literal["page", "tablet", "phone"] = "page"


class Drawn(Struct, array_like=True):
    """An SVG element. The page builds it node by node, so nothing that a member typed is ever parsed as markup."""

    tag: str
    attributes: dict[str, str]
    children: list["Drawn | str"]


class Sheet(Struct):
    """`order` gives, for each bar as it is played, the place of the written bar that shows it."""

    title: str
    part: str
    tempo: str
    glyphs: list[Drawn]
    lines: list[Drawn]
    order: list[int]
    readings: list[str]  # each line in words, for a screen reader
