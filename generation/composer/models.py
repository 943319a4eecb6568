"""What the composer was asked for, and the takes that it wrote."""

from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property

from django.db import models
from django.urls import reverse

from generation.core.models.owned import Owned
from generation.music.briefs import Brief
from generation.music.drafts import Draft
from generation.music.progression import BEAT_TOLERANCE, Progression
from generation.music.prompts import role_of
from generation.music.symbols import to_symbol

UNDO_STEPS = 50
OPENING_CHORDS = 12


class Composition(Owned):
    brief_data = models.JSONField()
    words = models.TextField(blank=True)
    style = models.ForeignKey("Style", models.SET_NULL, null=True, blank=True, related_name="+")
    piece = models.ForeignKey("Piece", models.SET_NULL, null=True, blank=True, related_name="+")
    # The piece as it was when it was continued, so that later corrections cannot break the join.
    lead_in_data = models.JSONField(default=dict)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"After {self.lead_in_data['title']}" if self.lead_in_data else self.brief.title

    def get_absolute_url(self) -> str:
        return reverse("composition", args=[self.pk])

    @cached_property
    def title(self) -> str:
        """That of its most edited take, which is the one that opens."""
        take = self.most_edited(self.takes.all())
        return take.draft_data["progression"]["title"] if take else str(self)

    @staticmethod
    def most_edited(takes: Iterable["Take"]) -> "Take | None":
        return max(takes, key=lambda take: take.revision, default=None)

    @property
    def brief(self) -> Brief:
        return Brief.from_dict(self.brief_data)

    @property
    def lead_in(self) -> Progression | None:
        return Progression.from_dict(self.lead_in_data) if self.lead_in_data else None


class Take(Owned):
    composition = models.ForeignKey(Composition, models.CASCADE, related_name="takes")
    draft_data = models.JSONField()
    # Earlier and undone drafts, the nearest last.
    undo_data = models.JSONField(default=list)
    redo_data = models.JSONField(default=list)
    # Rises with each change, so that an edit made on a stale page is noticed.
    revision = models.PositiveIntegerField(default=0)

    # A visitor's take is kept in their session under this number, and is never a row.
    trial_number: int | None = None

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.draft.progression.title

    @property
    def draft(self) -> Draft:
        return Draft.from_dict(self.draft_data)

    @property
    def url(self) -> str:
        return reverse("take", args=[self.pk]) if self.pk else reverse("trial_take", args=[self.trial_number])

    @property
    def opening(self) -> list[str]:
        """The chords that tell it from the other takes: its new bridge's, its chorus's or its first."""
        draft, role = self.draft, "bridge" if self.composition.brief.is_bridge else "chorus"
        music = draft.progression
        named = [section.start for section in music.sections if role_of(section.name) == role]
        free = [
            start for start in named if bisect_right(music.bar_lines, start + BEAT_TOLERANCE) - 1 not in draft.locked
        ]
        first = bisect_right(music.starts, next(iter(free or named), 0) + BEAT_TOLERANCE) - 1
        return [to_symbol(span.chord) for span in music.spans[first : first + OPENING_CHORDS]]

    def change(self, draft: Draft) -> None:
        if draft != self.draft:
            self.undo_data, self.redo_data = [*self.undo_data, self.draft_data][-UNDO_STEPS:], []
            self._become(draft.to_dict())

    def undo(self) -> None:
        if self.undo_data:
            self.redo_data.append(self.draft_data)
            self._become(self.undo_data.pop())

    def redo(self) -> None:
        if self.redo_data:
            self.undo_data.append(self.draft_data)
            self._become(self.redo_data.pop())

    def _become(self, draft_data: dict[str, object]) -> None:
        self.draft_data = draft_data
        self.revision += 1
        if self.pk:
            self.save()
