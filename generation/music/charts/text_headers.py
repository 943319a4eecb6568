"""Lines that speak about a song, such as its key, its tuning or who wrote it, and do not play it."""

import re

from generation.music.charts.text_dialects import key_name
from generation.music.charts.written_keys import KEY_PATTERN

Setting = tuple[str, str]

_KEY_WORD = (
    r"key|tom|ton[eo]?|tonality|tonalidade?|tonalit[àaé]|tone?art|toon(?:soort|aard)?|tonacja|tónina|hangnem"
    r"|sävellaji|тональность|调|調|キー"
)
_CAPO_WORD = r"[ck]apo(?:traste|tasto|dastre?|daster)?|cejilla|каподастр"
_SETTING = re.compile(
    rf"""\b(?:(?i:(?:in\ the\ )?key(?:\ of|\ change(?:\ to)?)?|modulate\ to)[\s:=–-]{{1,9}}|in\ (?=[A-G]))
        (?P<key>{KEY_PATTERN})(?![\w#/♯♭])
      | \b(?i:time(?:\ sig\w*)?|meter|metre)[\s:=–-]{{1,9}}(?P<time>\d++\ ?/\ ?\d+)
      | (?:\b(?i:tempo|bpm)[\s:=–-]{{1,9}}|♩\ ?=\ ?)(?P<tempo>\d+(?:[.,]\d+)?)(?i:\ ?bpm)?
      | \b(?P<bpm>\d{{1,4}}(?:[.,]\d{{1,4}})?)\ ?(?i:bpm)\b
      | \b(?i:(?:{_CAPO_WORD})(?:[\s:=–-]{{1,9}}(?:on|at|the|fret|na|en|el|im|al|traste)\b){{0,3}})[\s:=–(\[-]{{0,9}}
        (?P<capo>\d+|[IVX]+\b)(?i:(?:st|nd|rd|th|[ªº°.])?(?:\ (?:fret|casa|traste|bund))?)""",
    re.X,
)
_SETTING_LABELS = {
    "key": re.compile(rf"(?:song |chart |written |new )?(?:{_KEY_WORD})(?: of| signature| change)?", re.I),
    "likely_key": re.compile(rf"(?:original|concert|sounding|actual) ?key|(?:{_KEY_WORD}) original|original\w*", re.I),
    "time": re.compile(r"time(?: sig\w*)?|meter|metre|takt|comp[aá]s(?:so)?", re.I),
    "tempo": re.compile(r"tempo|bpm", re.I),
    "flow": re.compile(r"flow", re.I),
    "title": re.compile(r"title|song(?: title| name)?|t[ií]tulo|tit[er][le]|titolo", re.I),
}
_LISTS = re.compile(r"\b(?:chords?|acordes|akkorde|accord[is]|shapes|voicings|fingerings?|legend)\b", re.I)
_HOW_TO_PLAY = re.compile(
    r"\b(?:tun(?:ing|ed?)|afina[cç]\w+|stimmung|accordatura|accordage|strum\w*|picking|batida|ritmo|rasgueo"
    r"|schlagmuster)\b",
    re.I,
)
_ABOUT = re.compile(
    rf"\b(?:(?:{_KEY_WORD})s?|{_CAPO_WORD}|artist[ae]?|composer|author|album|by|music|words|lyrics|form|structure|order"
    r"|flow|sequence|arrangement|roadmap|style|feel|genre|copyright|ccli|date|year|notes?|book|scripture|keywords"
    r"|topics?|difficulty|range|scale|duration|from|subject|transpose\w*|starts?|source)\b",
    re.I,
)
_FIELD_GAP = re.compile(r"(?:\s{2,}|\t|\s*[,;|]\s+)(?=\w[\w ]{0,20}:)")
_FIELD = re.compile(r"[*_#\s]*([^:=|\[\]]{1,40}?)[*_\s]*[:=][*_\s]*(.*)")
_STATED_KEY = re.compile(rf"(?:{KEY_PATTERN})(?![\w#♯♭])")
_SHAPES = re.compile(r"(?i:forma dos acordes no tom de|shapes? (?:of|in)|played in) (\S+?)[).]*(?:\s|$)")


def split_settings(text: str) -> tuple[list[Setting], str]:
    """The settings that a line names in passing, and what is left of it."""
    settings = [
        (str(found.lastgroup).replace("bpm", "tempo"), found[str(found.lastgroup)]) for found in _SETTING.finditer(text)
    ]
    return settings, _SETTING.sub(" ", text).strip(" \t,;:") if settings else text


def field_settings(text: str) -> list[Setting]:
    """What the fields of a header such as "Artist: Anon   Key: [G]" set."""
    settings = [setting for setting in split_settings(text)[0] if setting[0] == "capo"]
    for found in filter(None, map(_FIELD.fullmatch, _FIELD_GAP.split(text))):
        name = next((name for name, label in _SETTING_LABELS.items() if label.fullmatch(found[1])), "")
        value = found[2].strip("*_ ")
        if name.endswith("key"):
            shapes = _SHAPES.search(value)
            value = key_name(shapes[1] if shapes else re.sub(r"[\[\]]", "", value).strip("( "))
            value = stated[0] if (stated := _STATED_KEY.match(value)) else value
        elif name == "time":
            meter = re.search(r"\d+ ?/ ?\d+|^C\|?$", value)
            value = meter[0] if meter else ""
        if name and value:
            settings.append((name, value))
    return settings


def is_setting_label(label: str) -> bool:
    return any(pattern.fullmatch(label) for pattern in _SETTING_LABELS.values())


def is_about_the_song(label: str) -> bool:
    return is_setting_label(label) or bool(_ABOUT.search(label)) or heads_a_list(label)


def heads_a_list(label: str) -> bool:
    """Under "Tuning" or "Chords used" come note names that are not played."""
    return bool(_HOW_TO_PLAY.search(label) or (_LISTS.search(label) and not re.search("(?i)progression", label)))
