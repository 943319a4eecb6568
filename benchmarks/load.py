"""A mixed load on one embedded site: members who practise, upload, generate, train and browse, all at once."""

import argparse
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from random import Random
from typing import Any, NamedTuple

import numpy as np
import psutil

from benchmarks import musician
from benchmarks.live_site import Client, LiveSite, temporary_site
from benchmarks.musician import ask
from benchmarks.timing import milliseconds

_MEMORY_SAMPLES = 10


def practising(member: Client) -> Iterator[object]:
    with member.socket("/ws/practice/") as socket:
        ask(socket, type="set", style=1)
        for seed in count():
            for chord in musician.chart(16, seed).split():
                yield ask(socket, type="play", text=chord)


def drilling(member: Client) -> Iterator[object]:
    answer = {"chord": "G:7", "notes": [55, 59, 65], "change": 1, "seconds": 1}
    with member.socket("/ws/drill/") as socket:
        ask(socket, type="open", source={"chords": "Dm7 G7 Cmaj7"})
        for number in count():
            yield ask(socket, type="answer", tonic=number % 12, token=str(number), **answer)


def uploading(member: Client) -> Iterator[object]:
    song = musician.song(96)
    while True:
        yield member.get(f"{musician.upload(member, song)}state/")


def generating(member: Client) -> Iterator[object]:
    with member.socket("/ws/jobs/") as socket:
        while True:
            yield musician.compose(member, socket)


def training(member: Client) -> Iterator[object]:
    while True:
        yield musician.teach(member)


def browsing(member: Client) -> Iterator[object]:
    while True:
        yield from map(member.get, ("/", "/gallery/", "/gallery/?chords=ii+V", "/styles/2/", "/library/"))


class Habit(NamedTuple):
    steps: Callable[[Client], Iterator[object]]
    members: int
    pause: float  # the mean seconds between a member's steps


HABITS = (
    Habit(practising, 30, 1),
    Habit(drilling, 10, 2),
    Habit(uploading, 3, 3),
    Habit(generating, 5, 3),
    Habit(training, 2, 15),
    Habit(browsing, 5, 2),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seconds", type=float, default=300)


def keep_on(habit: Habit, member: Client, end: float) -> tuple[list[float], Counter[int]]:
    """Each step's time, and the statuses of all responses. A refused form or a failed job raises."""
    statuses: Counter[int] = Counter()
    member.hooks["response"].append(lambda response, **_: statuses.update([response.status_code]))
    rng, steps, times = Random(member.username), habit.steps(member), []
    while time.monotonic() + (pause := rng.uniform(0, 2 * habit.pause)) < end:
        time.sleep(pause)
        times.append(milliseconds(next, steps))
    return times, statuses


def cpu_seconds(site: LiveSite) -> float:
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process(site.process.pid).children())


def run(args: argparse.Namespace) -> dict[str, Any]:
    with temporary_site() as site:
        members = [(habit, site.sign_up()) for habit in HABITS for _ in range(habit.members)]
        site.wait_until_training_rests()
        spent, end, memory = cpu_seconds(site), time.monotonic() + args.seconds, []
        with ThreadPoolExecutor(len(members)) as pool:
            running = [(habit, pool.submit(keep_on, habit, member, end)) for habit, member in members]
            for _ in range(_MEMORY_SAMPLES):
                time.sleep(args.seconds / _MEMORY_SAMPLES)
                memory.append(round(site.memory_mb()))
        cores, log = (cpu_seconds(site) - spent) / args.seconds, site.log
    steps = {}
    for habit in HABITS:
        times = [ms for each, member in running if each is habit for ms in member.result()[0]]
        steps[habit.steps.__name__] = {
            "steps": len(times),
            "median_ms": np.median(times),
            "p99_ms": np.percentile(times, 99),
        }
    statuses = sum((member.result()[1] for _, member in running), Counter[int]())
    return {
        "steps": steps,
        "responses": statuses.total(),
        "responses_5xx": sum(number for status, number in statuses.items() if status >= 500),
        "database_locked": log.count("database is locked"),
        "tracebacks": log.count("Traceback"),
        "cores_used": cores,
        "memory_mb": memory,
    }
