"""The room's names for POP909's piano arrangements, tune included, sent key by key through the page's own code.

It needs Node. The files have no pedal, so "pedalled" adds one, changed just after each labelled chord begins.
"""

import argparse
import json
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from benchmarks.chord_accuracy import chord_accuracy
from generation.ml.recognition.labelled import Label
from generation.ml.weights import base_model
from generation.music.errors import MusicError
from generation.music.harte import to_harte
from generation.music.midi.performance import read_midi
from generation.music.playing.naming import name_notes
from generation.practice.room import Room

Event = tuple[float, str, int]
_SECONDS = 90
_PEDAL_UP, _PEDAL_DOWN = 20, 110  # milliseconds into a chord


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--split", choices=("test", "validation"), default="test", help="odd or even song numbers")
    parser.add_argument("--songs", type=int, default=40)


def labels_of(song: Path) -> list[Label]:
    rows = map(str.split, song.with_suffix(".lab").read_text().splitlines())
    return [Label(float(start), float(end), text) for start, end, text in rows if float(end) <= _SECONDS]


def events_of(song: Path, pedalled: Sequence[Label]) -> list[Event]:
    events: list[Event] = []
    for start, end, _, pitch, *_ in read_midi(song.read_bytes()).pitched().tolist():
        events += [(1000 * start, "down", pitch), (1000 * end - 1, "up", pitch)] * (start < _SECONDS)
    for label in pedalled:
        events += [(1000 * label.start + _PEDAL_UP, "pedal", 0), (1000 * label.start + _PEDAL_DOWN, "pedal", 1)]
    return sorted(events)


def gathered(songs: Sequence[list[Event]]) -> list[list[dict[str, Any]]]:
    node = ["node", str(Path(__file__).with_name("strikes.js"))]
    return list(json.loads(subprocess.run(node, input=json.dumps(songs), stdout=-1, text=True, check=True).stdout))


def in_the_room(strikes: Sequence[dict[str, Any]]) -> list[tuple[float, str]]:
    """When each chord of the finished session began, and its name."""
    room, last = Room(base_model()), None
    times: list[float] = []
    names: list[str] = []
    for strike in strikes:
        grows = strike["id"] == last
        try:
            move = (room.restrike if grows else room.strike)(strike["notes"])
        except MusicError:
            continue
        if move.replaced:
            del times[-1], names[-1]
        last = strike["id"] if move.played else None if grows else last
        times += [strike["time"] / 1000] * len(move.played)
        names += [""] * len(move.played)
        recent = room.recent(len(move.unsettled) + 1)
        names[len(names) - len(recent) :] = map(to_harte, recent)
    return list(zip(times, names, strict=True))


def from_the_notes(strikes: Sequence[dict[str, Any]]) -> list[tuple[float, str]]:
    whole = {strike["id"]: strike for strike in strikes if len({note % 12 for note in strike["notes"]}) <= 8}
    return [(strike["time"] / 1000, to_harte(name_notes(strike["notes"])[0].chord)) for strike in whole.values()]


def scored(references: Sequence[list[Label]], sessions: Sequence[list[tuple[float, str]]]) -> dict[str, float]:
    estimates = [
        [Label(start, end, name) for (start, name), (end, _) in zip(named, [*named[1:], (_SECONDS, "")], strict=True)]
        for named in sessions
    ]
    ratio = sum(map(len, sessions)) / sum(map(len, references))
    return chord_accuracy(zip(references, estimates, strict=True)) | {"names_a_labelled_chord": round(ratio, 2)}


def run(args: argparse.Namespace) -> dict[str, Any]:
    if not args.data:
        return {"skipped": "This needs --data."}
    files = sorted((args.data / "midi" / "pop909-cl").glob("*.mid"))
    songs = [song for song in files if int(song.stem) % 2 == (args.split == "test")][: args.songs]
    references, figures = list(map(labels_of, songs)), {}
    for name, pedals in (("as_written", [[]] * len(songs)), ("pedalled", references)):
        strikes = gathered(list(map(events_of, songs, pedals)))
        figures[name] = {
            way.__name__: scored(references, list(map(way, strikes))) for way in (from_the_notes, in_the_room)
        }
    return figures
