"""One line of a text chart, and what it was found to be."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from generation.music.charts.text_tokens import SYMBOLS, Kind, Token

Role = Literal["blank", "header", "section", "chords", "melody", "words", "tablature", "remark"]


class LineReport(NamedTuple):
    """`remark` says what was passed over or guessed at on this line, and is empty if nothing was."""

    number: int
    text: str
    role: Role
    remark: str


@dataclass
class Line:
    number: int
    written: str
    text: str  # without markup
    role: Role = "blank"
    settings: list[tuple[str, str]] = field(default_factory=list)
    section: str | None = None  # its name, or "" where one ends
    recalls: bool = True  # whether its name, with nothing under it, plays that section again
    tokens: list[Token] = field(default_factory=list)  # its chords, bar lines and signs
    is_sung: bool = False
    heads_list: bool = False  # as "Tuning:" does
    has_frets: bool = False
    is_label_unknown: bool = False  # "Harmonica: C" may be a header, and "Loop: C G" a section
    remarks: list[str] = field(default_factory=list)
    guesses: list[str] = field(default_factory=list)  # the remarks that are shown even without the text

    @property
    def has_chords(self) -> bool:
        return any(token.kind in SYMBOLS for token in self.tokens)

    def count(self, *kinds: Kind) -> int:
        return sum(token.kind in kinds for token in self.tokens)

    def pass_over(self, role: Role, why: str) -> None:
        self.role, self.tokens, self.section, self.is_sung = role, [], None, False
        self.remarks.append(why)

    def guess(self, reading: str) -> None:
        """`reading` goes on from "Line 3" or "This line"."""
        self.remarks.append(f"This line {reading}")
        self.guesses.append(f"Line {self.number} {reading}")

    def report(self) -> LineReport:
        return LineReport(self.number, self.written, self.role, " ".join(dict.fromkeys(self.remarks)))
