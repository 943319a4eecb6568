"""A lone player's step beside the plain GPT: in the process, and through a real socket."""

import argparse
import asyncio
import json
import os
import time
from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random
from statistics import median
from typing import Any

import django
import msgspec
import torch
from websockets.asyncio.client import ClientConnection, connect

from benchmarks.live_site import Client, temporary_site
from benchmarks.musician import id_of, teach
from benchmarks.plain_gpt import PlainGPT
from benchmarks.style_cases import CASES
from benchmarks.timing import milliseconds
from generation.ml.adapters import Adapter
from generation.ml.styles.files import TrainedStyle
from generation.ml.weights import base_model
from generation.music.charts import read_chart
from generation.music.chords import Chord
from generation.music.harte import to_harte
from generation.music.voicing import voice_chord
from generation.practice.room import Room

CONTEXT = 32
LONG_SESSION = 2000
_REPLY_SECONDS = 10
_PHRASES = (
    CASES["reference"][0],
    "Dm7b5 G7b9 Cm6 Ab13 G7",
    "C G/B Am Em/G F C/E Dm7 G7sus4",
    "Cmaj7 C#dim7 Dm9 Db7 C6 A7#5",
)


def music(seed: int) -> Iterator[Chord]:
    """Endless phrases in random keys, so that no cache sees only a handful of chords."""
    rng, phrases = Random(seed), [read_chart(text) for text in _PHRASES]
    while True:
        yield from rng.choice(phrases).transposed(rng.randrange(12)).chords


def notes_of(chord: Chord) -> tuple[int, ...]:
    return voice_chord(chord).pitches


def in_process(adapter: Adapter) -> dict[str, float]:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "chordsite.settings")
    django.setup()
    from generation.practice.consumers.batching import take_steps
    from generation.practice.consumers.messages import PlayChord
    from generation.practice.consumers.room import step_for

    def step(room: Room, notes: Sequence[int], adapter: Adapter) -> bytes:
        """The consumer's own step, and its JSON."""
        return msgspec.json.encode(*take_steps([step_for(room, PlayChord(notes=list(notes)), adapter)]))

    chords, room = music(0), Room(base_model())
    session = [milliseconds(step, room, notes_of(next(chords)), adapter) for _ in range(LONG_SESSION)]
    fresh = (Room(base_model(), list(islice(chords, CONTEXT - 1))) for _ in range(200))
    return {
        "step_ms": median(milliseconds(step, room, notes_of(next(chords)), adapter) for room in fresh),
        "step_ms_at_chord_200": median(session[100:300]),
        "step_ms_at_chord_2000": median(session[-200:]),
    }


async def join(member: Client, style: int, chords: Iterator[Chord], context: int) -> ClientConnection:
    socket = await connect(**member.socket_options("/ws/practice/"), compression=None)
    await ask(socket, {"type": "set", "style": style, "chords": list(map(to_harte, islice(chords, context)))})
    return socket


async def ask(socket: ClientConnection, message: dict[str, Any]) -> float:
    """The round trip in milliseconds."""
    start = time.perf_counter()
    await socket.send(json.dumps(message))
    reply = json.loads(await asyncio.wait_for(socket.recv(), _REPLY_SECONDS))
    if reply["type"] != "state":
        raise RuntimeError(reply)
    return 1000 * (time.perf_counter() - start)


async def alone(member: Client, style: int) -> float:
    chords = music(1)
    async with await join(member, style, chords, CONTEXT) as socket:
        trips = [await ask(socket, {"type": "play", "notes": notes_of(next(chords))}) for _ in range(500)]
    return median(trips)


def run(args: argparse.Namespace) -> dict[str, Any]:
    torch.set_num_threads(1)
    with temporary_site() as site:
        member = site.sign_up()
        style = id_of(teach(member))
        site.wait_until_training_rests()
        file = member.get(f"/styles/{style}/download/").content
        plain = PlainGPT()
        baseline = median(milliseconds(plain.sample, CONTEXT) for _ in range(15))
        steps = in_process(TrainedStyle.from_bytes(file, base_model()).adapter())
        round_trip = asyncio.run(alone(member, style))
    return {
        "step_speedup": baseline / steps["step_ms"],
        "socket_speedup": baseline / round_trip,
        "plain_gpt_ms": baseline,
        "round_trip_ms": round_trip,
        **steps,
    }
