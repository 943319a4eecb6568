"""What members do with each other's work: complaints, links to progressions, and the search index."""

from typing import Any

from django.conf import settings
from django.db import models
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver
from django.urls import reverse

from accounts.models import User
from generation.core import events
from generation.library.models import TITLE_LENGTH, Piece
from generation.styles.models import NAME_LENGTH, Style, Visibility, new_token

TERM_LENGTH = 64


class Complaint(models.Model):
    """A member's report of a public style to the staff."""

    member = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="complaints", db_index=False)
    style = models.ForeignKey(Style, models.CASCADE, related_name="complaints")
    # As it was reported. The style may since have gone private, and been given a name that is not for staff.
    style_name = models.CharField("style", max_length=NAME_LENGTH, blank=True)
    reason = models.TextField("what is wrong with it?", max_length=1000)
    created = models.DateTimeField(auto_now_add=True)
    resolved = models.BooleanField(default=False)

    class Meta:
        verbose_name = "report"
        constraints = [models.UniqueConstraint(fields=["member", "style"], name="one_complaint_a_member")]

    def __str__(self) -> str:
        return f"Report of {self.style_name}"


class SearchTerm(models.Model):
    """An inverted index of the gallery: a row for each word, tag and chord change of each listed style."""

    term = models.CharField(max_length=TERM_LENGTH)
    style = models.ForeignKey(Style, models.CASCADE, related_name="terms")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["term", "style"], name="one_term_a_style")]

    def __str__(self) -> str:
        return self.term


class ProgressionLink(models.Model):
    """Opens a piece's chords, as they are now, to whoever has the token. Its own title keeps file names private."""

    piece = models.OneToOneField(Piece, models.CASCADE, related_name="link")
    token = models.CharField(max_length=22, unique=True, default=new_token, editable=False)
    title = models.CharField(max_length=TITLE_LENGTH)
    note = models.TextField(max_length=2000, blank=True)
    with_melody = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("shared_progression", args=[self.token])

    @property
    def topic(self) -> str:
        return f"shared.{self.token}"


@receiver([post_save, post_delete], sender=ProgressionLink)
def announce_link(instance: ProgressionLink, **_: Any) -> None:
    events.publish(instance.topic)


@receiver(post_save, sender=User)
def withdraw_with_member(instance: User, raw: bool, **_: Any) -> None:
    """What a deactivated member shared closes at once, on open pages too."""
    if not (raw or instance.is_active):
        styles, links = Style.objects.filter(owner=instance), ProgressionLink.objects.filter(piece__owner=instance)
        for style in styles.exclude(visibility=Visibility.PRIVATE).only("pk"):
            events.publish(style.topic)
        for link in links:
            events.publish(link.topic)
