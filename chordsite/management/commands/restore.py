import os
import signal
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from accounts.models import User
from chordsite import startup
from chordsite.backups import restore_backup
from generation.management.base import ChordsiteCommand


class Command(ChordsiteCommand):
    help = "Load a backup into this site's database and storage, whichever they are. An embedded site may be running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="a file that `backup` wrote")
        parser.add_argument("--replace", action="store_true", help="discard the members and data that are there now")

    def handle(self, file: Path, replace: bool, **_: Any) -> None:
        startup.migrate()
        if User.objects.exists() and not replace:
            raise CommandError("This site already has members. Add --replace to discard all that it holds now.")
        restore_backup(file)
        if supervisor := startup.running_site():
            os.kill(supervisor, signal.SIGUSR1)
        self.stdout.write(f"Restored {file}. Members: {User.objects.count()}.")
