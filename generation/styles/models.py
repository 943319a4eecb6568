"""A personal style: a recipe, the adapter trained from it, and the face that it shows to others."""

import secrets
from typing import Any

from django.conf import settings
from django.db import models
from django.db.models import F
from django.db.models.signals import post_delete, post_save
from django.dispatch import receiver
from django.urls import reverse

from generation.core.models.jobs import Job
from generation.core.models.owned import Owned, private_path
from generation.core.signals import announce_deletion
from generation.music.progression import Progression
from generation.music.taught import TaughtPassage

NAME_LENGTH = 80
MAX_TAGS = 8
TAG_LENGTH = 30
TRAIN = "train_style"


def new_token() -> str:
    return secrets.token_urlsafe(16)


class Visibility(models.TextChoices):
    PRIVATE = "private"
    LINK = "link", "By link"
    PUBLIC = "public"


class StyleQuerySet(models.QuerySet["Style"]):
    def unblocked(self) -> "StyleQuerySet":
        """Without those that staff have put out of others' reach, by hiding them or deactivating their owners."""
        return self.filter(hidden=False).exclude(owner__is_active=False)

    def listed(self) -> "StyleQuerySet":
        """The styles in the gallery."""
        return self.unblocked().filter(visibility=Visibility.PUBLIC)

    def summaries(self) -> "StyleQuerySet":
        """With the author and without the large columns, for cards and menus."""
        return self.select_related("owner").defer("recipe", "report")


class Style(Owned):
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="styles")  # type: ignore[assignment]
    # Built-in styles have this in place of an owner.
    example = models.SlugField(null=True, unique=True, editable=False)  # noqa: DJ001

    # Only a trained style is ever anything but private.
    visibility = models.CharField(max_length=7, choices=Visibility, default=Visibility.PRIVATE)
    hidden = models.BooleanField(default=False, help_text="Only its owner can reach a hidden style.")
    token = models.CharField(max_length=22, unique=True, default=new_token, editable=False)
    published = models.DateTimeField(null=True)
    like_count = models.PositiveIntegerField(default=0)
    practice_count = models.PositiveIntegerField(default=0)

    # What others get. `lineage` credits the styles that this one was forked from, nearest first, and outlives them.
    name = models.CharField(max_length=NAME_LENGTH)
    description = models.TextField(max_length=1000, blank=True)
    tags = models.JSONField(default=list)
    signature_data = models.JSONField(default=dict)
    signature_by_hand = models.BooleanField(default=False)  # if so, retraining leaves it alone
    signature_pattern = models.TextField(blank=True)  # for searching by progression
    parent = models.ForeignKey("self", models.SET_NULL, null=True, related_name="forks")
    lineage = models.JSONField(default=list)

    # The version in use. A run in progress keeps its recipe in its job, and touches these only when it succeeds.
    version = models.PositiveIntegerField(default=0)
    adapter = models.FileField(upload_to=private_path, blank=True)
    base_hash = models.CharField(max_length=64, blank=True)
    passages_data = models.JSONField(default=list)  # as in the adapter's file, for cards, drills and search
    recipe = models.JSONField(default=dict)
    report = models.JSONField(default=dict)

    objects = StyleQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["visibility", "-published", "-id"]),
            models.Index(fields=["visibility", "-like_count", "-id"]),
            models.Index(fields=["visibility", "-practice_count", "-id"]),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("style", args=[self.pk])

    @property
    def trained(self) -> bool:
        return self.version > 0

    @property
    def listed(self) -> bool:
        return self.visibility == Visibility.PUBLIC and not self.hidden

    @property
    def author_name(self) -> str:
        return self.owner.username if self.owner else "Built in"

    @property
    def topic(self) -> str:
        """The event that is published when the style, or who may use it, changes."""
        return f"style.{self.pk}"

    @property
    def training(self) -> Job | None:
        """The latest training run."""
        return max((job for job in self.jobs.all() if job.kind == TRAIN), key=lambda job: job.pk, default=None)

    @property
    def signature(self) -> Progression:
        """The short progression that stands for the style. Anyone who may use the style may see it."""
        return Progression.from_dict(self.signature_data)

    @property
    def passages(self) -> list[TaughtPassage]:
        return list(map(TaughtPassage.from_dict, self.passages_data))

    @property
    def marked_spans(self) -> frozenset[int]:
        """Where the signature plays a passage."""
        chords = self.signature.chords
        return frozenset(place for passage in self.passages for place in passage.places_in(chords))

    @property
    def target(self) -> Progression:
        """What a drill of the style asks for, without its cue."""
        return next((Progression.of_chords(chords, key) for _, chords, key in self.passages), self.signature)


class Like(models.Model):
    member = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="likes", db_index=False)
    style = models.ForeignKey(Style, models.CASCADE, related_name="likes")
    # The style's link, if the member had it. While that is valid, the like keeps the style within their reach.
    token = models.CharField(max_length=22, blank=True)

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


post_delete.connect(announce_deletion, Style)
