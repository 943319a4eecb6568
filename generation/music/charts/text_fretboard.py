"""Tells the lines that show a guitarist's hands what to do: tablature, fingerings, strumming and tunings."""

import re

from generation.music.charts.text_tokens import Kind, tokenize

_TABLATURE = re.compile(
    r"""(?:[A-Ha-h1-6][b#]?\d?\ {0,3}[|:\[(]{0,3}|\w{1,3}\ ?\|{1,2}|[|:]{0,3})[ ]?
        (?=[^\s]{0,12}[-–—][^\s]{0,4}[-–—]|[\dhpx/\\]{6}\S*\|)(?P<staff>[-–—\d|hpbrstvxXo/\\~()<>^*.:=]{6,})(?P<after>.*)""",
    re.X,
)
_FRETS = re.compile(
    r"""(?<![\w/#])[\[({]?
        (?:(?:[\dxXo]|\(\d\d\)){4,12}|(?:(?:[12]?\d|[xX])[-., ]\ ?){3,5}(?:[12]?\d|[xX]))
        [\])}]?(?![\w/])""",
    re.X,
)
_STROKES = re.compile(r"(?=.*(?:[Uu↑^]|↓\W*↓))(?:[DdUuXxBv^↓↑]|(?i:down|up)|[-–\s|/,.&+>()*_\d])+")
_COUNT = re.compile(r"(?=.*[&+])[\s|]*1(?:[\s|&+1-8ea]|and)+")
_NOTE_LENGTHS = re.compile(r"(?=.*[WQST])[WHQEST]\.?(?:[\s|+]+[WHQEST]\.?)+")  # whole, half, quarter and so on
_TUNINGS = ("EADGBE", "DADGBE", "DADGAD", "EbAbDbGbBbEb", "D#G#C#F#A#D#", "DGCFAD", "EADGHE", "EBGDAE")


def is_tablature(text: str) -> bool:
    """`G------ C------` holds chords, though its start could be the G string."""
    found = _TABLATURE.fullmatch(text)
    return bool(found and (re.search(r"[\d|]", found["staff"]) or not re.search("[A-G]", found["after"])))


def is_strumming(text: str) -> bool:
    return len(text) > 2 and bool(_STROKES.fullmatch(text) or _COUNT.fullmatch(text) or _NOTE_LENGTHS.fullmatch(text))


def is_tuning(text: str) -> bool:
    return re.sub(r"[\s,()\[\]-]", "", text).replace("e", "E") in _TUNINGS


def is_fingering(text: str) -> bool:
    """Frets, with at most one chord's name for each set of them."""
    rest, count = _FRETS.subn(" ", text)
    tokens = tokenize(rest.replace("=", " ")) if count else []
    names = sum(token.kind not in (Kind.WORD, Kind.REMARK, Kind.HOLD, Kind.BARLINE, Kind.GROUP) for token in tokens)
    return bool(count) and names <= count and (not tokens or tokens[0].kind is not Kind.WORD)


def without_frets(text: str) -> str:
    return _FRETS.sub(" ", text)
