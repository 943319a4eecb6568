"""Files that are slow to make and the same for everyone. They are kept in the data folder, and may be deleted."""

import fcntl
import os
from collections.abc import Callable
from typing import IO

from django.conf import settings

FOLDER = "cache"


def made_once(name: str, write: Callable[[IO[bytes]], object]) -> bytes:
    """Of the threads and processes that ask at once, one writes the file while the others wait."""
    path = settings.DATA_DIR / FOLDER / name
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.with_name(f"{name}.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not path.exists():
                draft = path.with_name(f"{name}.part")
                with draft.open("wb") as file:
                    write(file)
                    file.flush()
                    os.fsync(file.fileno())
                draft.replace(path)
    return path.read_bytes()
