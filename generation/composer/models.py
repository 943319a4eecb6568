"""What the composer was asked for, and the takes that it wrote."""

from django.db import models
from django.urls import reverse

from generation.core.models.owned import Owned
from generation.music.briefs import Brief
from generation.music.drafts import Draft
from generation.music.progression import Progression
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

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.draft.progression.title

    @property
    def draft(self) -> Draft:
        return Draft.from_dict(self.draft_data)

    @property
    def opening(self) -> list[str]:
        return [to_symbol(span.chord) for span in self.draft.progression.spans[:OPENING_CHORDS]]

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
        self.save()
