"""
Every change of a job's state but its completion.

Each is one conditional UPDATE, so when two processes race (two workers for a job, a cancellation and a result,
the sweep and a slow worker) the database lets exactly one of them match the row.
"""

import logging
from datetime import timedelta
from functools import partial
from typing import Any

from django.db import transaction
from django.db.models import F, OuterRef, QuerySet, Subquery
from django.db.models.lookups import IsNull
from django.utils import timezone

from generation.core import events, limits
from generation.core.models import Job, Owned, Worker
from generation.core.models.jobs import STALE_AFTER

logger = logging.getLogger(__name__)

State = Job.State
MAX_CRASHES = 3
RESEND_AFTER = timedelta(seconds=10)
KEEP_FOR = timedelta(hours=1)  # a finished job, once another of its kind follows on the same row
CRASHED = f"This job stopped the process running it {MAX_CRASHES} times, so it has been given up."


def submit(kind: str, queue: str, subject: Owned, params: dict[str, Any]) -> Job:
    """Queue a job, unless the very same one is still waiting, as after a double click."""
    with transaction.atomic():
        # The lock makes simultaneous submissions for one row take turns.
        type(subject)._base_manager.select_for_update().filter(pk=subject.pk).values("pk").get()
        for job in subject.jobs.filter(kind=kind, state=State.QUEUED):
            if job.params == params:
                return job
        if subject.owner_id:
            limits.check_jobs(subject.owner_id, queue)
        subject.jobs.filter(kind=kind, heartbeat__lt=timezone.now() - KEEP_FOR).exclude(state__in=Job.ACTIVE).delete()
        job = Job.objects.create(owner_id=subject.owner_id, subject=subject, kind=kind, queue=queue, params=params)
        _send_on_commit(job)
    return job


def in_turn(queue: str) -> QuerySet[Job]:
    """First the oldest job of the member who was served longest ago. The site's own jobs come after members'."""
    served = Job.objects.filter(owner=OuterRef("owner"), queue=queue, started__isnull=False).order_by("-started")
    return (
        Job.objects.filter(queue=queue, state=State.QUEUED)
        .alias(last_served=Subquery(served.values("started")[:1]))
        .order_by(IsNull(F("owner"), True).asc(), F("last_served").asc(nulls_first=True), "pk")
    )


def claim(queue: str, worker: str) -> Job | None:
    while job := in_turn(queue).first():
        now = timezone.now()
        claimed = {"state": State.RUNNING, "worker": worker, "started": now, "heartbeat": now}
        if change(job, State.QUEUED, attempt=job.attempt + 1, **claimed):
            return job
    return None


def change(job: Job, expected: str, **fields: Any) -> bool:
    """Update the row, and `job` with it, if it is still in the expected state and on the same attempt."""
    if not Job.objects.filter(pk=job.pk, state=expected, attempt=job.attempt).update(**fields):
        return False
    for name, value in fields.items():
        setattr(job, name, value)
    announce(job)
    return True


def announce(job: Job) -> None:
    events.publish(f"jobs.{job.owner_id}")


def cancel(job: Job) -> None:
    """Nothing of a cancelled job is saved. If it is running, it stops at its next step."""
    if Job.objects.filter(pk=job.pk, state__in=Job.ACTIVE).update(state=State.CANCELLED, message="Cancelled."):
        announce(job)


def retry(job: Job) -> None:
    if job.state in (State.FAILED, State.CANCELLED):
        if job.owner_id:
            limits.check_jobs(job.owner_id, job.queue)
        _requeue(job, job.state, crashes=0)


def release(worker: str, crashed: bool) -> None:
    """Hand back what a worker was doing when it stopped."""
    Worker.objects.filter(name=worker).delete()
    _recover(Job.objects.filter(state=State.RUNNING, worker=worker), crashed)


def sweep() -> None:
    """Recover the jobs of workers that vanished, and send again the messages that may have been lost."""
    now = timezone.now()
    Worker.objects.filter(heartbeat__lt=now - STALE_AFTER).delete()
    _recover(Job.objects.filter(state=State.RUNNING, heartbeat__lt=now - STALE_AFTER), crashed=True)
    for job in Job.objects.filter(state=State.QUEUED, heartbeat__lt=now - RESEND_AFTER):
        if Job.objects.filter(pk=job.pk, heartbeat=job.heartbeat).update(heartbeat=now):
            _send(job)


def resend(queue: str) -> None:
    """Send a message for each waiting job: those sent before a restart may be gone."""
    for job in Job.objects.filter(state=State.QUEUED, queue=queue):
        _send(job)


def _recover(jobs: QuerySet[Job], crashed: bool) -> None:
    for job in jobs:
        crashes = job.crashes + crashed
        if crashes < MAX_CRASHES:
            _requeue(job, State.RUNNING, crashes)
        else:
            change(job, State.RUNNING, state=State.FAILED, crashes=crashes, message=CRASHED)


def _requeue(job: Job, expected: str, crashes: int) -> None:
    if change(job, expected, state=State.QUEUED, crashes=crashes, progress=0, message="", heartbeat=timezone.now()):
        _send_on_commit(job)


def _send_on_commit(job: Job) -> None:
    transaction.on_commit(partial(_send, job))


def _send(job: Job) -> None:
    from generation.core.jobs.celery import app

    try:
        app.send_task("chordsite.run_job", [job.pk], queue=job.queue, ignore_result=True)
    except Exception as error:
        logger.warning("Job %s is saved, but its message waits for the next sweep: %s", job.pk, error)
