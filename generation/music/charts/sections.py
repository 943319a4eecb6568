"""Section names as charts write them, and which sections play an earlier one again."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from generation.music.progression import BEAT_TOLERANCE, MAX_SECTION_NAME, Progression, Section

SECTION_PATTERN = (
    r"(?:(?:[1-9](?:st|nd|rd|th)|first|second|third|fourth|last|final|half|short|double|alt|main"
    r"|guitar|piano|bass|sax|drum|primeira|segunda|terceira|quarta) )?"
    r"(?:intro(?:d(?:uction|ução|ucción|uzione)?)?|verses?|inst(?:r)?"
    r"|(?:pre|pré|post)?[- ]?(?:chorus|refrão|refrain|coro|estribillo)"
    r"|bridge|middle (?:8|eight)|coda|ending|outro|solos?|break(?:down)?|interlude|instrumental|tag|turnaround|vamp"
    r"|riff|hook|opening|theme|lead[- ]in|head|trio|channel|link|(?:part|section) [A-H1-9]|[A-H] section"
    r"|parte|verso|estrofa|estrofe|ponte|puente|final|interl[uú]dio|strophe|vers|couplet|pont|strofa|ritornello"
    r"|(?:vor|zwischen|nach)spiel|intermedio|passagem|refrein"
    r"|refräng|zwrotka|refren|куплет|припев|вступление|проигрыш)"
    r"(?: ?[0-9]{1,2}[a-d]?(?![0-9x×/]))?"
)
SECTION_LETTER = re.compile(r"[A-H](?:[1-3]|['’]{1,2})?")

_COUNTING = re.compile(r"\b(?:first|second|third|fourth|last|final(?= ))\b|\d+(?:st|nd|rd|th|[a-d]\b)?|[\W_]")
_LEAST_SHARED = 0.6  # of two sections' beats, for the later to count as the earlier again
_MOST_COMPARED = 8


def section_family(name: str) -> str:
    """What "Verse 1", "2nd verse" and "VERSE" have in common."""
    return _COUNTING.sub("", name.lower()) or name


def with_sections(progression: Progression, names: Sequence[tuple[float, str]]) -> Progression:
    """Each name holds from its beat to the next name's, and "" names no section.

    A section repeats an earlier one of its family if most of their chords are the same.
    """
    sections: list[Section] = []
    originals: dict[str, list[tuple[int, list[object]]]] = {}
    sounds = _sounds(progression) if names else []
    for (start, name), (end, _) in pairwise([*names, (progression.beats, "")]):
        if not name or end - start < BEAT_TOLERANCE:
            continue
        own, family = sounds[round(start) : round(end)], originals.setdefault(section_family(name), [])
        shares = [(_shared(own, earlier), -place) for place, earlier in family[-_MOST_COMPARED:]]
        share, place = max(shares, default=(0.0, 0))
        if share < _LEAST_SHARED:
            family.append((len(sections), own))
        repeats = -place if share >= _LEAST_SHARED else None
        sections.append(Section(name[:MAX_SECTION_NAME].strip(), start, end, repeats))
    return replace(progression, sections=tuple(sections))


def _sounds(progression: Progression) -> list[object]:
    """What sounds on each beat, plainly enough that a seventh added the second time makes no difference."""
    sounds: list[object] = []
    for (chord, _), end in zip(progression.spans, progression.starts[1:], strict=True):
        sounds += [chord and (chord.root.pitch_class, chord.has_minor_third)] * (round(end) - len(sounds))
    return sounds


def _shared(one: list[object], other: list[object]) -> float:
    return sum(a == b for a, b in zip(one, other, strict=False)) / max(len(one), len(other), 1)
