"""Harmonising from files: agreement with people's chords, the takes' variety and clashes beside theirs, and speed."""

import argparse
import io
import re
import tempfile
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import mean, median
from typing import Any, NamedTuple

import mido
import numpy as np

from benchmarks.chord_accuracy import chord_accuracy, report_labels
from generation.corpus import load_corpus
from generation.corpus.files import find_collections
from generation.ml.harmonising.files import hear_file
from generation.ml.harmonising.grid import BeatGrid
from generation.ml.harmonising.listening import listen
from generation.ml.harmonising.takes import brief_for, harmonise, likeliest
from generation.ml.recognition.labelled import Label
from generation.music.charts import read_chart_file
from generation.music.charts.xml_files import unpack_mxl
from generation.music.chords import Chord
from generation.music.clashes import find_clashes
from generation.music.harte import to_harte
from generation.music.progression import BEAT_TOLERANCE, Progression

_TICKS = 480
_TIMED_BARS = 32


class SongFile(NamedTuple):
    """A melody as a file, and the song that it is from, of which the file leaves out the first `skipped` beats."""

    name: str
    content: bytes
    song: Progression
    skipped: float = 0.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--split", choices=("validation", "test"), default="test")
    parser.add_argument("--songs", type=int, help="at most so many of each collection")


def run(args: argparse.Namespace) -> dict[str, Any]:
    if args.data is None:
        return {"skipped": "needs --data"}
    tunes = [tune for tune in load_corpus(args.data) if tune.split == args.split and tune.progression.melody]
    pop = [tune.progression for tune in tunes if tune.source == "pop909-structure"][: args.songs]
    pop = [replace(song, tempo=60 + 7 * n % 90) for n, song in enumerate(pop)]
    names = {tune.name for tune in tunes if tune.source == "openewld"}
    (collection,) = (each for each in find_collections(args.data) if each.name == "openewld")
    scores = [data for path, data in collection.files().items() if str(path.with_suffix("")) in names][: args.songs]
    sheets = [
        SongFile("tune.musicxml", _without_symbols(data), read_chart_file("tune.mxl", data).progression)
        for data in scores
    ]
    standards = [sheet.song for sheet in sheets]
    return {
        "POP909, MIDI": _measure([_as_midi(song) for song in pop], takes=True),
        "POP909, MIDI from its first note, no meter": _measure([_as_midi(song, bare=True) for song in pop]),
        "OpenEWLD, MusicXML": _measure(sheets, takes=True),
        "OpenEWLD, MIDI from its first note, no meter": _measure([_as_midi(song, bare=True) for song in standards]),
    }


def _without_symbols(data: bytes) -> bytes:
    return re.sub(rb"<(harmony|key)\b.*?</\1>", b"", unpack_mxl(data), flags=re.DOTALL)


def _as_midi(song: Progression, bare: bool = False) -> SongFile:
    """The notes and the tempo, and unless it is `bare` the meter and the rests before the first note."""
    skipped = song.melody[0].start if bare else 0.0
    file = mido.MidiFile(ticks_per_beat=_TICKS)
    track, now = file.add_track(), 0
    track.append(mido.MetaMessage("set_tempo", tempo=mido.bpm2tempo(song.tempo)))
    if not bare:
        track.append(mido.MetaMessage("time_signature", numerator=song.meter.beats, denominator=song.meter.unit))
    for note in song.melody:
        for kind, beat in (("note_on", note.start), ("note_off", note.end)):
            tick = max(now, round((beat - skipped) * _TICKS))
            track.append(mido.Message(kind, note=note.pitch, time=tick - now))
            now = tick
    output = io.BytesIO()
    file.save(file=output)
    return SongFile("tune.mid", output.getvalue(), song, skipped)


def _measure(files: Sequence[SongFile], takes: bool = False) -> dict[str, Any]:
    found: list[tuple[list[Label], list[Label]]] = []
    tonics, downbeats, times, take_times, people, ours = [], [], [], [], [], []
    with tempfile.TemporaryDirectory() as folder:
        for name, content, song, skipped in files:
            (path := Path(folder, name)).write_bytes(content)
            started = time.process_time()
            analysis, heard = hear_file(path)
            brief = brief_for(heard.piece, seed=len(found))
            report = replace(analysis, progression=likeliest(heard, brief)).report()
            times.append(time.process_time() - started)
            reference = list(_sung_labels(song, skipped))
            found.append((reference, report_labels(report)))
            tonics.append((reference, [Label(0, reference[-1].end, to_harte(_commonest(song)))]))
            lines = (np.array(song.bar_lines) - skipped) * 60 / song.tempo
            downbeats.append(np.mean(abs(np.array(report["downbeats"])[:, None] - lines).min(1) < 0.05) > 0.9)
            if takes:
                people.append(_manner(song))
                ours += [_manner(take.progression) for take in harmonise(heard, brief)]
                started = time.process_time()
                opening = heard.piece.between(0, heard.piece.bar_lines[: _TIMED_BARS + 1][-1])
                harmonise(listen(opening), brief)
                take_times.append(time.process_time() - started)
    figures: dict[str, Any] = {
        "agreement": {
            "songs": len(files),
            "majmin": chord_accuracy(found)["majmin"],
            "commonest chord throughout": chord_accuracy(tonics)["majmin"],
            "bar lines right": round(100 * float(np.mean(downbeats))),
            "cpu_ms": round(1000 * median(times)),
        }
    }
    for who, manners in (("people", people), ("takes", ours)) if takes else ():
        figures[who] = {name: round(mean(each[name] for each in manners), 2) for name in manners[0]}
    return figures | ({"four takes of 32 bars": {"cpu_ms": round(1000 * median(take_times))}} if takes else {})


def _sung_bars(song: Progression) -> np.ndarray:
    grid = BeatGrid.of(song)
    return np.bincount(grid.bars, grid.sung) > 0


def _sung_labels(song: Progression, skipped: float) -> Iterator[Label]:
    """X, which mir_eval passes over, stands in the bars where the tune rests."""
    for bar, sung in zip(song.bars(), _sung_bars(song), strict=True):
        for cell in bar.cells:
            start, end = (max(0.0, beat - skipped) * 60 / song.tempo for beat in (cell.start, cell.end))
            if end > start:
                yield Label(start, end, to_harte(cell.chord) if sung else "X")


def _commonest(song: Progression) -> Chord:
    """As a triad. It is nearly always the tonic, and never does worse."""
    lengths: Counter[Chord] = Counter()
    for chord, beats in song.spans:
        if chord:
            lengths[Chord.plain(chord.root.pitch_class, "min" if chord.has_minor_third else "maj")] += round(beats)
    return lengths.most_common(1)[0][0]


def _manner(song: Progression) -> dict[str, float]:
    """Over the bars where the tune sounds. Two measures of clashing are plainer than the rule that the search obeys."""
    music = song.merged()
    bars = [bar for bar, sung in zip(music.bars(), _sung_bars(music), strict=True) if sung]
    cells = [cell for bar in bars for cell in bar.cells if cell.chord]
    strong = {*music.bar_lines, *((bar.start + 2) for bar in bars if music.meter.quarters == 4)}
    outside, grating = [], []
    for note in music.melody:
        chord = music.spans[int(np.searchsorted(music.starts[1:-1], note.start + min(note.beats / 2, 0.75)))].chord
        if chord and (note.beats > 1 + BEAT_TOLERANCE or note.start in strong):
            outside.append(note.pitch % 12 not in chord.pitch_classes)
            grating.append(outside[-1] and bool({(note.pitch + 1) % 12, (note.pitch - 1) % 12} & chord.pitch_classes))
    return {
        "distinct chords": len(
            {(cell.chord.root.pitch_class, cell.chord.intervals, cell.chord.bass) for cell in cells if cell.chord}
        ),
        "distinct triads": len(
            {(cell.chord.root.pitch_class, cell.chord.has_minor_third) for cell in cells if cell.chord}
        ),
        "changes a bar": sum(not cell.held for cell in cells) / len(bars),
        "% outside the chord": 100 * float(np.mean(outside)),
        "% a semitone from it": 100 * float(np.mean(grating)),
        "% chords marked": 100 * len(find_clashes(music)) / len(music.chords),
    }
