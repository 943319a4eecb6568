"""Between a take's bars and the model's rows. To the model every bar is as long as the meter says."""

from collections.abc import Container, Sequence

import numpy as np

from generation.music.chords import Chord
from generation.music.draft_bars import DraftBar
from generation.music.drafts import Slot
from generation.music.keys import Key

from ..encoding import END, Ints, decode_chord, encode


def rows_of(
    bars: Sequence[DraftBar], key: Key, start: int, bar_length: int, openings: Container[int] = (), moved: bool = True
) -> Ints:
    """A start row, and a row for each change of chord or of section. `openings` holds the times when sections open.

    Bars in another key are `moved` into this key's signature, or the model would go on in theirs.
    """
    chords: list[Chord] = []
    onsets: list[int] = []
    for number, bar in enumerate(bars):
        shift, beats, done = 7 * (key.sharps - bar.key.sharps) * moved, bar.beats, 0.0
        for slot in bar.slots:
            time = start + number * bar_length + min(round(done / beats * bar_length), bar_length - 1)
            done += slot.beats
            if slot.chord is None or (onsets and time == onsets[-1]):
                continue
            chord = slot.chord.transposed(shift)
            if not chords or time in openings or not chord.sounds_like(chords[-1]):
                onsets.append(time if chords else start)
                chords.append(chord)
    return encode(chords, key.tonic.pitch_class, [*onsets, start + len(bars) * bar_length])


def last_rows(rows: Ints, count: int) -> Ints:
    """The start row and this many of the last chords."""
    kept = rows[len(rows) - count - 1 :].copy()
    kept[0, :END] = rows[0, :END]
    return kept


def chord_of(row: Ints | Sequence[int], key: Key) -> Chord:
    return key.spell(decode_chord(row, key.tonic.pitch_class))


def filled_bars(
    bars: Sequence[DraftBar], rows: Ints, styled: Sequence[bool], start: int, bar_length: int
) -> list[DraftBar]:
    """The bars with these chords, which fill them from the time `start`."""
    chords = [chord_of(row, bars[0].key) for row in rows.tolist()]
    ends = (rows[:, END] - start).tolist()
    begins = [0, *ends[:-1]]
    filled = []
    for number, bar in enumerate(bars):
        left, right = number * bar_length, (number + 1) * bar_length
        here = range(int(np.searchsorted(ends, left, "right")), int(np.searchsorted(ends, right)) + 1)
        slots: list[Slot] = []
        for at in here:
            beats = round((min(ends[at], right) - max(begins[at], left)) * bar.beats / bar_length, 6)
            if slots and slots[-1].chord == chords[at]:
                beats += slots.pop().beats
            slots.append(Slot(chords[at], beats, styled=styled[at]))
        filled.append(bar._replace(slots=tuple(slots), held=begins[here[0]] < left))
    return filled
