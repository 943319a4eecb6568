"""A worker process: it runs jobs on its main thread and proves that it is alive from another."""

import logging
import os
import socket
import threading
import time
from typing import NoReturn

from django.db import DatabaseError, close_old_connections
from django.utils import timezone

from generation.core import disk
from generation.core.jobs import queueing
from generation.core.jobs.handlers import HANDLERS
from generation.core.jobs.running import Run
from generation.core.models import Job, Worker
from generation.core.models.jobs import HEARTBEAT_SECONDS

logger = logging.getLogger(__name__)

# How long past its deadline a job may take to reach a step, where it stops by itself, before its process is ended.
GRACE_SECONDS = 5

# Three times as long as a lost message takes to be sent again.
DEAF_AFTER_SECONDS = 30

_current: Run | None = None
_last_in_touch: float | None = None  # when it last had a job, or had none to take


def worker_name(pid: int) -> str:
    return f"{socket.gethostname()[:80]}:{pid}"


def work_until_taken(job_id: int) -> None:
    """Run waiting jobs in their fair order until this one is no longer among them. A repeated message does nothing."""
    waiting = Job.objects.filter(pk=job_id, state=Job.State.QUEUED).values_list("queue", flat=True)
    while (queue := waiting.first()) and run_next(queue):
        pass


def run_next(queue: str) -> bool:
    global _current
    expect_messages()
    if (job := queueing.claim(queue, worker_name(os.getpid()))) is None:
        return False
    if (handler := HANDLERS.get(job.kind)) is None:
        Run(job, 0).fail("This release of Chordsite cannot run this kind of job.")
        return True
    _current = Run(job, handler.deadline)
    try:
        _current.perform(handler.work)
    finally:
        _current = None
        expect_messages()
    return True


def expect_messages() -> None:
    global _last_in_touch
    _last_in_touch = time.monotonic()


def _deaf(queue: str) -> bool:
    """Whether jobs have been waiting for some time, while this worker is idle."""
    if _last_in_touch is None:
        return False
    if _current or not Job.objects.filter(queue=queue, state=Job.State.QUEUED).exists():
        expect_messages()
    return time.monotonic() - _last_in_touch > DEAF_AFTER_SECONDS


def start_heartbeat(queue: str) -> None:
    threading.Thread(target=_keep_beating, args=[queue], name="heartbeat", daemon=True).start()


def _keep_beating(queue: str) -> NoReturn:
    while True:
        try:
            disk.tend_reserve()
            beat(queue)
            queueing.sweep()
        except DatabaseError as error:
            logger.warning("Missed a heartbeat: %s", error)
            close_old_connections()
        time.sleep(HEARTBEAT_SECONDS)


def beat(queue: str) -> None:
    if _deaf(queue):
        # The health check then fails, and `serve` replaces a worker that stays silent.
        Worker.objects.filter(name=worker_name(os.getpid())).delete()
        return
    now = timezone.now()
    Worker(worker_name(os.getpid()), queue, now).save()
    if run := _current:
        Job.objects.filter(pk=run.job.pk, attempt=run.job.attempt, state=Job.State.RUNNING).update(heartbeat=now)
        if run.seconds_overdue > GRACE_SECONDS:
            # A thread cannot be interrupted, so a handler that hangs takes its process along; `serve` starts another.
            run.fail_overdue()
            logger.error("Job %s hangs; ending this worker", run.job)
            os._exit(1)
