"""Changing who may reach a style or a progression. Open sockets hear of it at once."""

from dataclasses import replace
from typing import Any

from django.db import transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.shortcuts import get_object_or_404
from django.utils import timezone

from generation import events
from generation.models.gallery import ProgressionLink
from generation.models.styles import Style, Visibility, new_token
from generation.music.progression import Progression
from generation.services.gallery import index


@transaction.atomic
def update_style(pk: int, **changes: Any) -> Style:
    """Change a style's face or reach, and keep the search index and open sockets in step."""
    # Read afresh under a lock, so that a training run or a like that has just finished is not overwritten.
    style = get_object_or_404(Style.objects.select_for_update(), pk=pk)
    if changes.get("visibility", style.visibility) != style.visibility == Visibility.LINK:
        style.token = new_token()  # Sharing by link again must not revive the old link.
    for name, value in changes.items():
        setattr(style, name, value)
    save_style(style)
    return style


def save_style(style: Style) -> None:
    """Save a row that is new, or locked by the current transaction."""
    if style.visibility == Visibility.PUBLIC and not style.published:
        style.published = timezone.now()
    style.signature_pattern = index.pattern_of(style.signature)
    style.save()
    index.reindex(style)
    events.publish(style.topic)


def shared_link(token: str) -> ProgressionLink:
    return get_object_or_404(ProgressionLink.objects.select_related("piece__owner"), token=token, piece__bars__gt=0)


def shared_progression(token: str) -> Progression:
    link = shared_link(token)
    return replace(link.piece.progression, title=link.title)


@receiver(post_delete, sender=Style)
@receiver(post_delete, sender=ProgressionLink)
def announce_deletion(instance: Style | ProgressionLink, **_: Any) -> None:
    events.publish(instance.topic)
