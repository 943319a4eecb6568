"""One attempt at a job, as its handler sees it."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from django.db import transaction

from generation.core import disk
from generation.core.jobs.queueing import change
from generation.core.models import Job
from generation.music.errors import MusicError

logger = logging.getLogger(__name__)

State = Job.State
REPORT_SECONDS = 0.2
UNEXPECTED = "Something went wrong on our side. Nothing was changed, and you can try again."


class Superseded(BaseException):
    """The job was cancelled, deleted or handed to another worker. No handler's `except Exception` may swallow this."""


class Overdue(BaseException):
    """The job ran past its deadline."""


class Run:
    def __init__(self, job: Job, deadline: float) -> None:
        self.job = job
        self.params: dict[str, Any] = job.params
        self.result: dict[str, Any] = {}
        self.deadline = deadline
        self._started = self._reported = time.monotonic()

    @cached_property
    def subject(self) -> Any:
        """The row that the job was submitted for."""
        if (subject := self.job.subject) is None:
            raise Superseded
        return subject

    @property
    def seconds_overdue(self) -> float:
        return time.monotonic() - self._started - self.deadline

    def progress(self, fraction: float, message: str = "") -> None:
        """Tell the page how far the job is, and stop here if it is cancelled or overdue. Cheap enough for each step."""
        if self.seconds_overdue > 0:
            raise Overdue
        if time.monotonic() - self._reported >= REPORT_SECONDS:
            if not change(self.job, State.RUNNING, progress=fraction, message=message):
                raise Superseded
            self._reported = time.monotonic()

    @contextmanager
    def commit(self) -> Iterator[Any]:
        """
        Save the job's results, and `self.result` for the page, in one transaction with its completion.

        The block gets the subject, read afresh and locked. It runs at most once for a job, whatever the number
        of attempts, and never after a cancellation or deletion. Keep it short: on SQLite it holds up other writers.
        """
        with transaction.atomic():
            subject = type(self.subject)._base_manager.select_for_update().filter(pk=self.subject.pk).first()
            finished = {"state": State.DONE, "progress": 1, "message": ""}
            if subject is None or not change(self.job, State.RUNNING, **finished):
                raise Superseded
            yield subject
            if self.result:
                Job.objects.filter(pk=self.job.pk).update(result=self.result)

    def perform(self, work: Callable[["Run"], None]) -> None:
        """Run a handler, and leave the job done or failed."""
        try:
            disk.require_room()
            work(self)
            change(self.job, State.RUNNING, state=State.DONE, progress=1, message="", result=self.result)
        except Superseded:
            pass
        except Overdue:
            self.fail_overdue()
        except MusicError as error:
            self.fail(str(error))
        except Exception as error:
            # Deleting the subject pulls its file from under the handler, which is nobody's fault.
            if self.fail(disk.DISK_FULL if disk.is_disk_full(error) else UNEXPECTED):
                logger.exception("Job %s failed", self.job)

    def fail_overdue(self) -> None:
        self.fail(f"This took longer than the {self.deadline:g} s allowed, so it was stopped.")

    def fail(self, message: str) -> bool:
        disk.tend_reserve()
        return change(self.job, State.RUNNING, state=State.FAILED, message=message)
