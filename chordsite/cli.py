"""The `chordsite` command, which manage.py runs too."""

import os
import sys
from pathlib import Path

from django.core.management import execute_from_command_line, find_commands, load_command_class

import generation.management

USAGE = """usage: chordsite COMMAND [--help]

  serve             Start the site
  backup, restore   Save the site's data to a file, or bring it back

  analyze           Find the key, bars and chords of MIDI files and charts
  suggest           Rank the chords that could come next
  generate          Write new progressions as MIDI
  harmonize         Find chords for a melody
  finetune          Train a style on your own music
  practice          Play chord by chord in the terminal

  train, evaluate   Rebuild and score the model
  train_recogniser  Rebuild the chord recogniser
  train_harmoniser  Rebuild the melody networks

Django's commands work too: `chordsite help --commands` lists them."""


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "chordsite.settings")
    name = sys.argv[1] if len(sys.argv) > 1 else "help"
    if name == "--version":
        from importlib.metadata import version

        print(version("chordsite"))
        return
    if name in ("help", "--help", "-h") and not sys.argv[2:]:
        print(USAGE)
        return
    if name in find_commands(str(Path(generation.management.__file__).parent)):
        # The music commands use nothing of the site, so they skip Django's set-up and leave no data folder behind.
        load_command_class("generation", name).run_from_argv(sys.argv)
        return
    if name != "help":
        from chordsite import data_folder

        try:
            data_folder.prepare()
        except OSError as error:
            sys.exit(f"Cannot use the data folder {data_folder.location()}: {error.strerror}.")
    execute_from_command_line()
