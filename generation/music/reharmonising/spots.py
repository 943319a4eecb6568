"""One chord of a piece among its neighbours, and what a move would make of it."""

from collections.abc import Sequence
from typing import NamedTuple

from ..chords import Chord
from ..clashes import fits_melody, rubbing
from ..keys import Key
from ..progression import BEAT_TOLERANCE, Progression, Span
from ..suffixes import parse_suffix
from ..symbols import to_symbol

# Notes may rub in passing for this share of a new chord's time, or for as long as they did before.
_PASSING = 1 / 3


class Variant(NamedTuple):
    """The spans that take one chord's place, and a sentence on what that does."""

    spans: tuple[Span, ...]
    said: str


class Spot(NamedTuple):
    music: Progression
    start: float
    beats: float
    chord: Chord
    key: Key
    before: Chord | None
    after: Chord | None

    @classmethod
    def of(cls, music: Progression, index: int) -> "Spot | None":
        """None at a rest."""
        (chord, beats), start = music.spans[index], music.starts[index]
        key = music.key_at(start)
        if chord is None or key is None:
            return None
        before = music.spans[index - 1].chord if index else None
        after = music.spans[index + 1].chord if index + 1 < len(music.spans) else None
        return cls(music, start, beats, chord, key, before, after)

    @property
    def root(self) -> int:
        return self.chord.root.pitch_class

    def degree(self, chord: Chord) -> int:
        """Semitones from the tonic to the root."""
        return (chord.root.pitch_class - self.key.tonic.pitch_class) % 12

    def spelled(self, root: int, suffix: str) -> Chord:
        return self.key.spell(Chord.from_pitch_classes(root % 12, (root + tone for tone in parse_suffix(suffix))))

    def whole(self, *chords: Chord) -> tuple[Span, ...]:
        """Chords in this one's place. Two share it, the first taking what is over. Empty if there is no room."""
        return self._shared(self.beats, chords)

    def ending_with(self, *chords: Chord) -> tuple[Span, ...]:
        """This chord, and then others in its second half or its last bar. Empty if there is no room."""
        pulse, bar = self._pulse, self.music.meter.quarters
        tail = bar if self.beats >= 2 * bar - BEAT_TOLERANCE else self._half(min(self.beats, bar))
        rest = self._shared(tail, chords) if tail >= pulse else ()
        return (Span(self.chord, self.beats - tail), *rest) if rest else ()

    def suits_the_melody(self, spans: Sequence[Span]) -> bool:
        start = self.start
        for chord, beats in spans:
            place = (self.music, start, start + beats)
            start += beats
            if chord and chord != self.chord:
                allowed = max(_PASSING * beats, rubbing(*place, self.chord)) + BEAT_TOLERANCE
                if not fits_melody(*place, chord) or rubbing(*place, chord) > allowed:
                    return False
        return True

    @property
    def _pulse(self) -> float:
        return 1.5 if self.music.meter.pulse == 1.5 else 1.0

    def _half(self, beats: float) -> float:
        return (beats + BEAT_TOLERANCE) / 2 // self._pulse * self._pulse

    def _shared(self, beats: float, chords: Sequence[Chord]) -> tuple[Span, ...]:
        if len(chords) == 1:
            return (Span(chords[0], beats),)
        second = self._half(beats)
        return (Span(chords[0], beats - second), Span(chords[1], second)) if second else ()


def named(*chords: Chord) -> str:
    return " ".join(map(to_symbol, chords))
