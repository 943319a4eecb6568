"""Styles that leave or enter a member's hands: downloads, uploads and forks."""

from dataclasses import replace

from accounts.models import User
from generation.core.limits import check_storage
from generation.ml.adapters import Adapter
from generation.ml.sampling import sample_progressions
from generation.ml.styles.files import TrainedStyle
from generation.ml.styles.recipe import Recipe, Target
from generation.ml.weights import base_model
from generation.music.keyfinding import find_key
from generation.music.progression import Progression
from generation.styles.access import load_style
from generation.styles.models import Style
from generation.styles.services import save_style
from generation.styles.tasks import install, new_style, teach

SAMPLES, SAMPLE_CHORDS = 8, 24
MAX_LINEAGE = 20


def own_file(style: Style) -> bytes:
    """With the recipe, so it is of use even while the style waits to be retrained, or was never trained."""
    recipe = Recipe.from_dict(style.recipe)
    if style.base_hash != base_model().digest:
        return TrainedStyle({}, "", recipe).to_bytes()
    return TrainedStyle(load_style(style).tensors, style.base_hash, recipe).to_bytes()


def public_copy(style: Style) -> TrainedStyle:
    """The adapter, with a recipe made only of what is published, so that a copy can be retrained too."""
    adapter, signature = load_style(style), style.marked_signature
    piece = replace(signature.progression, title=style.name)
    if style.recipe["targets"] and len(piece.spans) > 1:
        recipe = Recipe((piece,), (Target(0, signature.marked.start, signature.marked.stop - 1),))
    else:
        recipe = Recipe((piece, *_samples(adapter)))
    return TrainedStyle(adapter.tensors, base_model().digest, recipe)


def _samples(adapter: Adapter) -> tuple[Progression, ...]:
    """Music in an adapter's manner."""
    samples = sample_progressions(base_model(), SAMPLES, SAMPLE_CHORDS, 0, adapter)
    return tuple(
        replace(Progression.of_chords(chords, find_key(chords)).spelled(), title=f"In its manner, {number}")
        for number, chords in enumerate(samples, 1)
    )


def fork(parent: Style, member: User) -> Style:
    """A private copy that owes nothing to its parent's survival."""
    check_storage(member.pk, parent.adapter.size)
    copy = public_copy(parent)
    assert copy.recipe
    style = new_style(member, parent.name, copy.recipe)
    style.description, style.tags, style.signature_data = parent.description, parent.tags, parent.signature_data
    style.parent = parent
    credit = {"name": parent.name, "author": parent.owner and parent.owner.username}
    style.lineage = [credit, *parent.lineage][:MAX_LINEAGE]
    return _saved(style, copy)


def import_style(owner: User, name: str, data: bytes) -> Style:
    """A private style from a file. One that was trained on other weights is trained again from its recipe."""
    check_storage(owner.pk, len(data))
    trained = TrainedStyle.from_bytes(data, base_model())
    recipe = trained.recipe or Recipe(_samples(trained.adapter()))
    if trained.base != base_model().digest:
        return teach(owner, name, recipe)
    return _saved(new_style(owner, name, recipe), trained)


def _saved(style: Style, trained: TrainedStyle) -> Style:
    with style.keeping_files_only_if_saved():
        install(style, trained)
        save_style(style)
    return style
