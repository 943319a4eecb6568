"""Turns a progression into notes: piano in a groove, and optionally bass and drums. Times are beats."""

import tomllib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.resources import files
from itertools import cycle, groupby
from typing import Annotated, NamedTuple

from msgspec import Meta

from .band.instruments import PARTS, SEATS
from .chords import Chord
from .errors import MusicError, quoted
from .grooves import GROOVES, STEP, Hit
from .progression import BEAT_TOLERANCE, Progression
from .prompts import LEVELS
from .voicing import Voicing, bass_pitch, voice_progression

# Each track's General MIDI program, counted from 0. Drums have a channel instead.
PROGRAMS = {"chords": 0, "arpeggio": 0, "bass": 32, "drums": 0, "melody": 0}
# General MIDI key and velocity.
DRUMS = {"kick": (36, 92), "rim": (37, 76), "snare": (38, 82), "hat": (42, 60), "pedal": (44, 54), "ride": (51, 64)}
CRASH = 49
BASS_COMPASS = range(28, 42)
_WALKING_COMPASS = range(28, 49)
_PIANO_VELOCITY = (58, 68, 76)
_EIGHTH = 0.5
_SHORT_ATTACK = 0.4
_SHORTEST_WITH_ENDING = 4
_PHRASE_BARS = 8
MAX_LEVEL = 150
_BANDS = tomllib.loads(files(__package__).joinpath("band/bands.toml").read_text("utf-8"))


class NoteEvent(NamedTuple):
    start: float
    duration: float
    pitch: int
    velocity: int
    track: str


@dataclass(frozen=True)
class Arrangement:
    """How a progression is played. The default holds each chord for its length, struck again at bar lines.

    `final_hold` ends the song on its last chord. `tops` holds (span index, interval) for chords whose highest note
    is fixed. `bar_energies` gives the leading bars' energies. Later bars take what the name of their section makes of
    `energy`: a chorus is above its verse.

    The fields named in `SEATS` choose instruments. `variation` turns the groove's variations, so that takes differ.
    `levels` holds (part, percent) for the parts that are not at 100.
    """

    groove: str = "sustained"
    energy: str = "low"
    complexity: str = "medium"
    bass: bool = False
    drums: bool = False
    final_hold: bool = False
    tops: tuple[tuple[int, int], ...] = ()
    bar_energies: tuple[str, ...] = ()
    keys: str = "piano"
    guitar: str = ""
    pad: str = ""
    bass_instrument: str = "upright-bass"
    kit: str = "drums"
    lead: str = "piano"
    variation: int = 0
    levels: tuple[tuple[str, Annotated[int, Meta(ge=0, le=MAX_LEVEL)]], ...] = ()
    muted: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        # This may come from an uploaded archive.
        named = [
            ("groove", [self.groove], GROOVES),
            ("energy", [self.energy, *self.bar_energies], LEVELS),
            ("part", [*self.muted, *dict(self.levels)], PARTS),
            *(("instrument", [getattr(self, name)], seat.instruments) for name, seat in SEATS.items()),
        ]
        for kind, names, known in named:
            if unknown := [name for name in names if name not in known]:
                raise MusicError(f"The band has no {kind} called {quoted(unknown[0])}.")

    @property
    def instruments(self) -> dict[str, str]:
        """The instrument of each part that has a player."""
        bass, kit = self.bass_instrument * self.bass, self.kit * self.drums
        seated = zip(PARTS, (self.lead, self.keys, self.keys, self.guitar, self.pad, bass, kit), strict=True)
        return {part: instrument for part, instrument in seated if instrument}

    def energies(self, progression: Progression) -> tuple[str, ...]:
        """Each bar's energy."""
        bars = len(progression.bar_lines) - 1
        return (*self.bar_energies, *[self.energy] * bars)[:bars]

    def voicings(self, progression: Progression) -> list[Voicing | None]:
        chords = [span.chord for span in progression.spans]
        return voice_progression(chords, full=self.complexity == "high", tops=dict(self.tops))


def default_band(genre: str = "", groove: str = "") -> Arrangement:
    """A genre's whole band at medium energy, in its own groove unless one is given.

    >>> default_band("rock").guitar, default_band("pop", "trap").kit
    ('driven-guitar', 'drum-machine')
    """
    band = _BANDS["genres"].get(genre) or _BANDS["genres"][GROOVES[groove or "pop"].genre]
    groove = groove or band["groove"]
    players = _BANDS["grooves"].get(groove, band)
    return Arrangement(**{"energy": "medium", "bass": True, "drums": True, **players, "groove": groove})


def arrange(progression: Progression, arrangement: Arrangement | None = None) -> list[NoteEvent]:
    """The notes in order of time. The same input always gives the same notes."""
    arrangement = arrangement or Arrangement()
    if not progression.spans:
        return []
    band = _Band(progression, arrangement)
    notes = [*band.right_hand(), *band.left_hand(), *band.sparkle()]
    notes += [NoteEvent(start, beats, pitch, 92, "melody") for start, beats, pitch in progression.melody]
    if arrangement.bass:
        notes += band.bass()
    if arrangement.drums:
        notes += band.drums()
    return sorted(_without_overlaps(notes))


class _Harmony(NamedTuple):
    chord: Chord
    voicing: Voicing
    start: float
    end: float


class _Band:
    """The players of one arrangement. Each method yields one part."""

    def __init__(self, progression: Progression, arrangement: Arrangement) -> None:
        self.progression, self.arrangement = progression, arrangement
        self.groove = GROOVES[arrangement.groove]
        self.levels = [LEVELS.index(energy) for energy in arrangement.energies(progression)]
        starts = progression.starts
        self.harmonies = [
            _Harmony(span.chord, voicing, starts[index], starts[index + 1])
            for index, (span, voicing) in enumerate(
                zip(progression.spans, arrangement.voicings(progression), strict=True)
            )
            if span.chord and voicing and span.beats > BEAT_TOLERANCE
        ]
        self.groove_end = progression.beats
        if arrangement.final_hold and len(progression.bar_lines) > _SHORTEST_WITH_ENDING:
            self.groove_end = max(progression.bar_lines[-2], starts[-2])

    def right_hand(self) -> Iterator[NoteEvent]:
        if self.groove.figure:
            yield from self._broken_chords()
            return
        pushed = None
        parts = self._by_harmony(self._hits("chords"), strike_changes=not self.groove.bass_first)
        for (harmony, hits), following in zip(parts, [*self.harmonies[1:], None], strict=False):
            if pushed is not None:
                hits[0] = hits[0]._replace(start=pushed, weight=1.0)
            last, pushed = hits[-1], None
            # An attack closer than an eighth note to a change would stumble into it, so it is a push too.
            reach = _EIGHTH + (BEAT_TOLERANCE if last.push else -BEAT_TOLERANCE)
            if len(hits) > 1 and following and following.start - last.start < reach:
                pushed = hits.pop().start
            for hit in hits:
                yield from self._strike(harmony.voicing.upper, self._articulated(hit))

    def left_hand(self) -> Iterator[NoteEvent]:
        """The bass note. Under short attacks, or in a rich arrangement, it also holds a tenor note."""
        if self.arrangement.bass and self.groove.walks:
            return
        pattern = [
            hit
            for hit in self.groove.hits("bass", self.progression, [0] * len(self.levels))
            if hit.weight == 1 or (self._level(hit.start) == 1 and not self.arrangement.bass)
        ]
        for harmony, hits in self._by_harmony(pattern):
            tenor = _tenor(harmony)
            for hit, end in zip(hits, [*(hit.start for hit in hits[1:]), harmony.end], strict=True):
                yield self._piano(hit.start, end, harmony.voicing.bass, hit.weight, -12 if self.arrangement.bass else 0)
                if tenor and (self._level(hit.start) == 2 or self.arrangement.complexity == "high"):
                    yield self._piano(hit.start, end, tenor, hit.weight, -14)

    def sparkle(self) -> Iterator[NoteEvent]:
        """An arpeggio above the right hand, carried on from the nearest note at each change."""
        pitch, rising = 0, True
        for harmony, hits in self._by_harmony(self._hits("sparkle"), strike_changes=False):
            top = harmony.voicing.upper[-1]
            tones = {pitch % 12 for pitch in harmony.voicing.upper}
            ladder = [pitch for pitch in range(top + 1, top + 16) if pitch % 12 in tones]
            for hit in hits:
                if self._level(hit.start) < 2:
                    continue
                rising = pitch <= ladder[0] or (rising and pitch < ladder[-1])
                ahead = [step for step in ladder if (step > pitch if rising else step < pitch)]
                pitch = ahead[0 if rising else -1] if ahead else ladder[0]
                yield self._piano(hit.start, hit.end, pitch, hit.weight, -18)._replace(track="arpeggio")

    def bass(self) -> Iterator[NoteEvent]:
        root = None
        parts = self._by_harmony(self._hits("bass"))
        for (harmony, hits), following in zip(parts, [*self.harmonies[1:], None], strict=False):
            root = bass_pitch(harmony.chord.bass_pitch_class, root, BASS_COMPASS)
            roles = cycle(self.groove.bass_line if len(hits) > 2 or not self.groove.walks else ("root", "fifth"))
            pitches = [_bass_note(next(roles), root, harmony.chord) for _ in hits]
            walking = self.groove.walks and self._level(hits[-1].start) > 0
            if walking and following and len(hits) > 1 and not harmony.chord.bass:
                goal = bass_pitch(following.chord.bass_pitch_class, root, BASS_COMPASS)
                for step in range(1, len(pitches) - 1):
                    pitches[step] = bass_pitch(pitches[step] % 12, (pitches[step - 1] + goal) // 2, _WALKING_COMPASS)
                pitches[-1] = _approach(pitches[-2], goal)
            for hit, pitch in zip(hits, pitches, strict=True):
                velocity = round(74 + 5 * self._level(hit.start) + 16 * hit.weight)
                yield NoteEvent(hit.start, 0.94 * (hit.end - hit.start), pitch, velocity, "bass")

    def drums(self) -> Iterator[NoteEvent]:
        def stroke(start: float, key: int, velocity: float) -> NoteEvent:
            loudness = round(velocity * (0.8 + 0.12 * self._level(start)))
            return NoteEvent(start, min(STEP / 2, self.progression.beats - start), key, loudness, "drums")

        for part, (key, velocity) in DRUMS.items():
            for hit in self._hits(part):
                if hit.start < self.groove_end - BEAT_TOLERANCE:
                    yield stroke(hit.start, key, velocity * (0.65 + 0.4 * hit.weight))
        for bar, line in enumerate(self.progression.bar_lines[:-1]):
            if self.levels[bar] == 2 and (bar % _PHRASE_BARS == 0 or self.levels[bar - 1] < 2):
                yield stroke(line, CRASH, 66)
        if self.groove_end < self.progression.beats:
            yield stroke(self.groove_end, *DRUMS["kick"])
            yield stroke(self.groove_end, CRASH, 58)

    def _broken_chords(self) -> Iterator[NoteEvent]:
        for harmony, hits in self._by_harmony(self._hits("chords")):
            upper = harmony.voicing.upper
            ladder = [*upper, *(pitch + 12 for pitch in upper if pitch + 12 > upper[-1])]
            figure = [ladder[min(step, len(ladder) - 1)] for step in self.groove.figure]
            played = [pitch for pitch, _ in zip(cycle(figure), hits, strict=False)]
            # A chord too short for its figure must still sound whole.
            for pitch in set(upper) - set(played):
                yield self._piano(harmony.start, harmony.end, pitch, 0.5, -6)
            for hit, pitch in zip(hits, played, strict=True):
                yield self._piano(hit.start, harmony.end, pitch, hit.weight, -4)

    def _hits(self, part: str) -> list[Hit]:
        return self.groove.hits(part, self.progression, self.levels)

    def _level(self, beat: float) -> int:
        bar = bisect_right(self.progression.bar_lines, beat + BEAT_TOLERANCE) - 1
        return self.levels[min(bar, len(self.levels) - 1)]

    def _by_harmony(self, hits: Sequence[Hit], *, strike_changes: bool = True) -> Iterator[tuple[_Harmony, list[Hit]]]:
        """The hits under each chord, cut off at its end. Every chord gets at least one."""
        hits = [hit for hit in hits if hit.start < self.groove_end - BEAT_TOLERANCE]
        times = [hit.start for hit in hits]
        for harmony in self.harmonies:
            first, last = (bisect_left(times, time - BEAT_TOLERANCE) for time in (harmony.start, harmony.end))
            own = [hit._replace(end=min(hit.end, harmony.end)) for hit in hits[first:last]]
            if not own or (strike_changes and own[0].start > harmony.start + BEAT_TOLERANCE):
                own = [hit for hit in own if hit.start > harmony.start + 1.5 * STEP]
                own.insert(0, Hit(harmony.start, own[0].start if own else harmony.end, 0.9))
            if harmony.start + BEAT_TOLERANCE < self.groove_end < harmony.end - BEAT_TOLERANCE:
                own[-1] = own[-1]._replace(end=min(own[-1].end, self.groove_end))
                own.append(Hit(self.groove_end, harmony.end))
            yield harmony, own

    def _articulated(self, hit: Hit) -> Hit:
        """High energy clips the attacks between the bar lines, except in the sustained groove."""
        if self._level(hit.start) < 2 or hit.weight > 0.8 or self.arrangement.groove == "sustained":
            return hit
        return hit._replace(end=min(hit.end, hit.start + _SHORT_ATTACK))

    def _strike(self, hand: Sequence[int], hit: Hit) -> Iterator[NoteEvent]:
        for pitch in hand:
            yield self._piano(hit.start, hit.end, pitch, hit.weight, 3 if pitch == hand[-1] else -5)

    def _piano(self, start: float, end: float, pitch: int, weight: float, touch: int) -> NoteEvent:
        velocity = round(_PIANO_VELOCITY[self._level(start)] + 18 * (weight - 0.6) + touch)
        return NoteEvent(start, end - start, pitch, velocity, "chords")


def _tenor(harmony: _Harmony) -> int | None:
    """A fifth, seventh, octave or tenth above the bass that is high enough to be clear, and under the right hand."""
    bass, lowest = harmony.voicing.bass, harmony.voicing.upper[0]
    pitches = (bass + interval for interval in (7, 10, 11, 12, 15, 16))
    return next((p for p in pitches if 47 <= p <= lowest - 3 and p % 12 in harmony.chord.pitch_classes), None)


def _bass_note(role: str, root: int, chord: Chord) -> int:
    """The fifth goes below the root where the instrument can. A slash chord keeps to its bass note."""
    choices = {"root": (), "octave": (), "third": (4, 3, 5, 2), "fifth": (7, 6, 8)}[role]
    interval = next((interval for interval in choices if interval in chord.intervals and not chord.bass), 0)
    if role == "fifth" and interval and root + interval - 12 in BASS_COMPASS:
        interval -= 12
    return root + (12 if role == "octave" else interval)


def _approach(pitch: int, goal: int) -> int:
    """A semitone from the goal, on the side that the line comes from."""
    near = goal + (1 if pitch > goal or goal == BASS_COMPASS.start else -1)
    return near if near != pitch else goal + 2


def _without_overlaps(notes: list[NoteEvent]) -> Iterator[NoteEvent]:
    """A key cannot be struck while it is down, and DAWs cut such notes each in their own way."""
    notes.sort(key=lambda note: (note.track, note.pitch, note.start))
    for _, run in groupby(notes, key=lambda note: (note.track, note.pitch)):
        later = float("inf")
        for note in reversed(list(run)):
            if later - note.start > BEAT_TOLERANCE:
                yield note if note.start + note.duration <= later else note._replace(duration=later - note.start)
                later = note.start
