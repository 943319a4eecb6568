"""Train a personal style."""

import json
import time
from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path
from typing import Any

from generation.management.arguments import between
from generation.management.base import ChordsiteCommand, describe
from generation.ml.recognition.files import analyze_path
from generation.ml.styles.novelty import surprising_passages
from generation.ml.styles.recipe import MAX_DEPTH, STRATEGIES, Recipe, Target, find_target
from generation.ml.styles.training import train_style
from generation.ml.weights import base_model, save_model, write_file
from generation.music.charts import interpret_chart
from generation.music.errors import MusicError
from generation.music.progression import Progression
from generation.music.symbols import to_symbol


class Command(ChordsiteCommand):
    help = "Train a style on MIDI files or charts, for the --style option of the other commands."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("files", nargs="+", type=Path, metavar="FILE", help="a MIDI file or a chart")
        add("--target", action="append", default=[], metavar="PROGRESSION", help="a passage of the piece to teach")
        add("--strategy", choices=STRATEGIES, default=Recipe.strategy, help="how a target is taught")
        add("--depth", type=between(1, MAX_DEPTH), default=Recipe.depth, help="of the generated lead-ins")
        add("--seed", type=between(0, 2**32), default=0, metavar="S")
        add("--full", action="store_true", help="tune every weight with the plain loss instead, for comparison")
        add("--out", type=Path, required=True, metavar="STYLE.safetensors")
        add("--json", action="store_true", help="print what was trained as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        started = time.perf_counter()
        pieces = tuple(map(_read_piece, options["files"]))
        targets = tuple(self._target(pieces, text) for text in options["target"])
        recipe = Recipe(pieces, targets, options["strategy"], options["depth"], options["seed"])
        model, out = base_model(), options["out"]
        if options["full"]:
            from generation.ml.styles.full import train_fully

            save_model(train_fully(model, recipe), out, model.trained_on)
        else:
            write_file(out, train_style(model, recipe).to_bytes())

        def symbols(target: Target) -> str:
            return " ".join(map(to_symbol, recipe.around(target)[1]))

        strategy = recipe.strategy if recipe.taught else "raw"
        taught, seconds = list(map(symbols, recipe.taught)), time.perf_counter() - started
        if options["json"]:
            self.stdout.write(
                json.dumps({"file": str(out), "strategy": strategy, "targets": taught, "seconds": seconds})
            )
            return
        self.stdout.write(f"Taught {', '.join(taught) or 'the overall manner'} in {seconds:.1f} s. Wrote {out}.")
        if not taught and (surprises := surprising_passages(model, pieces[0])):
            offers = (f'--target "{symbols(Target(0, first, last))}"' for first, last, _ in surprises)
            self.stdout.write(f"To teach one of its most surprising passages, add {' or '.join(offers)}.")

    def _target(self, pieces: tuple[Progression, ...], text: str) -> Target:
        progression, notes = interpret_chart(text, pieces[0].key)
        for note in notes:
            self.stderr.write(note, str)
        return find_target(pieces, progression.chords)


def _read_piece(path: Path) -> Progression:
    try:
        return replace(analyze_path(path).progression, title="")
    except MusicError as error:
        raise MusicError(f"{path}: {describe(error)}") from None
