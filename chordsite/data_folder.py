"""The one folder that holds everything a site writes."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

DATABASE = "db.sqlite3"
FILES = "files"
LOCK = "serve.lock"
QUEUE = "queue"
SECRET_KEY = "secret-key"
STATIC = "static"


def location() -> Path:
    return Path(os.environ.get("CHORDSITE_DATA") or user_data_path("chordsite")).expanduser().resolve()


def prepare() -> None:
    """Create the folder, readable by its owner alone, and the secret key."""
    folder = location()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    for name in (FILES, QUEUE, STATIC):
        (folder / name).mkdir(mode=0o700, exist_ok=True)
    # SQLite gives its journals the database's permissions, which matter if the folder was there before and is open.
    if not (folder / DATABASE).exists():
        (folder / DATABASE).touch(mode=0o600)
    if not (folder / SECRET_KEY).exists():
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            # A link never overwrites, so processes that start together end up with the same key.
            os.link(draft.name, folder / SECRET_KEY)


def secret_key() -> str:
    """The site's key, or nothing before `prepare` has run; Django refuses to sign with an empty key."""
    path = location() / SECRET_KEY
    return path.read_text() if path.exists() else ""
