"""What a member does on a live site, through the same requests and sockets as the pages. Tests share these."""

import io
import json
import re
from dataclasses import asdict
from random import Random
from typing import Any

import mido
import requests
from websockets.sync.client import ClientConnection

from benchmarks.live_site import PATIENCE_SECONDS, Client
from generation.music.arrangement import Arrangement
from generation.music.briefs import Brief
from generation.music.charts import read_chart
from generation.music.export.midi import to_midi

PHRASES = ("C Am F G", "Dm7 G7 Cmaj7 A7", "F Fm C C7", "Am Dm E Am", "Em7 A7 Dm7 G7", "F G Em Am")
LESSON = "Fmaj7 Em7 Dm7 C Am F#m7b5 Dm7b5/F Em7 Am"
LESSON_TARGET = [5, 6]


def chart(bars: int, seed: int = 0) -> str:
    return " ".join(Random(seed).choices(PHRASES, k=bars // 4))


def song(bars: int, seed: int = 0) -> bytes:
    """A MIDI file of piano, bass and drums, with no chord names in it."""
    band = Arrangement("pop", "high", bass=True, drums=True)
    return to_midi(read_chart(chart(bars, seed)), band, markers=False)


def tune(bars: int, seed: int = 0) -> bytes:
    """A MIDI file of a melody alone, which wanders over the notes of `chart`'s chords."""
    rng, track = Random(seed), mido.MidiTrack()
    for chord in read_chart(chart(bars, seed)).chords:
        for beats in rng.choice(((1, 1, 2), (1.5, 0.5, 1, 1), (2, 1, 0.5, 0.5))):
            pitch = 60 + (chord.root.pitch_class + rng.choice(sorted(chord.intervals))) % 12
            track += [mido.Message("note_on", note=pitch), mido.Message("note_off", note=pitch, time=int(480 * beats))]
    mido.MidiFile(tracks=[track]).save(file=(file := io.BytesIO()))
    return file.getvalue()


def path_of(response: requests.Response) -> str:
    """The page that a form has led to."""
    response.raise_for_status()
    if not (response.history or response.is_redirect):
        raise RuntimeError(f"The form was refused:\n{response.text}")
    return response.headers["Location"] if response.is_redirect else response.request.path_url


def id_of(path: str) -> int:
    return int(path.strip("/").split("/")[-1])


def job_on(page: requests.Response) -> int | None:
    """The job that a page is waiting for."""
    waiting = re.search(r'data-job="(\d+)"', page.text)
    return int(waiting[1]) if waiting else None


def ask(socket: ClientConnection, **message: Any) -> dict[str, Any]:
    socket.send(json.dumps({"id": 1, **message}))
    reply: dict[str, Any] = json.loads(socket.recv(PATIENCE_SECONDS))
    if reply["type"] == "error":
        raise RuntimeError(reply["message"])
    return reply


def finish(member: Client, job: int | None, socket: ClientConnection | None = None) -> None:
    if job and (status := member.follow(job, socket))["state"] != "done":
        raise RuntimeError(f"The job did not finish: {status}")


def upload(member: Client, content: bytes, name: str = "song.mid") -> str:
    """Upload a file, wait until it is read, and return the piece's path."""
    page = member.post("/library/upload/", files={"files": (name, content)})
    finish(member, job_on(page))
    return path_of(page)


def type_chords(member: Client, text: str) -> str:
    return path_of(member.post("/library/type/", {"text": text}, allow_redirects=False))


def start_composing(member: Client, **settings: Any) -> dict[str, Any]:
    form = asdict(Brief()) | {"tonic": "C", "mode": "major", "seed": None}
    response = member.post("/compose/generate/", form | settings)
    response.raise_for_status()
    return dict(response.json())


def compose(member: Client, socket: ClientConnection | None = None, **settings: Any) -> dict[str, Any]:
    """Generate, wait, and return the composition as the editor gets it."""
    started = start_composing(member, **settings)
    finish(member, started["job"], socket)
    return dict(member.get(f"{started['url']}state/").json())


def harmonise(member: Client, piece: str, socket: ClientConnection | None = None, **settings: Any) -> dict[str, Any]:
    """Harmonise, wait, and return the composition as the editor gets it."""
    form = {"source": "melody", "distance": 35, "takes": 4} | settings
    composition = path_of(member.post(f"/harmony/pieces/{id_of(piece)}/", form, allow_redirects=False))
    state = member.get(f"{composition}state/").json()
    if not state["takes"]:
        finish(member, state["job"]["id"], socket)
        state = member.get(f"{composition}state/").json()
    return dict(state)


def start_teaching(member: Client, name: str = "Half-diminished", **form: Any) -> tuple[str, int | None]:
    lesson = {"typed": LESSON, "passages": json.dumps({"typed": [LESSON_TARGET]})}
    page = member.post("/styles/new/", {"name": name, "strategy": "generated", "depth": 4, "seed": 0} | lesson | form)
    return path_of(page), job_on(page)


def teach(member: Client, name: str = "Half-diminished", **form: Any) -> str:
    style, job = start_teaching(member, name, **form)
    finish(member, job)
    return style


def drill(member: Client, chords: str = "Dm7 G7 Cmaj7") -> None:
    """Answer one change of a drill rightly."""
    with member.socket("/ws/drill/") as socket:
        ask(socket, type="open", source={"chords": chords})
        answer = {"chord": "G:7", "notes": [55, 59, 62, 65], "tonic": 0, "change": 1, "seconds": 1.5, "token": "first"}
        ask(socket, type="answer", **answer)


def make_one_of_each(member: Client) -> None:
    piece = upload(member, song(8), "Première 🎹.mid")
    member.post(f"{piece}correct/", {"action": "chord", "text": "Eb7", "beat": 0}).raise_for_status()
    type_chords(member, "| Dm7b5 G7b9 | Cm6 |")
    compose(member, piece=id_of(piece), style=id_of(teach(member)), takes=2, seed=1)
    drill(member)
