"""
A backup is a zip file: `backup.json` with the format version, a snapshot of the SQLite database, the secret key, and
under `files/` every stored file that the snapshot names. It restores into any database and any storage.
"""

import logging
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management import CommandError
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, DatabaseError, connection, connections, transaction
from django.db.backends.sqlite3.base import DatabaseWrapper
from msgspec import Struct

from chordsite import data_folder, startup
from generation.core.files import claim_storage, named_files
from generation.core.models import Worker
from generation.core.models.owned import discard_files
from generation.music.errors import MusicError
from generation.music.stored import Format, NewerFormat, parsed

logger = logging.getLogger(__name__)

MANIFEST = "backup.json"
SNAPSHOT = "snapshot"


class BackupManifest(Struct):
    """It holds only the format's version. The database's own migrations upgrade the rows."""


FORMAT = Format("backup", BackupManifest)


def write_backup(target: Path) -> None:
    """Safe while the site runs. The target appears whole or not at all, readable by its owner alone."""
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".backup-") as scratch:
        draft, snapshot = Path(scratch) / "draft", Path(scratch) / data_folder.DATABASE
        draft.touch(mode=0o600)
        with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            archive.writestr(MANIFEST, FORMAT.encode(BackupManifest()))
            archive.writestr(data_folder.SECRET_KEY, settings.SECRET_KEY)
            # Files never change, but one may be deleted before we reach it. A later snapshot no longer names it.
            tried: set[str] = set()
            while True:
                _take_snapshot(snapshot)
                with _attached(snapshot):
                    wanted = named_files(SNAPSHOT)
                gone = [name for name in wanted - tried if not _add_file(archive, name)]
                tried |= wanted
                if not gone:
                    break
            for name in wanted - {name.removeprefix("files/") for name in archive.namelist()}:
                logger.warning("The stored file %s is missing, so the backup lacks it too", name)
            archive.write(snapshot, data_folder.DATABASE)
        draft.rename(target)


def restore_backup(source: Path) -> None:
    """Replace all rows in one transaction, so that a failure changes nothing and a live site never sees half."""
    with tempfile.TemporaryDirectory(dir=settings.DATA_DIR, prefix=".restore-") as scratch:
        try:
            with zipfile.ZipFile(source) as archive:
                FORMAT.load(parsed(archive.read(MANIFEST), "backup"))
                key = Path(archive.extract(data_folder.SECRET_KEY, scratch))
                with _attached(Path(archive.extract(data_folder.DATABASE, scratch))):
                    startup.migrate(SNAPSHOT)
                    _restore_files(archive)
                    _replace_rows()
                    claim_storage()
        except NewerFormat:
            raise CommandError(f"{source} was made by a newer release of Chordsite. Upgrade to restore it.") from None
        except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, MusicError):
            raise CommandError(f"{source} is damaged, or is not a Chordsite backup.") from None
        except DatabaseError as error:
            raise CommandError(f"Nothing was restored: {error}") from None
        key.chmod(0o600)
        key.replace(settings.DATA_DIR / data_folder.SECRET_KEY)


def _take_snapshot(path: Path) -> None:
    connection.ensure_connection()
    with closing(sqlite3.connect(path)) as copy:
        connection.connection.backup(copy)


@contextmanager
def _attached(path: Path) -> Iterator[None]:
    """Make a SQLite file available as the database SNAPSHOT."""
    described = {DEFAULT_DB_ALIAS: {"ENGINE": "django.db.backends.sqlite3", "NAME": path}}
    options = connections.configure_settings(described)[DEFAULT_DB_ALIAS]
    connections[SNAPSHOT] = DatabaseWrapper(options, SNAPSHOT)
    try:
        yield
    finally:
        connections[SNAPSHOT].close()
        del connections[SNAPSHOT]


def _add_file(archive: zipfile.ZipFile, name: str) -> bool:
    try:
        with default_storage.open(name) as stored, archive.open(f"files/{name}", "w") as packed:
            shutil.copyfileobj(stored, packed)
    except FileNotFoundError:
        return False
    return True


def _restore_files(archive: zipfile.ZipFile) -> None:
    packed = set(archive.namelist())
    for name in named_files(SNAPSHOT):
        if f"files/{name}" in packed:
            with archive.open(f"files/{name}") as content:
                default_storage.save(name, File(content))


def _replace_rows() -> None:
    models = [model for model in apps.get_models(include_auto_created=True) if not model._meta.proxy]
    with transaction.atomic(), connection.cursor() as cursor:
        discard_files(named_files(DEFAULT_DB_ALIAS) - named_files(SNAPSHOT))
        for statement in connection.ops.sql_flush(no_style(), [model._meta.db_table for model in models]):
            cursor.execute(statement)
        for model in models:
            if model is not Worker:
                for row in model._base_manager.using(SNAPSHOT).iterator():
                    row.save_base(using=DEFAULT_DB_ALIAS, raw=True, force_insert=True)
        for statement in connection.ops.sequence_reset_sql(no_style(), models):
            cursor.execute(statement)
