"""The practice step beside the plain GPT: in the process, through a real socket, and with 200 players at once."""

import argparse
import asyncio
import json
import time
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from random import Random
from statistics import median
from typing import Any

import numpy as np
import torch
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed

from benchmarks.live_site import Client, LiveSite, temporary_site
from benchmarks.musician import id_of, path_of, start_teaching, teach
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
from generation.practice.presenters.room import describe_readings, describe_room
from generation.practice.room import Room

CONTEXT = 32
LONG_SESSION = 2000
SOCKETS, STYLES = 200, 20
_LOAD_SECONDS = 10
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


def step(room: Room, notes: Sequence[int], adapter: Adapter) -> str:
    """All that a played chord costs: naming it, the key, six ideas with voicings and reasons, and the JSON."""
    readings = room.readings(notes, adapter, after_rootless=False)
    room.add(readings[0].chord, notes)
    return json.dumps([describe_room(room, adapter, renamed=2, guitar=False), describe_readings(room, readings)])


def in_process(adapter: Adapter) -> dict[str, float]:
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


async def keep_playing(socket: ClientConnection, chords: Iterator[Chord], rng: Random) -> list[float]:
    """A chord at some moment of each second. A reply that is refused, late or lost ends the playing."""
    start, trips = time.monotonic(), []
    for second in range(_LOAD_SECONDS):
        await asyncio.sleep(start + second + rng.random() - time.monotonic())
        try:
            trips.append(await ask(socket, {"type": "play", "notes": notes_of(next(chords))}))
        except (TimeoutError, ConnectionClosed, RuntimeError):
            break
    return trips


async def load(players: list[tuple[ClientConnection, Iterator[Chord]]]) -> dict[str, float]:
    rng = Random(0)
    played = await asyncio.gather(*(keep_playing(socket, chords, rng) for socket, chords in players))
    trips = [trip for trips in played for trip in trips]
    lost = len(players) * _LOAD_SECONDS - len(trips)
    return {"median_ms": median(trips), "p99_ms": float(np.percentile(trips, 99)), "lost_replies": lost}


async def crowd(site: LiveSite, owners: list[tuple[Client, int]]) -> dict[str, Any]:
    (web,) = site.children("web")
    before, players = web.memory_info().rss, []
    for seed, (member, style) in enumerate(islice(cycle(owners), SOCKETS)):
        chords = music(seed)
        # Long enough to fill the model's cache, which is when a session is largest.
        players.append((await join(member, style, chords, 128), chords))
    quiet = await load(players)
    megabytes = (web.memory_info().rss - before) / 2**20 / SOCKETS
    for member, _ in owners:
        start_teaching(member)
    (trainer,) = site.children("training")
    spent = trainer.cpu_times().user
    training = await load(players)
    training["trainer_cpu_seconds"] = trainer.cpu_times().user - spent
    await asyncio.gather(*(socket.close() for socket, _ in players))
    return {"load": quiet, "load_while_training": training, "mb_a_session": megabytes}


def upload_style(member: Client, file: bytes) -> int:
    return id_of(path_of(member.post("/styles/upload/", files={"file": ("Pair", file)}, allow_redirects=False)))


def run(args: argparse.Namespace) -> dict[str, Any]:
    torch.set_num_threads(1)
    with temporary_site() as site:
        members = [site.sign_up() for _ in range(STYLES)]
        first = id_of(teach(members[0]))
        site.wait_until_training_rests()
        # Each upload is a style of its own, which the server loads and holds apart.
        file = members[0].get(f"/styles/{first}/download/").content
        owners = [(member, upload_style(member, file)) for member in members]
        site.wait_until_training_rests()

        plain = PlainGPT()
        baseline = median(milliseconds(plain.sample, CONTEXT) for _ in range(15))
        steps = in_process(TrainedStyle.from_bytes(file, base_model()).adapter())
        round_trip = asyncio.run(alone(*owners[0]))
        crowded = asyncio.run(crowd(site, owners))
    return {
        "step_speedup": baseline / steps["step_ms"],
        "socket_speedup": baseline / round_trip,
        "lost_replies": crowded["load"]["lost_replies"] + crowded["load_while_training"]["lost_replies"],
        "plain_gpt_ms": baseline,
        "round_trip_ms": round_trip,
        **steps,
        **crowded,
    }
