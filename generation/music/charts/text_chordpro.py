"""ChordPro's own syntax: directives, grids, and chords in square brackets among the words."""

import re

from generation.music.charts.sections import SECTION_PATTERN
from generation.music.charts.text_headers import field_settings
from generation.music.charts.text_line import Line
from generation.music.charts.text_tokens import SYMBOLS, TIMES_PATTERN, Kind, Token, tokenize
from generation.music.errors import quoted

DIRECTIVE = re.compile(r"\{\s*+(?:meta[: ]\s*+)?(\w++)(?:-[\w!]++)?[\s:]*+(.*)\}")
INLINE = re.compile(r"\[([^\[\]]{0,200})\]")

_SHORT_NAMES = {"t": "title", "ns": "new_song", "c": "comment", "ci": "comment", "cb": "comment"} | {
    f"{edge[0]}o{name[0]}": f"{edge}_of_{name}"
    for edge in ("start", "end")
    for name in ("chorus", "verse", "bridge", "grid", "tab")
}
_NOT_MUSIC = ("tab", "abc", "ly", "svg", "textblock")
_LABEL = re.compile(r"""label=["']([^"']*)["']|^(?!\w+=)(?:[\d+x]+\b\s*)?([^=]*)$""")
_NAMED = re.compile(rf"\W*(?:repeat )?(?P<name>{SECTION_PATTERN})[\s:.)-]*(?:\(?(?P<times>{TIMES_PATTERN}))?\W*", re.I)
_GRID_ROW = re.compile(r"(?P<left>[^|]*?)(?P<bars>:?\|.*\|[.:]?|:?\|[.:]?)(?P<right>[^|]*)")


class DirectiveReader:
    """Reads the lines in curly brackets, and those whose meaning is set by the block that they stand in."""

    def __init__(self, lines: list[Line]) -> None:
        self.block = ""
        # Where the file says outright when to sing the chorus again, a comment is only a caption.
        self.comments_recall = not any(re.match(r"(?i)\{\s*chorus\b", line.text) for line in lines)

    def read(self, line: Line) -> bool:
        directive = DIRECTIVE.fullmatch(line.text)
        name = _SHORT_NAMES.get(directive[1].lower(), directive[1].lower()) if directive else ""
        if self.block in _NOT_MUSIC and not name.startswith(("start_of_", "end_of_")):
            line.pass_over("tablature", "Tablature and other notation are passed over.")
        elif directive:
            self._directive(line, name, directive[2].strip())
        elif self.block == "grid" and not line.text.startswith("#"):
            _read_grid_row(line)
        else:
            return False
        return True

    def _directive(self, line: Line, name: str, value: str) -> None:
        line.role = "header"
        if name in ("title", "flow", "capo", "transpose", "new_song"):
            line.settings.append((name, value))
        elif name in ("key", "time", "tempo"):
            line.settings += field_settings(f"{name}: {value}")
        elif name.startswith("start_of_"):
            self._start(line, name.removeprefix("start_of_"), value)
        elif name.startswith("end_of_"):
            line.role, line.section, self.block = "section", None if self.block in _NOT_MUSIC else "", ""
        elif name == "chorus":
            line.role, line.section = "section", "Chorus"
            line.tokens = [token for token in tokenize(value) if token.kind is Kind.TIMES]
            line.settings.append(("recall", value))
        elif not self.block and (named := _NAMED.fullmatch(value if name.startswith("comment") else line.text)):
            line.role, line.section, line.recalls = "section", named["name"], self.comments_recall
            line.tokens = [Token(Kind.TIMES, named["times"])] if named["times"] else []
        else:
            line.pass_over("remark", "This directive is not played, and is passed over.")

    def _start(self, line: Line, block: str, value: str) -> None:
        self.block, line.role, line.recalls = block, "section", False
        found = _LABEL.search(value)
        label = (found[1] or found[2] or "").strip() if found else ""
        if block not in _NOT_MUSIC and (label or block != "grid"):
            line.section = label or block.replace("_", " ").capitalize()
            line.settings.append(("block", block))


def _read_grid_row(line: Line) -> None:
    """Whatever stands before the first bar line or after the last is a note in the margin."""
    row = _GRID_ROW.fullmatch(INLINE.sub(r"\1", line.text))
    if not row or re.match(r":?\|+[Ss]\b", row["bars"]):
        line.pass_over("remark", "This row of the grid has no bars of chords, and is passed over.")
        return
    # "%%" fills its own bar and the blank one after it.
    bars = re.sub(r"%%[\s.]*\|[\s.]*(?=:?\|)", "%% ", row["bars"]).replace("|.", "|")
    counts = [token for token in tokenize(row["right"]) if token.kind is Kind.TIMES]
    line.role, line.section = "chords", row["left"].strip(" :") or None
    line.tokens = tokenize(bars, joins_cells=True) + counts[:1]
    if row["right"].strip() and not counts:
        line.remarks.append(f"{quoted(row['right'])} stands in the margin, and is passed over.")


def read_inline(line: Line, text: str) -> None:
    """Chords in square brackets, among words or among bar lines."""
    pieces = INLINE.split(text)
    around = [tokenize(piece) for piece in pieces[::2]]
    outside = [token for tokens in around for token in tokens if token.kind in SYMBOLS]
    is_chord = (token.kind in (Kind.CHORD, Kind.CHORD_OR_WORD) and token.text[0].isupper() for token in outside)
    line.is_sung = not all(is_chord) or {token.kind for token in outside} == {Kind.CHORD_OR_WORD}
    for place, piece in enumerate(pieces):
        if place % 2:
            line.tokens += _bracketed(line, piece)
        elif stray := re.search(r"\[[A-G]\S*|(?<![^\s(])[A-G]\S{0,8}(?<!\|)\]", piece):
            line.tokens.append(Token(Kind.MISTYPED, stray[0]))
        else:
            line.tokens += [token for token in around[place // 2] if token.kind is Kind.BARLINE or not line.is_sung]
    if line.is_sung and not line.has_chords:
        line.tokens = []
    line.role = "chords" if line.tokens else "words"


def _bracketed(line: Line, text: str) -> list[Token]:
    """Brackets also hold words, such as [*softly] or [Both]. What is shaped like a chord is one, if a mistyped one."""
    tokens = tokenize(text)
    kinds = [token.kind for token in tokens if token.kind in SYMBOLS]
    is_set_off = kinds[:1] == [Kind.CHORD_OR_WORD] and tokens[1:2] == [Token(Kind.HOLD, "-")]  # [Am - once]
    is_remark = Kind.WORD in kinds and kinds[0] is not Kind.CHORD and not is_set_off
    if text.startswith("*") or is_remark or _NAMED.fullmatch(text):
        if re.match(r"[A-H]\w{0,3}$", text):
            line.guess(f"has {quoted(f'[{text}]')}, which is read as a word, not a chord.")
        else:
            line.remarks.append(f"{quoted(f'[{text}]')} is not a chord, and is passed over.")
        return []
    return [Token(Kind.REMARK, token.text) if token.kind is Kind.WORD else token for token in tokens]
