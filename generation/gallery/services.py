"""Opening a shared progression, and hiding a style."""

from dataclasses import replace

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from generation.gallery.models import Complaint, ProgressionLink
from generation.music.progression import Progression
from generation.styles.services import update_style


def open_links() -> QuerySet[ProgressionLink]:
    return ProgressionLink.objects.filter(piece__bars__gt=0, piece__owner__is_active=True)


def shared_link(token: str) -> ProgressionLink:
    return get_object_or_404(open_links().select_related("piece__owner"), token=token)


def shared_music(link: ProgressionLink) -> Progression:
    """All that a link gives of its piece. Every page, file and drill takes it from here."""
    progression = replace(link.piece.progression, title=link.title)
    return progression if link.with_melody else progression.without_melody()


def set_hidden(pk: int, hidden: bool) -> None:
    """Hiding a style answers the reports of it."""
    update_style(pk, hidden=hidden)
    if hidden:
        Complaint.objects.filter(style=pk).update(resolved=True)
