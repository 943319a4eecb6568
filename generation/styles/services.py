"""Saving a style. Open sockets and the gallery hear of it at once."""

from typing import Any

from django.db import transaction
from django.dispatch import Signal
from django.shortcuts import get_object_or_404
from django.utils import timezone

from generation.core import events
from generation.styles.models import Style, Visibility, new_token

# Sent with the `style`, inside its transaction.
style_saved = Signal()


@transaction.atomic
def update_style(pk: int, **changes: Any) -> Style:
    """Change a style's face or reach, and keep the search index and open sockets in step."""
    # Read afresh under a lock, so that a training run or a like that has just finished is not overwritten.
    style = get_object_or_404(Style.objects.select_for_update(), pk=pk)
    if changes.get("visibility") == Visibility.PRIVATE != style.visibility:
        style.token = new_token()  # Sharing again must not revive the old link.
    for name, value in changes.items():
        setattr(style, name, value)
    save_style(style)
    return style


def save_style(style: Style) -> None:
    """Save a row that is new, or locked by the current transaction."""
    if style.visibility == Visibility.PUBLIC and not style.published:
        style.published = timezone.now()
    style.save()
    style_saved.send(Style, style=style)
    events.publish(style.topic)
