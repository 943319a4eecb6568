"""Chord qualities as data, and the rules that name any set of tones by them."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from .notes import Degree, degrees


class Quality(NamedTuple):
    symbol: str
    harte: str | None
    degrees: frozenset[Degree]


# A thirteenth over a major third has no eleventh, as players leave it out.
QUALITIES = tuple(
    Quality(symbol, harte, degrees(tones))
    for symbol, harte, tones in (
        ("", "maj", "1 3 5"),
        ("m", "min", "1 b3 5"),
        ("dim", "dim", "1 b3 b5"),
        ("aug", "aug", "1 3 #5"),
        ("sus4", "sus4", "1 4 5"),
        ("sus2", "sus2", "1 2 5"),
        ("5", "5", "1 5"),
        ("6", "maj6", "1 3 5 6"),
        ("m6", "min6", "1 b3 5 6"),
        ("7", "7", "1 3 5 b7"),
        ("maj7", "maj7", "1 3 5 7"),
        ("m7", "min7", "1 b3 5 b7"),
        ("dim7", "dim7", "1 b3 b5 bb7"),
        ("m7b5", "hdim7", "1 b3 b5 b7"),
        ("m(maj7)", "minmaj7", "1 b3 5 7"),
        ("7sus4", None, "1 4 5 b7"),
        ("9", "9", "1 3 5 b7 9"),
        ("maj9", "maj9", "1 3 5 7 9"),
        ("m9", "min9", "1 b3 5 b7 9"),
        ("11", "11", "1 3 5 b7 9 11"),
        ("m11", "min11", "1 b3 5 b7 9 11"),
        ("13", "13", "1 3 5 b7 9 13"),
        ("maj13", "maj13", "1 3 5 7 9 13"),
        ("m13", "min13", "1 b3 5 b7 9 11 13"),
        ("6/9", None, "1 3 5 6 9"),
        ("m6/9", None, "1 b3 5 6 9"),
        ("m(maj9)", None, "1 b3 5 7 9"),
        ("dim(maj7)", None, "1 b3 b5 7"),
        ("7sus2", None, "1 2 5 b7"),
        ("9sus4", None, "1 4 5 b7 9"),
        ("13sus4", None, "1 4 5 b7 9 13"),
        ("maj7sus4", None, "1 4 5 7"),
        ("maj7sus2", None, "1 2 5 7"),
        ("7alt", None, "1 3 #5 b7 b9 #9"),
    )
)

# The sixteen seventh-level qualities, with their tones in semitones. Chords of one root and family are one idea.
FAMILIES = {
    quality.harte or quality.symbol: frozenset(degree.semitones for degree in quality.degrees)
    for quality in QUALITIES[:16]
}


@cache
def family_of(intervals: frozenset[int]) -> str:
    """family_of({0, 1, 4, 7, 10}) == "7" """
    flat_seventh, seventh, sixth = 10 in intervals, 11 in intervals, 9 in intervals
    if 4 in intervals:
        if flat_seventh or seventh:
            return "7" if flat_seventh else "maj7"
        if 8 in intervals and 7 not in intervals:
            return "aug"
        return "maj6" if sixth else "maj"
    if 3 in intervals:
        if 6 in intervals and 7 not in intervals:
            return "hdim7" if flat_seventh else "dim7" if sixth else "dim"
        return "min7" if flat_seventh else "minmaj7" if seventh else "min6" if sixth else "min"
    if 5 in intervals:
        return "7sus4" if flat_seventh else "sus4"
    if 2 in intervals:
        return "sus2"
    return "7" if flat_seventh else "maj7" if seventh else "5"


@cache
def degrees_of(intervals: frozenset[int]) -> tuple[Degree, ...]:
    """Name each tone by its company: six semitones is #11 beside a fifth, and b5 without one."""
    third = bool(intervals & {3, 4})
    seventh = bool(intervals & {10, 11})
    fifth = 7 in intervals
    names = (
        "1",
        "b9",
        "9" if third or 5 in intervals else "2",
        "#9" if 4 in intervals else "b3",
        "3",
        "11" if third else "4",
        "#11" if fifth else "b5",
        "5",
        "#5" if not intervals & {6, 7} else "b13" if seventh else "b6",
        "bb7" if family_of(intervals) == "dim7" else "13" if seventh else "6",
        "b7",
        "7",
    )
    return tuple(sorted(Degree.parse(names[interval]) for interval in intervals))


def displaced(tones: Iterable[Degree], added: Iterable[Degree]) -> set[Degree]:
    """The tones that give way on a lead sheet, where the b9 of 13b9 stands in for the ninth."""
    altered = {degree.number for degree in added if degree.alter and degree.number in (5, 9, 11, 13)}
    return {degree for degree in tones if degree.number in altered and not degree.alter}


class Naming(NamedTuple):
    quality: Quality
    added: tuple[Degree, ...]
    omitted: tuple[Degree, ...]


@cache
def name_tones(intervals: frozenset[int], *, harte: bool) -> Naming:
    """The quality that needs the fewest added and omitted tones."""
    tones = set(degrees_of(intervals))

    def naming(quality: Quality) -> Naming:
        added, omitted = tones - quality.degrees, set(quality.degrees - tones)
        if not harte:
            replaced = displaced(quality.degrees, added)
            added, omitted = added | replaced & tones, omitted - replaced
        return Naming(quality, tuple(sorted(added)), tuple(sorted(omitted)))

    def cost(named: Naming) -> tuple[bool, int]:
        # Power and alt chords are named only when exact, and no quality is made by adding its third.
        misleading = any(degree.number == 3 for degree in named.added) or (
            named.quality.symbol in ("5", "7alt") and bool(named.added or named.omitted)
        )
        hides_seventh = any(degree.number == 7 for degree in named.omitted + (() if harte else named.added))
        return misleading, 2 * len(named.added) + 3 * len(named.omitted) + 2 * hides_seventh

    return min((naming(quality) for quality in QUALITIES if quality.harte or not harte), key=cost)
