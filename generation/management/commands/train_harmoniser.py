from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from generation.corpus import load_corpus
from generation.management.arguments import between
from generation.management.base import ChordsiteCommand
from generation.ml.harmonising.examples import MelodyWindows
from generation.ml.harmonising.hearing import SHIPPED_WEIGHTS, save_networks
from generation.ml.harmonising.training import train


class Command(ChordsiteCommand):
    help = "Rebuild the melody networks' weights from a data folder. An interrupted run goes on where it stopped."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("data", type=Path, help="a folder with collections that have melodies")
        add("--out", type=Path, default=SHIPPED_WEIGHTS, help="default: the shipped weights")
        add("--networks", type=between(1, 16), default=3, help="how many to train, whose answers are averaged")
        add("--steps", type=between(1, 10**6), default=3500, help="for each")
        add("--seed", type=between(0, 2**31), default=0, help="of the first; each later one takes the next")
        add("--half", action="store_true", help="use bfloat16, which is quicker on a processor that has it")

    def handle(self, *, data: Path, out: Path, networks: int, steps: int, seed: int, half: bool, **_: Any) -> None:
        windows = MelodyWindows([tune for tune in load_corpus(data) if tune.split == "train"])
        checkpoints = {each: out.with_suffix(f".{each}.checkpoint") for each in range(seed, seed + networks)}
        out.parent.mkdir(parents=True, exist_ok=True)
        save_networks([train(windows, steps, path, each, half) for each, path in checkpoints.items()], out, "train")
        for path in checkpoints.values():
            path.unlink(missing_ok=True)
        self.stdout.write(f"Wrote {out}")
