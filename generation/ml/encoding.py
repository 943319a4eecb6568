"""Chords and prompts as the integers that the model reads and predicts.

A piece is a start row and then one row for each chord. Roots count from an anchor (the tonic if the key is given,
else the first root), so transposing a piece changes none of its rows. Time counts eighth notes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from generation.music.chords import Chord
from generation.music.progression import Meter, Progression
from generation.music.prompts import ENDINGS, GENRES, GROOVES, LEVELS, MAX_MEASURES, MOODS, NO_PROMPT, Prompt
from generation.music.qualities import FAMILIES, family_of

Ints = NDArray[np.int64]

# The columns of a row. The first five are predicted in turn; LENGTH is in eighths less one, END is when the chord ends.
CHORD_CLASS, TENSIONS, FRAME, BASS, LENGTH, END = range(6)
COLUMNS = 6
FAMILY_COUNT = len(FAMILIES)
# A chord class is a root and a family. One more value is a piece's start when read, and its end when predicted.
BOUNDARY = 12 * FAMILY_COUNT
CLASS_COUNT = BOUNDARY + 1
MAX_LENGTH = 32
# TENSIONS and FRAME flip these tones of the family's plain chord, so between them they reach every set of tones.
_TENSION_TONES, _FRAME_TONES = (1, 2, 3, 5, 6, 8, 9), (0, 4, 7, 10, 11)
FIELD_SIZES = {TENSIONS: 2 ** len(_TENSION_TONES), FRAME: 2 ** len(_FRAME_TONES), BASS: 12, LENGTH: MAX_LENGTH}

_FAMILY_NAMES = tuple(FAMILIES)
_METERS = (Meter(4, 4), Meter(3, 4), Meter(6, 8), Meter(2, 4), Meter(2, 2), Meter(12, 8), Meter(5, 4))
_CHOICES: dict[str, Sequence[object]] = {
    "meter": _METERS,
    "measures": range(1, MAX_MEASURES + 1),
    "genre": GENRES,
    "mood": MOODS,
    "groove": GROOVES,
    "energy": LEVELS,
    "complexity": LEVELS,
    "ending": ENDINGS,
}
# Mode, direction and excerpt, then the choices. 0 always means "not given".
PROMPT_SIZES = (3, 2, 2, *(len(choices) + 1 for choices in _CHOICES.values()))


def _flips(tones: tuple[int, ...]) -> Ints:
    return np.array([sum(1 << tone for bit, tone in enumerate(tones) if n >> bit & 1) for n in range(2 ** len(tones))])


def _intervals(mask: int) -> frozenset[int]:
    return frozenset(tone for tone in range(12) if mask >> tone & 1)


_PLAIN = np.array([sum(1 << tone for tone in tones) for tones in FAMILIES.values()])
# [family, tensions, frame]: the tones, as bits.
TONES = _PLAIN[:, None, None] ^ _flips(_TENSION_TONES)[:, None] ^ _flips(_FRAME_TONES)
_FAMILY_OF_TONES = np.array([-1] + [_FAMILY_NAMES.index(family_of(_intervals(mask))) for mask in range(1, 4096)])
# Flips that stay in the family. Only these are predicted, so each chord has one encoding.
VALID = _FAMILY_OF_TONES[TONES] == np.arange(FAMILY_COUNT)[:, None, None]
# [root, class]: the class as seen from that root.
SEEN_FROM = np.array([[*((np.arange(BOUNDARY) - root * FAMILY_COUNT) % BOUNDARY), BOUNDARY] for root in range(12)])


@dataclass(frozen=True)
class Conditioning:
    """Everything that the model is told about a piece besides its chords."""

    prompt: Prompt = NO_PROMPT
    timed: bool = False
    backwards: bool = False
    # The chords begin in mid-piece, so the habits of openings do not apply.
    excerpt: bool = False

    @property
    def bar(self) -> int:
        """Eighths in a bar, or 0 if the model is given no lengths."""
        return bar_eighths(self.prompt.meter or Meter()) if self.timed else 0

    def tokens(self) -> list[int]:
        key = self.prompt.key
        chosen = ((getattr(self.prompt, name), choices) for name, choices in _CHOICES.items())
        indices = (choices.index(value) + 1 if value in choices else 0 for value, choices in chosen)
        return [1 + key.minor if key else 0, self.backwards, self.excerpt, *indices]

    def anchor(self, chords: Sequence[Chord]) -> int:
        """The pitch class that roots count from."""
        if self.prompt.key:
            return self.prompt.key.tonic.pitch_class
        return chords[0].root.pitch_class if chords else 0


def bar_eighths(meter: Meter) -> int:
    return max(1, round(2 * meter.quarters))


def timeline(progression: Progression) -> tuple[list[Chord], Ints]:
    """The chords, with repeats merged and rests given to the chord before, and their onsets for `encode`.

    Odd bars are stretched to the meter and a pickup fills the end of a bar, so bar lines fall on whole bars.
    """
    places, chords = progression.changes()
    beats = [progression.starts[place] for place in places]
    lines = np.array(progression.bar_lines)
    if len(lines) > 1:
        lines[0] = min(0, lines[1] - progression.meter.quarters)
    bars = np.interp([*beats, progression.beats], lines, np.arange(len(lines)))
    return chords, np.round((bars - int(bars[0])) * bar_eighths(progression.meter)).astype(np.int64)


@cache
def _shape(intervals: frozenset[int]) -> tuple[int, int, int]:
    family = family_of(intervals)
    flipped = intervals ^ FAMILIES[family]
    tensions, frame = (
        sum(1 << bit for bit, tone in enumerate(tones) if tone in flipped) for tones in (_TENSION_TONES, _FRAME_TONES)
    )
    return _FAMILY_NAMES.index(family), tensions, frame


def encode_chord(chord: Chord, anchor: int) -> tuple[int, int, int, int]:
    """CHORD_CLASS, TENSIONS, FRAME and BASS."""
    family, tensions, frame = _shape(chord.intervals)
    return (chord.root.pitch_class - anchor) % 12 * FAMILY_COUNT + family, tensions, frame, chord.bass


@cache
def _decode(root: int, tones: int, bass: int) -> Chord:
    return Chord.from_pitch_classes(root, (root + tone for tone in _intervals(tones)), root + bass)


def decode_chord(row: Sequence[int] | Ints, anchor: int) -> Chord:
    root, family = divmod(int(row[CHORD_CLASS]), FAMILY_COUNT)
    return _decode((root + anchor) % 12, int(TONES[family, row[TENSIONS], row[FRAME]]), int(row[BASS]))


def encode(chords: Sequence[Chord], anchor: int, onsets: Sequence[int] | Ints | None = None) -> Ints:
    """[1 + chords, COLUMNS]. `onsets` holds each chord's start in eighths, and last the end."""
    rows = np.zeros((len(chords) + 1, COLUMNS), np.int64)
    rows[0, CHORD_CLASS] = BOUNDARY
    if chords:
        rows[1:, :LENGTH] = [encode_chord(chord, anchor) for chord in chords]
    if onsets is not None:
        rows[:, END] = onsets
        rows[1:, LENGTH] = np.diff(onsets).clip(1, MAX_LENGTH) - 1
    return rows


def padded(pieces: Sequence[Ints]) -> tuple[Ints, NDArray[np.bool_]]:
    """Pieces as one [B, T, COLUMNS] array, and which of its rows are real. Boundaries fill the rest."""
    sizes = np.array([len(piece) for piece in pieces])
    real = np.arange(sizes.max()) < sizes[:, None]
    rows = np.zeros((*real.shape, COLUMNS), np.int64)
    rows[..., CHORD_CLASS] = BOUNDARY
    rows[real] = np.concatenate(pieces)
    return rows, real
