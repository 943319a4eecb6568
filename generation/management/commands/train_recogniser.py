from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from generation.corpus import load_corpus
from generation.management.base import ChordsiteCommand
from generation.ml.recognition.curriculum import songs_in, training_pools
from generation.ml.recognition.network import SHIPPED_WEIGHTS, save_weights
from generation.ml.recognition.tables import fit_tables
from generation.ml.recognition.top_line_training import top_line_examples, train_top_line
from generation.ml.recognition.training import train


class Command(ChordsiteCommand):
    help = "Rebuild the chord recogniser's weights from a data folder. An interrupted run goes on where it stopped."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("data", type=Path, help="a folder with the chord collections and pop909-cl")
        parser.add_argument("--out", type=Path, default=SHIPPED_WEIGHTS, help="default: the shipped weights")
        parser.add_argument("--steps", type=int, default=15_000)
        parser.add_argument("--passages", type=int, default=16_000, help="how many passages to render")
        parser.add_argument("--seed", type=int, default=0)
        parser.add_argument(
            "--tables",
            action="store_true",
            help="train no network, but print the code's fitted tables for the shipped one",
        )

    def handle(self, *, data: Path, out: Path, steps: int, passages: int, seed: int, tables: bool, **_: Any) -> None:
        tunes = load_corpus(data)
        if tables:
            for name, values in fit_tables(songs_in(data, tunes, "train"), tunes, passages // 50, seed).items():
                self.stdout.write(f"{name} = {values.tolist()}")
            return
        checkpoint = out.with_suffix(".checkpoint")
        out.parent.mkdir(parents=True, exist_ok=True)
        save_weights(train(training_pools(data, tunes, passages, seed), steps, checkpoint, seed), out)
        if examples := top_line_examples(data, tunes, passages // 3, seed):
            save_weights(train_top_line(examples, steps, seed), out.with_stem(f"{out.stem}-top-line"))
        checkpoint.unlink(missing_ok=True)
        self.stdout.write(f"Wrote {out}")
