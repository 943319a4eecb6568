"""One player's place in the practice room: the chords so far, the key, the hand, and what may come next."""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from generation.core.sources import MAX_TYPED_CHARACTERS
from generation.ml.adapters import Adapter
from generation.ml.suggesting import REPLAYED_CHORDS, Idea, Listener
from generation.ml.transformer import ChordTransformer
from generation.music.charts import Chart, interpret_chart
from generation.music.chords import Chord
from generation.music.errors import MusicError
from generation.music.keyfinding import find_key
from generation.music.keys import Key
from generation.music.playing.judging import BASS_CEILING
from generation.music.playing.naming import Reading, name_notes
from generation.music.playing.reasons import reason
from generation.music.prompts import Prompt
from generation.music.voicing import Voicing, bass_pitch, voice_chord

IDEAS_SHOWN = 6
MAX_TYPED_CHORDS = 64
_KEY_CHORDS = 16
_CONFIDENCE = ((0.25, "high"), (0.08, "medium"), (0.0, "low"))
# A style departs from the base where it makes an idea this many times as likely.
_NOVEL_RATIO = 2.0


class Played(NamedTuple):
    chord: Chord
    pitches: tuple[int, ...]


class Typed(NamedTuple):
    played: list[Played]
    remarks: list[str]  # how anything ambiguous was read


class VoicedIdea(NamedTuple):
    idea: Idea
    pitches: tuple[int, ...]  # led from the hand
    reason: str

    @property
    def confidence(self) -> str:
        return next(name for least, name in _CONFIDENCE if self.idea.probability >= least)

    @property
    def novel(self) -> bool:
        return self.idea.probability >= _NOVEL_RATIO * self.idea.base_probability


class Room:
    """Only recent chords are kept, so a step costs the same however long the session. One thread at a time."""

    def __init__(
        self,
        model: ChordTransformer,
        chords: Sequence[Chord] = (),
        fixed_key: Key | None = None,
        heard_key: Key | None = None,
        hand: Sequence[int] = (),
    ) -> None:
        self.model = model
        self.chords = deque(chords, REPLAYED_CHORDS)
        self.hand = tuple(sorted(hand))
        self._fix(fixed_key)
        self.key = fixed_key or heard_key or find_key(self.recent(_KEY_CHORDS))

    def _fix(self, key: Key | None) -> None:
        # The model is told only a key that the player vouches for.
        self.fixed_key = key
        self._listener = Listener(self.model, list(self.chords), Prompt(key=key))

    @property
    def has_context(self) -> bool:
        """Without a chord or a fixed key, `key` is C major only for want of another."""
        return bool(self.chords or self.fixed_key)

    def recent(self, count: int) -> list[Chord]:
        return [self.chords[at] for at in range(-min(count, len(self.chords)), 0)]

    def add(self, chord: Chord, pitches: Sequence[int] = ()) -> Played:
        self.hand = tuple(sorted(pitches)) or self._led(chord)
        self.chords.append(chord)
        self._listener.hear(chord)
        # Once it is established a key holds until a chord leaves it, or a loop would swing between relative keys.
        if not self.fixed_key and (len(self.chords) <= _KEY_CHORDS or not self.key.contains(chord)):
            self.key = find_key(self.recent(_KEY_CHORDS))
        return Played(chord, self.hand)

    def add_typed(self, text: str) -> Typed:
        """Symbols or numerals, in any form that a chart may have. Nothing is added unless all of it can be read."""
        if len(text) > MAX_TYPED_CHARACTERS:
            raise MusicError(f"Type at most {MAX_TYPED_CHARACTERS:,} characters at a time.")
        progression, notes = self._read(text)
        if not progression.chords:
            raise MusicError("There are no chords in it.")
        if len(progression.chords) > MAX_TYPED_CHORDS:
            raise MusicError(f"Type at most {MAX_TYPED_CHORDS} chords at a time.")
        remarks = list(notes)
        if progression.key and progression.key != self.fixed_key:
            # Otherwise ii7 would move the key to D minor, and the V7 typed next would be A7.
            self.key = progression.key
            self._fix(progression.key)
            remarks.append(f"The key is now fixed at {self.key}.")
        return Typed([self.add(chord) for chord in progression.chords], remarks)

    def _read(self, text: str) -> Chart:
        """Its progression has a key only if the text needs one or names one."""
        with suppress(MusicError):
            return interpret_chart(text, self.fixed_key)
        return interpret_chart(text, self.key)

    def readings(self, pitches: Sequence[int], adapter: Adapter | None, *, after_rootless: bool) -> list[Reading]:
        """What these notes may be, played here and now."""

        def chances(chords: Sequence[Chord]) -> list[float]:
            # The model never follows a chord with itself, but a player often strikes one again.
            held = self.chords[-1] if self.chords else None
            expected = self._listener.probabilities(chords, adapter)
            return [1.0 if chord.sounds_like(held) else chance for chord, chance in zip(chords, expected, strict=True)]

        return name_notes(pitches, chances if self.has_context else None, after_rootless=after_rootless)

    def voiced_ideas(self, adapter: Adapter | None) -> tuple[list[VoicedIdea], float]:
        """The likeliest next chords, and the style's divergence from the base here."""
        ranked, novelty = self._listener.ideas(IDEAS_SHOWN, adapter)
        before, voiced_ideas = self.recent(2), []
        for idea in ranked:
            chord = self.key.spell(idea.chord)
            why = reason(before, chord, self.key) if self.has_context else ""
            voiced_ideas.append(VoicedIdea(idea._replace(chord=chord), self._led(chord), why))
        return voiced_ideas, novelty

    def _led(self, chord: Chord) -> tuple[int, ...]:
        if not self.hand:
            return voice_chord(chord).pitches
        two_hands = self.hand[0] <= BASS_CEILING + 1 and len(self.hand) > 1
        before = Voicing(self.hand[0], self.hand[1:]) if two_hands else Voicing(bass_pitch(self.hand[0]), self.hand)
        return voice_chord(chord, before).pitches
