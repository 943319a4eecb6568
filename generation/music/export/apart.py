"""Runs a slow writer in a child process, so that it holds up no other request of the web process."""

import pkgutil
import sys
import threading
from typing import get_type_hints

import msgspec

from ..children import run_child
from ..errors import MusicError
from ..progression import Progression

AT_ONCE = 2
_PATIENCE_SECONDS = 30

_room = threading.Semaphore(AT_ONCE)


class BusyError(MusicError):
    """Too many are waiting for their turn."""


def order_for(progression: Progression, settings: object) -> bytes:
    return msgspec.json.encode((progression.to_dict(), settings))


def write_apart(writer: str, order: bytes) -> bytes:
    """`writer` is "module:function", which the child alone imports. It takes a progression and its settings."""
    if not _room.acquire(timeout=_PATIENCE_SECONDS):
        raise BusyError("Many scores are being written just now. Try again in a moment.")
    try:
        return run_child(__name__, writer, order, timeout=_PATIENCE_SECONDS)
    finally:
        _room.release()


def main() -> None:
    write = pkgutil.resolve_name(sys.argv[1])
    _, kind, _ = get_type_hints(write).values()
    progression, settings = msgspec.json.decode(sys.stdin.buffer.read())
    sys.stdout.buffer.write(write(Progression.from_dict(progression), msgspec.convert(settings, kind)))


if __name__ == "__main__":
    main()
