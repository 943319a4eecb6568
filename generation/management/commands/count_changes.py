"""Counts the table that the practice room names played chords with."""

from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from generation.corpus import load_corpus
from generation.management.base import ChordsiteCommand
from generation.music.chords import merge_repeats
from generation.music.playing.odds import TABLE, count_changes


class Command(ChordsiteCommand):
    help = "Count how often each chord follows two others in the training tunes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--data", type=Path, required=True, help="a folder that holds the public data")
        parser.add_argument("--out", type=Path, default=TABLE, help="the file to write")

    def handle(self, *args: Any, **options: Any) -> None:
        tunes = {tune.group: tune for tune in load_corpus(options["data"]) if tune.split == "train"}
        count_changes((merge_repeats(tune.progression.chords) for tune in tunes.values()), options["out"])
        self.stdout.write(f"Counted {len(tunes):,} tunes into {options['out']}.")
