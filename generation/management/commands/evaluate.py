"""Score weights on tunes that they were not trained on."""

import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from generation.corpus import load_corpus
from generation.management.base import ChordsiteCommand
from generation.ml.training.evaluation import evaluate
from generation.ml.training.scoring import scored_pieces
from generation.ml.weights import BASE_WEIGHTS, load_model

_COLUMNS = {"loss": 3, "perplexity": 2, "hits@1": 1, "hits@3": 1, "hits@5": 1, "calibration error": 1}


class Command(ChordsiteCommand):
    help = "Score next-chord prediction beside two counting baselines."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("data", type=Path, help="the folder of corpora")
        parser.add_argument("--weights", type=Path, default=BASE_WEIGHTS, help="the shipped weights by default")
        parser.add_argument("--split", choices=("test", "validation"), default="test")
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, **options: Any) -> None:
        model, corpus, split = load_model(options["weights"]), load_corpus(options["data"]), options["split"]
        held_out = [tune for tune in corpus if tune.split == split]
        if not scored_pieces(held_out):
            raise CommandError(f"{options['data']} has no tunes in its {split} split.")
        if model.trained_on == "all":
            self.stderr.write(
                "These weights were trained on every split, so the model's figures are not held-out ones."
            )
        figures = evaluate(model, [tune for tune in corpus if tune.split == "train"], held_out)
        if options["json"]:
            self.stdout.write(json.dumps({"split": split, "trained_on": model.trained_on, "figures": figures}))
            return
        self.stdout.write(f"{len(held_out):,} pieces of the {split} split. Hits and calibration error are in percent.")
        for subset, systems in figures.items():
            title = f"{subset} ({systems['model']['chords']:,} chords)"
            self.stdout.write(f"\n{title:30}" + "".join(f"  {name:>6}" for name in _COLUMNS))
            for system, row in systems.items():
                cells = (f"  {row[name]:{max(6, len(name))}.{digits}f}" for name, digits in _COLUMNS.items())
                self.stdout.write(f"  {system:28}{''.join(cells)}")
