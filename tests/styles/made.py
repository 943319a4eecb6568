"""Styles for tests: one adapter is really trained, once, and shared by every row that a test makes."""

from dataclasses import replace
from functools import cache

from generation.library.services import save_progression
from generation.ml.styles.recipe import Recipe, Target
from generation.ml.styles.training import train_style
from generation.ml.weights import base_model
from generation.music import signature as signatures
from generation.music.charts import read_chart
from generation.music.keys import Key
from generation.styles.services import save_style
from generation.styles.tasks import install, new_style

REFERENCE = "Fmaj7 Em7 Dm7 C Bb9#11 Fmaj7 Em7 Am F#m7b5 Dm7b5/F Em7 Am F Em7 A7 Dm7 C#m7"
PRIVATE_TITLE = "secret-demo-take3"


def reference_progression():
    return replace(read_chart(REFERENCE, Key.parse("A minor")), title=PRIVATE_TITLE)


def make_piece(owner, title=PRIVATE_TITLE):
    return save_progression(owner, reference_progression(), title)


@cache
def trained_reference():
    return train_style(base_model(), Recipe((reference_progression(),), (Target(0, 8, 9),)))


def make_style(owner, name="Pair", signature=None, key="C major", **fields):
    trained = trained_reference()
    style = new_style(owner, name, trained.recipe)
    if signature:
        style.signature_data = signatures.signature(read_chart(signature).chords, Key.parse(key)).to_dict()
    for field, value in fields.items():
        setattr(style, field, value)
    install(style, trained)
    if signature:
        style.passages_data = []
    save_style(style)
    return style
