"""What the band plays, read from the MIDI files that `generate` writes, and what a long song's notes cost."""

import argparse
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from statistics import mean, median
from typing import Any, NamedTuple

import mido

from benchmarks import musician
from benchmarks.live_site import CHORDSITE
from generation.core.score import score
from generation.music.arrangement import default_band
from generation.music.charts import read_chart
from generation.music.chords import Chord
from generation.music.export.midi import to_midi
from generation.music.symbols import parse_symbol

GENRES = ("jazz", "pop", "rock", "soul", "latin", "blues", "country")
TAKES, BARS, LONG_SONG = 12, 8, 400
_KEYS = ("C major", "Eb major", "G major", "A minor", "F major", "E major", "D major")


class WrittenTake(NamedTuple):
    """Notes are (beat, pitch), by track name."""

    chords: list[tuple[float, Chord]]
    notes: dict[str, list[tuple[float, int]]]
    programs: frozenset[tuple[bool, int]]

    def under_chords(self, track: str) -> Iterator[tuple[Chord, list[int]]]:
        """Without the last eighth note, which may be a push."""
        for (start, chord), (end, _) in pairwise([*self.chords, (4 * BARS, self.chords[0][1])]):
            yield chord, [pitch for beat, pitch in self.notes.get(track, ()) if start - 0.51 < beat < end - 0.51]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--manage", type=Path, help="another release's manage.py, whose takes are read instead")


def written(path: Path) -> WrittenTake:
    file, chords, programs = mido.MidiFile(path), [], set()
    notes: dict[str, list[tuple[float, int]]] = {}
    for track in file.tracks:
        beat = 0.0
        for message in track:
            beat += message.time / file.ticks_per_beat
            if message.type == "marker" and not message.text.startswith("[") and (chord := parse_symbol(message.text)):
                chords.append((round(beat, 2), chord))
            elif message.type == "program_change":
                programs.add((message.channel == 9, message.program))
            elif message.type == "note_on":
                notes.setdefault(track.name, []).append((round(beat, 2), message.note))
    return WrittenTake(chords, notes, frozenset(programs))


def takes_by_genre(program: tuple[str, ...]) -> dict[str, list[WrittenTake]]:
    takes = {}
    for genre, key in zip(GENRES, _KEYS, strict=True):
        with tempfile.TemporaryDirectory() as folder:
            options = {"genre": genre, "key": key, "measures": BARS, "count": TAKES, "seed": 1, "out": folder}
            arguments = [f"--{name}={value}" for name, value in options.items()]
            subprocess.run([*program, "generate", "--bass", "--drums", *arguments], check=True, capture_output=True)
            takes[genre] = [written(Path(folder) / f"{number}.mid") for number in range(1, TAKES + 1)]
    return takes


def bass_bars(take: WrittenTake) -> Iterator[tuple[tuple[float, int], ...]]:
    """Each bar but the last, as beats in the bar and semitones from its first note."""
    for bar in range(BARS - 1):
        notes = [(round(beat % 4, 2), pitch) for beat, pitch in take.notes["Bass"] if beat // 4 == bar]
        yield tuple((beat, pitch - notes[0][1]) for beat, pitch in notes)


def playing(by_genre: dict[str, list[WrittenTake]]) -> dict[str, Any]:
    takes = [take for own in by_genre.values() for take in own]
    keyed = [take for take in takes if "Chords" in take.notes]
    lines = [[max(pitches) for _, pitches in take.under_chords("Chords") if pitches] for take in keyed]
    tops = Counter(top for line in lines for top in line)
    moves = [abs(after - before) for line in lines for before, after in pairwise(line)]
    hands = [(chord, pitches) for take in keyed for chord, pitches in take.under_chords("Chords") if pitches]
    bars = [bar for take in takes for bar in bass_bars(take)]
    drum_parts = {tuple(note for note in own[0].notes["Drums"] if note[0] < 8) for own in by_genre.values()}
    return {
        "drum_parts": len(drum_parts),
        "sets_of_instruments": len({own[0].programs for own in by_genre.values()}),
        "top_voice": {
            "percent_in_its_commonest_three_semitones": 100
            * max(sum(tops[t + n] for n in range(3)) for t in tops)
            / tops.total(),
            "median_range": median(max(line) - min(line) for line in lines),
            "percent_of_moves_within_a_third": 100 * mean(move <= 4 for move in moves),
        },
        "bass": {
            "different_bars_in_a_genre": {
                g: len({b for t in own for b in bass_bars(t)}) for g, own in by_genre.items()
            },
            "percent_of_bars_on_one_pitch_class": 100 * mean(len({step % 12 for _, step in bar}) == 1 for bar in bars),
            "percent_of_chords_doubled_by_the_left_hand": 100
            * mean(any(p < 50 and p % 12 == chord.bass_pitch_class for p in pitches) for chord, pitches in hands),
        },
    }


def cpu_ms(genre: str, energy: str) -> dict[str, float]:
    """Each time on another song, after one that fills the caches of chords."""
    band, spent = replace(default_band(genre), energy=energy), {}
    for name, work in (("score", score), ("midi", to_midi)):
        times = []
        for seed in range(6):
            song = read_chart(musician.chart(LONG_SONG, seed))
            started = time.process_time()
            work(song, band)
            times.append(1000 * (time.process_time() - started))
        spent[name] = median(times[1:])
    return spent


def run(args: argparse.Namespace) -> dict[str, Any]:
    if args.manage:
        return playing(takes_by_genre((sys.executable, str(args.manage))))
    costs = {genre: cpu_ms(genre, "medium") for genre in GENRES} | {"pop, high energy": cpu_ms("pop", "high")}
    return playing(takes_by_genre(CHORDSITE)) | {f"cpu_ms_for_{LONG_SONG}_bars": costs}
