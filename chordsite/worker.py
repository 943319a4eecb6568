"""A worker process: Celery with the solo pool, on one queue."""

import gc
import os
import sys
import warnings

import django
from celery.exceptions import SecurityWarning

from chordsite.supervisor import exit_with_parent


def main(queue: str) -> None:
    exit_with_parent()
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "chordsite.settings")
    django.setup()
    from generation.core.jobs import handlers, queueing, worker
    from generation.core.jobs.celery import app
    from generation.core.models import Queue

    handlers.discover()
    worker.start_heartbeat(queue)
    if queue == Queue.TRAINING:
        os.nice(10)  # Training gives way to practice and generation.
    handlers.run_start_hooks(queue)
    gc.freeze()
    queueing.resend(queue)
    worker.expect_messages()
    # Run as root, as in many containers, Celery advises an option that `serve` does not have.
    warnings.filterwarnings("ignore", category=SecurityWarning)
    app.Worker(
        hostname=f"{queue}@{worker.worker_name(os.getpid())}",
        queues=[queue],
        pool_cls="solo",  # A fork would lose the heartbeat's and the chores' threads.
        concurrency=1,
        quiet=True,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    ).start()


if __name__ == "__main__":
    main(sys.argv[1])
