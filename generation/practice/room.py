"""One player's place in the practice room: the chords so far, the key, the hand, and what may come next."""

from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from generation.ml.adapters import Adapter, is_styles_own
from generation.ml.listening import REPLAYED_CHORDS, Idea, Ideas, Listener, hear_all, ideas_for_all
from generation.ml.transformer import ChordTransformer
from generation.music.charts import TYPED, Chart, interpret_chart
from generation.music.chords import Chord, merge_repeats
from generation.music.errors import MusicError
from generation.music.keyfinding import find_key
from generation.music.keys import Key
from generation.music.playing.hearing import Ear
from generation.music.playing.judging import BASS_CEILING
from generation.music.playing.naming import Reading
from generation.music.playing.reasons import reasons
from generation.music.prompts import Prompt
from generation.music.voicing import Voicing, bass_pitch, voice_chord
from generation.practice.spelling import written

IDEAS_SHOWN = 6
MAX_TYPED_CHORDS, MAX_TYPED_CHARACTERS = 64, 2000
_KEY_CHORDS = 16
_SURE, _LIKELY = 0.25, 0.08


class PlayedChord(NamedTuple):
    chord: Chord
    pitches: tuple[int, ...]


class RoomChange(NamedTuple):
    """What one action of the player's did."""

    played: Sequence[PlayedChord] = ()
    renamed: int = 0  # the last chords that are new or have new names
    new_key: bool = False
    readings: Sequence[Reading] = ()  # of the notes that were played
    unsettled: Sequence[Reading] = ()  # of the last chords, whose names may still change
    remarks: Sequence[str] = ()  # how anything ambiguous was read
    replaced: bool = False  # whether the last chord was taken back first


class VoicedIdea(NamedTuple):
    idea: Idea
    chord: Chord  # spelled in the key
    pitches: tuple[int, ...]  # led from the hand
    reason: str

    @property
    def confidence(self) -> str:
        chance = self.idea.probability
        return "high" if chance >= _SURE else "medium" if chance >= _LIKELY else "low"

    @property
    def novel(self) -> bool:
        return bool(is_styles_own(self.idea.probability, self.idea.base_probability))


class _Before(NamedTuple):
    """The room before its last strike."""

    ear: Ear
    key: Key
    hand: tuple[int, ...]
    names: Sequence[Chord]  # of the strikes that were unsettled


class Room:
    """Only recent chords are kept, so a step costs the same however long the session. One thread at a time."""

    def __init__(
        self,
        model: ChordTransformer,
        chords: Sequence[Chord] = (),
        fixed_key: Key | None = None,
        heard_key: Key | None = None,
        hand: Sequence[int] = (),
        rootless: Sequence[bool] = (),
    ) -> None:
        self.model = model
        self.chords = deque(chords, REPLAYED_CHORDS)
        self.hand = tuple(sorted(hand))
        self._ear = Ear.after(chords, rootless)
        self._before: _Before | None = None
        self._fix(fixed_key)
        self.key = fixed_key or heard_key or find_key(self.recent(_KEY_CHORDS))

    def _fix(self, key: Key | None) -> None:
        # The model is told only a key that the player vouches for.
        self.fixed_key = key
        self._listener = Listener(self.model, list(self.chords), Prompt(key=key))
        # The model hears these later, together with other rooms' chords.
        self._unheard: list[Chord] = []

    @property
    def has_context(self) -> bool:
        """Without a chord or a fixed key, `key` is C major only for want of another."""
        return bool(self.chords or self.fixed_key)

    def recent(self, count: int) -> list[Chord]:
        return [self.chords[at] for at in range(-min(count, len(self.chords)), 0)]

    def add(self, chord: Chord, pitches: Sequence[int] = ()) -> RoomChange:
        """A chord that the player has named."""
        self.hand = tuple(sorted(pitches)) or voice_chord(chord, self._voicing()).pitches
        self._ear, self._before = self._ear.told(chord), None
        return RoomChange([PlayedChord(chord, self.hand)], 1, self._append([chord]))

    def _append(self, chords: Sequence[Chord]) -> bool:
        """Whether the key has changed."""
        self.chords += chords
        self._unheard += chords
        key = self.key
        # Once it is established a key holds until a chord leaves it, or a loop would swing between relative keys.
        if not self.fixed_key and (len(self.chords) <= _KEY_CHORDS or not all(map(key.contains, chords))):
            self.key = find_key(self.recent(_KEY_CHORDS))
        return key != self.key

    def _remove(self, count: int) -> None:
        self._catch_up()
        changes = len(merge_repeats(self.recent(count + 1))) - (len(self.chords) > count)
        for _ in range(count):
            self.chords.pop()
        self._listener.rewind(changes)

    def _catch_up(self) -> None:
        if self._unheard:
            hear_all([(self._listener, chord) for chord in self._unheard])
            self._unheard = []

    def add_typed(self, text: str) -> RoomChange:
        """Symbols or numerals, in any form that a chart may have. Nothing is added unless all of it can be read."""
        progression, notes = self.read(text)
        if len(progression.chords) > MAX_TYPED_CHORDS:
            raise MusicError(f"Type at most {MAX_TYPED_CHORDS} chords at a time.")
        remarks, key = list(notes), self.key
        if progression.key and progression.key != self.fixed_key:
            # Otherwise ii7 would move the key to D minor, and the V7 typed next would be A7.
            self.key = progression.key
            self._fix(progression.key)
            remarks.append(f"The key is now fixed at {self.key}.")
        played = [self.add(chord).played[0] for chord in progression.chords]
        return RoomChange(played, len(played), key != self.key, remarks=remarks)

    def read(self, text: str) -> Chart:
        """Its progression has a key only if the text needs one or names one."""
        if len(text) > MAX_TYPED_CHARACTERS:
            raise MusicError(f"Type at most {MAX_TYPED_CHARACTERS:,} characters at a time.")
        chart = None
        with suppress(MusicError):
            chart = interpret_chart(text, self.fixed_key, TYPED)
        chart = chart or interpret_chart(text, self.key, TYPED)
        if not chart.progression.chords:
            raise MusicError("There are no chords in it.")
        return chart

    def strike(self, pitches: Sequence[int], adapter: Adapter | None = None, *, always: bool = False) -> RoomChange:
        """Name some notes, and revise the names before them. Striking a chord again adds nothing, unless `always`."""

        def chances(chords: Sequence[Chord]) -> Sequence[float]:
            self._catch_up()
            return self._listener.probabilities(chords, adapter)

        hand = tuple(sorted(set(pitches)))
        ear, (readings, revised) = self._ear.hear(hand, chances if self.has_context else None)
        if not always and self.chords and self._repeats(hand, readings[0].chord):
            self.hand = self.hand if hand[0] > self.hand[0] + 7 else hand
            return RoomChange(readings=readings)
        if not always and self._completes(hand):
            return self.restrike(hand, adapter)
        names = self.recent(len(revised))
        self._before = _Before(self._ear, self.key, self.hand, names)
        self._ear, self.hand = ear, hand
        unsettled = [*revised, readings[0]]
        renamed, new_key = self._rename(names, [reading.chord for reading in unsettled])
        return RoomChange([PlayedChord(readings[0].chord, hand)], renamed, new_key, readings, unsettled)

    def _repeats(self, hand: tuple[int, ...], chord: Chord) -> bool:
        """The same chord, or some of its tones: two over the same bass, or any above the bass that it had."""
        last = self.chords[-1]
        self.hand = self.hand or hand
        over_its_bass = self.hand[0] < BASS_CEILING <= hand[0] and hand[0] > self.hand[0] + 7
        tones = {pitch % 12 for pitch in hand}
        thinner = over_its_bass or (len(tones) == 2 and hand[0] % 12 == last.bass_pitch_class)
        return chord.sounds_like(last) or (thinner and tones <= last.pitch_classes)

    def _completes(self, hand: tuple[int, ...]) -> bool:
        """Whether the last strike was a bare fifth, and these notes fill it in."""
        if self._before is None or (last := self.chords[-1]).intervals != {0, 7}:
            return False
        return hand[0] % 12 == last.bass_pitch_class and last.pitch_classes < {pitch % 12 for pitch in hand}

    def _rename(self, old: Sequence[Chord], new: Sequence[Chord]) -> tuple[int, bool]:
        """Put other chords in place of the last ones. Gives the number of new names, and whether the key changed."""
        same = 0
        while same < min(len(old), len(new)) and old[same].sounds_like(new[same]):
            same += 1
        if same < len(old):
            self._remove(len(old) - same)
        return len(new) - same, self._append(new[same:])

    def restrike(self, pitches: Sequence[int], adapter: Adapter | None = None) -> RoomChange:
        """These notes in place of the last strike, which was only the start of them."""
        if (before := self._before) is None:
            raise MusicError("The last chord was not played as notes, so there is nothing to replace.")
        Ear().hear(pitches)  # Notes that are no chord are refused before anything is taken back.
        key = self.key
        self._rename(self.recent(len(before.names) + 1), before.names)
        self._ear, self.key, self.hand, self._before = before.ear, before.key, before.hand, None
        move = self.strike(pitches, adapter)
        return move._replace(renamed=len(before.names) + 1, new_key=key != self.key, replaced=True)

    def voiced(self, ideas: Ideas) -> list[VoicedIdea]:
        hand, chords = self._voicing(), [written(idea.chord, self.key).chord for idea in ideas.ranked]
        whys = reasons(self.recent(2), chords, self.key) if self.has_context else [""] * len(chords)
        return [
            VoicedIdea(idea, chord, voice_chord(chord, hand).pitches, why)
            for idea, chord, why in zip(ideas.ranked, chords, whys, strict=True)
        ]

    def _voicing(self) -> Voicing | None:
        if not self.hand:
            return None
        two_hands = self.hand[0] <= BASS_CEILING + 1 and len(self.hand) > 1
        return Voicing(self.hand[0], self.hand[1:]) if two_hands else Voicing(bass_pitch(self.hand[0]), self.hand)


def next_ideas(rooms: Sequence[tuple[Room, Adapter | None]]) -> list[Ideas]:
    """The likeliest next chords of each room in its style, from one batch of the model."""
    hear_all([(room._listener, chord) for room, _ in rooms for chord in room._unheard])
    for room, _ in rooms:
        room._unheard = []
    return ideas_for_all([(room._listener, adapter) for room, adapter in rooms], IDEAS_SHOWN)
