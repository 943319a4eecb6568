"""A style's report as it is stored. It is measured when first asked for, so that it never holds up the style itself."""

from collections.abc import Callable

from msgspec import Struct

from generation.ml.adapters import Adapter
from generation.ml.styles.characteristic import characteristic_changes
from generation.ml.styles.recipe import Recipe
from generation.ml.styles.report import HeldOut, PassageTrial, share_unchanged, try_elsewhere, try_held_out
from generation.ml.weights import base_model
from generation.music.progression import Progression
from generation.music.stored import Document, Finite, Format


class StoredChange(Struct):
    progression: Document
    pieces: int


class Findings(Struct):
    manner_pieces: int
    changes: list[StoredChange]
    held_out: HeldOut | None
    passages: list[PassageTrial | None]  # in the order of the style's own
    unchanged: float


class StyleReport(Struct):
    losses: list[Finite] = []  # from training; a copied style has none
    findings: Findings | None = None


# Version 1 measured a style on its own pieces. Only its losses are still read, and the rest is measured again.
REPORT = Format("report", StyleReport, version=2)


def make_findings(adapter: Adapter, recipe: Recipe, progress: Callable[[float], None]) -> Findings:
    model, pieces = base_model(), recipe.manner_pieces
    assert adapter.habits
    return Findings(
        manner_pieces=len(pieces),
        changes=[
            StoredChange(Progression.of_chords(chords, key).to_dict(), count)
            for chords, key, count in (characteristic_changes(model, pieces) if pieces else ())
        ],
        held_out=try_held_out(model, pieces, adapter.habits, progress) if pieces else None,
        passages=[try_elsewhere(model, adapter, passage) for passage in adapter.cues.passages],
        unchanged=share_unchanged(model, adapter),
    )
