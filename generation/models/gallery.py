"""What members do with each other's work: likes, reports, links to progressions, and the search index."""

from typing import Any

from django.conf import settings
from django.db import models
from django.db.models import F
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver
from django.urls import reverse

from generation.models.library import TITLE_LENGTH, Piece
from generation.models.styles import Style, new_token

TERM_LENGTH = 64


class Like(models.Model):
    member = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="likes", db_index=False)
    style = models.ForeignKey(Style, models.CASCADE, related_name="likes")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["member", "style"], name="one_like_a_member")]

    def __str__(self) -> str:
        return f"{self.member} likes {self.style}"


# Signals, so that the count also falls when a like goes with its member's account.
@receiver(post_save, sender=Like)
def count_like(instance: Like, created: bool, raw: bool, **_: Any) -> None:
    if created and not raw:
        Style.objects.filter(pk=instance.style_id).update(like_count=F("like_count") + 1)


@receiver(post_delete, sender=Like)
def uncount_like(instance: Like, **_: Any) -> None:
    Style.objects.filter(pk=instance.style_id, like_count__gt=0).update(like_count=F("like_count") - 1)


class Complaint(models.Model):
    """A member's report of a public style to the staff."""

    member = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="complaints", db_index=False)
    style = models.ForeignKey(Style, models.CASCADE, related_name="complaints")
    reason = models.TextField("what is wrong with it?", max_length=1000)
    created = models.DateTimeField(auto_now_add=True)
    resolved = models.BooleanField(default=False)

    class Meta:
        verbose_name = "report"
        constraints = [models.UniqueConstraint(fields=["member", "style"], name="one_complaint_a_member")]

    def __str__(self) -> str:
        return f"Report of {self.style}"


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

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("shared_progression", args=[self.token])

    @property
    def topic(self) -> str:
        return f"shared.{self.token}"
