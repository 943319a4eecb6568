"""A progression as it stands on a staff: bars with their signatures, and the melody spelled, tied and beamed."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import groupby, pairwise
from math import inf
from typing import NamedTuple

from ..chords import Chord
from ..keys import KEYS, Key
from ..notes import Note
from ..progression import BEAT_TOLERANCE, Bar, Meter, Progression
from .rhythm import TICKS, BarRhythm, Value

_EXACT = 0.02  # ticks
_EIGHTH = TICKS // 2
_GRIDS = (6, 8, 3, 4)  # in ticks, and in the order in which they are tried


class StaffNote(NamedTuple):
    """A rest has no name. `sign` is the alteration to print before the note, if it needs one."""

    value: Value
    name: Note | None = None
    octave: int = 0
    sign: int | None = None
    tied_back: bool = False
    tied_on: bool = False


@dataclass(frozen=True)
class StaffBar:
    bar: Bar
    meter: Meter
    key: Key | None
    ticks: int  # fewer than the meter's in a pickup, or in the last bar
    lead: int  # what a pickup lacks
    section: str | None  # the name of one that starts here, or "" where one ends and none starts
    notes: tuple[StaffNote, ...]
    beams: tuple[range, ...]

    def tick_of(self, beat: float) -> int:
        return min(round((beat - self.bar.start) * TICKS), self.ticks)


class _Sound(NamedTuple):
    start: int
    end: int
    pitch: int
    name: Note


def bar_meters(progression: Progression) -> list[Meter]:
    """Each bar's time signature: a pickup or odd bar gets one of its own length, to the nearest 32nd note."""
    meters = []
    for start, end in pairwise(progression.bar_lines):
        if abs(end - start - progression.meter.quarters) < BEAT_TOLERANCE:
            meters.append(progression.meter)
        else:
            wholes = Fraction(max(1, round((end - start) * 8)), 32)
            unit = max(wholes.denominator, progression.meter.unit)
            meters.append(Meter(min(255, int(wholes * unit)), unit))
    return meters


def section_marks(progression: Progression) -> dict[int, str]:
    """By the place of the bar: the name of the section that starts in it, or "" after one that nothing follows."""

    def bar_of(beat: float) -> int:
        return bisect_right(progression.bar_lines, beat + BEAT_TOLERANCE) - 1

    ends = {bar_of(section.end): "" for section in progression.sections if section.end < progression.beats - 0.01}
    return ends | {bar_of(section.start): section.name for section in progression.sections}


def spell_melody(progression: Progression) -> list[Note]:
    """As the chord under it spells a note, or else the key, or else so that it leans the way that it resolves."""
    names = []
    for note, following in zip(progression.melody, [*progression.melody[1:], None], strict=False):
        key, pitch_class = progression.key_at(note.start) or KEYS[0], note.pitch % 12
        place = min(bisect_right(progression.starts, note.start + BEAT_TOLERANCE), len(progression.spans)) - 1
        known = (*key.scale, *_tones(progression.spans[place].chord))
        step = following.pitch - note.pitch if following else 0
        if step in (1, -1):
            leaning = Note(key.spell_note((pitch_class + step) % 12).fifths + 5 * step)
            known += (leaning,) * (-6 <= leaning.fifths <= 11)
        names.append(
            next(
                (name for name in known if name.pitch_class == pitch_class and abs(name.alter) < 2),
                key.spell_note(pitch_class),
            )
        )
    return names


def _tones(chord: Chord | None) -> tuple[Note, ...]:
    return tuple(note for note in chord.notes if -7 <= note.fifths <= 12) if chord else ()


def staff_bars(progression: Progression, shortest_rest: float = 0) -> list[StaffBar]:
    """A note is held through a gap shorter than `shortest_rest` beats, as it would be written for a singer."""
    bars, meters, marks = progression.bars(), bar_meters(progression), section_marks(progression)
    lines = [0]
    for meter in meters:
        lines.append(lines[-1] + round(meter.quarters * TICKS))
    whole = round(progression.meter.quarters * TICKS)
    lead = max(whole - lines[1], 0) if len(bars) > 1 else 0
    sounds = _on_grid(progression, lines, lead, shortest_rest)
    ends = [sound.end for sound in sounds]
    written = []
    for place, (bar, (start, end)) in enumerate(zip(bars, pairwise(lines), strict=True)):
        is_part_of_a_bar = end - start < whole and len(bars) > 1 and place in (0, len(bars) - 1)
        meter, key = progression.meter if is_part_of_a_bar else meters[place], progression.key_at(bar.start)
        inside = [
            sound for sound in sounds[bisect_right(ends, start) : bisect_right(ends, end) + 1] if sound.start < end
        ]
        inside = [sound._replace(start=sound.start - start, end=sound.end - start) for sound in inside]
        edges = sorted({0, end - start, *(min(max(edge, 0), end - start) for sound in inside for edge in sound[:2])})
        rhythm = BarRhythm(meter, edges, 0 if place else lead)
        notes = tuple(_bar_notes(inside, end - start, rhythm, key or KEYS[0])) if sounds else ()
        beams = tuple(rhythm.beam_groups([note.value if note.name else None for note in notes]))
        written.append(StaffBar(bar, meter, key, end - start, rhythm.lead, marks.get(place), notes, beams))
    return written


def _on_grid(progression: Progression, lines: Sequence[int], lead: int, shortest_rest: float) -> list[_Sound]:
    """Each quarter note is divided in the way that best fits what happens in it. Played notes come already tidied."""
    melody, bar_lines = progression.melody, progression.bar_lines

    def locate(beat: float) -> tuple[int, float]:
        """The tick at which the quarter note around this beat starts, and the ticks since."""
        place = min(bisect_right(bar_lines, beat + BEAT_TOLERANCE), len(bar_lines) - 1) - 1
        shift = 0 if place else lead
        quarter, into = divmod((beat - bar_lines[place]) * TICKS + shift + _EXACT, TICKS)
        return lines[place] - shift + int(quarter) * TICKS, into - _EXACT

    def miss(into: float, grid: int) -> float:
        return max(abs(into - grid * round(into / grid)) - 2 * _EXACT, 0)

    def release(end: float, following: float) -> tuple[int, float]:
        """A note that stops a sixteenth short of an eighth is written up to it, which spares a fussy rest."""
        if following - end < shortest_rest:
            return locate(following)
        is_short = shortest_rest > 0 and round(locate(end)[1]) % _EIGHTH == _EIGHTH // 2
        return locate(end + 0.25 * is_short)

    starts = [locate(note.start) for note in melody]
    ends = list(map(release, (note.end for note in melody), [*(note.start for note in melody[1:]), inf]))
    allowed, grids = _GRIDS if progression.meter.unit <= 4 else _GRIDS[::2], {}
    for quarter, together in groupby(sorted(starts + ends), key=lambda edge: edge[0]):
        places = [into for _, into in together]
        misses = {grid: sum(miss(into, grid) for into in places) for grid in allowed}
        grids[quarter] = min(allowed, key=misses.__getitem__)

    def snap(edge: tuple[int, float]) -> int:
        return min(max(edge[0] + grids[edge[0]] * round(edge[1] / grids[edge[0]]), 0), lines[-1])

    sounds = []
    for start, end, note, name, later in zip(
        starts, ends, melody, spell_melody(progression), [*starts[1:], None], strict=False
    ):
        last = min(
            snap(end) if snap(end) > snap(start) else snap(start) + grids[start[0]], snap(later) if later else lines[-1]
        )
        if last > snap(start):
            sounds.append(_Sound(snap(start), last, note.pitch, name))
    return sounds


def _bar_notes(sounds: Sequence[_Sound], ticks: int, rhythm: BarRhythm, key: Key) -> Iterator[StaffNote]:
    signature = {note.letter: note.alter for note in key.scale}
    in_force: dict[tuple[str, int], int | None] = {}
    reached = 0
    for start, end, pitch, name in sounds:
        if start > reached:
            yield from map(StaffNote, rhythm.values(reached, start, is_rest=True))
        octave, reached = (pitch - name.alter) // 12 - 1, min(end, ticks)
        line = (name.letter, octave)
        sign = None if in_force.get(line, signature[name.letter]) == name.alter else name.alter
        # An accidental that is only tied over the bar line does not hold for the bar.
        in_force[line] = None if start < 0 and sign is not None else name.alter
        for value in rhythm.values(max(start, 0), reached):
            is_first = value.start == start
            yield StaffNote(
                value, name, octave, sign if is_first else None, not is_first, value.start + value.ticks < end
            )
    if reached < ticks:
        yield from map(StaffNote, rhythm.values(reached, ticks, is_rest=True))
