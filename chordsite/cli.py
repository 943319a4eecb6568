"""The `chordsite` command, which manage.py runs too."""

import os
import sys
from pathlib import Path

from django.core.management import execute_from_command_line, find_commands, load_command_class

import generation.management


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "chordsite.settings")
    name = sys.argv[1] if len(sys.argv) > 1 else "help"
    if name in find_commands(str(Path(generation.management.__file__).parent)):
        # The music commands use nothing of the site, so they skip Django's set-up and leave no data folder behind.
        load_command_class("generation", name).run_from_argv(sys.argv)
        return
    if name not in ("help", "--help", "-h"):
        from chordsite import data_folder

        try:
            data_folder.prepare()
        except OSError as error:
            sys.exit(f"Cannot use the data folder {data_folder.location()}: {error.strerror}.")
    execute_from_command_line()
