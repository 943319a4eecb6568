"""What the commands have in common."""

import os
import sys
from typing import Any, TextIO

from django.core.management.base import BaseCommand, CommandError, CommandParser

from generation.music.errors import MusicError

DJANGO_OPTIONS = {
    "--version",
    "--verbosity",
    "--settings",
    "--pythonpath",
    "--traceback",
    "--no-color",
    "--force-color",
}


class ChordsiteCommand(BaseCommand):
    """A command whose expected failures are one line on standard error and a non-zero exit."""

    requires_system_checks: list[str] = []
    suppressed_base_arguments = DJANGO_OPTIONS

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.called_from_command_line = False  # A bad argument then raises CommandError instead of printing usage.
        return parser

    def run_from_argv(self, argv: list[str]) -> None:
        try:
            options = vars(self.create_parser(argv[0], argv[1]).parse_args(argv[2:]))
            self.execute(*options.pop("args", ()), **options)
            sys.stdout.flush()
        except CommandError as error:
            sys.exit(str(error).removeprefix("Error: "))
        except BrokenPipeError:
            # The reader has had enough, as `head` does. Python would complain again when it flushes at exit.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            sys.exit(141)
        except KeyboardInterrupt:
            sys.exit(130)

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except BrokenPipeError:
            raise
        except (MusicError, OSError) as error:
            raise CommandError(describe(error)) from error


def describe(error: Exception) -> str:
    """One line for a person: `song.mid: No such file or directory` rather than `[Errno 2] ...`."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return " ".join(str(error).splitlines())


def standard_input() -> TextIO:
    """As UTF-8, whatever the locale, with any line ending."""
    sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace", newline=None)  # type: ignore[union-attr]
    return sys.stdin
