"""Rank the chords that could come next."""

import json
from argparse import ArgumentParser
from itertools import accumulate
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError

from generation.management.arguments import between
from generation.management.base import ChordsiteCommand, describe, standard_input
from generation.ml.ranking import Suggestion
from generation.ml.styles.files import STRENGTHS
from generation.ml.styles.opening import open_style
from generation.ml.suggesting import suggest
from generation.music.charts import interpret_chart
from generation.music.errors import MusicError
from generation.music.harte import to_harte
from generation.music.keyfinding import find_key
from generation.music.keys import Key
from generation.music.numerals import to_numeral
from generation.music.progression import Progression
from generation.music.prompts import GENRES, Prompt
from generation.music.symbols import to_symbol

MAX_TOP = 500


class Command(ChordsiteCommand):
    help = "Suggest the next chord. With no progression, read one a line from standard input."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("progression", nargs="*", help='chords in any spelling, such as "Dm7 G7"; numerals need --key')
        add("--top", type=between(1, MAX_TOP), default=8, metavar="N", help="how many chords to list")
        add("--each", action="store_true", help="a list after every chord, not only the last")
        add("--before", action="store_true", help="what tends to come before the chords instead")
        add("--key", help='such as "Eb major"')
        add("--genre", type=str.lower, choices=GENRES)
        add("--style", type=Path, metavar="FILE", help="a style, as finetune writes it")
        add("--strength", choices=STRENGTHS, default="normal", help="of the style")
        add("--json", action="store_true", help="print a line of JSON for each progression")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["before"] and options["each"]:
            raise CommandError("--before gives one list, so it cannot be used with --each.")
        self.options = options
        self.key = Key.parse(options["key"]) if options["key"] else None
        self.model, self.adapter = open_style(options["style"], STRENGTHS[options["strength"]])
        typed = [" ".join(options["progression"])] if options["progression"] else None
        failures = []
        for number, text in enumerate(typed or standard_input(), 1):
            try:
                self._answer(text)
            except MusicError as error:
                failure = describe(error) if typed else f"Line {number}: {describe(error)}"
                # A blank line gets its answer, so that input and output stay in step, but fails nothing.
                if typed or text.strip():
                    failures.append(failure)
                if options["json"] or not typed:
                    self.stdout.write(json.dumps({"error": describe(error)}) if options["json"] else failure)
            self.stdout.flush()
        if failures:
            raise CommandError(failures[0] + (f" ({len(failures)} lines failed.)" if len(failures) > 1 else ""))

    def _answer(self, text: str) -> None:
        options = self.options
        progression, notes = interpret_chart(text, self.key)
        for note in notes:
            self.stderr.write(note, str)
        lists = suggest(
            self.model,
            progression.chords,
            options["top"],
            prompt=Prompt(progression.key, genre=options["genre"]),
            adapter=self.adapter,
            each=options["each"],
            backwards=options["before"],
        )
        if options["each"]:
            # A rest changes nothing, and nothing has been heard before the first chord.
            after = [[], *lists]
            lists = [after[heard] for heard in accumulate(bool(span.chord) for span in progression.spans)]
        # The key that is found only spells the answer: the model is told a key only if the user gave one.
        key = progression.key or find_key(progression.chords)
        self.stdout.write(_as_json(progression, lists, key) if options["json"] else _as_text(progression, lists, key))


def _as_json(progression: Progression, lists: list[list[Suggestion]], key: Key) -> str:
    ranked = [[{"harte": to_harte(key.spell(chord)), "probability": p} for chord, p in each] for each in lists]
    return json.dumps({"chords": [to_harte(span.chord) for span in progression.spans], "next": ranked})


def _as_text(progression: Progression, lists: list[list[Suggestion]], key: Key) -> str:
    symbols = [to_symbol(span.chord) for span in progression.spans]
    lines = []
    for heard, suggestions in enumerate(lists, len(symbols) - len(lists) + 1):
        lines.append(f"{'… ' * (heard > 8)}{' '.join(symbols[max(0, heard - 8) : heard])}  (in {key})")
        for chord, probability in suggestions:
            lines.append(f"  {probability:6.1%}  {to_symbol(key.spell(chord)):14} {to_numeral(chord, key)}")
    return "\n".join(lines)
