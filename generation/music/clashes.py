"""Where a chord fights the melody above it."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from .chords import Chord
from .notes import Note, fifths_for
from .progression import BEAT_TOLERANCE, MelodyNote, Progression
from .qualities import family_of

# A dominant seventh welcomes its b9, #9 and b13.
_DOMINANT_COLOURS = (1, 3, 8)


class Clash(NamedTuple):
    """A held note, and the tone of the chord that lies a semitone from it."""

    span_index: int
    note: MelodyNote
    name: Note
    against: Note


@cache
def rubbed_tone(intervals: frozenset[int], interval: int) -> int | None:
    """The chord tone that a melody note grates on, if any. All are semitones above the root.

    rubbed_tone({0, 4, 7}, 5) == 4: F over C. A note just under a tone is mostly a colour, as B over C is, and
    grates only where it contradicts the chord: a minor third over a major one, a b7 over a major seventh.
    """
    if interval in intervals:
        return None
    below, above = (interval - 1) % 12, (interval + 1) % 12
    if family_of(intervals) in ("7", "7sus4") and interval in _DOMINANT_COLOURS:
        return next((tone for tone in (below, above) if tone in intervals and tone in (2, 9)), None)
    if below in intervals:
        return below
    contradicts = interval in (1, 3, 4, 7, 10) or (interval == 6 and 4 not in intervals)
    return above if contradicts and above in intervals else None


def notes_over(progression: Progression, start: float, end: float) -> Iterator[tuple[int, float]]:
    """The place in the melody of each note that sounds between two beats, and for how long it does."""
    melody = progression.melody
    for at in range(bisect_right(melody, start + BEAT_TOLERANCE, key=lambda note: note.end), len(melody)):
        if melody[at].start >= end - BEAT_TOLERANCE:
            return
        yield at, min(end, melody[at].end) - max(start, melody[at].start)


def held_notes(progression: Progression, start: float, end: float) -> list[MelodyNote]:
    """The notes that a chord between two beats has to carry.

    They last two beats over it, or one beat and do not then move by step, as a passing or leaning note does.
    A beat is a quarter note, and a note may be let go a little early.
    """
    melody, held = progression.melody, []
    for at, beats in notes_over(progression, start, end):
        note, following = melody[at], melody[min(at + 1, len(melody) - 1)]
        steps_on = 0 < abs(following.pitch - note.pitch) <= 2 and following.start - note.end < 0.5
        if beats >= (1.7 if steps_on else 0.85):
            held.append(note)
    return held


def fits_melody(progression: Progression, start: float, end: float, chord: Chord | None) -> bool:
    return chord is None or all(_rubbed(chord, note) is None for note in held_notes(progression, start, end))


def rubbing(progression: Progression, start: float, end: float, chord: Chord) -> float:
    """For how many beats the melody grates on a chord, passing notes included."""
    notes = notes_over(progression, start, end)
    return sum(beats for at, beats in notes if _rubbed(chord, progression.melody[at]) is not None)


def find_clashes(progression: Progression) -> list[Clash]:
    """For each chord that clashes, the longest note that it clashes with."""
    clashes = []
    for index, (chord, _) in enumerate(progression.spans):
        start, end = progression.starts[index : index + 2]
        held = sorted(held_notes(progression, start, end), key=lambda note: -note.beats)
        for note in held if chord else ():
            if chord and (tone := _rubbed(chord, note)) is not None:
                key = progression.key_at(start)
                name = key.spell_note(note.pitch % 12) if key else Note(fifths_for(note.pitch, chord.root.fifths - 5))
                tones = {degree.semitones: each for degree, each in zip(chord.degrees, chord.notes, strict=True)}
                clashes.append(Clash(index, note, name, tones[tone].plain()))
                break
    return clashes


def _rubbed(chord: Chord, note: MelodyNote) -> int | None:
    interval = (note.pitch - chord.root.pitch_class) % 12
    return None if interval == chord.bass else rubbed_tone(chord.intervals, interval)
