"""Chords and prompts as the integers that the model reads and predicts.

A piece is a start row and then one row for each chord. Roots count from an anchor (the tonic if the key is given,
else the first root), so transposing a piece changes none of its rows. Time counts eighth notes.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from generation.music import prompts
from generation.music.chords import Chord
from generation.music.keys import MODES
from generation.music.progression import Meter, Progression
from generation.music.prompts import NO_PROMPT, Prompt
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
PLACE_VALUES = np.cumprod([1, CLASS_COUNT, *FIELD_SIZES.values()])
_WHOLE_PLACES = list(pairwise(PLACE_VALUES[: LENGTH + 1].tolist()))

_FAMILY_NAMES = tuple(FAMILIES)
_METERS = (Meter(4, 4), Meter(3, 4), Meter(6, 8), Meter(2, 4), Meter(2, 2), Meter(12, 8), Meter(5, 4))
_CHOICES: dict[str, Sequence[object]] = {
    "meter": _METERS,
    "measures": range(1, prompts.MAX_MEASURES + 1),
    "genre": prompts.GENRES,
    "mood": prompts.MOODS,
    "groove": prompts.GROOVES,
    "energy": prompts.LEVELS,
    "complexity": prompts.LEVELS,
    "ending": prompts.ENDINGS,
    "section": prompts.ROLES,
    "next_section": (*prompts.ROLES, prompts.SONG_END),
    "mode": MODES,
    "shade": prompts.SHADES,
    "repetition": prompts.REPETITIONS,
}
_CHOICE_TOKENS = {name: {value: n for n, value in enumerate(choices, 1)} for name, choices in _CHOICES.items()}
# Major or minor, direction and excerpt; the choices; and whether the section's role is new. 0 means "not given".
PROMPT_SIZES = (3, 2, 2, *(len(choices) + 1 for choices in _CHOICES.values()), 3)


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


class PlannedSection(NamedTuple):
    """A stretch of whole bars, in the rows' eighths, with a prompt of its own in the piece's key and meter."""

    start: int
    end: int
    prompt: Prompt


class Stretch(NamedTuple):
    """What the model is told from `start` until the next stretch."""

    start: int
    measures: int  # 0 if not given
    tokens: list[int]


@dataclass(frozen=True)
class Conditioning:
    """Everything that the model is told about a piece besides its chords.

    >>> verse, chorus = Prompt(section="verse"), Prompt(section="chorus")
    >>> song = Conditioning(timed=True, plan=(PlannedSection(0, 64, verse), PlannedSection(64, 96, chorus)))
    >>> [stretch.measures for stretch in song.stretches()]
    [8, 4]
    """

    prompt: Prompt = NO_PROMPT
    timed: bool = False
    backwards: bool = False
    # The chords begin in mid-piece, so the habits of openings do not apply.
    excerpt: bool = False
    # A timed song's sections, in order. Each chord is predicted under the prompt of the section where it starts, whose
    # `measures` and `next_section` follow from the plan. A section may open on the chord that the last one closed on.
    plan: tuple[PlannedSection, ...] = ()

    @property
    def bar(self) -> int:
        """Eighths in a bar, or 0 if the model is given no lengths."""
        return bar_eighths(self.prompt.meter or Meter()) if self.timed else 0

    def stretches(self) -> list[Stretch]:
        """The plan, after the piece's own prompt for whatever comes before it."""
        stretches = []
        if not self.plan or self.plan[0].start > 0:
            stretches.append(Stretch(0, self.prompt.measures or 0, self._tokens(self.prompt, 0)))
        roles = [section.prompt.section for section in self.plan]
        for place, (start, end, prompt) in enumerate(self.plan):
            following = roles[place + 1] if place + 1 < len(roles) else prompt.next_section
            measures = (end - start) // self.bar
            heard = 1 + (prompt.section in roles[:place]) if prompt.section else 0
            told = replace(prompt, measures=measures, next_section=following)
            stretches.append(Stretch(start, measures, self._tokens(told, heard)))
        return stretches

    def _tokens(self, prompt: Prompt, heard: int) -> list[int]:
        key = self.prompt.key
        if key and key.modal:
            prompt = replace(prompt, mode=key.mode)
        chosen = (tokens.get(getattr(prompt, name), 0) for name, tokens in _CHOICE_TOKENS.items())
        return [1 + key.minor if key else 0, self.backwards, self.excerpt, *chosen, heard]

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

    >>> timeline(Progression.of_chords([Chord.plain(0, "maj"), None, Chord.plain(7, "7")]))[1].tolist()
    [0, 16, 24]
    """
    places, chords = progression.changes()
    bars = in_bars(progression, [*(progression.starts[place] for place in places), progression.beats])
    return chords, np.round((bars - int(bars[0])) * bar_eighths(progression.meter)).astype(np.int64)


def in_bars(progression: Progression, beats: Sequence[float]) -> NDArray[np.float64]:
    """Beats as bars from the first bar line, which comes before beat 0 if there is a pickup."""
    lines = np.array(progression.bar_lines)
    if len(lines) > 1:
        lines[0] = min(0, lines[1] - progression.meter.quarters)
    return np.interp(beats, lines, np.arange(len(lines)))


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


def whole_codes(rows: Ints) -> Ints:
    """One number for each row's chord, with its tones and bass."""
    return rows[..., :LENGTH] @ PLACE_VALUES[:LENGTH]


def decode_whole(code: int, anchor: int) -> Chord:
    return decode_chord([code % above // place for place, above in _WHOLE_PLACES], anchor)


def encode(chords: Sequence[Chord], anchor: int, onsets: Sequence[int] | Ints | None = None) -> Ints:
    """[1 + chords, COLUMNS]. `onsets` holds each chord's start in eighths, and last the end.

    >>> encode([Chord.plain(7, "7"), Chord.plain(0, "maj")], anchor=0, onsets=[0, 8, 24]).tolist()
    [[192, 0, 0, 0, 0, 0], [121, 0, 0, 0, 7, 8], [0, 0, 0, 0, 15, 24]]
    """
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
