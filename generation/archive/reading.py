"""
Importing an archive, which anyone may have edited.

Each row is checked and saved by itself, so a bad one spoils no other and no transaction is long. A row that the
member already has, known by the microsecond it was made, is passed over: importing twice adds nothing, and a job
that is interrupted carries on where it was.
"""

import json
import zipfile
import zlib
from collections import Counter
from datetime import datetime
from typing import IO, Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.files.base import ContentFile
from django.db import DataError, IntegrityError

from accounts.models import User
from generation.archive.contents import FORMAT, MANIFEST, ROW_KINDS, Manifest
from generation.core import limits
from generation.core.archiving import RowKind
from generation.core.models import Owned
from generation.music.errors import MusicError
from generation.music.progression import Progression
from generation.music.stored import NewerFormat

MAX_ENTRIES = 200_000
MAX_ENTRY_BYTES = 16 * 2**20
MAX_NUMBER = 2**53
MAX_BARS = 50_000
DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError),
    *(ValueError, TypeError, LookupError, AttributeError, ArithmeticError, AssertionError),
    *(ValidationError, DataError, IntegrityError),
)


class Importer:
    def __init__(self, archive: zipfile.ZipFile, member: User) -> None:
        self.archive, self.member = archive, member
        self.room = settings.STORAGE_QUOTA_BYTES - limits.storage_used(member.pk)
        self.known = {
            kind.model: dict(kind.model._base_manager.filter(owner=member).values_list("created", "pk"))
            for kind in ROW_KINDS
        }
        self.ids: dict[tuple[type[Owned], str], int] = {}  # the archive's, to this site's
        self.added: Counter[str] = Counter()
        self.already_here = 0
        self.problems: list[str] = []

    def entries(self) -> list[tuple[RowKind, str]]:
        """Kind by kind, so that a row comes after those it links to."""
        records = [name for name in self.archive.namelist() if name.endswith(".json") and name.count("/") == 1]
        in_order = sorted(records, key=lambda name: (len(name), name))
        return [(kind, name) for kind in ROW_KINDS for name in in_order if name.startswith(f"{kind.folder}/")]

    def add(self, kind: RowKind, name: str) -> None:
        try:
            record = _read_json(self.archive, name)
            created, known = datetime.fromisoformat(record["created"]), self.known[kind.model]
            if created in known:
                self.already_here += 1
            else:
                known[created] = self.save(kind, self.build(kind, record), record, created)
                self.added[kind.folder] += 1
            self.ids[kind.model, name.partition("/")[2].removesuffix(".json")] = known[created]
        except limits.LimitExceeded:
            raise
        except DAMAGE as error:
            self.problems.append(f"{name[:60]}: {error if isinstance(error, MusicError) else 'It is damaged.'}")

    def build(self, kind: RowKind, record: dict[str, Any]) -> Owned:
        row = kind.model(owner=self.member, **{field: record[field] for field in kind.fields})
        for link, model in kind.links.items():
            setattr(row, f"{link}_id", self.ids.get((model, str(record[link]))))
        for field in row.file_fields():
            if field in record:
                setattr(row, field, ContentFile(_read(self.archive, record[field]), field))
        # An empty list or object is a fair value for JSON, though a form would ask for more.
        stated = {field for field in kind.fields if record[field] not in ({}, [])}
        row.clean_fields(exclude={field.name for field in row._meta.fields} - stated)
        kind.check(row, record)
        return row

    def save(self, kind: RowKind, row: Owned, record: dict[str, Any], created: datetime) -> int:
        if row.measure() > self.room:
            raise limits.LimitExceeded(
                "Your storage is full, so only part of the archive was imported. Make room and import it again."
            )
        with row.keeping_files_only_if_saved():
            kind.save(row, record)
            kind.model._base_manager.filter(pk=row.pk).update(created=created)
        self.room -= row.stored_bytes
        return int(row.pk)


def open_archive(file: IO[bytes]) -> tuple[zipfile.ZipFile, Manifest]:
    try:
        archive = zipfile.ZipFile(file)
        manifest = FORMAT.load(_read_json(archive, MANIFEST))
    except NewerFormat:
        raise MusicError("That archive is from a newer release of Chordsite than this site runs.") from None
    except DAMAGE:
        raise MusicError("That is not an archive from Chordsite. Choose the zip file as it was downloaded.") from None
    entries = archive.infolist()
    if len(entries) > MAX_ENTRIES or sum(entry.file_size for entry in entries) > 2 * settings.STORAGE_QUOTA_BYTES:
        raise MusicError("That archive holds far more than your storage allows.")
    return archive, manifest


def _read(archive: zipfile.ZipFile, name: str) -> bytes:
    entry = archive.getinfo(name)
    if entry.file_size > MAX_ENTRY_BYTES:
        raise MusicError(f"It is larger than {MAX_ENTRY_BYTES // 2**20} MB.")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise MusicError("It is compressed in a way that Chordsite does not read.")  # Others unpack without bound.
    with archive.open(entry) as file:
        return file.read(MAX_ENTRY_BYTES)


def _read_json(archive: zipfile.ZipFile, name: str) -> Any:
    text = _read(archive, name)
    return json.loads(text, parse_float=_number, parse_constant=_number, object_hook=_within_limits)


def _number(text: str) -> float:
    if not abs(number := float(text)) < MAX_NUMBER:
        raise ValueError(text)
    return number


def _within_limits(data: dict[str, Any]) -> dict[str, Any]:
    """Stored progressions are trusted everywhere else, wherever in a row they lie. A long one costs a bar at a time."""
    if {"spans", "meter"} <= data.keys():
        progression = Progression.from_dict(data)
        if progression.beats > MAX_BARS * progression.meter.quarters:
            raise MusicError("It is longer than any piece may be.")
    return data
