"""The kinds of job, and what each process does when it starts. A feature declares them in `tasks` and `startup`."""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn

from django.db import close_old_connections

from generation.core.features import import_from_features
from generation.core.jobs import queueing
from generation.core.jobs.running import Run
from generation.core.models import Job, Owned, Queue

logger = logging.getLogger(__name__)

WEB = "web"
PAUSE_AFTER_FAILURE = 5


@dataclass(frozen=True)
class Handler:
    kind: str
    queue: str
    deadline: float
    work: Callable[[Run], None]

    def submit(self, subject: Owned, params: dict[str, Any] | None = None) -> Job:
        """Queue this job for a row's owner. Call it in the transaction that saves the row, so both exist or neither."""
        return queueing.submit(self.kind, self.queue, subject, params or {})


HANDLERS: dict[str, Handler] = {}
_start_hooks: defaultdict[str, list[Callable[[], object]]] = defaultdict(list)


def handler(kind: str, queue: str = Queue.QUICK, deadline: float = 60) -> Callable[[Callable[[Run], None]], Handler]:
    """Declare a kind of job, which fails if it runs for more than `deadline` seconds."""

    def register(work: Callable[[Run], None]) -> Handler:
        HANDLERS[kind] = Handler(kind, queue, deadline, work)
        return HANDLERS[kind]

    return register


def on_start(*roles: str) -> Callable[[Callable[[], object]], Callable[[], object]]:
    """Run a function when a worker of a queue starts, or a WEB process does: to load a model, say."""

    def register(hook: Callable[[], object]) -> Callable[[], object]:
        for role in roles:
            _start_hooks[role].append(hook)
        return hook

    return register


def every(seconds: float, role: str) -> Callable[[Callable[[], object]], Callable[[], object]]:
    """Run a chore again and again in each worker of a queue, on a thread of its own, so that no job waits for it."""

    def register(chore: Callable[[], object]) -> Callable[[], object]:
        def repeat() -> NoReturn:
            while True:
                try:
                    chore()
                except Exception:
                    logger.exception("%s failed", chore.__name__)
                    time.sleep(PAUSE_AFTER_FAILURE)
                close_old_connections()
                time.sleep(seconds)

        _start_hooks[role].append(threading.Thread(target=repeat, name=chore.__name__, daemon=True).start)
        return chore

    return register


def discover() -> None:
    import_from_features("startup")
    import_from_features("tasks")


def run_start_hooks(role: str) -> None:
    for hook in _start_hooks[role]:
        try:
            hook()
        except Exception:
            logger.exception("%s failed at start-up", hook.__name__)
