"""Says what each line of a text or ChordPro chart is: settings, a section name, chords or words."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from generation.music.charts.text_tokens import SYMBOLS, TIMES_PATTERN, Kind, Token, tokenize
from generation.music.charts.written_keys import KEY_PATTERN
from generation.music.numerals import is_numeral

_SECTION_NAME = (
    r"(?:(?:[1-9](?:st|nd|rd|th)|first|second|third|last|final|guitar|piano|bass|sax) )?"
    r"(?:intro(?:duction)?|verse|(?:pre|post)?[- ]?chorus|refrain|bridge|middle (?:8|eight)|coda|ending|outro"
    r"|solos?|break(?:down)?|interlude|instrumental|tag|turnaround|vamp|riff|hook|head"
    r"|(?:part|section) [A-H1-9]|[A-H] section)"
    r"(?: ?[0-9]{1,2}(?![0-9x×/]))?"
)
_SECTION = re.compile(rf"[#*_=( -]{{0,20}}(?:repeat )?(?P<name>{_SECTION_NAME})(?![\w'’])[*_=):.-]{{0,20}}", re.I)
_LABEL = re.compile(r"\[(?P<bracketed>[^\[\]|]{1,60})\]:?|(?P<plain>[^|:\[\]]{1,60}):(?=\s|$)")
_SECTION_LETTER = re.compile(r"[A-H](?:[1-3]|['’]{1,2})?")
_DIRECTIVE = re.compile(r"\{\s*+(?:meta[: ]\s*+)?(\w++)[\s:]*+(.*)\}")
_DIRECTIVE_NAMES = {"t": "title", "ns": "new_song", "soc": "start_of_chorus", "eoc": "end_of_chorus"}
_NOT_CHORDS = re.compile(r"sot|start_of_(?:tab|abc|ly|svg|textblock)")
_TITLE = re.compile(r"(?:title|song)\s*[:=]\s*(.*)", re.I)
_CREDIT = re.compile(
    r"(?:artist|composer|author|album|by|music|words|lyrics|tuning|strum\w*(?: pattern)?|chords used|form|structure"
    r"|style|feel|genre|copyright|date|notes?)\s*[:=]|(?:standard )?tuning\b",
    re.I,
)
_SETTING = re.compile(
    rf"""\b(?:(?i:(?:in\ the\ )?key(?:\ of)?)[\s:=–-]{{1,9}}|in\ (?=[A-G]))(?P<key>{KEY_PATTERN})(?![\w#/♯♭])
      | \b(?i:time(?:\ sig\w*)?|meter|metre)[\s:=–-]{{1,9}}(?P<time>\d++\ ?/\ ?\d+)
      | (?:\b(?i:tempo|bpm)[\s:=–-]{{1,9}}|♩\ ?=\ ?)(?P<tempo>\d+(?:[.,]\d+)?)(?i:\ ?bpm)?
      | \b(?P<bpm>\d{{1,4}}(?:[.,]\d{{1,4}})?)\ ?(?i:bpm)\b
      | \b(?i:capo(?:\ on)?(?:\ fret)?)[\s:=–-]{{1,9}}(?P<capo>\d+|[IVX]+\b)(?i:(?:st|nd|rd|th)(?:\ fret)?)?""",
    re.X,
)
_UNREAD_SETTING = re.compile(r"(?:(?P<key>key)|time(?=.*/)|meter|metre)\s*[:=]\s*(?P<value>\S.*)", re.I)
_NO_HARMONY = re.compile(
    r"""(?:\#+\s|\#+$|//(?!\s*/)).*  # a comment
      | (?=.*[-=_*~]{3})[-=_*~+|:\s]++  # a rule
      | [A-Ga-g]?[b#]?\s?[|:]{0,2}(?=\S{0,9}--)(?!\S*[A-G])[-\d|hpbrsvx/\\~()^*.]{8}.*  # tablature
      | (?:[A-G]\S{0,12}[\s:=-]+[\[(]?(?:[\dxX][- ]?){5}[\dxX][\])]?[\s,]*)+  # fingerings""",
    re.X,
)
_INLINE = re.compile(r"\[([^\[\]]{0,200})\]")
_INVISIBLE = dict.fromkeys([0x200B, 0x200E, 0x200F, 0x2060, 0xFEFF, 0xAD, 0x1A])


@dataclass
class Line:
    number: int
    text: str
    settings: list[tuple[str, str]] = field(default_factory=list)
    section: str | None = None  # its name, or "" where one ends
    tokens: list[Token] = field(default_factory=list)  # its chords, bar lines and signs
    has_words: bool = False
    note: str = ""

    def count(self, *kinds: Kind) -> int:
        return sum(token.kind in kinds for token in self.tokens)


def read_lines(text: str) -> list[Line]:
    """Every line, blank ones too. A line that could be chords with a typo is taken as chords, and so fails."""
    texts = [line.strip() for line in text.translate(_INVISIBLE).splitlines()]
    is_chordpro = any(_has_inline_chords(line) for line in texts)
    is_only_line = sum(map(bool, texts)) == 1
    lines = []
    may_be_title = True
    for line in _outside_tablature(texts):
        if directive := _DIRECTIVE.fullmatch(line.text):
            _read_directive(line, directive[1].lower(), directive[2].strip())
        elif line.text:
            _read_line(line, is_chordpro, may_be_title and not is_only_line, is_only_line)
            may_be_title &= not (line.tokens or line.has_words or line.section)
        lines.append(line)
    _settle_doubts(lines, is_chordpro)
    return lines


def _outside_tablature(texts: list[str]) -> Iterator[Line]:
    skipping = False
    for number, text in enumerate(texts, start=1):
        if directive := _DIRECTIVE.fullmatch(text):
            skipping = bool(_NOT_CHORDS.fullmatch(directive[1].lower()))
        if not skipping:
            yield Line(number, text)


def _has_inline_chords(text: str) -> bool:
    """A lone "[A]", even before bars of chords, is a section name."""
    inside = [found for found in _INLINE.finditer(text) if _is_chords(found[1])]
    if len(inside) == 1 and inside[0].start() == 0 and _SECTION_LETTER.fullmatch(inside[0][1]):
        rest = text[inside[0].end() :]
        return rest[:1].isalpha() or any(token.kind is Kind.WORD for token in tokenize(rest))
    return bool(inside)


def _is_chords(text: str) -> bool:
    kinds = {token.kind for token in tokenize(text)}
    return bool(kinds.intersection(SYMBOLS)) and Kind.WORD not in kinds


def _read_directive(line: Line, name: str, value: str) -> None:
    name = _DIRECTIVE_NAMES.get(name, name)
    if name in ("title", "key", "time", "tempo", "capo", "transpose", "new_song"):
        line.settings.append((name, value))
    elif name == "chorus":
        line.section = name
        line.settings.append(("recall", name))
    elif name.startswith("start_of_"):
        line.section = name.removeprefix("start_of_")
    elif name.startswith("end_of_"):
        line.section = ""
    elif name in ("c", "ci", "comment", "comment_italic") and (section := _SECTION.match(value)):
        line.section = section["name"]
        line.tokens = [token for token in tokenize(value[section.end() :]) if token.kind is Kind.TIMES]


def _read_line(line: Line, is_chordpro: bool, may_be_title: bool, is_only_line: bool) -> None:
    if title := _TITLE.match(line.text):
        line.settings.append(("title", title[1]))
        return
    if may_be_title and re.fullmatch(rf"(?=.*(?:major|minor)$)(?:{KEY_PATTERN})", line.text, re.I):
        line.settings.append(("key", line.text))
        return
    settings = [
        (str(found.lastgroup).replace("bpm", "tempo"), found[str(found.lastgroup)])
        for found in _SETTING.finditer(line.text)
    ]
    rest = _SETTING.sub(" ", line.text).strip(" \t,;:") if settings else line.text
    if unread := _UNREAD_SETTING.match(rest):
        line.settings.append(("key" if unread["key"] else "time", unread["value"]))
        return
    if _CREDIT.match(rest) or (settings and not re.search(r"\w", rest)):
        line.settings += settings
        return
    rest = _take_label(line, rest, is_chordpro)
    if line.section is None and _NO_HARMONY.fullmatch(rest):
        if may_be_title and rest.startswith("# ") and not is_chordpro:
            line.settings.append(("heading", rest[2:]))
        return
    if _INLINE.search(rest) and (is_chordpro or line.section is None):
        _read_inline(line, rest)
    else:
        line.tokens = tokenize(rest)
        if not is_only_line and _is_words(line, may_be_title):
            _take_as_words(line, may_be_title and line.section is None)
    if not line.has_words or re.search(r"[:=]|\bbpm\b|^capo", line.text, re.I):
        line.settings += settings


def _take_label(line: Line, text: str, is_chordpro: bool) -> str:
    """Move what names the line, such as "[Verse 1]", "A:" or "Eb major:", from the text to the line."""
    if (section := _SECTION.match(text)) and (":" in section[0] or not _starts_with_word(text[section.end() :])):
        line.section = section["name"]
        return text[section.end() :].lstrip(" \t:-")
    label = _LABEL.match(text)
    if not label:
        return text
    name, rest = (label["bracketed"] or label["plain"]).strip(), text[label.end() :].strip()
    is_letter = bool(_SECTION_LETTER.fullmatch(name))
    if label["plain"] and re.fullmatch(KEY_PATTERN, name) and (not is_letter or is_numeral(rest.lstrip("|: "))):
        line.settings.append(("likely_key" if name in ("A", "B", "C", "D") else "key", name))
        return rest
    is_chord = _is_chords(name) and not (is_letter and (label["plain"] or not is_chordpro))
    is_in_lyrics = label["bracketed"] and _starts_with_word(rest)
    if is_chord or is_in_lyrics or re.fullmatch(rf"{TIMES_PATTERN}|[^a-zA-Z]*|\*.*", name):
        return text
    count = re.search(TIMES_PATTERN, name)
    line.section = name[: count.start()].strip(" (") if count else name
    return f"{rest} {count[0]}" if count else rest


def _starts_with_word(text: str) -> bool:
    """Whether this goes on as a sentence, as in "Bridge over..." or "Break a leg"."""
    kinds = [token.kind for token in tokenize(text[:100])]
    return Kind.WORD in kinds and kinds[0] in (Kind.WORD, Kind.CHORD_OR_WORD) and Kind.CHORD not in kinds


def _read_inline(line: Line, text: str) -> None:
    """Chords in square brackets, among lyrics or among bar lines."""
    pieces = _INLINE.split(text)
    outside = [token for token in tokenize(" ".join(pieces[::2])) if token.kind in SYMBOLS]
    line.has_words = not all(token.kind is not Kind.WORD and token.text[0].isupper() for token in outside) or (
        {token.kind for token in outside} == {Kind.CHORD_OR_WORD}
    )
    kept = []
    for place, piece in enumerate(pieces):
        if place % 2 == 0:
            if re.search(r"\[[A-G]|\]", piece.replace("|]", "")):
                kept.append(piece[max(piece.find("["), 0) :].split()[0] if "[" in piece else "]")
            kept += re.findall(r":?\|+:?", piece) if line.has_words else [piece]
        elif not _is_annotation(piece):
            kept.append(piece)
    line.tokens = tokenize(" ".join(kept))
    if not line.count(*SYMBOLS) and line.has_words:
        line.tokens = []


def _is_annotation(text: str) -> bool:
    """Such as [*softly] or [Guitar solo]. One word that starts on a note is a chord, if a mistyped one."""
    if text.startswith("*") or _SECTION.match(text):
        return True
    return _starts_with_word(text) and not re.fullmatch(r"[A-H]\S*", text.strip())


def _is_words(line: Line, may_be_title: bool) -> bool:
    words = line.count(Kind.WORD)
    chords = line.count(Kind.CHORD, Kind.MISTYPED)
    evidence = chords + sum(token.text in ("A", "Am") for token in line.tokens)
    if not words or evidence > words or (evidence and line.count(Kind.BARLINE)):
        return False
    if chords >= 2 and line.tokens[0].kind is not Kind.WORD:
        return False
    is_spaced_out = bool(re.search(r"\S(?:\t|\s\s)", line.text))
    return not (evidence == words and (is_spaced_out or (chords and not may_be_title)))


def _take_as_words(line: Line, is_title: bool) -> None:
    if left_out := [token.text for token in line.tokens if token.kind is Kind.CHORD]:
        line.note = f"is read as {'the title' if is_title else 'words'}, so its {left_out[0]} is not a chord."
    if is_title:
        line.settings.append(("heading", line.text))
        line.settings += [("likely_key", key) for key in re.findall(rf" in (?=[A-G])({KEY_PATTERN})$", line.text)]
    line.tokens, line.has_words = [], True


def _settle_doubts(lines: list[Line], is_chordpro: bool) -> None:
    """Some lines can be told only from their neighbours: "Go go go" under chords, or "B" above bars."""
    written = [line for line in lines if line.text]
    has_lyrics = any(line.has_words and not line.settings for line in written)
    letters = set()
    for before, line, after in zip([None, *written], written, [*written[1:], None], strict=False):
        kinds = {token.kind for token in line.tokens if token.kind in (*SYMBOLS, Kind.BARLINE)}
        is_above_bars = after and after.count(Kind.BARLINE) and not after.section
        if _SECTION_LETTER.fullmatch(line.text) and (is_above_bars or line.text in letters):
            letters.add(line.text)
            line.section, line.tokens, line.note = line.text, [], "is read as a section name, not a chord."
        elif kinds == {Kind.CHORD_OR_WORD} and "[" not in line.text and has_lyrics:
            is_sung = any(token.text not in ("A", "Am") for token in line.tokens if token.kind in SYMBOLS)
            is_under_chords = before and before.tokens and not (after and after.has_words)
            if is_sung and (is_chordpro or is_under_chords):
                line.tokens, line.has_words, line.note = [], True, "is read as lyrics, not chords."
