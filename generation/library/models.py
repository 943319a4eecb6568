"""A member's pieces. The source is never changed, the analysis can be redone, and corrections lie on top of both."""

from dataclasses import replace
from typing import Any

from django.db import models
from django.urls import reverse

from generation.core.models.owned import Owned, private_path
from generation.library import originals, search
from generation.music.analysis import WITH_MELODIES, Analysis
from generation.music.chords import merge_repeats
from generation.music.corrections import Corrections
from generation.music.keys import Key
from generation.music.midi.performance import read_midi
from generation.music.progression import Progression
from generation.music.symbols import to_symbol

TITLE_LENGTH = 200


class PieceQuerySet(models.QuerySet["Piece"]):
    def ready(self) -> "PieceQuerySet":
        """The pieces that have music: not those that are still being read, or could not be."""
        return self.filter(bars__gt=0)

    def with_chords(self) -> "PieceQuerySet":
        """Without the tunes that have no chords yet."""
        return self.ready().exclude(symbols="  ")

    def summaries(self) -> "PieceQuerySet":
        """Without the large columns, for lists and menus."""
        return self.defer("text", "analysis_data", "corrections_data", "packed_notes", "sounds")


class Piece(Owned):
    title = models.CharField(max_length=TITLE_LENGTH)

    # The source: a file, typed text, or neither for a progression saved from elsewhere on the site.
    original = models.FileField(upload_to=private_path, blank=True)
    filename = models.CharField(max_length=255, blank=True)
    is_midi = models.BooleanField(default=False)
    text = models.TextField(blank=True)

    analysis_data = models.JSONField(default=dict)
    corrections_data = models.JSONField(default=dict)
    packed_notes = models.BinaryField(default=b"")  # of a MIDI file, for its page

    # Copied from the corrected analysis on every save, for listing and searching.
    key = models.CharField(max_length=16, blank=True)
    meter = models.CharField(max_length=5, blank=True)
    bars = models.PositiveIntegerField(default=0)
    symbols = models.TextField(blank=True)  # with a space on either side of each
    sounds = models.TextField(blank=True)
    words = models.TextField(blank=True)

    objects = PieceQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.title

    def save(self, **options: Any) -> None:
        self.words = search.folded(self.title)
        if self.analysis_data:
            analysis = self.analysis
            progression = analysis.progression
            self.key, self.meter, self.bars = str(analysis.key), str(progression.meter), len(progression.bar_lines) - 1
            self.symbols = f" {' '.join(map(to_symbol, merge_repeats(progression.chords)))} "
            self.sounds = search.sounds(progression.chords)
        super().save(**options)

    def get_absolute_url(self) -> str:
        return reverse("piece", args=[self.pk])

    @property
    def ready(self) -> bool:
        return self.bars > 0

    @property
    def is_tune(self) -> bool:
        """A melody that has no chords yet."""
        return self.ready and not self.symbols.strip()

    @property
    def incomplete(self) -> bool:
        """Its source may hold a melody or sections that were not kept when it was read."""
        return bool(self.original or self.text) and self.analysis_data.get("version", 1) < WITH_MELODIES

    @property
    def key_as_read(self) -> Key | None:
        return Analysis.from_dict(self.analysis_data).progression.key

    @property
    def corrections(self) -> Corrections:
        return Corrections.from_dict(self.corrections_data) if self.corrections_data else Corrections()

    @property
    def analysis(self) -> Analysis:
        """With the corrections applied. Only for a piece that is `ready`."""
        return self.corrections.apply(Analysis.from_dict(self.analysis_data))

    @property
    def progression(self) -> Progression:
        """The corrected chords and melody, with a key and the piece's title."""
        return replace(self.analysis.progression, title=self.title)

    @property
    def opening(self) -> str:
        return " ".join(self.symbols.split(maxsplit=8)[:8])

    def played_notes(self) -> bytes:
        """`packed_notes`, which a piece from an archive gets when they are first needed."""
        if not self.packed_notes:
            self.packed_notes = originals.pack(read_midi(self.read_original()))
            Piece.objects.filter(pk=self.pk).update(packed_notes=self.packed_notes)
        return bytes(self.packed_notes)

    def read_original(self) -> bytes:
        with self.original.open("rb") as file:
            return bytes(file.read())
