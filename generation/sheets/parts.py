"""The music as one player reads it: transposed for an instrument or a capo, with figures under the chords."""

import re
from dataclasses import replace
from math import ceil, copysign
from statistics import median
from typing import NamedTuple

from generation.music.chords import Chord
from generation.music.keyfinding import find_key
from generation.music.keys import Key
from generation.music.names import chord_names
from generation.music.notes import Degree, fifths_for
from generation.music.progression import Progression
from generation.music.suffixes import to_suffix
from generation.sheets.orders import SheetOptions

# The name, and the semitones by which the part is written above what sounds.
INSTRUMENTS = {"concert": ("Concert pitch", 0), "b-flat": ("B♭ instruments", 2), "e-flat": ("E♭ instruments", 9)}
_MIDDLE_LINE = 71


class PlayerPart(NamedTuple):
    """`octaves` is how far from the written notes the clef says that they sound."""

    music: Progression
    name: str
    octaves: int
    figures: list[str]  # for each span


def part_for(progression: Progression, options: SheetOptions) -> PlayerPart:
    if progression.key is None and progression.chords:
        progression = replace(progression, key=find_key(progression.chords))
    name, semitones = INSTRUMENTS[options.part]
    capo = options.capo if options.part == "concert" else 0
    music = progression.transposed(semitones - capo)
    if capo:
        name = f"Capo {capo}"
    if (capo or semitones) and progression.key:
        name += f" · sounds in {with_signs(str(progression.key))}"
    # A tune far from the staff is written in the octave that suits it.
    distance = median(note.pitch for note in music.melody) - _MIDDLE_LINE if music.melody else 0
    octaves = int(copysign(ceil(max(abs(distance) - (7 if semitones else 10), 0) / 12), distance))
    music = replace(music, melody=tuple(note._replace(pitch=note.pitch - 12 * octaves) for note in music.melody))
    return PlayerPart(music, name, 0 if semitones else octaves, _figures(music, options.figures))


def with_signs(name: str) -> str:
    """Bbm7b5 as B♭m7♭5. No other b occurs in a chord's name."""
    return re.sub("b", "♭", name.replace("#", "♯"))


def _figures(music: Progression, kind: str) -> list[str]:
    if kind == "numerals":
        return [
            names["numeral"] * bool(chord) for names, (chord, _) in zip(chord_names(music), music.spans, strict=True)
        ]
    keys = (music.key_at(start) if kind == "nashville" else None for start in music.starts)
    return [
        nashville_number(chord, key) if chord and key else ""
        for (chord, _), key in zip(music.spans, keys, strict=False)
    ]


def nashville_number(chord: Chord, key: Key) -> str:
    """Counted on the tonic's major scale in any key: Am7 in C is `6m7`, and F in A minor `b6`."""
    fifths = chord.root.fifths - key.tonic.fifths
    root = Degree.from_fifths(fifths if -6 <= fifths <= 10 else key.root_fifths(chord))
    bass = Degree.from_fifths(fifths_for(chord.bass_pitch_class - key.tonic.pitch_class, -5))
    if chord.bass and abs((spelled := Degree.from_fifths(root.fifths + chord.bass_degree.fifths)).alter) < 2:
        bass = spelled
    return f"{root}{to_suffix(chord.intervals)}" + f"/{bass}" * bool(chord.bass)
