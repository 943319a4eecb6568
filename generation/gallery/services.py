"""Opening a shared progression."""

from dataclasses import replace

from django.shortcuts import get_object_or_404

from generation.gallery.models import ProgressionLink
from generation.music.progression import Progression


def shared_link(token: str) -> ProgressionLink:
    return get_object_or_404(ProgressionLink.objects.select_related("piece__owner"), token=token, piece__bars__gt=0)


def shared_progression(token: str) -> Progression:
    link = shared_link(token)
    return replace(link.piece.progression, title=link.title)
