"""Seeded songs with a pickup, odd bars, sections, a key change and a melody."""

import random

from generation.music.charts.sections import with_sections
from generation.music.chords import Chord
from generation.music.keys import KEYS, Key
from generation.music.progression import MelodyNote, Meter, Progression, Span

NAMES = ["Verse 1", "chorus", "A", "", "Big [finish]: x2", "C7", "Tuning", "Coda", "副歌", "irealb://x"]
SIMPLE = [(1,), (0.5, 0.5), (0.75, 0.25), (0.25,) * 4, (1 / 3,) * 3, (2 / 3, 1 / 3), (0.125, 0.875), (0.25, 0.5, 0.25)]
COMPOUND = [(1.5,), (0.5,) * 3, (1, 0.5), (0.75, 0.25, 0.5)]


def random_song(seed):
    chance = random.Random(seed)
    meter = chance.choice([Meter(4, 4), Meter(4, 4), Meter(3, 4), Meter(6, 8), Meter(5, 4)])
    whole, pulse = meter.quarters, meter.pulse
    lengths = chance.choice([(), (pulse,), (whole, whole, whole - pulse)])
    bars = [*lengths, *[whole] * chance.randint(6, 12)]
    key, later = chance.sample([*KEYS, Key.parse("D dorian")], 2)
    spans, melody, beat = [], [], 0.0
    for length in bars:
        for beats in chance.choice([(length,), (pulse, length - pulse)]):
            chord = Chord.plain(chance.randrange(12), chance.choice(["maj", "min7", "7", "hdim7"]))
            spans += [Span(chord, beats)] * (beats > 0)
        for _ in range(round(length / pulse)):
            for beats in chance.choice(SIMPLE if pulse == 1 else COMPOUND):
                fate = chance.random()
                if fate < 0.35 and melody and melody[-1].end > beat - 0.01:
                    melody[-1] = melody[-1]._replace(beats=melody[-1].beats + beats)
                elif fate < 0.85:
                    melody.append(MelodyNote(beat, beats, chance.randint(55, 84)))
                beat += beats
    song = Progression(tuple(spans), key, meter, 96, lengths, ((sum(bars[:5]), later),), "Song", melody=tuple(melody))
    starts = sorted(chance.sample(song.bar_lines[:-1], 4))
    return with_sections(song.spelled(), [(start, chance.choice(NAMES)) for start in starts])
