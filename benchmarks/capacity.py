"""Many players in the room at once, a chord a second each, on one web process with the default rate limits.

Half play in 20 styles. Each has a progression of their own, and has played 32 chords before the clock starts.
"""

import argparse
import asyncio
import json
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

import numpy as np
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed

from benchmarks.live_site import CHORDSITE, Client, LiveSite
from benchmarks.musician import LESSON, id_of, path_of
from generation.music.charts import read_chart
from generation.music.chords import Chord, merge_repeats
from generation.music.harte import to_harte
from generation.music.voicing import voice_progression

STYLES = 20
_CONTEXT = 32
_REPLY_SECONDS = 10
# 0.1.0 falls behind past about 200 players, and a queue would hide its cost.
_MOST_OLD_PLAYERS = 150
_PHRASES = """
    C G Am F, C G/B Am Em/G F C/E Dm7 G7sus4, Am F C G, F G Em Am, C E7 Am C7 F Fm, Cadd9 Em7 Fmaj7 Gsus4 G,
    C Bb F C, Am G F E7, Am Am/G D/F# F, C Ab Bb C, Dm7 G7 Cmaj7 A7, Cmaj7 C#dim7 Dm9 Db7 C6 A7#5,
    Dm7b5 G7b9 Cm6 Ab13 G7, Em7 A7 Dm7 G7, Fmaj7 Fm7 Bb7 Cmaj7, Gm7 C7 Fmaj7 Bb9, F#m7b5 B7 Em7 Eb7 Dm9 G13,
    Cmaj7 Eb7 Abmaj7 B7 Emaj7 G7, C7 F7 C7 G7 F7 C7, Fmaj9 E7#9 Am9 Gm9 C13, Dm9 F/G Cmaj9 Am11, C F/C C G/D C/E F,
    Cm Fm Bb Eb Ab Ddim G, Am Dm E Am, C D7 G G7, Csus2 G/B Am7 Fadd9, Cm7 F7 Bbmaj7 Ebmaj7 Am7b5 D7 Gm6, C Em Gm A7
"""


class Player(NamedTuple):
    socket: ClientConnection
    voicings: list[tuple[int, ...]]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--players", type=int, default=600)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--against", type=Path, metavar="CHECKOUT", help="a checkout of 0.1.0, to measure as well")


def song(rng: Random, phrases: Sequence[list[Chord]]) -> Iterator[Chord]:
    """Sections of phrases chosen at random, in a random key that sometimes changes."""
    key = rng.randrange(12)
    while True:
        key += rng.choice((0, 0, 0, 0, 2, 5, 7, 3))
        for phrase in rng.sample(phrases, 2) * rng.randint(1, 2):
            yield from (chord.transposed(key) for chord in phrase)


async def ask(socket: ClientConnection, message: dict[str, Any]) -> dict[str, Any]:
    await socket.send(json.dumps(message))
    async with asyncio.timeout(_REPLY_SECONDS):
        return dict(json.loads(await socket.recv()))


async def join(member: Client, style: int | None, chords: list[Chord]) -> Player:
    socket = await connect(**member.socket_options("/ws/practice/"), compression=None)
    reply = await ask(socket, {"type": "set", "style": style, "chords": list(map(to_harte, chords[:_CONTEXT]))})
    if reply["type"] != "state":
        raise RuntimeError(reply)
    return Player(socket, [voicing.pitches for voicing in voice_progression(chords[_CONTEXT:]) if voicing])


async def keep_playing(player: Player, start: float, rng: Random) -> list[float]:
    """Milliseconds from when each chord was due to its reply. One that is refused or never comes is left out."""
    trips, phase = [], rng.random()
    with suppress(TimeoutError, ConnectionClosed):
        for second, notes in enumerate(player.voicings):
            due = start + second + phase + rng.gauss(0, 0.05)
            await asyncio.sleep(due - time.monotonic())
            if (await ask(player.socket, {"type": "play", "notes": notes}))["type"] == "state":
                trips.append(1000 * (time.monotonic() - due))
    return trips


async def crowd(site: LiveSite, owners: list[tuple[Client, int]], count: int, seconds: int) -> dict[str, Any]:
    rng, phrases, players = Random(0), [read_chart(text).chords for text in _PHRASES.split(",")], []
    (web,) = site.children("web")
    before = web.memory_info().rss
    for number in range(count):
        member, style = owners[number // 2 % len(owners)]
        chords = merge_repeats(islice(song(rng, phrases), 2 * (_CONTEXT + seconds)))[: _CONTEXT + seconds]
        players.append(await join(member, style if number % 2 else None, chords))
    spent, start = sum(web.cpu_times()[:2]), time.monotonic() + 0.5
    played = await asyncio.gather(*(keep_playing(player, start, rng) for player in players))
    spent, memory = sum(web.cpu_times()[:2]) - spent, web.memory_info().rss - before
    await asyncio.gather(*(player.socket.close() for player in players))
    trips = [trip for each in played for trip in each]
    return {
        "players": count,
        "p99_ms": float(np.percentile(trips, 99)),
        "lost_replies": count * seconds - len(trips),
        "cpu_ms_a_step": 1000 * spent / len(trips),
        "median_ms": float(np.median(trips)),
        "mb_a_player": memory / 2**20 / count,
    }


def measure(program: Sequence[str], players: int, seconds: int, **env: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory(prefix="chordsite-") as name:
        folder = Path(name)
        site = LiveSite(folder / "data", env={"CHORDSITE_RATE_LIMITS": "on", **env}, program=program)
        (folder / "lesson.txt").write_text(LESSON)
        site.command("finetune", "lesson.txt", "--target", "F#m7b5 Dm7b5/F", "--out", "pair").check_returncode()
        file = {"file": ("Pair", (folder / "pair").read_bytes())}
        with site:
            # Each upload is a style of its own, which the server loads and holds apart.
            members = [site.sign_up() for _ in range(min(STYLES, (players + 1) // 2))]
            uploads = (member.post("/styles/upload/", files=file, allow_redirects=False) for member in members)
            owners = list(zip(members, (id_of(path_of(upload)) for upload in uploads), strict=True))
            site.wait_until_training_rests()
            return asyncio.run(crowd(site, owners, players, seconds))


def run(args: argparse.Namespace) -> dict[str, Any]:
    figures = measure(CHORDSITE, args.players, args.seconds)
    if args.against:
        checkout = args.against.resolve()
        program, players = (sys.executable, str(checkout / "manage.py")), min(args.players, _MOST_OLD_PLAYERS)
        old = measure(program, players, args.seconds, PYTHONPATH=str(checkout), PYTHONDONTWRITEBYTECODE="1")
        figures |= {"against": old, "cpu_share": figures["cpu_ms_a_step"] / old["cpu_ms_a_step"]}
    return figures
