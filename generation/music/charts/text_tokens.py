"""Cuts one line of a text chart into tokens, and tells chords from mistyped chords and from words."""

import re
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from generation.music.charts.repeats import JUMP_PATTERN
from generation.music.errors import MusicError, quoted
from generation.music.keys import KEYS
from generation.music.numerals import read_chord


class Kind(Enum):
    CHORD = auto()
    CHORD_OR_WORD = auto()  # "A", "Am", "I", "Go"
    MISTYPED = auto()
    WORD = auto()
    BARLINE = auto()
    ENDING = auto()
    TIMES = auto()
    METER = auto()
    SIGN = auto()
    SIMILE = auto()
    HOLD = auto()
    GROUP = auto()
    REMARK = auto()
    READING = auto()  # a sentence on how the tokens before it were read


class Token(NamedTuple):
    kind: Kind
    text: str


SYMBOLS = (Kind.CHORD, Kind.CHORD_OR_WORD, Kind.MISTYPED, Kind.WORD)
TIMES_PATTERN = (
    r"(?i:(?:repeat )?(?:[x×] ?[0-9]{1,4}|[0-9]{1,4} ?(?:[x×]|times|ve[cz]es|fois|volte|mal|раза?))"
    r"|twice|(?:repeat|bis)(?=\)?$))(?!\w)"
)

_SIGNS = str.maketrans(
    {"𝄆": "|:", "𝄇": ":|", "𝄎": "%", "𝄋": " segno ", "‖": "||", "…": " ", "\ufe0f": "", "，": ","}
    | dict.fromkeys("│¦｜", "|")
    | dict.fromkeys("−–—‐‑", "-")
    | dict.fromkeys('→⇒>"“”`↓↑⬇⬆▼▲⇩⇧↧𝄐', " ")
)
_ARROW = re.compile(r"[-=]>|(?<=\w)[&=](?=[A-G])|(?<!-)-{2,}|\.{2,20}(?=[A-G])")
_TOKEN = re.compile(
    rf"""(?P<BARLINE>:?\[?\|+(?:\]|\.$)?:?|::)
      | (?P<TIMES>(?-x:{TIMES_PATTERN}))
      | (?P<METER>[0-9]{{1,2}}/(?:16|32|[1248])(?![\w/]))
      | (?P<ENDING>\[[1-9]\.?|[1-9][.)](?![0-9])|(?<=\|)[1-9](?=\s+[A-GIV%]))
      | (?P<SIGN>(?-x:(?i:{JUMP_PATTERN}|fine|to coda|segno))(?![\w/]))
      | (?P<REMARK>(?i:(?:repeat\s(?:and|&|to)\s)?fade(?:\s?out)?|rit\.?|rall\.?|etc\.?)(?!\w)
          | (?<=\s)(?:\#|//)\s[a-z]{{3}}.* | \x00[^\x00]*\x00)
      | (?P<CHORD>(?<![^\s(])(?<![/.]\s)/[A-G][b#♭♯]?(?![^\s|)]))
      | (?P<SIMILE>%%?|\./\.)
      | (?P<HOLD>[/._-])
      | (?P<GROUP>\()
      | [\s,;:)*•~!]
      | (?P<WORD>(?:\([^()|]{{0,30}}\)|[^\s|,;:)\x00]|:(?=[^\s|:]))+)""",
    re.X,
)
_BRACKETED = re.compile(r"(?<![^\s|])\(([^()|]{1,100})\)")
_SPACED_SUFFIX = re.compile(
    r"(?<=[A-G#b♯♭0-9mtp]) (?=(?:[Mm]ajor|[Mm]inor|(?:maj|min|dim|aug|sus|add)[0-9]*)\b"
    r"|\((?:[b#♭♯]|add|no)(?:[0-9]|1[13])[,)])"
)
_SPELLED_ACCIDENTAL = re.compile(r"(?<=\b[A-G])[ -](flat|sharp)\b")
_JOINING_DASH = re.compile(r"-(?=[A-HN]|[b#♭♯]?[IViv]|(?!add|alt|dim|[b][0-9])[a-g])")
_ALTERATION = re.compile(r"(?:[b#♭♯](?:5|9|11|13))+")
_BEAT_MARKS = re.compile(r"(?<![/.])(?:/{2,16}|\.{2,16}$)")
_AFTER_A_CHORD = re.compile(r"(?<=.)(?:\([^()]*\)|[x×][0-9]{1,2}|[2-4][x×])$")
_HAS_TONE = re.compile(r"^\((?:[b#+-]?\d\d?(?![\dx×]| ?[bt])|add|sus|maj|no)")  # such brackets belong to the symbol
_SPELLED_OUT = re.compile(r"(?=.*[J-MO-UW-Z])(?:[A-Z]-){2,}[A-Z]\W*")
_STRUM_MARKS = re.compile(
    r"(?<=.)(?:(?:_|[^\w()\[\]°+#♭♯△∆^/%\ufffd-]){1,20}|-(?i:stop|hold|mute|ring|single|strum|once|tremolo))$"
)
_ENGLISH = re.compile(r"[Aa]m?|em?|[Ii]|[A-Ga-g]o|Ami|ami|dim|Dom|dom")
_NAME = re.compile(r"[AE]m[mb][aeiy][a-z]*")  # Emma would else be E minor, major
_MISTYPED = re.compile(
    r"""(?![A-H](?!m|b[m\d#/(]|su|add|aug|di)[a-z]*[aeiou][a-z]+[\d/(])  # "Coro2" and "Bass/Drums" are words
        [A-H][b#♭♯]?[^\W\d]{0,5}[\d#♯♭/(+°ø\ufffd].*  # starts like a chord, and has signs that words lack
      | [A-Z](?:[b#]?(?:m|maj|min|dim|sus|add)?(?:[4-9]|1[13])|\#).* | [J-NP-Z]m? | Hm?  # no such note
      | [BCDFG]b?[bcdfgjkmpqstvxz][a-z]{0,5} | [AE]b?(?:m[b-df-hj-np-tv-xz]|(?:sus|maj|min|dim)[a-z])  # no such word
      | [b#]?(?:[IV]{1,4}|[iv]{2,4})(?:m|maj)?[\d/]*""",
    re.X,
)


def tokenize(line: str, joins_cells: bool = False) -> list[Token]:
    """In a ChordPro grid, `C~G` is two chords in one cell, and stays one token."""
    return list(_tokens(line if joins_cells else line.replace("~", " ")))


@lru_cache(maxsize=1024)
def _tokens(line: str) -> tuple[Token, ...]:
    line = _ARROW.sub(" ", line.translate(_SIGNS))
    line = _SPELLED_ACCIDENTAL.sub(lambda found: "b" if found[1] == "flat" else "#", line)
    line = _BRACKETED.sub(_marked_if_remark, _SPACED_SUFFIX.sub("", re.sub(r"(?i)\bno chord\b", "N.C.", line)))
    tokens: list[Token] = []
    for found in _TOKEN.finditer(line):
        if tokens and tokens[-1].kind in SYMBOLS and tokens[-1].text[0].isupper() and _ALTERATION.fullmatch(found[0]):
            tokens[-1:] = _word_tokens(f"{tokens[-1].text}({found[0]})")
        elif found.lastgroup == "WORD":
            tokens += _word_tokens(found[0])
        elif found.lastgroup:
            tokens.append(Token(Kind[found.lastgroup], found[0].strip("\0")))
    return tuple(tokens)


def _marked_if_remark(bracketed: re.Match[str]) -> str:
    """Sets "(let ring)" off as one token. Brackets around chords, a count or a sign stay."""
    words = (found[0] for found in _TOKEN.finditer(bracketed[1]) if found.lastgroup == "WORD")
    if not any(kind is Kind.WORD and len(text) > 1 for word in words for kind, text in _word_tokens(word)):
        return bracketed[0]
    count = re.search(rf"\b(?=\S*\d){TIMES_PATTERN}$", bracketed[1])
    return f" \0{bracketed[0]}\0 {count[0] if count else ''} "


@lru_cache(maxsize=4096)
def _word_tokens(word: str) -> tuple[Token, ...]:
    """One chord, `C///`, `C(hold)`, or several chords joined by dashes, where a dash can also mean minor."""
    if all(map(is_chord, word.split("~"))):
        return (Token(_kind(word.partition("~")[0]), word),)
    marks = _BEAT_MARKS.search(word)
    if marks and is_chord(word[: marks.start()]) and word.count("//") < 100:
        rest = _word_tokens(word[marks.end() :]) if marks.end() < len(word) else ()
        return (*_word_tokens(word[: marks.start()]), *[Token(Kind.HOLD, ".")] * len(marks[0]), *rest)
    if len(chords := word.split("/")) > 1 and all(is_chord(each) and each[0] in "ABCDEFG" for each in chords):
        reading = Token(Kind.READING, f"{quoted(word)} is read as {len(chords)} chords, one after another.")
        return (*(Token(_kind(each), each) for each in chords), reading)
    after = _AFTER_A_CHORD.search(word)
    if after and is_chord(word[: after.start()]):
        is_position = re.fullmatch(r"\([IVX]+\)", after[0])  # the fret at which to play it
        tokens = (Token(Kind.REMARK, after[0]),) if is_position else _tokens(after[0])
        if not any(token.kind in (Kind.WORD, Kind.MISTYPED) for token in tokens) and not _HAS_TONE.search(after[0]):
            return (*_word_tokens(word[: after.start()]), *tokens)
    parts = [part if is_chord(part) else _STRUM_MARKS.sub("", part) for part in _JOINING_DASH.split(word)]
    tokens = tuple(Token(_kind(part), part) for part in parts)
    count = sum(token.kind in (Kind.CHORD, Kind.MISTYPED) and token.text[:1].isupper() for token in tokens)
    is_chords = 2 * count >= len(tokens) or all(token.kind is not Kind.WORD for token in tokens)
    return tokens if is_chords and not _SPELLED_OUT.fullmatch(word) else (Token(Kind.WORD, word),)


@lru_cache(maxsize=4096)
def is_chord(word: str) -> bool:
    try:
        read_chord(word, KEYS[0])
    except MusicError:
        return False
    return True


def is_chords(text: str) -> bool:
    """Whether it has chords, if mistyped ones, and no words."""
    kinds = {token.kind for token in tokenize(text)}
    return bool(kinds.intersection(SYMBOLS)) and Kind.WORD not in kinds


def _kind(word: str) -> Kind:
    if _NAME.fullmatch(word):
        return Kind.WORD
    if is_chord(word):
        return Kind.CHORD_OR_WORD if _ENGLISH.fullmatch(word) else Kind.CHORD
    return Kind.MISTYPED if _MISTYPED.fullmatch(word) or re.match(r"[A-G][b#]?:\w", word) else Kind.WORD
