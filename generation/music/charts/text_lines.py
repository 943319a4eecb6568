"""Says what each line of a text chart is, first by itself and then by the evidence of the whole sheet."""

import re
from collections.abc import Iterator
from itertools import takewhile

from generation.music.charts.sections import SECTION_LETTER, SECTION_PATTERN
from generation.music.charts.text_chordpro import INLINE, DirectiveReader, read_inline
from generation.music.charts.text_dialects import Dialect, find_dialect
from generation.music.charts.text_doubts import settle_doubts
from generation.music.charts.text_fretboard import is_fingering, is_strumming, is_tablature, without_frets
from generation.music.charts.text_headers import (
    field_settings,
    heads_a_list,
    is_about_the_song,
    is_setting_label,
    split_settings,
)
from generation.music.charts.text_layouts import as_usually_typed, with_chords_in_square_brackets
from generation.music.charts.text_line import Line
from generation.music.charts.text_melody import MELODY_LINE
from generation.music.charts.text_tokens import SYMBOLS, TIMES_PATTERN, Kind, is_chord, is_chords, tokenize
from generation.music.charts.written_keys import KEY_PATTERN
from generation.music.numerals import is_numeral

NO_SECTION = "none"

_SECTION = re.compile(rf"[#*_=(<~ -]{{0,20}}(?:repeat )?(?P<name>{SECTION_PATTERN})(?![\w'’])[*_=)>~:.-]{{0,20}}", re.I)
_HAS_SECTION_NAME = re.compile(rf"\b{SECTION_PATTERN}\b", re.I)
_LABEL = re.compile(r"\[(?P<bracketed>[^\[\]|]{1,60})\]:?|(?P<plain>[^|:\[\]]{1,60}):(?=[\s*\[]|$|(?<=[a-z]{2}:)[A-G])")
_SHORT_LABEL = re.compile(r"(?:V|Vs|C|Ch|PC|B|Br|R|P|T)\.? ?[1-9][a-d]?|[J-MO-Z]|[A-H](?:[1-3]|['’]{1,2})?")
_NAMED_OUTRIGHT = re.compile(r"(?P<name>title|song|section)\s*[:=]\s*(?P<value>.*)", re.I)
_MARKUP = re.compile(r"\[/?(?:ch|tab)\](?<!^\[tab\]$)|</?(?:b|i|u|pre|span|strong)(?: [^<>]{0,80})?>|<br ?/?>")
_INVISIBLE = dict.fromkeys([0x200B, 0x200E, 0x200F, 0x2060, 0xFEFF, 0xAD, 0x1A])
_RULE = re.compile(r"(?=.*[-=_*~]{3})[-=_*~+|:#\s]++")
_CHORD_IN_A_WORD = re.compile(r"\[[A-G][^\]\s]{0,12}\][^\W\d]")
_ADDRESS = re.compile(r"https?://|www\.|\w@\w+\.\w")


def read_lines(text: str) -> tuple[list[Line], Dialect]:
    """Every line, blank ones too. A line that could be chords with a typo is taken as chords, and so fails."""
    lines = [
        Line(number, written, _without_markup(written)) for number, written in enumerate(text.splitlines(), start=1)
    ]
    directives = DirectiveReader(lines)
    written = [line for line in lines if line.text]
    open_lines = [
        line for line in written if not directives.read(line) and not _is_plain_to_see(line, line is written[0])
    ]
    _use_usual_layout([line for line in open_lines if not _is_header(line.text)])
    bodies = [_after_any_label(line.text) for line in open_lines if not _is_header(line.text)]
    dialect = find_dialect(text, bodies)
    is_inline = any(_has_inline_chords(dialect.respell(line.text)) for line in open_lines if not _is_header(line.text))
    reader = _LineReader(dialect, is_inline, is_only_line=len(written) == 1)
    for line in open_lines:
        reader.read(line, is_first=line is open_lines[0])
    if not reader.is_only_line:
        settle_doubts(lines, is_inline)
    return lines, dialect


def _without_markup(text: str) -> str:
    if re.search(r"\[/ch\][^\W\d]", text):
        text = text.replace("[ch]", "[").replace("[/ch]", "]")
    return _MARKUP.sub("", text.translate(_INVISIBLE)).strip()


def _is_plain_to_see(line: Line, is_first: bool) -> bool:
    """Reads the lines that mean the same on any sheet."""
    text = line.text
    if _CHORD_IN_A_WORD.search(text) and not is_first and not text.startswith("Section:"):
        return False
    if named := _NAMED_OUTRIGHT.fullmatch(text):
        if named["name"].lower() == "section":
            line.role, line.section = "section", "" if named["value"] == NO_SECTION else named["value"]
        else:
            line.role, line.settings = "header", [("title", re.split("[:=]", line.written, maxsplit=1)[1])]
    elif melody := MELODY_LINE.fullmatch(text):
        line.role, line.settings = "melody", [("melody", melody[1])]
    elif _RULE.fullmatch(text):
        line.role = "remark"
    elif is_tablature(text):
        line.pass_over("tablature", "Tablature is passed over.")
    elif is_strumming(text) or (heads_a_list(text) and is_strumming(_label_of(text)[1])):
        line.pass_over("tablature", "A rhythm or strumming pattern is passed over.")
    elif _ADDRESS.search(text):
        line.pass_over("remark", "An address is passed over.")
    return line.role != "blank"


def _use_usual_layout(lines: list[Line]) -> None:
    bodies = [_after_any_label(line.text) for line in lines]
    usual = with_chords_in_square_brackets(list(map(as_usually_typed, bodies)))
    for line, body, rewritten in zip(lines, bodies, usual, strict=True):
        line.text = line.text.removesuffix(body) + rewritten


def _label_of(text: str) -> tuple[str, str]:
    label = _LABEL.match(text)
    return ((label["bracketed"] or label["plain"]).strip(" *_#"), text[label.end() :].strip()) if label else ("", text)


def _after_any_label(text: str) -> str:
    label, rest = _label_of(text)
    if label and (not text.startswith("[") or _HAS_SECTION_NAME.search(label)):
        return rest
    return text[section.end() :] if (section := _SECTION.match(text)) else text


def _is_header(text: str) -> bool:
    """A label about the song, unless chords fall inside the words after it, as in "Words: [Dm]blown a[F]way"."""
    label, rest = _label_of(text)
    if not label or (text.startswith("[") and (rest or not heads_a_list(label))):
        return False
    return is_about_the_song(label) and not _HAS_SECTION_NAME.search(label) and not re.search(r"\][^\W\d]{2}", rest)


def _has_inline_chords(text: str) -> bool:
    """A lone "[A]" or "[V2]", even before bars of chords, is a section name."""
    inside = [found for found in INLINE.finditer(text) if is_chords(found[1])]
    if len(inside) == 1 and inside[0].start() == 0 and _SHORT_LABEL.fullmatch(inside[0][1]):
        rest = text[inside[0].end() :]
        return rest[:1].isalpha() or any(token.kind is Kind.WORD for token in tokenize(rest))
    return bool(inside) and not text.startswith("#")


def _symbol_kinds(text: str) -> Iterator[Kind]:
    return (token.kind for token in tokenize(text[:100]) if token.kind in SYMBOLS)


class _LineReader:
    def __init__(self, dialect: Dialect, is_inline: bool, is_only_line: bool) -> None:
        self.dialect = dialect
        self.is_inline = is_inline
        self.is_only_line = is_only_line
        self.is_under_way = False

    def read(self, line: Line, is_first: bool) -> None:
        text = line.text
        if is_first and not self.is_only_line and re.fullmatch(rf"(?=.*(?:major|minor)$)(?:{KEY_PATTERN})", text, re.I):
            line.role, line.settings = "header", [("key", text)]
        elif self._is_comment(text):
            line.pass_over("remark", "A comment is passed over.")
            if is_first and text.startswith("# ") and not self.is_inline:
                line.role, line.settings, line.remarks = "header", [("heading", text[2:])], []
        elif self._is_sung(text) or not self._read_header(line):
            self._read_body(line, self._take_label(line, text))
            self.is_under_way |= line.is_sung and line.has_chords

    def _is_sung(self, text: str) -> bool:
        """Once the song has begun, a line with chords among its words is sung, however it starts."""
        return self.is_under_way and _has_inline_chords(text) and not is_setting_label(_label_of(text)[0])

    def _is_comment(self, text: str) -> bool:
        if text.startswith("#"):
            is_heading = _SECTION.match(text) and not self.is_inline
            return not is_heading and not re.match(r"#[IViv]", self.dialect.respell(text))
        return bool(re.match(r"//(?!\s*/)\s*[^\W\d]{2}", text)) and not INLINE.search(text)

    def _read_header(self, line: Line) -> bool:
        settings, rest = split_settings(line.text)
        label, value = _label_of(line.text)
        if settings and not re.search(r"\w", rest):
            line.role, line.settings = "header", settings
        elif settings and is_chords(self.dialect.respell(rest)) and not re.search(r"[/\[(]", line.text):
            return False
        elif _is_header(line.text) or re.match(r"(?i)(?:\w+ )?tuning\b[^\[]*$|key ?=", line.text):
            line.role, line.settings = "header", field_settings(line.text)
            if not line.settings:
                line.remarks.append("This is about the song, and is passed over.")
            if not is_setting_label(label):
                line.tokens = tokenize(self.dialect.respell(value))  # played if the sheet has no other chords
                line.heads_list = heads_a_list(label or line.text) and not line.has_chords
        elif (
            heads_a_list(line.text)
            and "[" not in line.text
            and len(line.text.split()) <= 2
            and Kind.CHORD not in _symbol_kinds(line.text)
        ):
            line.role, line.heads_list = "header", True
        return line.role == "header"

    def _take_label(self, line: Line, text: str) -> str:
        """Move what names the line, such as "[Verse 1]", "A:" or "Eb major:", from the text to the line."""
        label, rest = _label_of(text)
        section = _SECTION.match(text)
        count = re.search(TIMES_PATTERN, label)
        if section and not (len(label) > section.end() and (count or "(" not in label)):
            after = text[section.end() :].lstrip(" \t:-")
            if ":" in section[0] or not self._goes_on_in_words(after):
                line.section = section["name"]
                return after
        if not label or (is_chord(label) and is_fingering(text)):
            return text
        is_bracketed, is_letter = text.startswith("["), bool(SECTION_LETTER.fullmatch(label))
        is_key = not is_bracketed and re.fullmatch(KEY_PATTERN, label) and not self._goes_on_in_words(rest)
        if is_key and (not is_letter or is_numeral(self.dialect.respell(rest).lstrip("|: "))):
            line.settings.append(("likely_key" if label in ("A", "B", "C", "D") else "key", label))
            return rest
        if self._is_chord_not_label(label, is_bracketed, rest) or re.fullmatch(rf"{TIMES_PATTERN}|[\W\d]*", label):
            return text
        if text.startswith("[*") or (self._goes_on_in_words(rest) and not _HAS_SECTION_NAME.search(label)):
            return text
        line.section = re.sub(r"(?i)^repeat ", "", label[: count.start()].strip(" (-") if count else label)
        line.is_label_unknown = not (is_bracketed or _HAS_SECTION_NAME.search(label) or _SHORT_LABEL.fullmatch(label))
        return f"{rest} {count[0]}" if count else rest

    def _is_chord_not_label(self, label: str, is_bracketed: bool, rest: str) -> bool:
        named = self.dialect.respell(label)
        if _SHORT_LABEL.fullmatch(label) and not (self.is_inline and is_bracketed):
            return bool(is_chord(label) and label[1:2] not in "123'’" and not label.startswith("V"))
        if _SHORT_LABEL.fullmatch(label) and not rest:
            return is_chord(named) and not label.startswith("V")
        return is_chords(named) or (is_bracketed and next(_symbol_kinds(named), None) is Kind.CHORD and bool(rest))

    def _goes_on_in_words(self, text: str) -> bool:
        """Whether this goes on as a sentence, as in "Bridge over..." or "Break a leg"."""
        kinds = list(_symbol_kinds(self.dialect.respell(INLINE.sub("", text))))
        opening = list(takewhile(lambda kind: kind is not Kind.WORD, kinds))
        return Kind.WORD in kinds and Kind.CHORD not in opening and 2 * kinds.count(Kind.CHORD) < len(kinds)

    def _read_body(self, line: Line, text: str) -> None:
        settings, rest = split_settings(text)
        if not self.is_inline or not INLINE.search(text):
            if is_chords(self.dialect.respell(rest)):
                line.settings, text = line.settings + settings, rest
            else:
                line.settings += [setting for setting in settings if setting[0] != "key"] * ("capo" in dict(settings))
        text = self.dialect.respell(text)
        if INLINE.search(text) and (self.is_inline or _has_inline_chords(text)):
            read_inline(line, re.sub(r"\{[^{}]*\}", " ", text))
        else:
            if not self.is_only_line and is_fingering(text):
                line.has_frets = True
                text = without_frets(text).replace("=", " ")
            line.role, line.tokens = "chords", tokenize(INLINE.sub(r" (\1) ", text))
        if line.section is not None and not line.has_chords and not line.is_sung:
            line.role = "section"
