"""A round of a drill as the page shows it, with a fresh lead-in from the model."""

from functools import lru_cache
from typing import Any

from generation.ml.sampling import sample_lead_ins
from generation.ml.transformer import ChordTransformer
from generation.music.chords import Chord, merge_repeats
from generation.music.harte import to_harte
from generation.music.keys import Key
from generation.music.numerals import to_numeral
from generation.music.playing.guitar import Shape, guitar_shape
from generation.music.prompts import Prompt
from generation.music.symbols import to_symbol
from generation.music.voicing import voice_progression
from generation.practice.coach import Coach, Hint, Round

LEAD_IN_CHORDS = 2
_OPENING_CHORDS = 4  # The chords that a lead-in is chosen to fit.


@lru_cache(maxsize=16384)
def names(chord: Chord, key: Key, following: Chord | None = None) -> dict[str, Any]:
    """Cached and shared, so never to be changed in place."""
    spelled = key.spell(chord)
    return {"harte": to_harte(spelled), "symbol": to_symbol(spelled), "numeral": to_numeral(spelled, key, following)}


def fingering(shape: Shape | None) -> dict[str, Any] | None:
    return shape and {"frets": shape.frets, "barre": shape.barre, "pitches": shape.pitches}


def lead_in(model: ChordTransformer, round_: Round, seed: int) -> list[Chord]:
    """Chords that arrive at the round's first one. A review of a later change has its own chord before it."""
    chords, key = round_.exercise.chords, round_.exercise.key
    if round_.review and len(round_.places) > 1:
        return []
    (drawn,) = sample_lead_ins(model, chords[:_OPENING_CHORDS], LEAD_IN_CHORDS, 1, seed, Prompt(key=key))
    return merge_repeats([*drawn, chords[0]])[:-1]


def describe_round(coach: Coach, round_: Round, before: list[Chord]) -> dict[str, Any]:
    """Each step has its `change`, or None if it only leads in and is not scored."""
    exercise, key = round_.exercise, round_.exercise.key
    tonic = key.tonic.pitch_class
    chords = [*before, *(exercise.chords[place] for place in round_.places)]
    scored = round_.places[-1:] if round_.review else round_.places
    changes = [coach.exercise.changes.index(coach.exercise.path[place]) for place in scored]
    unscored = len(chords) - len(changes)
    steps, shape = [], None
    for at, (chord, voicing) in enumerate(zip(chords, voice_progression(chords), strict=True)):
        change = changes[at - unscored] if at >= unscored else None
        shape = guitar_shape(chord, shape)
        steps.append(
            names(chord, key, chords[at + 1] if at + 1 < len(chords) else None)
            | {
                "pitches": voicing and voicing.pitches,
                "guitar": fingering(shape),
                "change": change,
                "hint": Hint.KEYS if change is None else coach.hint(tonic, change),
            }
        )
    return {"key": str(key), "tonic": tonic, "review": round_.review, "lead_in": len(before), "steps": steps}
