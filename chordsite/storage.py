"""Members' files on a local or shared disk."""

import os
import shutil
import tempfile
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import FileSystemStorage
from whitenoise.compress import Compressor
from whitenoise.storage import CompressedStaticFilesStorage


class DurableStorage(FileSystemStorage):
    """Writes a file whole or not at all, and has it on the disk before the row that names it is committed."""

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name  # Names are random, so one only comes twice when a backup restores the same file.

    def _save(self, name: str, content: File) -> str:
        path = Path(self.path(name))
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as scratch:
            draft = Path(scratch) / path.name
            with draft.open("wb") as out:
                content.seek(0)
                shutil.copyfileobj(content, out)
                out.flush()
                os.fsync(out.fileno())
            draft.rename(path)
        return name


class GzippedStatic(CompressedStaticFilesStorage):
    """Brotli would add seconds to every start."""

    def create_compressor(self, **options: Any) -> Compressor:
        return Compressor(**options, use_brotli=False)
