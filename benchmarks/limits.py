"""Every route on the largest things that it takes: what it costs the web process, and how long another player waits.

The routes come from the routing table, so a new one is measured without being named here.
"""

import argparse
import io
import os
import re
import threading
from collections.abc import Callable, Iterator
from functools import partial
from itertools import cycle
from random import Random
from typing import Any, NamedTuple

import django
import mido
import requests

from benchmarks import musician
from benchmarks.live_site import PASSWORD, Client, LiveSite, temporary_site
from benchmarks.musician import ask, id_of
from benchmarks.timing import milliseconds, peak_mb
from generation.music import arrangement, song_forms
from generation.music.charts import budgets, limits
from generation.music.midi.events import MAX_NOTES

_CHORDS = [root + kind for root in "CDEFGAB" for kind in ("", "m7", "maj9", "7b9", "m7b5")]
_WORST_SHOWN = 12
_EXTENSIONS = ("mid", "musicxml", "txt")


class Cost(NamedTuple):
    status: int
    cpu_ms: float
    added_mb: float
    player_waited_ms: float


def chart(bars: int, a_bar: int) -> str:
    rng = Random(bars)
    return "\n".join(
        "| " + " | ".join(" ".join(rng.sample(_CHORDS, a_bar)) for _ in range(4)) for _ in range(bars // 4)
    )


def densest_midi() -> bytes:
    rng, track = Random(0), mido.MidiTrack()
    for _ in range(MAX_NOTES // 4):
        root = rng.randrange(48, 60)
        notes = [root, root + 4, root + 7, root + 16]
        track.extend(mido.Message("note_on", note=note) for note in notes)
        track.extend(mido.Message("note_off", note=note, time=0 if n else 120) for n, note in enumerate(notes))
    mido.MidiFile(tracks=[track]).save(file=(file := io.BytesIO()))
    return file.getvalue()


def routes() -> list[str]:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "chordsite.settings")
    django.setup()
    from generation.urls import urlpatterns

    return [f"/{route.pattern}" for feature in urlpatterns for route in feature.url_patterns]


def filled(route: str, prefixes: dict[str, str]) -> Iterator[str]:
    """The route's addresses for the things whose paths start as it does."""
    for prefix, path in prefixes.items():
        if route.startswith(prefix):
            addresses = (re.sub("<[a-z:]*extension>", end, route.replace(prefix, path)) for end in _EXTENSIONS)
            yield from {address: None for address in addresses if "<" not in address}


def largest_requests(member: Client) -> Iterator[tuple[str, Callable[[], requests.Response]]]:
    def get(address: str) -> Callable[[], requests.Response]:
        return partial(member.get, address, headers={"Accept": "application/json"})

    table = routes()
    plain = [route for route in table if "<" not in route and "^" not in route and not route.endswith("woff2")]
    reharmonising = {"source": "chords", "distance": 50, "takes": 8}
    files = {
        "the longest chart": ("a.txt", chart(limits.MAX_BARS, limits.MAX_CHORDS // limits.MAX_BARS).encode()),
        "the longest with a band": ("b.txt", chart(arrangement.MAX_BAND_BARS, 4).encode()),
        "the densest MIDI": ("c.mid", densest_midi()),
    }
    for name, (filename, content) in files.items():
        piece = musician.upload(member, content, filename)
        yield f"sharing {name}", partial(member.post, f"{piece}share/", {"title": "Shared"})
        link = re.findall(r"/p/([\w-]+)/", member.get(f"{piece}share/").text)
        things = {
            "/library/<int:pk>/": piece,
            "/harmony/pieces/<int:pk>/": f"/harmony/pieces/{id_of(piece)}/",
            "/p/<slug:token>/": f"/p/{''.join(link[:1])}/",
        }
        for route in table:
            yield from ((f"{address} on {name}", get(address)) for address in filled(route, things))
        for route in plain:
            yield f"{route} on {name}", get(f"{route}?piece={id_of(piece)}&source=piece:{id_of(piece)}&a=1&b=2")
        yield f"harmonising {name}", partial(member.post, things["/harmony/pieces/<int:pk>/"], reharmonising)
        correction = {"action": "chord", "text": "Eb7", "beat": 0}
        yield f"correcting {name}", partial(member.post, f"{piece}correct/", correction)

    composition = musician.compose(member, measures=song_forms.MAX_BARS, energy="high", bass=True, drums=True, takes=8)
    things = {"/compose/<int:pk>/": composition["url"], "/compose/takes/<int:pk>/": composition["take"]["url"]}
    things["/harmony/takes/<int:pk>/"] = f"/harmony/takes/{composition['take']['id']}/"
    for route in table:
        yield from ((f"{address} on the longest take", get(f"{address}?index=2")) for address in filled(route, things))

    loop = " ".join(Random(0).sample(_CHORDS, 16))
    for name, repeats in {"at": budgets.TYPED.bars // 16, "past": limits.MAX_REPEATS}.items():
        for route in plain:
            typed = f"|: {loop.replace(' ', ' | ')} :| x{repeats}"
            yield f"{route} typed {name} the limit", partial(member.get, route, params={"chords": typed, "a": "1"})
    yield "the longest paste", partial(member.post, "/library/type/", {"text": chart(budgets.PASTE.bars, 2)})
    yield "exporting the account", partial(member.post, "/accounts/export/")
    yield "deleting the account", partial(member.post, "/accounts/delete/", {"password": PASSWORD})


def cost_of(site: LiveSite, request: Callable[[], requests.Response], play: Callable[[], object]) -> Cost:
    (web,), done = site.children("web"), threading.Event()
    memory, spent = [web.memory_info().rss], sum(web.cpu_times()[:2])
    waits = [0.0]

    def keep_playing() -> None:
        while not done.wait(0.02):
            waits.append(milliseconds(play))
            memory.append(web.memory_info().rss)

    player = threading.Thread(target=keep_playing)
    player.start()
    status = request().status_code
    done.set()
    player.join()
    return Cost(status, 1000 * (sum(web.cpu_times()[:2]) - spent), (max(memory) - memory[0]) / 2**20, max(waits))


def run(args: argparse.Namespace) -> dict[str, Any]:
    with temporary_site() as site:
        site.wait_until_training_rests()
        chords = cycle(musician.chart(64).split())
        with site.sign_up().socket("/ws/practice/") as socket:

            def play() -> None:
                ask(socket, type="set", chords=[])
                ask(socket, type="play", text=next(chords))

            costs = {name: cost_of(site, request, play) for name, request in largest_requests(site.sign_up())}
        peaks = {role: peak_mb(site.children(role)[0].pid) for role in ("web", "quick", "training")}
    costs = {name: cost for name, cost in costs.items() if cost.status != 405}
    worst = sorted(costs, key=lambda name: -costs[name].cpu_ms)[:_WORST_SHOWN]
    return {
        "requests": len(costs),
        "server_errors": [name for name, cost in costs.items() if cost.status >= 500],
        "most_added_mb": max(cost.added_mb for cost in costs.values()),
        "longest_player_wait_ms": max(cost.player_waited_ms for cost in costs.values()),
        "costliest": {name: costs[name]._asdict() for name in worst},
        "peak_mb": peaks,
    }
