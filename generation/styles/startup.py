"""What the training worker does when it starts: provide the built-in styles, and follow a change of base weights."""

from contextlib import suppress
from dataclasses import replace

from django.db import IntegrityError, transaction

from generation.core import jobs
from generation.core.models import Queue
from generation.ml.styles.passages import background
from generation.ml.styles.recipe import Recipe, find_target
from generation.ml.weights import base_model
from generation.music.keys import Key
from generation.music.progression import Progression
from generation.music.signature import signature
from generation.music.symbols import parse_symbol
from generation.styles.examples import EXAMPLES, BuiltInStyle
from generation.styles.models import Style
from generation.styles.services import save_style
from generation.styles.tasks import new_style, retrain_outdated


def example_style(example: BuiltInStyle) -> Style:
    key = Key.parse(example.key)
    chords, target, shown = (
        [chord for symbol in text.split() if (chord := parse_symbol(symbol))]
        for text in (example.chords, example.target, example.signature)
    )
    piece = replace(Progression.of_chords(chords, key), title=example.name)
    style = new_style(None, example.name, Recipe((piece,), (find_target([piece], target),)))
    style.example, style.description, style.tags = example.slug, example.description, list(example.tags)
    style.signature_data, style.signature_by_hand = signature(shown, key).to_dict(), True
    return style


@jobs.on_start(Queue.TRAINING)
def queue_due_styles() -> None:
    present = set(Style.objects.filter(owner=None).values_list("example", flat=True))
    for example in EXAMPLES:
        if example.slug not in present:
            # Another worker that is starting may get there first.
            with suppress(IntegrityError), transaction.atomic():
                save_style(example_style(example))
    retrain_outdated(Style.objects.all())


@jobs.on_start(Queue.TRAINING)
def warm_up() -> None:
    """Prepare what every run shares, so that the first member does not wait for it."""
    background(base_model())
