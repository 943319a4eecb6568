import io
import json
import zipfile
from collections.abc import Iterator
from typing import Any

from django.core.files.storage import default_storage

from accounts.models import User
from generation.archive.contents import FORMAT, MANIFEST, ROW_KINDS, Manifest
from generation.core.archiving import RowKind
from generation.core.file_names import safe_file_name
from generation.core.models import Owned
from generation.gallery.models import ProgressionLink

NAME_BYTES = 200


class _Pipe(io.RawIOBase):
    """Holds what was written until it is taken. It cannot seek, so zipfile never goes back."""

    def __init__(self) -> None:
        self.written = bytearray()

    def write(self, chunk: Any) -> int:
        self.written += chunk
        return len(chunk)

    def take(self) -> bytes:
        taken, self.written = self.written, bytearray()
        return bytes(taken)


def archive_chunks(member: User) -> Iterator[bytes]:
    """A zip file, made a row at a time as it is sent."""
    out = _Pipe()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        manifest = Manifest(
            member.bio,
            member.username,
            member.email,
            list(member.likes.values_list("style__name", flat=True)),
            [{"title": link.title, "note": link.note} for link in ProgressionLink.objects.filter(piece__owner=member)],
        )
        archive.writestr(MANIFEST, FORMAT.encode(manifest))
        for kind in ROW_KINDS:
            rows = kind.model._base_manager.filter(owner=member).order_by("pk")
            for pk in list(rows.values_list("pk", flat=True)):
                for row in rows.filter(pk=pk):
                    _write_row(archive, kind, row)
                    yield out.take()
    yield out.take()


def _write_row(archive: zipfile.ZipFile, kind: RowKind, row: Owned) -> None:
    record = {name: getattr(row, name) for name in ("created", *kind.fields)}
    record |= {link: getattr(row, f"{link}_id") for link in kind.links} | kind.extras(row)
    for field in row.file_fields():
        if stored := getattr(row, field).name:
            name = safe_file_name(kind.file_name(row)).encode()[-NAME_BYTES:].decode(errors="ignore")
            record[field] = f"{kind.folder}/{row.pk}/{name.strip('. ') or field}"
            with default_storage.open(stored) as file:
                archive.writestr(record[field], file.read())
    archive.writestr(f"{kind.folder}/{row.pk}.json", _json(record))


def _json(record: dict[str, Any]) -> str:
    return json.dumps(record, ensure_ascii=False, default=lambda moment: moment.isoformat())
