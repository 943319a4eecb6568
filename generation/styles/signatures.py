"""The signature that a style gets until its owner writes one."""

from generation.ml.sampling import sample_progressions
from generation.ml.styles.files import TrainedStyle
from generation.ml.styles.recipe import Recipe
from generation.ml.weights import base_model
from generation.music.chords import merge_repeats
from generation.music.keyfinding import find_key
from generation.music.progression import Progression
from generation.music.prompts import Prompt
from generation.music.signature import MAX_CHORDS, signature

LEAD_IN = 2
OPENING_CHORDS = 8
SAMPLES = 8


def quoted_signature(recipe: Recipe) -> Progression:
    """The first passage with the chords around it or, with none, how the music opens."""
    if recipe.taught:
        before, marked, after = recipe.around(recipe.taught[0])
        return signature([*before[-LEAD_IN:], *marked, *after[:1]][:MAX_CHORDS], recipe.passages[0].key)
    piece = recipe.manner_pieces[0]
    return signature(merge_repeats(piece.chords)[:OPENING_CHORDS], piece.key or find_key(piece.chords))


def discreet_signature(trained: TrainedStyle) -> Progression:
    """For a style that others can see. It quotes nothing that the style itself does not give away."""
    if trained.passages:
        cue, chords, key = trained.passages[0]
        return signature([cue, *chords][:MAX_CHORDS], key)
    assert trained.habits
    key = trained.habits.key
    samples = sample_progressions(base_model(), SAMPLES, OPENING_CHORDS, 0, trained.adapter(), prompts=[Prompt(key)])
    return signature(list(map(key.spell, max(samples, key=lambda chords: min(len(set(chords)), 6)))), key)
