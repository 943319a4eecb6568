"""A class of 30 presses Train at once, on a site with its default one training worker."""

import argparse
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from typing import Any

from benchmarks.live_site import Client, temporary_site
from benchmarks.musician import chart, finish, id_of, start_teaching, type_chords

STUDENTS, PIECES, BARS = 30, 20, 64


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--students", type=int, default=STUDENTS)


def wait(member: Client, form: dict[str, Any]) -> float:
    started = time.perf_counter()
    finish(member, start_teaching(member, **form)[1])
    return time.perf_counter() - started


def library(member: Client, student: int) -> dict[str, Any]:
    pieces = (type_chords(member, chart(BARS, student * PIECES + number)) for number in range(PIECES))
    return {"typed": "", "passages": "", "sources": [f"piece:{id_of(piece)}" for piece in pieces]}


def run(args: argparse.Namespace) -> dict[str, Any]:
    with temporary_site() as site, ThreadPoolExecutor(args.students) as pool:
        members = [site.sign_up() for _ in range(args.students)]
        forms: dict[str, list[dict[str, Any]]] = {
            "one passage each": [{} for _ in members],
            f"{PIECES} pieces each": [library(member, student) for student, member in enumerate(members)],
        }
        site.wait_until_training_rests()
        figures = {}
        for name, asked in forms.items():
            waits = list(pool.map(wait, members, asked))
            figures[name] = {"median_seconds": median(waits), "longest_seconds": max(waits)}
        return figures
