"""What members do with each other's work: complaints, links to progressions, and the search index."""

from django.conf import settings
from django.db import models
from django.db.models.signals import post_delete
from django.urls import reverse

from generation.core.signals import announce_deletion
from generation.library.models import TITLE_LENGTH, Piece
from generation.styles.models import Style, new_token

TERM_LENGTH = 64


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


post_delete.connect(announce_deletion, ProgressionLink)
