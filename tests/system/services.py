"""PostgreSQL and Redis servers of the tests' own, on free loopback ports."""

import glob
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pytest

from benchmarks.live_site import free_port, wait_for


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Redis:
    """Keeps nothing on disk, so a restart loses every message."""

    def __init__(self):
        if not shutil.which("redis-server"):
            pytest.skip("redis-server is not on PATH")
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"

    def start(self):
        command = ["redis-server", "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        self.process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        wait_for(lambda: listening(self.port), "Redis")

    def stop(self):
        self.process.kill()
        self.process.wait()


@contextmanager
def postgres():
    """Yields a function that creates an empty database and returns its URL. Its `outage()` stops the server a while."""
    initdb = shutil.which("initdb") or max(glob.glob("/usr/lib/postgresql/*/bin/initdb"), default=None)
    if not initdb:
        pytest.skip("PostgreSQL's initdb is not installed")
    programs, port = Path(initdb).resolve().parent, free_port()
    user = "postgres" if os.geteuid() == 0 else None  # PostgreSQL refuses to run as root.

    with tempfile.TemporaryDirectory(prefix="chordsite-postgres-") as folder:

        def run(program, *arguments):
            subprocess.run([programs / program, *arguments], user=user, cwd=folder, check=True, capture_output=True)

        def create_database():
            name = f"site_{secrets.token_hex(4)}"
            run("createdb", "-h", "127.0.0.1", "-p", str(port), "-U", "chordsite", name)
            return f"postgres://chordsite@127.0.0.1:{port}/{name}"

        if user:
            shutil.chown(folder, user)
        run("initdb", "-D", "db", "-U", "chordsite", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync")
        options = f"-p {port} -h 127.0.0.1 -k {folder} -c fsync=off"
        start = partial(run, "pg_ctl", "start", "-D", "db", "-l", "log", "-w", "-o", options)
        stop = partial(run, "pg_ctl", "stop", "-D", "db", "-m", "fast")

        @contextmanager
        def outage():
            stop()
            try:
                yield
            finally:
                start()

        create_database.outage = outage
        start()
        try:
            yield create_database
        finally:
            stop()
