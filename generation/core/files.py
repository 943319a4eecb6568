"""Finding the stored files that no row names, as when a process was killed between the file and the row."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta

from django.apps import apps
from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import DEFAULT_DB_ALIAS
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import FileField
from django.utils import timezone

STORAGE_ERRORS: tuple[type[Exception], ...] = ()
if settings.FILE_STORAGE.startswith("s3://"):
    from botocore import exceptions as s3

    STORAGE_ERRORS = (s3.ConnectionError, s3.HTTPClientError, s3.ClientError)

# A file is stored before its row is committed, and a restore stores all of them first.
GRACE = timedelta(hours=1)
CLAIM = "swept-by"


def named_files(database: str = DEFAULT_DB_ALIAS) -> set[str]:
    return {
        name
        for model in apps.get_models()
        for field in model._meta.fields
        if isinstance(field, FileField)
        for name in model._base_manager.using(database).values_list(field.name, flat=True)
        if name
    }


def files_in(folder: str) -> Iterator[str]:
    with suppress(FileNotFoundError):
        yield from (f"{folder}/{name}" for name in default_storage.listdir(folder)[1])


def claim_storage() -> None:
    default_storage.save(CLAIM, ContentFile(str(_database_created().timestamp()).encode()))


def sweep_files() -> None:
    """A site that is started on the wrong database names none of the files, so only the first to claim them sweeps."""
    created = _database_created()
    if not default_storage.exists(CLAIM):
        claim_storage()
    with default_storage.open(CLAIM) as claim:
        if float(claim.read()) != created.timestamp():
            return
    settled, named = timezone.now() - GRACE, named_files()
    for folder in default_storage.listdir("")[0]:
        for name in set(files_in(folder)) - named if folder == "site" or folder.isdecimal() else ():
            with suppress(FileNotFoundError):
                if created < default_storage.get_modified_time(name) < settled:
                    default_storage.delete(name)


def _database_created() -> datetime:
    return MigrationRecorder.Migration.objects.earliest("applied").applied
