"""OnSong's `Flow:`, which gives the order in which the written sections are played."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from generation.music.charts.text_tokens import TIMES_PATTERN, Kind, Token

_SHORTHAND = re.compile(r"\([^()]*\)|[^\s(]+(?: [0-9]+\b)?")
_COUNTED = re.compile(rf"(?P<name>.*?)[\s(]*(?P<count>{TIMES_PATTERN})?\)?")
_MOST_ENTRIES = 200


class FlowEntry(NamedTuple):
    """`section` is a place among the names, or None for an instruction or a section that the chart lacks."""

    text: str
    section: int | None
    times: Token | None


def read_flow(flow: str, names: Sequence[str]) -> list[FlowEntry]:
    """`V1 C x2 B` or `Verse 1, Chorus, (Repeat 2x), Bridge`. Of sections with the same initials, the first is meant."""
    places: dict[str, int] = {}
    for spellings in zip(*map(_spellings, names), strict=True):
        for place, spelling in enumerate(spellings):
            places.setdefault(spelling, place)
    entries: list[FlowEntry] = []
    for text in (flow.split(",") if "," in flow else _SHORTHAND.findall(flow))[:_MOST_ENTRIES]:
        found = _COUNTED.fullmatch(" ".join(text.split())[:80])
        assert found  # every part of the pattern is optional
        name, count = "".join(_words(found["name"])), Token(Kind.TIMES, found["count"]) if found["count"] else None
        if name:
            entries.append(FlowEntry(text.strip(), places.get(name, places.get(name.removesuffix("1"))), count))
        elif count and entries:
            entries[-1] = entries[-1]._replace(times=count)
    return entries


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", name.lower())


def _spellings(name: str) -> Iterator[str]:
    """In full, by its initials, and each of those without its number."""
    for words in (_words(name), [word for word in _words(name) if not word.isdigit()]):
        yield "".join(words)
        yield "".join(word if word.isdigit() else word[0] for word in words)
