"""Removes from a corpus piece what would teach the model something false."""

from dataclasses import replace
from typing import NamedTuple

from generation.music.charts.bars import leading_bar_lengths
from generation.music.keys import Key
from generation.music.notes import Note
from generation.music.progression import BEAT_TOLERANCE, Progression, Span

_LEAST_TONIC = 0.15
_LEAST_TONIC_AT_AN_END = 0.03


def without_silent_ends(progression: Progression) -> Progression:
    """Drop the rest at each end of a merged progression. A bar that is cut at its start becomes a pickup."""
    spans = progression.spans if progression.spans[-1].chord else progression.spans[:-1]
    if spans[0].chord:
        return replace(progression, spans=spans)
    cut = spans[0].beats
    lines = [cut, *(line for line in progression.bar_lines if line > cut + BEAT_TOLERANCE)]
    return replace(
        progression,
        spans=spans[1:],
        bar_lengths=leading_bar_lengths(lines, progression.meter),
        key=progression.key_at(cut),
        key_changes=tuple((beat - cut, key) for beat, key in progression.key_changes if beat > cut + BEAT_TOLERANCE),
    )


def without_sharp_root_basses(progression: Progression) -> Progression:
    spans = (
        Span(replace(chord, bass=0) if chord and chord.root.alter > 0 else chord, beats)
        for chord, beats in progression.spans
    )
    return replace(progression, spans=tuple(spans))


def with_checked_key(progression: Progression) -> Progression:
    """For sources whose key may be a mere signature, or a default: keep it only where the chords bear it out."""
    key = progression.key
    if key is None or progression.key_changes:
        return progression
    written = _TonicEvidence.of(key, progression)
    if not key.minor:
        relative = Key(Note(key.tonic.fifths + 3), minor=True)
        minor = _TonicEvidence.of(relative, progression)
        if minor.closes and minor.share > max(written.share * (3 if written.closes else 1.5), _LEAST_TONIC):
            return replace(progression, key=relative)
    is_borne_out = written.share >= (_LEAST_TONIC_AT_AN_END if written.opens or written.closes else _LEAST_TONIC)
    return progression if is_borne_out else replace(progression, key=None)


class _TonicEvidence(NamedTuple):
    share: float  # of the piece's length, on the tonic chord
    opens: bool
    closes: bool

    @classmethod
    def of(cls, key: Key, progression: Progression) -> "_TonicEvidence":
        spans = [
            (start, beats)
            for (chord, beats), start in zip(progression.spans, progression.starts, strict=False)
            if chord
            and chord.root.pitch_class == key.tonic.pitch_class
            and (chord.has_minor_third == key.minor or not chord.intervals & {3, 4})
        ]
        if not spans:
            return cls(0, False, False)
        bar = progression.meter.quarters
        share = sum(beats for _, beats in spans) / progression.beats
        # A turnaround may follow the last tonic.
        return cls(share, spans[0][0] < 1.5 * bar, sum(spans[-1]) > progression.beats - 2 * bar)
