"""
A member's jobs, live. The page sends {"follow": [id, ...]}, and gets each job's status now and whenever it changes.

One socket serves all of a page's jobs, and may be opened before they exist.
"""

from typing import Any

import msgspec
from channels.db import database_sync_to_async
from django.contrib.humanize.templatetags.humanize import ordinal
from django.urls import path

from generation.core.consumers import SiteConsumer
from generation.core.jobs.queueing import in_turn
from generation.core.models import Job, Queue
from generation.core.models.jobs import JobStatus
from generation.music.stored import Count

MAX_FOLLOWED = 500


class Follow(msgspec.Struct):
    follow: list[Count]


class JobConsumer(SiteConsumer):
    async def connect(self) -> None:
        self.followed: dict[int, JobStatus | None] = {}  # with the status last sent
        await (self.accept() if self.scope["user"].is_authenticated else self.close())

    async def receive_json(self, content: dict[str, Any], **kwargs: Any) -> None:
        try:
            ids = msgspec.convert(content, Follow).follow
        except msgspec.ValidationError:
            return await self.send_error('Send {"follow": [job ids]}.')
        if len(self.followed.keys() | ids) > MAX_FOLLOWED:
            await self.send_error(f"One page can follow {MAX_FOLLOWED} jobs at most.")
        else:
            self.followed |= dict.fromkeys(ids)
            self.watch(f"jobs.{self.scope['user'].pk}", self.send_changes, every=2)

    async def send_changes(self) -> None:
        if not self.followed:
            return
        for status in await self.read_statuses(list(self.followed)):
            if status != self.followed[status["id"]]:
                self.followed[status["id"]] = status
                await self.send_json({"type": "job", **status})
            if status["state"] not in Job.ACTIVE:
                del self.followed[status["id"]]

    @database_sync_to_async
    def read_statuses(self, ids: list[int]) -> list[JobStatus]:
        """Someone else's job looks just like a deleted one."""
        jobs = Job.objects.filter(owner=self.scope["user"].pk).defer("params").in_bulk(ids)
        # Only training waits long enough for a place in the queue to be worth telling.
        if any(job.state == Job.State.QUEUED and job.queue == Queue.TRAINING for job in jobs.values()):
            for place, pk in enumerate(in_turn(Queue.TRAINING).values_list("pk", flat=True), 1):
                if pk in jobs:
                    jobs[pk].message = f"You are {ordinal(place)} in the queue" if place > 1 else "You are next"
        return [jobs[pk].status() if pk in jobs else {"id": pk, "state": "gone"} for pk in ids]


websocket_urlpatterns = [path("ws/jobs/", JobConsumer.as_asgi(), name="jobs_socket")]
