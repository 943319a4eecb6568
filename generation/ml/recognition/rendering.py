"""Training music: a progression played in a texture drawn at random, from block chords to a band under a tune.

Unlike the composer's arrangements, these need not sound good. They need to be as various as what people upload.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from random import Random
from typing import NamedTuple

import numpy as np

from generation.music.chords import Chord
from generation.music.midi.performance import NOTE, Notes
from generation.music.progression import Progression

Played = Iterator[tuple[float, float, int]]  # start and length in beats, pitch


class HeldChord(NamedTuple):
    start: float
    end: float
    chord: Chord
    scale: frozenset[int]
    following: Chord


def _above(pitch_class: int, floor: int) -> int:
    return floor + (pitch_class - floor) % 12


class _Player:
    """One set of habits, kept for a passage."""

    def __init__(self, rng: Random, progression: Progression, pickup: float) -> None:
        self.rng = rng
        self.bar = progression.meter.quarters
        self.pulse = progression.meter.pulse
        self.pickup = pickup
        self.in_band = False
        key = progression.key
        major = (key.tonic if key else progression.chords[0].root).pitch_class + 3 * bool(key and key.minor)
        self.pentatonic = [(major + step) % 12 for step in (0, 7, 2, 9, 4)]
        self.open_strings = self.pentatonic[:3]
        self.harmonies = list(self._harmonies(progression))

    def _harmonies(self, progression: Progression) -> Iterator[HeldChord]:
        for index, (chord, beats) in enumerate(progression.spans):
            start = progression.starts[index]
            if chord:
                key = progression.key_at(start)
                scale = key.pitch_classes if key else frozenset((chord.root.pitch_class + n) % 12 for n in (2, 5, 9))
                # A chromatic chord tone takes the place of its neighbour in the scale.
                foreign = {note.letter for note in chord.notes if note.pitch_class not in scale}
                scale -= {note.pitch_class for note in key.scale if note.letter in foreign} if key else set()
                following = next((span.chord for span in progression.spans[index + 1 : index + 2] if span.chord), chord)
                yield HeldChord(start, start + beats, chord, scale | chord.pitch_classes, following)

    def rhythm(self, step: float, density: float, *, on_change: float = 1.0) -> Callable[[HeldChord], list[float]]:
        """A pattern that repeats each bar. Gives a harmony's attacks, and last its end."""
        places = [n * step for n in range(round(self.bar / step))]
        hits = {place for place in places if self.rng.random() < density * (1.3 if place % self.pulse == 0 else 0.9)}

        def attacks(harmony: HeldChord) -> list[float]:
            times = np.arange(harmony.start, harmony.end - 0.01, step).tolist()
            found = [time for time in times if (time - self.pickup) % self.bar in hits]
            if not found or (found[0] > harmony.start and self.rng.random() < on_change):
                found.insert(0, harmony.start)
            return [*found, harmony.end]

        return attacks

    def voicer(self, *, complete: bool = False, floor: int | None = None) -> Callable[[Chord], list[int]]:
        rng = self.rng
        floor = floor or rng.randint(48, 64)
        spread, rootless, no_fifth, doubled = (rng.random() < odds for odds in (0.25, 0.3, 0.25, 0.2))
        stacked = rng.random() < 0.3
        colour, thin = (0, 0) if complete else (rng.choice((0, 0, 0.3, 0.7)), rng.choice((0, 0, 0, 0.3)))
        # Guitars and keyboards in a band let a note or two of the key ring through every chord.
        ringing = rng.sample(self.open_strings, rng.choice((0, 0, 0, 1, 2))) if self.in_band and not complete else []

        def voice(chord: Chord) -> list[int]:
            tones = [degree.semitones for degree in chord.degrees]
            if len(tones) == 3 and rng.random() < thin:
                tones.pop(rng.randrange(3))
            if chord.family in ("maj", "min", "maj7", "min7") and rng.random() < colour:
                tones.append(5 if chord.has_minor_third and rng.random() < 0.5 else 2)  # which charts do not write
            if chord.family in ("maj", "min", "min7"):
                for tone in ((pitch - chord.root.pitch_class) % 12 for pitch in ringing):
                    if tone in (2, 5) and rng.random() < 0.8:
                        tones = [kept for kept in tones if kept not in (3, 4) or rng.random() < 0.5] + [tone]
            if len(tones) > 3 and rootless and not chord.bass:
                tones = [tone for tone in tones if tone]
            if len(tones) > 3 and no_fifth and not complete:
                tones = [tone for tone in tones if tone != 7]
            low = floor + rng.randint(-2, 2)
            pitches = []
            for tone in tones:
                pitches.append(_above(chord.root.pitch_class + tone, low))
                low = pitches[-1] if stacked else low
            pitches.sort()
            if spread and len(pitches) > 2:
                pitches[1] += 12
            return sorted({*pitches, pitches[0] + 12} if doubled else pitches)

        return voice

    def held_bass(self, floor: int) -> Played:
        octave = self.rng.random() < 0.25
        for start, end, chord, _, _ in self.harmonies:
            for pitch in range(_above(chord.bass_pitch_class, floor), floor + 12 + 12 * octave, 12):
                yield start, end - start, pitch

    def bass_line(self, floor: int) -> Played:
        rng = self.rng
        walking = rng.random() < 0.2
        attacks = self.rhythm(1, 1) if walking else self.rhythm(rng.choice((0.25, 0.5, 0.5, 1)), rng.random() ** 1.5)
        wander, approach = (0.9, 0.7) if walking else (rng.choice((0, 0, 0.2, 0.5)), rng.choice((0, 0.2, 0.5)))
        gate, fifths = rng.uniform(0.5, 1.05), rng.random() < 0.25
        for harmony in self.harmonies:
            chord, times = harmony.chord, attacks(harmony)
            for n, (start, end) in enumerate(pairwise(times)):
                pitch = _above(chord.bass_pitch_class, floor)
                if n and end == harmony.end and end - start <= 1 and rng.random() < approach:
                    goal = _above(harmony.following.bass_pitch_class, floor)
                    steps = [p for p in range(goal - 2, goal + 3) if p % 12 in harmony.scale or rng.random() < 0.2]
                    pitch = rng.choice(steps or [goal])
                elif n % 2 and fifths and not chord.bass and 7 in chord.intervals:
                    pitch = _above(pitch + 7, floor)
                elif n and rng.random() < wander:
                    choices = harmony.scale if end - start <= 1 and rng.random() < 0.3 else chord.pitch_classes
                    pitch = _above(rng.choice(sorted(choices)), pitch + rng.choice((-5, 1, 1)))
                yield start, (end - start) * gate, pitch

    def blocks(self, *, complete: bool = False, floor: int | None = None) -> Played:
        voice, roll = self.voicer(complete=complete, floor=floor), self.rng.choice((0, 0, 0, 0.02, 0.05))
        for start, end, chord, _, _ in self.harmonies:
            for n, pitch in enumerate(voice(chord)):
                yield start + n * roll, max(end - start - n * roll, 0.1), pitch

    def close_blocks(self) -> Played:
        """Stacked on the bass, as chord packs and notation programs write them."""
        floor, gate = self.rng.randint(43, 62), self.rng.choice((1, 1, 0.95, 0.8, 0.5))
        in_thirds = self.rng.random() < 0.6
        for start, end, chord, _, _ in self.harmonies:
            bass = pitch = _above(chord.bass_pitch_class, floor)
            yield start, (end - start) * gate, bass
            for note in chord.notes:
                if note.pitch_class != chord.bass_pitch_class:
                    pitch = _above(note.pitch_class, pitch if in_thirds and not chord.bass else bass)
                    yield start, (end - start) * gate, pitch

    def comping(self, *, complete: bool = False) -> Played:
        rng = self.rng
        attacks = self.rhythm(rng.choice((0.25, 0.5, 0.5, 1)), rng.uniform(0.15, 1), on_change=rng.choice((0, 1, 1)))
        voice, gate, longest = self.voicer(complete=complete), rng.uniform(0.5, 1), rng.choice((0.3, 1, 4, 4))
        push, ornament = (0, 0) if complete else (rng.choice((0, 0, 0, 0.4)), rng.choice((0, 0, 0.15)))
        early = False
        for harmony in self.harmonies:
            pitches, times = voice(harmony.chord), attacks(harmony)
            if early:
                times[0] = harmony.start - 0.5
            if early := harmony.end - times[-2] >= 1 and rng.random() < push:
                times[-1] -= 0.5
            for start, end in pairwise(times):
                played = list(pitches)
                if end - start <= 1 and rng.random() < ornament:
                    n = rng.randrange(len(played))
                    played[n] = min(_above(step, played[n] + 1) for step in harmony.scale)
                for pitch in played:
                    yield start, min((end - start) * gate, longest), pitch

    def oom_pah(self, floor: int) -> Played:
        """A lone bass note that chords answer, as in a waltz, a polka or stride piano."""
        rng, voice = self.rng, self.voicer(floor=floor + 15)
        triple = self.bar % 3 == 0
        step = 0.5 if self.pulse == 1.5 or (not triple and rng.random() < 0.3) else 1
        gate, fifths = rng.uniform(0.4, 1), rng.random() < 0.6
        for start, end, chord, _, _ in self.harmonies:
            pitches, bass = voice(chord), _above(chord.bass_pitch_class, floor)
            other = _above(bass + 7, floor) if fifths and not chord.bass and 7 in chord.intervals else bass
            times = np.arange(start, end - 0.01, step).tolist()
            for n, time in enumerate(times):
                turn, place = divmod(n, 2 + triple)
                low = [] if place else [other if turn % 2 else bass]
                for pitch in low + pitches * (place > 0 or len(times) == 1):
                    yield time, step * gate, pitch

    def power_chords(self) -> Played:
        attacks, floor = self.rhythm(0.5, self.rng.choice((0.1, 0.5, 2))), self.rng.randint(40, 50)
        for harmony in self.harmonies:
            root, times = _above(harmony.chord.root.pitch_class, floor), attacks(harmony)
            for start, end in pairwise(times):
                for interval in (0, 7, 12) if 7 in harmony.chord.intervals else (0, 12):
                    yield start, (end - start) * 0.9, root + interval

    def arpeggio(self, floor: int, *, from_bass: bool, ringing: bool) -> Played:
        rng = self.rng
        order = rng.choice(((0, 2, 1, 2), (0, 1, 2, 3), (0, 1, 2, 3, 2, 1), (0, 2, 3, 4), (0, 1, 2), (0, 3, 1, 2)))
        step = rng.choice((0.25, 0.25, 0.5, 0.5, 0.5, 1 / 3))
        colour = 0 if from_bass and not ringing else rng.choice((0, 0, 0.3))
        wide = ringing and rng.random() < 0.6
        for start, end, chord, scale, _ in self.harmonies:
            low = _above(chord.bass_pitch_class, floor) if from_bass else floor
            ladder = [p for p in range(low, low + 37) if p % 12 in chord.pitch_classes]
            ladder = [p for p in ladder if not wide or not low < p < low + 7] + ladder[-1:] * 6
            if len(chord.pitch_classes) > 3 and max(order) < 3:  # three fingers: the fifth gives way
                ladder = [p for p in ladder if p == low or (p - chord.root.pitch_class) % 12 != 7] + ladder[-1:] * 6
            ninth = (chord.root.pitch_class + 2) % 12
            for n, time in enumerate(np.arange(start, end - 0.01, step).tolist()):
                pitch = ladder[order[n % len(order)]]
                if n % len(order) == 2 and ninth in scale and rng.random() < colour:
                    pitch = _above(ninth, low + 10)
                yield time, end - time if ringing else step, pitch

    def tune(self, centre: int, *, florid: bool = False, in_thirds: bool = False) -> Played:
        """Mostly by step, on chord tones where it rests, with neighbours, leaning notes and gaps between phrases."""
        rng = self.rng
        strict = rng.uniform(0.7, 0.95) if florid else rng.uniform(0.35, 0.85)
        chromatic = rng.choice((0, 0.1, 0.25) if florid else (0, 0, 0, 0.1))
        octaves, breath = rng.random() < 0.12, rng.uniform(0.05, 0.35)
        steps = (0.25, 0.25, 0.5, 0.5, 1) if florid else (0.25, 0.5, 0.5, 0.5, 1)
        rhythms = [self.rhythm(rng.choice(steps), rng.uniform(0.3, 1.4 if florid else 1), on_change=0.6) for _ in "abc"]
        pitch, direction, resolve = centre, 1, False
        for harmony in self.harmonies:
            times, tones = rng.choice(rhythms)(harmony), harmony.chord.pitch_classes
            silent_from = rng.uniform(harmony.start - 1, harmony.end) if rng.random() < breath else harmony.end
            leaping = rng.random() < 0.3
            for start, end in pairwise(times):
                if start >= silent_from:
                    break
                if rng.random() < 0.3 or (pitch - centre) * direction > 9:
                    direction = -direction
                weighty = end - start >= 1 or start == harmony.start or (start % self.pulse == 0 and not florid)
                allowed = tones if resolve or leaping or (weighty and rng.random() < strict) else harmony.scale
                if pitch % 12 not in allowed or rng.random() < 0.85:
                    pitch = next(
                        p for p in range(pitch + direction, pitch + 14 * direction, direction) if p % 12 in allowed
                    )
                if not resolve and pitch % 12 in tones and end - start <= 0.5 and rng.random() < chromatic:
                    pitch, direction = pitch - 1, 1
                resolve = pitch % 12 not in tones and rng.random() < strict
                length = (end - start) * rng.choice((1, 1, 0.9, 0.5))
                yield start, length, pitch
                if octaves:
                    yield start, length, pitch + 12
                elif in_thirds:
                    below = tones if pitch % 12 in tones else harmony.scale
                    yield start, length, next(p for p in range(pitch - 3, 0, -1) if p % 12 in below)

    def drone(self) -> Played:
        """One high note of the key, held or repeated whatever the chords do."""
        first, end = self.harmonies[0], self.harmonies[-1].end
        pitch = _above(self.rng.choice(sorted(first.chord.pitch_classes)), self.rng.randint(64, 84))
        step = self.rng.choice((0.5, 1, 8))
        for time in np.arange(first.start, end, step).tolist():
            yield time, min(step, end - time), pitch

    def riff(self) -> Played:
        """One bar of the key's pentatonic scale, played over and over whatever the chords do."""
        rng = self.rng
        step, floor, below = rng.choice((0.25, 0.5, 0.5, 1)), rng.randint(52, 76), rng.choice((0, 0, 5))
        pitches = [_above(pitch, floor) for pitch in rng.sample(self.pentatonic, rng.randint(2, 4))]
        bar = [rng.choice(pitches) * (rng.random() < 0.75) for _ in range(max(round(self.bar / step), 1))]
        gate = rng.choice((0.5, 1, 1, 2))
        for n, time in enumerate(np.arange(self.harmonies[0].start, self.harmonies[-1].end, step).tolist()):
            if pitch := bar[n % len(bar)]:
                yield time, step * gate, pitch
                if below and (pitch - below) % 12 in self.pentatonic:
                    yield time, step * gate, pitch - below

    def counter_line(self) -> Played:
        """Long notes, as strings play them: now and then one hangs over from the chord before, or leans."""
        rng = self.rng
        pitch, octaves = rng.randint(62, 80), rng.random() < 0.4
        for start, end, chord, scale, _ in self.harmonies:
            for begins, ends in pairwise((start, end) if rng.random() < 0.5 else (start, (start + end) / 2, end)):
                allowed = chord.pitch_classes if rng.random() < 0.7 else scale
                pitch = min((abs(p - pitch) + 3 * rng.random(), p) for p in range(58, 88) if p % 12 in allowed)[1]
                yield from ((begins, ends - begins, pitch + 12 * n) for n in range(1 + octaves))

    def muted_strums(self) -> Played:
        """The same dead strings between the chords, all through."""
        rng = self.rng
        pitches, attacks = rng.sample(range(45, 70), rng.randint(2, 5)), self.rhythm(0.25, rng.uniform(0.1, 0.6))
        length = rng.uniform(0.03, 0.1)
        for harmony in self.harmonies:
            yield from ((time, length, pitch) for time in attacks(harmony)[:-1] for pitch in pitches)

    def ghosts(self) -> Played:
        """Muted strings, slides and slips: very short notes of any pitch."""
        start, end, floor = self.harmonies[0].start, self.harmonies[-1].end, self.rng.randint(30, 70)
        for _ in range(round((end - start) * self.rng.uniform(0.1, 1))):
            yield (
                round(4 * self.rng.uniform(start, end)) / 4,
                self.rng.uniform(0.05, 0.2),
                floor + self.rng.randrange(14),
            )

    def resting(self, part: Played) -> Played:
        """The part, silent for a stretch or two."""
        start, end = self.harmonies[0].start, self.harmonies[-1].end
        rests = [(self.rng.uniform(start, end), self.rng.choice((1, 2, 4, 8))) for _ in range(self.rng.randint(1, 2))]
        return (note for note in part if not any(0 < note[0] - at < length for at, length in rests))

    def lead_in(self, centre: int) -> Played:
        """Single notes over the rest that opens a piece."""
        first = self.harmonies[0]
        step = self.rng.choice((0.5, 1, 1))
        for time in np.arange(first.start - step, max(first.start - 2.01, -0.01), -step).tolist():
            yield time, step, _above(self.rng.choice(sorted(first.scale)), centre - 6)


def _plain(player: _Player) -> list[Played]:
    rng = player.rng
    if rng.random() < 0.35:
        return [player.close_blocks()]
    chords = player.blocks(complete=True) if rng.random() < 0.7 else player.comping(complete=True)
    return [player.held_bass(rng.choice((28, 34, 36, 36))), chords]


def _piano(player: _Player) -> list[Played]:
    hands, rng = _hands(player), player.rng
    return [*hands, player.tune(rng.randint(68, 80))] if rng.random() < 0.75 else hands


def _hands(player: _Player) -> list[Played]:
    rng = player.rng
    floor = rng.randint(33, 43)
    return rng.choice(
        (
            [player.arpeggio(floor, from_bass=True, ringing=True)],
            [
                player.held_bass(floor),
                player.arpeggio(rng.randint(52, 62), from_bass=False, ringing=rng.random() < 0.5),
            ],
            [player.held_bass(floor), player.comping()],
            [player.bass_line(floor), player.comping()],
            [player.held_bass(floor), player.blocks()],
            [player.oom_pah(floor)],
            [player.close_blocks()],
        )
    )


def _band(player: _Player) -> list[Played]:
    rng = player.rng
    player.in_band = True
    harmony = [
        player.blocks(),
        player.blocks(),
        player.comping(),
        player.comping(),
        player.arpeggio(rng.randint(52, 72), from_bass=False, ringing=rng.random() < 0.5),
    ]
    extras = [(player.power_chords(), 0.2), (player.tune(rng.randint(60, 74), in_thirds=rng.random() < 0.2), 0.85)]
    extras += [(player.tune(rng.randint(55, 84), florid=rng.random() < 0.4), 0.35) for _ in range(2)]
    extras += [(player.drone(), 0.15), (player.ghosts(), 0.3), (player.muted_strums(), 0.2)]
    extras += [(player.riff(), 0.3), (player.counter_line(), 0.4)]
    bass = player.bass_line(rng.randint(26, 36)) if rng.random() < 0.85 else player.held_bass(rng.randint(26, 36))
    return [
        bass,
        *rng.sample(harmony, rng.choice((1, 1, 2, 2, 3, 4))),
        *(part for part, p in extras if rng.random() < p),
    ]


def _classical(player: _Player) -> list[Played]:
    rng = player.rng
    floor = rng.randint(43, 54)
    left = rng.choice(
        (
            [player.arpeggio(floor, from_bass=True, ringing=False)],
            [player.arpeggio(floor, from_bass=True, ringing=False)],
            [player.bass_line(floor - 4)],
            [player.held_bass(floor - 6), player.arpeggio(floor + 12, from_bass=False, ringing=False)],
            [player.bass_line(floor - 8), player.comping()],
            [player.held_bass(floor - 4), player.tune(floor + 14, florid=True)],
            [player.close_blocks()],
        )
    )
    return [*left, player.tune(rng.randint(72, 80), florid=True, in_thirds=rng.random() < 0.25)]


TEXTURES = {"plain": _plain, "piano": _piano, "band": _band, "classical": _classical}


def render(progression: Progression, texture: str, rng: Random) -> Notes:
    """Notes whose times are beats."""
    player = _Player(rng, progression, sum(progression.bar_lengths[:1]))
    parts = TEXTURES[texture](player)
    if texture != "plain":
        parts[1:] = [player.resting(part) if rng.random() < 0.3 else part for part in parts[1:]]
        if len(parts) > 1 and rng.random() < 0.3:
            parts[0] = player.resting(parts[0])
    if rng.random() < 0.7:
        parts.append(player.lead_in(rng.randint(62, 76)))
    apart = texture == "band" or rng.random() < 0.4
    rows = [
        (start, start + length, start + length, pitch, 80, track * apart)
        for track, part in enumerate(parts)
        for start, length, pitch in part
        if 0 <= pitch < 128
    ]
    notes = np.array(rows, NOTE)
    if texture != "classical":
        _loosen(notes, rng)
    return notes


def render_under_melody(progression: Progression, rng: Random) -> Notes:
    """A piano's accompaniment in track 0, and mostly above it the progression's own melody in track 1."""
    player = _Player(rng, progression, sum(progression.bar_lengths[:1]))
    player.in_band = rng.random() < 0.2
    played = [note for part in rng.choice((_hands, _hands, _plain))(player) for note in part]
    rows = [(start, start + length, start + length, pitch, 80, 0) for start, length, pitch in played]
    if progression.melody:
        above = np.percentile([pitch for *_, pitch in played], 90) + rng.uniform(1, 12)
        shift = 12 * round((max(above, 63) - np.median([note.pitch for note in progression.melody])) / 12)
        gate, velocity = rng.choice((1, 1, 0.95, 0.8)), rng.choice((80, 80, 95))
        for start, beats, pitch in progression.melody:
            rows.append((start, start + gate * beats, start + gate * beats, pitch + shift, velocity, 1))
    notes = np.array(rows, NOTE)
    _loosen(notes, rng)
    return np.sort(notes, order="start")


def _loosen(notes: Notes, rng: Random) -> None:
    noise = np.random.default_rng(rng.getrandbits(32))
    swing, jitter, overlap = (
        rng.choice((0.5,) * 6 + (0.6, 2 / 3)),
        rng.choice((0, 0, 0.02, 0.05)),
        rng.choice((0, 0, 0, 0.1)),
    )
    for name in ("start", "end"):
        beat, part = np.divmod(notes[name], 1)
        notes[name] = beat + np.interp(part, (0, 0.5, 1), (0, swing, 1)) + noise.normal(0, jitter, len(notes))
    notes["end"] = notes["ring"] = np.maximum(notes["end"] + overlap, notes["start"] + 0.05)
