import logging
import os
import signal
import socket
import time
from contextlib import ExitStack
from datetime import datetime
from typing import Any

from django.conf import settings
from django.core.management.base import CommandError, CommandParser
from django.db import DatabaseError, close_old_connections

from chordsite import startup
from chordsite.supervisor import Child
from generation.core.jobs import WEB, queueing
from generation.core.jobs.worker import worker_name
from generation.core.models import Queue, Worker
from generation.core.models.jobs import HEARTBEAT_SECONDS, STALE_AFTER
from generation.management.base import ChordsiteCommand

logger = logging.getLogger(__name__)

TICK_SECONDS = 0.1
WEB_PATIENCE_SECONDS = 3


class Command(ChordsiteCommand):
    help = "Run the whole site, and keep it running: the web server and the workers. Ctrl-C stops everything."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, default=settings.PORT, help="default: %(default)s; 0 takes a free one")
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
        for role, what in (WEB, "web processes"), *((queue, f"workers for {queue} jobs") for queue in Queue.values):
            parser.add_argument(f"--{role}", type=int, default=1, metavar="N", help=f"{what} (default: 1)")

    def handle(self, host: str, port: int, **counts: Any) -> None:
        if counts[WEB] > 1 and not settings.REDIS_URL:
            raise CommandError("Several web processes share their events and rate limits through Redis: set REDIS_URL.")
        startup.check_settings()
        # The children start in another directory, where a relative path would mean something else.
        os.environ["CHORDSITE_DATA"] = str(settings.DATA_DIR)
        self.children = [
            Child(queue, ["chordsite.worker", queue]) for queue in Queue.values for _ in range(counts[queue])
        ]
        self.last_beats: dict[str, tuple[datetime | None, float]] = {}
        with ExitStack() as held:
            if not settings.REDIS_URL:
                held.enter_context(startup.lock_data_folder())
            address = "no address (workers only)"
            if counts[WEB]:
                address = self.add_web(held.enter_context(startup.listen(host, port)), counts[WEB])
                startup.collect_static()
            startup.migrate()
            if not settings.REDIS_URL:
                self.release_earlier_workers()
            self.stdout.write(
                f"Chordsite is running at {address}\nIts data is in {settings.DATA_DIR}. Ctrl-C stops it."
            )
            self.stdout.flush()
            held.callback(self.stop_children)
            self.supervise()

    def add_web(self, listener: socket.socket, count: int) -> str:
        port, handle = listener.getsockname()[1], listener.fileno()
        os.environ["CHORDSITE_PORT"] = str(port)
        self.children[:0] = [Child(WEB, ["chordsite.server", str(handle)], (handle,)) for _ in range(count)]
        return f"{settings.SITE_URL or f'http://127.0.0.1:{port}'}/"

    def release_earlier_workers(self) -> None:
        """We hold the folder's lock, so any worker on record is gone, and its job need not wait for the sweep."""
        for name in list(Worker.objects.values_list("name", flat=True)):
            queueing.release(name, crashed=True)

    def supervise(self) -> None:
        received: list[int] = []
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGUSR1):
            signal.signal(number, lambda number, _: received.append(number))
        checked = time.monotonic()
        while not received or received[0] == signal.SIGUSR1:
            if received:  # `restore` has replaced the database, and what the processes remember of it is wrong.
                received.pop(0)
                self.stop_children()
            for child in self.children:
                self.keep_running(child)
            if time.monotonic() - checked > HEARTBEAT_SECONDS:
                self.kill_silent_workers()
                checked = time.monotonic()
            time.sleep(TICK_SECONDS)

    def keep_running(self, child: Child) -> None:
        if child.process and (status := child.process.poll()) is not None:
            logger.warning("The %s process ended with status %s; starting another", child.role, status)
            self.stop(child, crashed=True)
        if child.process is None and time.monotonic() >= child.start_after:
            child.start()

    def kill_silent_workers(self) -> None:
        """A worker stuck inside a library cannot even time itself out. Our own clock ignores a laptop's sleep."""
        try:
            beats = dict(Worker.objects.values_list("name", "heartbeat"))
        except DatabaseError:
            close_old_connections()
            self.last_beats.clear()
            return
        for child in self.children:
            if child.role != WEB and child.process:
                name, now = worker_name(child.process.pid), time.monotonic()
                beat, since = self.last_beats.setdefault(name, (None, now))
                if beats.get(name, beat) != beat:
                    self.last_beats[name] = beats[name], now
                elif now - since > STALE_AFTER.total_seconds():
                    child.process.kill()

    def stop_children(self) -> None:
        for child in self.children:
            self.stop(child, crashed=False)

    def stop(self, child: Child, crashed: bool) -> None:
        """Workers get no time to finish: their jobs go back to the queue, and have saved nothing yet."""
        if child.process is None:
            return
        name = worker_name(child.process.pid)
        child.stop(WEB_PATIENCE_SECONDS if child.role == WEB else 0)
        self.last_beats.pop(name, None)
        try:
            queueing.release(name, crashed)
        except DatabaseError as error:
            logger.warning("The sweep will recover the job of %s: %s", name, error)
            close_old_connections()
