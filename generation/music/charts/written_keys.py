"""Keys as charts write them: with a mode's name, or as a signature that the chords may not bear out."""

import re
from dataclasses import replace
from typing import NamedTuple

from generation.music.keys import Key
from generation.music.notes import Note
from generation.music.progression import Progression

_MODE_NAMES = "dorian|phrygian|locrian|lydian|mixolydian"
KEY_PATTERN = (
    r"[A-Ga-g][b#♭♯]?(?i:[ -]?(?:flat|sharp))?"
    rf"(?:(?i:[ :-]?(?:major|minor|maj|min|ionian|aeolian|{_MODE_NAMES}))|m|M|-)?"
)
_LEAST_TONIC = 0.15
_LEAST_TONIC_AT_AN_END = 0.03


def parse_written_key(text: str) -> Key:
    """A mode counts as major or minor by its third: D dorian is D minor."""
    return Key.parse(
        re.sub(f"(?i){_MODE_NAMES}", lambda mode: "major" if "ydian" in mode[0].lower() else "minor", text)
    )


def key_behind_blank_signature(progression: Progression) -> Key | None:
    """Notation programs write C major until told otherwise. This is the closing chord's key, if that fits better."""
    written, last = progression.key, progression.chords[-1]
    if written != Key(Note(0)) or progression.key_changes:
        return None
    closing = Key.from_pitch_class(last.root.pitch_class, last.has_minor_third)

    def held(key: Key) -> float:
        return sum(beats for chord, beats in progression.spans if chord and key.contains(chord))

    return closing if held(closing) > held(written) and closing.sharps else None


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
