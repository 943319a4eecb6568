"""A MIDI file's sections: those that its markers name, else those that can be heard."""

import re

import numpy as np

from generation.music.analysis import Analysis
from generation.music.charts.sections import SECTION_LETTER, SECTION_PATTERN, with_sections
from generation.music.midi.clock import Times
from generation.music.midi.performance import Performance
from generation.music.progression import Progression
from generation.music.structure import find_sections

_BRACKETED = re.compile(r"\[(.*)\]")
_NAMED = re.compile(rf"{SECTION_PATTERN}\b.*", re.IGNORECASE)
_REGISTERS = (48, 60, 72)
_PARTS = 32  # that are told apart; further tracks share their places


def sectioned(analysis: Analysis, performance: Performance) -> Progression:
    progression = analysis.progression
    lines = analysis.clock.to_seconds(progression.bar_lines)
    # "A" and "B" may be chords too, but those come every bar or two.
    lettered = len(performance.markers) <= len(lines) / 3
    marked: dict[float, str] = {}
    for time, text in performance.markers:
        if bracketed := _BRACKETED.fullmatch(text):
            name = bracketed[1].strip()
        elif _NAMED.fullmatch(text) or (lettered and SECTION_LETTER.fullmatch(text)):
            name = text
        else:
            continue
        marked[progression.bar_lines[int(np.abs(lines - time).argmin())]] = name
    if any(marked.values()):
        return with_sections(progression, sorted(marked.items()))
    return with_sections(progression, find_sections(progression, texture(performance, lines)))


def texture(performance: Performance, lines: Times) -> Times:
    """For each bar between these seconds: how busy each part and each register is, and how loud."""
    notes = performance.notes
    bar = np.clip(np.searchsorted(lines, notes["start"] + 0.05) - 1, 0, len(lines) - 2)
    counts = np.zeros((len(lines) - 1, _PARTS + len(_REGISTERS) + 1))
    np.add.at(counts, (bar, notes["track"] % _PARTS), 1)
    np.add.at(counts, (bar, _PARTS + np.searchsorted(_REGISTERS, notes["pitch"])), 1)
    loudness = np.bincount(bar, notes["velocity"], len(counts)) / np.maximum(counts[:, :_PARTS].sum(axis=1), 1)
    return np.column_stack([np.log1p(counts), loudness / 10])
