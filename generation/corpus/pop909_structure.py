"""Reads a song of the POP909 structure annotations: chords by the beat, a melody in sixteenths, and phrase letters."""

import re
from dataclasses import replace

from generation.music.charts.bars import WrittenBar, assemble
from generation.music.chords import Chord
from generation.music.harte import parse_harte
from generation.music.keys import Key
from generation.music.progression import COMMON_TIME, MelodyNote, Progression

# Upper-case letters are sung phrases and keep their names. Of the others, all but these are interludes.
_UNSUNG = {"i": "Intro", "o": "Outro"}
_UNREPEATED = "X"


def read_pop909_structure(chords: str, melody: str, phrases: str, keys: str) -> Progression:
    """Everything is in 4/4. A song in several keys gets none, since the file does not say where they change."""
    bars: list[WrittenBar] = []
    beat = 0
    for label, *_, beats in map(str.split, filter(str.strip, chords.splitlines())):
        end = beat + int(beats)
        bars += [WrittenBar(COMMON_TIME) for _ in range(len(bars), -(-end // COMMON_TIME.beats))]
        if end > beat:
            bars[beat // COMMON_TIME.beats].changes.append((beat % COMMON_TIME.beats, _chord(label)))
        beat = end
    first_bar = 0
    for letter, count in re.findall(r"([A-Za-z])(\d+)", phrases):
        for bar in bars[first_bar : first_bar + 1]:
            bar.section = _phrase_name(letter)
        first_bar += int(count)
    names = set(re.findall(r"[A-G][b#]?:m(?:aj|in)", keys))
    progression = assemble(bars, key=Key.parse(names.pop()) if len(names) == 1 else None)
    return replace(progression.spelled(), melody=_melody(melody))


def _chord(label: str) -> Chord | None:
    """A few labels are cut short, before their closing bracket or their bass, or have control codes after them."""
    label = "".join(filter(str.isprintable, label)).rstrip(",/")
    return parse_harte(label + ")" * (label.count("(") - label.count(")")))


def _phrase_name(letter: str) -> str:
    if letter == _UNREPEATED:
        return "Phrase"
    return letter if letter.isupper() else _UNSUNG.get(letter, "Interlude")


def _melody(text: str) -> tuple[MelodyNote, ...]:
    notes, start = [], 0.0
    for pitch, sixteenths in (map(int, line.split()) for line in filter(str.strip, text.splitlines())):
        if pitch and sixteenths:
            notes.append(MelodyNote(start, sixteenths / 4, pitch))
        start += sixteenths / 4
    return tuple(notes)
