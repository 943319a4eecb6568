"""What `serve` checks and prepares before it starts any process."""

import fcntl
import os
import socket
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from typing import TextIO
from urllib.parse import urlsplit

from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import DEFAULT_DB_ALIAS, DatabaseError, connections
from django.db.migrations.executor import MigrationExecutor

from chordsite import data_folder

MIGRATION_LOCK = 0xC402D


def check_settings() -> None:
    address = urlsplit(settings.SITE_URL)
    if settings.SITE_URL and (address.scheme not in ("http", "https") or not address.hostname or address.path):
        raise CommandError("CHORDSITE_URL must be the site's address with no path, such as https://chords.example.org.")
    if settings.SOUNDFONT and not os.path.isfile(settings.SOUNDFONT):
        raise CommandError(f"CHORDSITE_SOUNDFONT names {settings.SOUNDFONT}, which is not a file.")


def lock_data_folder() -> TextIO:
    """Keep a second embedded site off this folder for as long as the returned file is open. It holds our process id."""
    lock = (settings.DATA_DIR / data_folder.LOCK).open("a")
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        raise CommandError(f"Chordsite is already running on {settings.DATA_DIR}.") from None
    lock.truncate(0)
    print(os.getpid(), file=lock, flush=True)
    return lock


def running_site() -> int | None:
    """The process id of the embedded site that holds this folder's lock."""
    with (settings.DATA_DIR / data_folder.LOCK).open("a+") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            lock.seek(0)
            return int(lock.read())
    return None


def listen(host: str, port: int) -> socket.socket:
    """The supervisor holds the socket, so that requests wait while a web process restarts instead of failing."""
    try:
        return socket.create_server(
            (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET, backlog=512
        )
    except (OSError, OverflowError) as error:
        reason = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else error
        raise CommandError(f"Cannot listen on {host}:{port}: {reason}. Choose another with --port.") from None


@contextmanager
def _one_host_at_a_time(database: str) -> Iterator[None]:
    """The lock lasts as long as a transaction on a connection of its own, so that it works through a pooler too."""
    with closing(connections.create_connection(database)) as holder:
        holder.set_autocommit(False)
        with holder.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s)", [MIGRATION_LOCK])
        yield
        holder.rollback()


def migrate(database: str = DEFAULT_DB_ALIAS) -> None:
    connection = connections[database]
    try:
        with _one_host_at_a_time(database) if connection.vendor == "postgresql" else nullcontext():
            executor = MigrationExecutor(connection)
            if executor.loader.applied_migrations.keys() - executor.loader.disk_migrations.keys():
                raise CommandError("This database was made by a newer release of Chordsite. Upgrade to open it.")
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                call_command("migrate", database=database, verbosity=0, interactive=False)
    except DatabaseError as error:
        raise CommandError(f"Cannot use the database: {' '.join(str(error).split())}") from None


def collect_static() -> None:
    # Otherwise a file is passed over if the last release's copy has a later date.
    call_command("collectstatic", clear=True, verbosity=0, interactive=False)
