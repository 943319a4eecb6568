"""Background work. The row is the truth about a job; messages and events only say that it is worth reading."""

from datetime import timedelta
from typing import Any, Required, TypedDict

from django.conf import settings
from django.contrib.contenttypes.fields import GenericForeignKey
from django.contrib.contenttypes.models import ContentType
from django.db import models
from django.utils import timezone

HEARTBEAT_SECONDS = 2
STALE_AFTER = timedelta(seconds=45)


class Queue(models.TextChoices):
    QUICK = "quick"
    TRAINING = "training"


class JobStatus(TypedDict, total=False):
    """What the owner's page is told. A job that is "gone" has only its id and state."""

    id: Required[int]
    state: Required[str]
    kind: str
    progress: float
    message: str
    result: dict[str, Any]


class Job(models.Model):
    """
    queued -> running -> done | failed
    running -> queued, when its worker stops or dies
    queued | running -> cancelled
    failed | cancelled -> queued, on retry
    """

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE = (State.QUEUED, State.RUNNING)

    # The site's own jobs, such as training the example styles, have no owner.
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="jobs")
    content_type = models.ForeignKey(ContentType, models.CASCADE, null=True, db_index=False)
    object_id = models.PositiveBigIntegerField(null=True)
    subject = GenericForeignKey()
    kind = models.CharField(max_length=40)
    queue = models.CharField(max_length=10, choices=Queue)
    params = models.JSONField(default=dict)

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    attempt = models.PositiveIntegerField(default=0)
    crashes = models.PositiveSmallIntegerField(default=0)
    worker = models.CharField(max_length=100, blank=True)
    progress = models.FloatField(default=0)
    message = models.TextField(blank=True)
    result = models.JSONField(default=dict)

    created = models.DateTimeField(auto_now_add=True)
    started = models.DateTimeField(null=True)
    # While running, the last heartbeat. While queued, when its message was last sent.
    heartbeat = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(fields=["state", "queue"]),
            models.Index(fields=["content_type", "object_id"]),
            models.Index(fields=["owner", "queue", "started"]),
        ]

    def __str__(self) -> str:
        return f"{self.kind} {self.pk} ({self.state})"

    @property
    def active(self) -> bool:
        return self.state in self.ACTIVE

    def status(self) -> JobStatus:
        return JobStatus(
            id=self.pk,
            state=self.state,
            kind=self.kind,
            progress=self.progress,
            message=self.message,
            result=self.result,
        )


class Worker(models.Model):
    name = models.CharField(max_length=100, primary_key=True)
    queue = models.CharField(max_length=10, choices=Queue)
    heartbeat = models.DateTimeField()

    def __str__(self) -> str:
        return self.name

    @classmethod
    def alive(cls) -> models.QuerySet["Worker"]:
        return cls.objects.filter(heartbeat__gte=timezone.now() - STALE_AFTER)
