"""Styles that leave or enter a member's hands: downloads, uploads and forks."""

from dataclasses import replace

from accounts.models import User
from generation.core.limits import check_storage
from generation.ml.sampling import sample_progressions
from generation.ml.styles.files import TrainedStyle, foundation
from generation.ml.styles.recipe import Recipe, Target
from generation.ml.weights import base_model
from generation.music.progression import Progression, Span
from generation.music.prompts import Prompt
from generation.styles.access import load_trained
from generation.styles.models import Style
from generation.styles.services import save_style
from generation.styles.tasks import install, new_style, teach

SAMPLES, SAMPLE_CHORDS = 24, 20
MAX_LINEAGE = 20


def own_file(style: Style) -> bytes:
    """With the recipe, so it is of use even while the style waits to be retrained, or was never trained."""
    recipe = Recipe.from_dict(style.recipe)
    if style.base_hash != foundation(base_model()):
        return TrainedStyle({}, "", recipe).to_bytes()
    return replace(load_trained(style), recipe=recipe).to_bytes()


def public_copy(style: Style) -> TrainedStyle:
    trained = load_trained(style)
    return replace(trained, recipe=_stand_in_recipe(trained))


def _stand_in_recipe(trained: TrainedStyle) -> Recipe:
    """Made from the style alone, so that a copy can be retrained too: every passage, and music in its manner."""
    passages = [
        replace(passage.progression, title=f"Passage {number}") for number, passage in enumerate(trained.passages, 1)
    ]
    targets = tuple(Target(place, 1, len(piece.spans) - 1) for place, piece in enumerate(passages))
    return Recipe((*passages, *(_in_its_manner(trained) if "manner" in trained.tensors else ())), targets)


def _in_its_manner(trained: TrainedStyle) -> list[Progression]:
    habits = trained.habits
    assert habits
    beats = habits.meter.quarters / (2 if habits.energy == "high" else 1)
    samples = sample_progressions(
        base_model(), SAMPLES, SAMPLE_CHORDS, 0, trained.adapter(), prompts=[Prompt(habits.key)]
    )
    return [
        Progression(
            tuple(Span(chord, beats) for chord in chords),
            habits.key,
            habits.meter,
            habits.tempo,
            title=f"In its manner, {number}",
        ).spelled()
        for number, chords in enumerate(samples, 1)
    ]


def fork(parent: Style, member: User) -> Style:
    """A private copy that owes nothing to its parent's survival."""
    check_storage(member.pk, parent.adapter.size)
    copy = public_copy(parent)
    assert copy.recipe
    style = new_style(member, parent.name, copy.recipe)
    style.description, style.tags = parent.description, parent.tags
    style.signature_data, style.signature_by_hand = parent.signature_data, parent.signature_by_hand
    style.parent = parent
    credit = {"name": parent.name, "author": parent.owner and parent.owner.username}
    style.lineage = [credit, *parent.lineage][:MAX_LINEAGE]
    return _saved(style, copy)


def import_style(owner: User, name: str, data: bytes) -> Style:
    """A private style from a file. One that was trained on other weights is trained again from its recipe."""
    check_storage(owner.pk, len(data))
    trained = TrainedStyle.from_bytes(data, base_model())
    recipe = trained.recipe or _stand_in_recipe(trained)
    if trained.base != foundation(base_model()):
        return teach(owner, name, recipe)
    return _saved(new_style(owner, name, recipe), trained)


def _saved(style: Style, trained: TrainedStyle) -> Style:
    with style.keeping_files_only_if_saved():
        install(style, trained)
        save_style(style)
    return style
