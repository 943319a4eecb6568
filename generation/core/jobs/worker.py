"""A worker process: it runs jobs on its main thread and proves that it is alive from another."""

import logging
import os
import socket
import threading
import time
from typing import NoReturn

from django.db import DatabaseError, close_old_connections
from django.utils import timezone

from generation.core.jobs import queueing
from generation.core.jobs.handlers import HANDLERS
from generation.core.jobs.running import Run
from generation.core.models import Job, Worker
from generation.core.models.jobs import HEARTBEAT_SECONDS

logger = logging.getLogger(__name__)

# How long past its deadline a job may take to reach a step, where it stops by itself, before its process is ended.
GRACE_SECONDS = 5

_current: Run | None = None


def worker_name(pid: int) -> str:
    return f"{socket.gethostname()[:80]}:{pid}"


def work_until_taken(job_id: int) -> None:
    """Run waiting jobs in their fair order until this one is no longer among them. A repeated message does nothing."""
    waiting = Job.objects.filter(pk=job_id, state=Job.State.QUEUED).values_list("queue", flat=True)
    while (queue := waiting.first()) and run_next(queue):
        pass


def run_next(queue: str) -> bool:
    global _current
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
    return True


def start_heartbeat(queue: str) -> None:
    threading.Thread(target=_keep_beating, args=[queue], name="heartbeat", daemon=True).start()


def _keep_beating(queue: str) -> NoReturn:
    while True:
        try:
            _beat(queue)
            queueing.sweep()
        except DatabaseError as error:
            logger.warning("Missed a heartbeat: %s", error)
            close_old_connections()
        time.sleep(HEARTBEAT_SECONDS)


def _beat(queue: str) -> None:
    now = timezone.now()
    Worker(worker_name(os.getpid()), queue, now).save()
    if run := _current:
        Job.objects.filter(pk=run.job.pk, attempt=run.job.attempt, state=Job.State.RUNNING).update(heartbeat=now)
        if run.seconds_overdue > GRACE_SECONDS:
            # A thread cannot be interrupted, so a handler that hangs takes its process along; `serve` starts another.
            run.fail_overdue()
            logger.error("Job %s hangs; ending this worker", run.job)
            os._exit(1)
