"""The signature that a style gets until its owner writes one."""

from collections.abc import Sequence

from generation.ml.sampling import sample_progressions
from generation.ml.styles.files import TrainedStyle
from generation.ml.styles.recipe import Recipe
from generation.ml.weights import base_model
from generation.music.chords import Chord, merge_repeats
from generation.music.keyfinding import find_key
from generation.music.progression import Progression
from generation.music.prompts import Prompt
from generation.music.signature import MAX_CHORDS, signature
from generation.music.taught import Gram, gram_of

LEAD_IN = 2
OPENING_CHORDS = 8
SAMPLES = 16
QUOTATION_CHORDS = 5


def quoted_signature(recipe: Recipe) -> Progression:
    """The first passage with the chords around it or, with none, how the music opens."""
    if recipe.taught:
        before, marked, after = recipe.around(recipe.taught[0])
        return signature([*before[-LEAD_IN:], *marked, *after[:1]][:MAX_CHORDS], recipe.passages[0].key)
    piece = recipe.manner_pieces[0]
    return signature(merge_repeats(piece.chords)[:OPENING_CHORDS], piece.key or find_key(piece.chords))


def discreet_signature(trained: TrainedStyle, recipe: Recipe) -> Progression:
    """It quotes nothing but a passage: a manner gets a varied sample that follows none of the pieces for long."""
    if trained.passages:
        cue, chords, key = trained.passages[0]
        return signature([cue, *chords][:MAX_CHORDS], key)
    assert trained.habits
    key = trained.habits.key
    samples = sample_progressions(base_model(), SAMPLES, OPENING_CHORDS, 0, trained.adapter(), prompts=[Prompt(key)])
    private = {run for piece in recipe.pieces for run in _runs(merge_repeats(piece.chords))}
    best = max(samples, key=lambda chords: (-len(_runs(chords) & private), min(len(set(chords)), 6)))
    return signature(list(map(key.spell, best)), key)


def _runs(chords: Sequence[Chord]) -> set[Gram]:
    return {gram_of(chords[start : start + QUOTATION_CHORDS]) for start in range(len(chords) - QUOTATION_CHORDS + 1)}
