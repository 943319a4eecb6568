"""The practice room's loop in a terminal."""

import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError
from django.utils.termcolors import colorize

from generation.management.base import ChordsiteCommand, standard_input
from generation.ml.styles.files import STRENGTHS
from generation.ml.styles.opening import open_style
from generation.music.chords import Chord
from generation.music.errors import MusicError
from generation.music.keys import Key
from generation.music.numerals import to_numeral
from generation.music.symbols import to_symbol
from generation.practice.room import Room, VoicedIdea, next_ideas

HELP = """Type a chord (Dm7), a numeral (V7/V), several of them, or a suggestion's number.
Other words: undo, clear, key Eb major, key auto, strength hint|light|normal|strong|insist, help, quit."""
_COLOURS = {"high": "green", "medium": "yellow", "low": "red"}
_BAR_WIDTH = 20
_CHORDS_SHOWN = 12


class Command(ChordsiteCommand):
    help = "Play chord by chord in the terminal, with the next chords coloured by confidence."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--style", type=Path, metavar="FILE", help="a style, as finetune writes it")
        parser.add_argument("--strength", choices=STRENGTHS, default="normal", help="of the style")
        parser.add_argument("--key", help="fix the key, like “Eb major”; it is detected otherwise")

    def handle(self, *args: Any, **options: Any) -> None:
        key = Key.parse(options["key"]) if options["key"] else None
        model, self.adapter = open_style(options["style"], STRENGTHS[options["strength"]])
        self.coloured = options["force_color"] or (self.stdout.isatty() and not options["no_color"])
        self.room = Room(model, fixed_key=key)
        self.played: list[Chord] = []
        self.stdout.write(HELP)
        self.show()
        refused = 0
        for line in _lines():
            if line.lower() in ("quit", "exit", "q"):
                break
            try:
                self.obey(line)
            except MusicError as error:
                refused += 1
                self.stderr.write(str(error))
        if refused and not sys.stdin.isatty():
            raise CommandError(f"{refused} of the lines could not be read.")

    def obey(self, line: str) -> None:
        word, _, rest = line.partition(" ")
        word, rest = word.lower().rstrip(":"), rest.strip()
        if word in ("help", "?"):
            self.stdout.write(HELP)
            return
        if word in ("undo", "clear") and not rest:
            self.played = self.played[:-1] if word == "undo" else []
            self.room = Room(self.room.model, self.played, self.room.fixed_key)
        elif word == "key":
            self.room = Room(self.room.model, self.played, None if rest.lower() == "auto" else Key.parse(rest))
        elif word == "strength":
            if not self.adapter or rest not in STRENGTHS:
                raise MusicError(f"A strength needs --style, and is one of {', '.join(STRENGTHS)}.")
            self.adapter = self.adapter._replace(strength=STRENGTHS[rest])
        elif line.isdecimal():
            numbered = {str(number): voiced for number, voiced in enumerate(self.voiced_ideas, 1)}
            if line not in numbered:
                raise MusicError(f"Choose a suggestion from 1 to {len(numbered)}.")
            self.played.append(self.room.add(numbered[line].chord).played[0].chord)
        else:
            typed = self.room.add_typed(line)
            self.played += [played.chord for played in typed.played]
            for remark in typed.remarks:
                self.stdout.write(remark)
        self.show()

    def show(self) -> None:
        key = self.room.key
        self.voiced_ideas = self.room.voiced(*next_ideas([(self.room, self.adapter)]))
        chords = " ".join(to_symbol(key.spell(chord)) for chord in self.played[-_CHORDS_SHOWN:]) or "No chords yet"
        cut = "… " * (len(self.played) > _CHORDS_SHOWN)
        self.stdout.write(f"\n{cut}{chords}  ({key}{', fixed' * bool(self.room.fixed_key)})")
        for number, voiced in enumerate(self.voiced_ideas, 1):
            self.stdout.write(f"  {number}  {self.describe(voiced, key)}".rstrip())

    def describe(self, voiced: VoicedIdea, key: Key) -> str:
        chord, probability = voiced.chord, voiced.idea.probability
        bar = "█" * round(probability * _BAR_WIDTH)
        figures = f"{to_symbol(chord):<11} {to_numeral(chord, key):<11} {probability:4.0%} {bar:<{_BAR_WIDTH}}"
        coloured = colorize(figures, fg=_COLOURS[voiced.confidence]) if self.coloured else figures
        return f"{coloured} {'[style] ' * voiced.novel}{voiced.reason}"


def _lines() -> Iterator[str]:
    if interactive := standard_input().isatty():
        import readline  # noqa: F401 (gives `input` its history and editing keys)
    with suppress(EOFError):
        while True:
            if line := input("> " * interactive).strip():
                yield line
