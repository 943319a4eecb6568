"""Chords from MIDI: accuracy on songs that the recogniser has not seen, and CPU time beside chorder."""

import argparse
import io
import time
import tracemalloc
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from random import Random
from typing import Any

import miditoolkit
import mido
import numpy as np
from chorder import Dechorder

from benchmarks import song_parts
from benchmarks.chord_accuracy import chord_accuracy, report_labels
from generation.corpus import Tune, load_corpus
from generation.corpus.tune import FOUND_BY_PROGRAM
from generation.ml.recognition.curriculum import SONGS, songs_in
from generation.ml.recognition.examples import random_arrangement
from generation.ml.recognition.labelled import Label, LabelledSong, labelled_songs
from generation.ml.recognition.recogniser import recognise
from generation.music.analysis import Analysis
from generation.music.arrangement import Arrangement
from generation.music.charts import read_chart
from generation.music.export.midi import to_midi
from generation.music.keys import Key
from generation.music.midi.performance import read_midi
from generation.music.progression import Progression

_TIMED_SONGS = 8
_FREE_SONGS = 25
_RENDERED_TUNES = 150
_USUAL_SONG = "| C | G/B | Am7 | F G7 |" * 24


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--split", choices=("test", "validation"), default="test", help="validation leaves out RWC Pop and Mozart"
    )


def analyze(data: bytes) -> dict[str, Any]:
    return recognise(read_midi(data)).report()


def chorder(data: bytes) -> object:
    return Dechorder.dechord(miditoolkit.MidiFile(file=io.BytesIO(data)))


def accuracy(songs: Sequence[LabelledSong]) -> dict[str, float]:
    reports = [analyze(song.midi) for song in songs]
    figures = chord_accuracy((song.chords, report_labels(report)) for song, report in zip(songs, reports, strict=True))
    keys = [(Key.parse(report["key"]), song.main_key) for song, report in zip(songs, reports, strict=True)]
    right = [(found.tonic.pitch_class, found.minor) == (key.tonic.pitch_class, key.minor) for found, key in keys if key]
    return {"songs": len(songs), **figures} | ({"key": round(100 * sum(right) / len(right), 1)} if right else {})


def to_bytes(track: mido.MidiTrack) -> bytes:
    output = io.BytesIO()
    mido.MidiFile(tracks=[track]).save(file=output)
    return output.getvalue()


def block_chords(progression: Progression, rng: Random) -> bytes:
    """Every tone of each chord in close position, over its bass."""
    track, rest, floor = mido.MidiTrack(), 0, rng.randint(52, 62)
    track.append(mido.MetaMessage("set_tempo", tempo=mido.bpm2tempo(progression.tempo)))
    for (chord, _), start, end in zip(progression.spans, progression.starts, progression.starts[1:], strict=False):
        ticks = round(480 * end) - round(480 * start)
        if chord:
            pitches = [36 + chord.bass_pitch_class, *(floor + (n.pitch_class - floor) % 12 for n in chord.notes)]
            track.extend(mido.Message("note_on", note=p, time=0 if n else rest) for n, p in enumerate(pitches))
            track.extend(mido.Message("note_off", note=p, time=0 if n else ticks) for n, p in enumerate(pitches))
        rest = 0 if chord else rest + ticks
    return to_bytes(track)


def rendered(tunes: Sequence[Tune], write: Callable[[Progression, Random], bytes]) -> Iterator[LabelledSong]:
    rng = Random(0)
    for tune in rng.sample(tunes, min(_RENDERED_TUNES, len(tunes))):
        progression = replace(tune.progression, spans=tune.progression.spans[:32], melody=(), sections=())
        labels = report_labels(Analysis.of_progression(progression).report())
        yield LabelledSong(tune.name, write(progression, rng), labels, [])


def export(progression: Progression, rng: Random) -> bytes:
    return to_midi(progression, random_arrangement(rng), markers=False)


def played_freely(song: LabelledSong, rng: Random) -> LabelledSong:
    """With a drifting tempo and loose attacks, recorded against a clock that was left at 120."""
    notes = read_midi(song.midi).notes
    written = np.arange(0, max(notes["end"].max(), song.chords[-1].end) + 4, 4.0)
    pace = rng.uniform(0.8, 1.25)
    played = np.cumsum([4 * pace * rng.uniform(0.94, 1.06) for _ in written])
    events = []
    for note in notes:
        start, end = np.interp([note["start"], note["end"]], written, played) + rng.gauss(0, 0.012)
        events += [(round(960 * start), note["pitch"], 80), (round(960 * end), note["pitch"], 0)]
    events.sort()
    track = mido.MidiTrack(
        mido.Message("note_on", note=pitch, velocity=velocity, time=tick - before[0])
        for before, (tick, pitch, velocity) in pairwise([(0, 0, 0), *events])
    )
    times = np.interp([label[:2] for label in song.chords], written, played)
    labels = [Label(start, end, label.text) for (start, end), label in zip(times, song.chords, strict=True)]
    return replace(song, midi=to_bytes(track), chords=labels)


def cpu_seconds(work: Callable[[bytes], object], files: Sequence[bytes]) -> float:
    work(files[0])
    started = time.process_time()
    for data in files:
        work(data)
    return (time.process_time() - started) / len(files)


def speed(files: Sequence[bytes]) -> dict[str, float]:
    ours, theirs = cpu_seconds(analyze, files), cpu_seconds(chorder, files)
    return {"ms": 1000 * ours, "chorder_ms": 1000 * theirs, "speedup": theirs / ours}


def growth(usual: bytes, tenfold: bytes) -> dict[str, float]:
    def peak(data: bytes) -> int:
        tracemalloc.start()
        analyze(data)
        size = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size

    times = cpu_seconds(analyze, [tenfold]) / cpu_seconds(analyze, [usual] * 4)
    return {"time_ratio": times, "memory_ratio": peak(tenfold) / peak(usual), "peak_mb": peak(tenfold) / 2**20}


def run(args: argparse.Namespace) -> dict[str, Any]:
    """Without --data, only the speed on a song made here."""
    band = Arrangement("pop", "high", bass=True, drums=True)
    usual, tenfold = (to_midi(read_chart(_USUAL_SONG * times), band, markers=False) for times in (1, 10))
    figures: dict[str, Any] = {"speed": {"arranged": speed([usual] * 3)}, "ten_times_a_song": growth(usual, tenfold)}
    if args.data:
        tunes = load_corpus(args.data)
        sets = {SONGS: songs_in(args.data, tunes, args.split)}
        if args.split == "test":
            # The odd-numbered band songs served for tuning.
            sets["rwc-pop"] = [song for song in labelled_songs(args.data, "rwc-pop") if int(song.name[-3:]) % 2 == 0]
            sets["dcml-mozart"] = labelled_songs(args.data, "dcml-mozart")
        figures["speed"] |= {name: speed([song.midi for song in songs[:_TIMED_SONGS]]) for name, songs in sets.items()}
        unseen = [
            tune for tune in tunes if tune.split == args.split and tune.timed and tune.source not in FOUND_BY_PROGRAM
        ]
        sets |= {"block chords": list(rendered(unseen, block_chords)), "own exports": list(rendered(unseen, export))}
        sets[f"{SONGS}, played freely"] = [played_freely(song, Random(song.name)) for song in sets[SONGS][:_FREE_SONGS]]
        figures["accuracy"] = {name: accuracy(songs) for name, songs in sets.items()}
        figures |= song_parts.measure(sets[SONGS], sets.get("rwc-pop", []), tunes)
        figures["tunes_alone"] = song_parts.tunes_alone(labelled_songs(args.data, SONGS), tunes)
    return figures
