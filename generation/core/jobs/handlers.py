"""The kinds of job, and what each process does when it starts. A feature declares them in `tasks` and `startup`."""

import logging
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from generation.core.features import import_from_features
from generation.core.jobs import queueing
from generation.core.jobs.running import Run
from generation.core.models import Job, Owned, Queue

logger = logging.getLogger(__name__)

WEB = "web"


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


def discover() -> None:
    import_from_features("startup")
    import_from_features("tasks")


def run_start_hooks(role: str) -> None:
    for hook in _start_hooks[role]:
        try:
            hook()
        except Exception:
            logger.exception("%s failed at start-up", hook.__name__)
