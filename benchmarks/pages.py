"""Every feature through HTTP and the sockets of a real `serve`, on a small and a large input.

Times are median round trips on loopback in milliseconds, so each is a little more than the server's own.
"""

import argparse
import json
import re
from collections.abc import Callable
from itertools import count
from typing import Any, NamedTuple

from websockets.sync.client import ClientConnection

from benchmarks import musician
from benchmarks.live_site import Client, temporary_site, wait_for
from benchmarks.musician import ask, id_of
from benchmarks.timing import median_ms, milliseconds, peak_mb
from generation.music.charts import read_chart
from generation.music.harte import to_harte

_REPEATS, _SLOW_REPEATS = 9, 3


class Size(NamedTuple):
    song_bars: int
    take_bars: int
    tune_bars: int
    form: str
    pieces: int  # in the library


SIZES = {"small": Size(8, 8, 32, "AABA", 3), "large": Size(400, 64, 256, "song", 500)}


class Stopwatch:
    def __init__(self, member: Client) -> None:
        self.member = member
        self.figures: dict[str, float] = {}

    def time(self, name: str, call: Callable[[], object], repeats: int = _REPEATS) -> None:
        self.figures[name] = median_ms(call, repeats)

    def get(self, name: str, path: str, repeats: int = _REPEATS) -> None:
        self.time(name, lambda: self.member.get(path).raise_for_status(), repeats)

    def post(self, name: str, path: str, repeats: int = _REPEATS, **form: object) -> None:
        self.time(name, lambda: self.member.post(path, form).raise_for_status(), repeats)


def library(watch: Stopwatch, size: Size) -> str:
    member, song = watch.member, musician.song(size.song_bars)
    for number in range(size.pieces):
        musician.type_chords(member, musician.chart(32, number))
    watch.time("upload to chart", lambda: member.get(f"{musician.upload(member, song)}state/"), _SLOW_REPEATS)
    watch.time("type chords", lambda: musician.type_chords(member, musician.chart(size.song_bars)))
    piece = musician.upload(member, song)
    watch.get("library", "/library/")
    watch.get("library search", "/library/?q=Dm7+G7")
    for name, path in {
        "piece page": "",
        "piece chart": "state/",
        "piece notes": "notes/",
        "share form": "share/",
    }.items():
        watch.get(name, piece + path)
    watch.post("correct a chord", f"{piece}correct/", action="chord", text="Eb7", beat=0)
    watch.get("piece as MIDI", f"{piece}chords.mid")
    shared = re.search(r"/p/[\w-]+/", member.post(f"{piece}share/", {"title": "Shared"}).text)
    assert shared
    watch.get("shared progression", shared[0])
    return piece


def composer(watch: Stopwatch, size: Size, piece: str, jobs: ClientConnection) -> None:
    member = watch.member
    watch.time("generate four takes", lambda: musician.compose(member, jobs, measures=size.take_bars))
    watch.time("write a song", lambda: musician.compose(member, jobs, form=size.form), _SLOW_REPEATS)
    watch.time("continue a piece", lambda: musician.compose(member, jobs, measures=size.take_bars, piece=id_of(piece)))
    state = musician.compose(member, jobs, measures=size.take_bars, bass=True, drums=True)
    take, revisions = state["take"]["url"], count(state["take"]["revision"])

    def transpose() -> None:
        form = {"action": "transpose", "semitones": 1, "revision": next(revisions)}
        member.post(f"{take}edit/", form).raise_for_status()

    def regenerate() -> None:
        started = member.post(f"{take}regenerate/", {"revision": member.get(take).json()["revision"]})
        musician.finish(member, started.json()["job"], jobs)

    watch.get("composer", state["url"])
    watch.get("history", "/compose/history/")
    watch.time("edit a take", transpose)
    watch.get("alternatives", f"{take}alternatives/?index=2")
    watch.time("regenerate", regenerate)
    for extension in ("mid", "musicxml", "txt", "wav"):
        watch.get(f"take as {extension}", f"{take}download.{extension}", _SLOW_REPEATS)


def melody(watch: Stopwatch, size: Size, jobs: ClientConnection) -> None:
    member, tune = watch.member, musician.tune(size.tune_bars)
    watch.time("upload a tune", lambda: musician.upload(member, tune), _SLOW_REPEATS)
    piece = musician.upload(member, tune)
    watch.get("melody editor", f"{piece}melody/")
    watch.time("harmonise", lambda: musician.harmonise(member, piece, jobs), _SLOW_REPEATS)
    take = id_of(musician.harmonise(member, piece, jobs)["take"]["url"])
    watch.get("clashes", f"/harmony/takes/{take}/")
    watch.get("a chord's moves", f"/harmony/takes/{take}/offers/?index=2")
    keys = iter(("D", "E", "F", "G", "A"))  # A sheet is kept once it is made.
    watch.time(
        "engrave a lead sheet",
        lambda: member.get(f"/sheet/engraved/?take={take}&in_key={next(keys)}").raise_for_status(),
        _SLOW_REPEATS,
    )
    watch.get("lead sheet again", f"/sheet/engraved/?take={take}&in_key=D")
    watch.get("play-along page", f"/practice/along/?take={take}")
    watch.get("play-along band", f"/practice/along/score/?take={take}&on=3")


def styles(watch: Stopwatch, piece: str) -> str:
    member, source = watch.member, f"piece:{id_of(piece)}"
    lesson = {"typed": "", "sources": source, "passages": json.dumps({source: [[2, 3]]})}
    watch.get("teaching form", "/styles/new/")
    watch.time("train a style", lambda: musician.teach(member, **lesson), _SLOW_REPEATS)
    style = musician.teach(member, **lesson)
    watch.time(
        "make a report", lambda: wait_for(lambda: "measuring" not in member.get(f"{style}report/").text, "it"), 1
    )
    for name, path in {
        "style page": "",
        "audition": "audition/",
        "report": "report/",
        "style file": "download/",
    }.items():
        watch.get(name, style + path)
    watch.get("compare over a piece", f"/gallery/compare/?a={id_of(style)}&piece={id_of(piece)}")
    return style


def practice(watch: Stopwatch, size: Size, piece: str, style: str) -> None:
    chords = list(map(to_harte, read_chart(musician.chart(size.song_bars)).chords[-128:]))
    watch.get("practice room", f"/practice/?style={id_of(style)}")
    watch.get("drill page", f"/practice/drill/?piece={id_of(piece)}")
    with watch.member.socket("/ws/practice/") as room:
        watch.time("socket: resume a session", lambda: ask(room, type="set", chords=chords, style=id_of(style)))
        watch.time("socket: type two chords", lambda: ask(room, type="play", text="Am E7"))
    with watch.member.socket("/ws/drill/") as drill:
        tokens, answer = map(str, count()), {"chord": "G:7", "notes": [55, 59, 65], "tonic": 0, "change": 1}
        watch.time("socket: open a drill", lambda: ask(drill, type="open", source={"piece": id_of(piece)}))
        watch.time(
            "socket: deal a round", lambda: ask(drill, type="round", order="fifths", seed=0, turn=1, lead_in=True)
        )
        watch.time("socket: judge a chord", lambda: ask(drill, type="answer", seconds=1, token=next(tokens), **answer))


def everything(member: Client, size: Size) -> dict[str, float]:
    watch = Stopwatch(member)
    piece = library(watch, size)
    with member.socket("/ws/jobs/") as jobs:
        composer(watch, size, piece, jobs)
        melody(watch, size, jobs)
    practice(watch, size, piece, styles(watch, piece))
    for name, path in {"home": "/", "gallery": "/gallery/", "profile": "/accounts/profile/"}.items():
        watch.get(name, path)
    watch.post("export an account", "/accounts/export/", _SLOW_REPEATS)
    return watch.figures


def run(args: argparse.Namespace) -> dict[str, Any]:
    with temporary_site() as site:
        site.wait_until_training_rests()
        site.stop()
        later_start = milliseconds(site.start) / 1000
        site.wait_until_training_rests()
        sizes = {name: everything(site.sign_up(), size) for name, size in SIZES.items()}
        peaks = {role: peak_mb(site.children(role)[0].pid) for role in ("web", "quick", "training")}
        peaks["supervisor"] = peak_mb(site.process.pid)
    return {
        "ms": {name: {size: figures[name] for size, figures in sizes.items()} for name in sizes["small"]},
        "later_start_seconds": later_start,
        "peak_mb": peaks | {"all": sum(peaks.values())},
    }
