from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser
from django.db import DatabaseError, connection

from chordsite.backups import write_backup
from generation.management.base import ChordsiteCommand


class Command(ChordsiteCommand):
    help = "Write an embedded site's database, files and secret key to one file. The site may be running."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="the zip file to create")

    def handle(self, file: Path, **_: Any) -> None:
        if connection.vendor != "sqlite":
            raise CommandError("This site uses PostgreSQL: back it up with pg_dump, and copy its file storage.")
        if file.exists():
            raise CommandError(f"{file} already exists. Choose a new name.")
        if not file.parent.is_dir():
            raise CommandError(f"There is no folder {file.parent}.")
        if not connection.introspection.table_names():
            raise CommandError(f"There is no site in {settings.DATA_DIR}. Is CHORDSITE_DATA set?")
        try:
            write_backup(file)
        except DatabaseError as error:
            raise CommandError(f"Cannot read the database ({error}). After an upgrade, run `serve` first.") from None
        self.stdout.write(f"Wrote {file}. It holds every member's private data, so keep it safe.")
