"""Quotas and rate limits. Their values are in the settings."""

import logging
from time import time

from django.conf import settings
from django.core.cache import cache
from django.db.models import Sum
from django.http import HttpRequest
from django.template.defaultfilters import filesizeformat

from generation.core import disk
from generation.core.events import BROKER_ERRORS
from generation.core.models import Job
from generation.core.models.owned import owned_models
from generation.music.errors import MusicError

logger = logging.getLogger(__name__)


class LimitExceeded(MusicError):
    """A view that lets this through answers 429 with the message."""


def check_rate(name: str, request: HttpRequest, cost: int = 1) -> None:
    """Count `cost` actions of a kind in settings.RATES_PER_MINUTE against the member, or the visitor's address."""
    spend(name, request.user.pk or request.META.get("REMOTE_ADDR", ""), cost)


def spend(name: str, who: int | str, cost: int = 1) -> None:
    if not settings.RATE_LIMITS_ON:
        return
    minute, second = divmod(int(time()), 60)
    key = f"rate:{name}:{who}:{minute}"
    try:
        cache.add(key, 0, timeout=120)
        spent = cache.incr(key, cost)
    except BROKER_ERRORS:
        logger.warning("Rate limits are off while Redis is unreachable")
        return
    if spent > (limit := settings.RATES_PER_MINUTE[name]):
        raise LimitExceeded(f"That is too many at once: the limit is {limit} a minute. Try again in {60 - second} s.")


def storage_used(owner_id: int) -> int:
    return sum(
        model._base_manager.filter(owner=owner_id).aggregate(total=Sum("stored_bytes", default=0))["total"]
        for model in owned_models()
    )


def check_storage(owner_id: int, adding: int = 0) -> None:
    """Refuse to store `adding` more bytes for a member who has no room for them."""
    if storage_used(owner_id) + adding > settings.STORAGE_QUOTA_BYTES:
        quota = filesizeformat(settings.STORAGE_QUOTA_BYTES)
        raise LimitExceeded(f"This would take you past your {quota} of storage. Delete something to make room.")


def check_jobs(owner_id: int, queue: str) -> None:
    """Refuse one more job for a member who is starting them too fast, or has too many waiting."""
    spend("job", owner_id)
    disk.require_room()
    limit = settings.JOBS_AT_ONCE[queue]
    if Job.objects.filter(owner=owner_id, queue=queue, state__in=Job.ACTIVE).count() >= limit:
        raise LimitExceeded(f"You already have {limit} {queue} jobs waiting. Try again when some have finished.")
