"""A full disk. Some room is held back, so that the database can still record why a job has failed."""

import errno
import shutil
from contextlib import suppress

from django.conf import settings

DISK_FULL = "The server has run out of disk space, so this was not saved. Try again later."
RESERVE_BYTES = 8 << 20
NEARLY_NONE = 1 << 20


def is_disk_full(error: BaseException) -> bool:
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    cause = error.__cause__
    return getattr(cause, "sqlite_errorname", "") == "SQLITE_FULL" or getattr(cause, "sqlstate", "") == "53100"


def require_room() -> None:
    """New work may not eat into what the reserve has given back."""
    if _free_bytes() < RESERVE_BYTES + NEARLY_NONE:
        raise OSError(errno.ENOSPC, DISK_FULL)


def tend_reserve() -> None:
    reserve, free = settings.DATA_DIR / "reserve", _free_bytes()
    if free < NEARLY_NONE:
        reserve.unlink(missing_ok=True)
    elif free > 3 * RESERVE_BYTES and not reserve.exists():
        with suppress(OSError):
            reserve.write_bytes(bytes(RESERVE_BYTES))


def _free_bytes() -> int:
    return shutil.disk_usage(settings.DATA_DIR).free
