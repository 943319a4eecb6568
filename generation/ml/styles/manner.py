"""Learning a musician's manner: how their choices of chord, colour, bass and length differ from the base's guesses.

The spreads say how far musicians differ from the base in each way. They were chosen for the loss on pieces held out
from the tuning artists, none of whom the benchmarks report on.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from generation.music.chords import merge_repeats
from generation.music.habits import Habits
from generation.music.keyfinding import find_key
from generation.music.progression import Progression
from generation.music.prompts import GENRES, Prompt

from ..adapters import FIELD_CONTEXTS, base_evidence, class_views, field_rows, style_inputs
from ..encoding import (
    BASS,
    BOUNDARY,
    CHORD_CLASS,
    CLASS_COUNT,
    FAMILY_COUNT,
    FIELD_SIZES,
    FRAME,
    LENGTH,
    TENSIONS,
    Conditioning,
    Ints,
    encode,
    timeline,
)
from ..operations import Floats, pick
from ..transformer import ChordTransformer
from .fitting import cross_entropy, fit, one_hot
from .reading import Encoded, read_guesses

STEPS = 30
# For each way of changing the logits: its spread on the base's features, on the plain input, and as a constant.
_SPREADS = {
    "family": (0.09, 0.05, 1.3),
    "motion": (0.33, 0.22, 0.03),
    "degree": (0.16, 0.1, 0.09),
    "class from the root": (0.15, 0.18, 0.02),
    "class from the scale": (0.35, 0.12, 0.04),
    "the base's own head": (0.4, 0.25, 0.3),
}
_TRUST_SPREAD = 0.2
# For each field: its spread by family, by class in the scale, and by class from the last root.
_FIELD_SPREADS = {TENSIONS: (1.0, 0.4, 0.4), FRAME: (0.7, 0.2, 0.2), BASS: (0.4, 0.4, 0.4), LENGTH: (0.4, 0.3, 0.3)}
# Each piece is read twice: as bare symbols, and as the composer would write it.
_VIEW_WEIGHT = 0.6
_PHRASE_BARS = 16
# Past this, a piece mostly repeats itself. It bounds the time and memory that one long piece can take.
_CHORDS_A_PIECE = 256
_GENRE_PIECES, _GENRE_CHORDS = 12, 20


class Choices(NamedTuple):
    """The chords that a musician chose at N positions, and what the base made of each."""

    inputs: Floats  # [N, 2D + 1]
    base: Floats  # [N, BOUNDARY]
    evidence: Floats  # [N, kinds, BOUNDARY]
    frames: Ints
    chords: Ints  # [N, fields]
    fields: Floats  # [N, all fields' values] the base's log probabilities, given the fields before
    pieces: Ints
    timed: np.ndarray
    weights: Floats

    def select(self, positions: np.ndarray) -> "Choices":
        return Choices._make(part[positions] for part in self)


def read_choices(model: ChordTransformer, pieces: Sequence[Progression], habits: Habits) -> Choices:
    views = [(place, view) for place, piece in enumerate(pieces) for view in _views(piece, habits)]
    owners, timed = np.array([(place, view.conditioning.timed) for place, view in views]).T
    rng, parts = np.random.default_rng(0), []
    for prediction, chords, read, heard in read_guesses(model, [view for _, view in views]):
        # A chord that the base was sure of, as in a repeat, teaches little. A few of them stand for the rest.
        chance = np.minimum(1, 0.1 + 2 * -np.expm1(pick(prediction.classes, chords[:, :1])[:, 0]))
        chance[heard == 1] = 1
        kept = np.flatnonzero(rng.random(len(chance)) < chance)
        prediction, chords, read = prediction.select(kept), chords[kept], read[kept]
        states = prediction.states
        fields = [model.readout.next_field(prediction, chords[:, None, :field])[:, 0] for field in FIELD_SIZES]
        parts.append(
            Choices(
                style_inputs(states, prediction.features),
                prediction.classes[:, :BOUNDARY],
                base_evidence(states, prediction.classes),
                states.frames,
                chords,
                np.concatenate(fields, 1),
                owners[read],
                timed[read] > 0,
                _VIEW_WEIGHT / chance[kept],
            )
        )
    return Choices._make(map(np.concatenate, zip(*parts, strict=True)))


def _views(piece: Progression, habits: Habits) -> Iterator[Encoded]:
    places, chords = piece.changes()
    yield Encoded.of(chords[:_CHORDS_A_PIECE])
    end = piece.starts[places[_CHORDS_A_PIECE]] if len(places) > _CHORDS_A_PIECE else piece.beats
    lines = [line for line in piece.bar_lines if line < end][::_PHRASE_BARS][:_CHORDS_A_PIECE]
    asked = Prompt(genre=habits.genre or None, energy=habits.energy, complexity=habits.complexity)
    for start, stop in zip(lines, [*lines[1:], end], strict=True):
        phrase = piece.between(start, stop)
        if len(merge_repeats(phrase.chords)) > 1 and len(phrase.bar_lines) <= 2 * _PHRASE_BARS:
            chords, onsets = timeline(phrase)
            key = phrase.key or find_key(piece.chords)
            prompt = replace(asked, key=key, meter=piece.meter, measures=len(phrase.bar_lines) - 1)
            yield Encoded(encode(chords, key.tonic.pitch_class, onsets), Conditioning(prompt, timed=True))


def learn_classes(
    model: ChordTransformer, choices: Choices, steps: int, watch: Callable[[float], None] = lambda loss: None
) -> dict[str, Floats]:
    """The tensors that choose a chord's root and family."""
    count, width = len(choices.base), model.config.width
    # Centred, and scaled so that each half has about unit length, which is what the spreads are stated for.
    centre = choices.inputs.mean(0) * (np.arange(2 * width + 1) < 2 * width).astype(np.float32)
    inputs = choices.inputs - centre
    sizes = [*np.sqrt(inputs[:, :-1].var(0).reshape(2, -1).sum(1) + width / 16), 1]
    bases = _bases(model)
    by_way = np.array([_SPREADS[way] for way in bases]).T / np.array(sizes)[:, None]
    spreads = by_way.repeat([width, width, 1], 0).repeat([len(basis) for basis in bases.values()], 1)
    basis, kinds = np.concatenate(list(bases.values())), choices.evidence.shape[1]
    shown = class_views(choices.frames) + 2 * BOUNDARY * np.arange(count)[:, None]
    hidden = np.empty(shown.size, np.int64)
    hidden[shown.ravel()] = (np.arange(count)[:, None] * BOUNDARY + np.arange(2 * BOUNDARY) % BOUNDARY).ravel()
    wanted = one_hot(choices.chords[:, CHORD_CLASS], BOUNDARY)

    def unpacked(parameters: Floats) -> tuple[Floats, Floats]:
        return parameters[kinds:].reshape(spreads.shape) @ basis, parameters[:kinds]

    def objective(parameters: Floats) -> tuple[float, Floats]:
        manner, trust = unpacked(parameters)
        seen = (inputs @ manner).take(shown)
        logits = choices.base + seen[:, :BOUNDARY] + seen[:, BOUNDARY:] + trust @ choices.evidence
        loss, pull = cross_entropy(logits, wanted, choices.weights)
        by_manner = inputs.T @ pull.take(hidden).reshape(count, -1) @ basis.T
        return loss, np.concatenate([np.vecdot(choices.evidence, pull[:, None]).sum(0), by_manner.ravel()])

    prior = np.concatenate([np.full(kinds, _TRUST_SPREAD), spreads.ravel()]).astype(np.float32)
    total = float(choices.weights.sum())
    manner, trust = unpacked(fit(objective, prior, steps, lambda loss: watch(loss / total)))
    manner[-1] -= centre @ manner
    return {"manner": manner, "trust": trust}


def _bases(model: ChordTransformer) -> dict[str, Floats]:
    """Each way of changing the logits, as rows over the classes seen from the root and then from the scale."""
    classes, nothing = np.arange(BOUNDARY), np.zeros((BOUNDARY, BOUNDARY), np.float32)
    same, roots = one_hot(classes, BOUNDARY), one_hot(classes // FAMILY_COUNT, 12).T
    families = one_hot(classes % FAMILY_COUNT, FAMILY_COUNT).T
    # The head knows which chords are alike, so that learning one of them says something about the others.
    head = model.weights["head"][:, np.concatenate([classes, classes + CLASS_COUNT])]
    return {
        "family": np.hstack([families, nothing[:FAMILY_COUNT]]),
        "motion": np.hstack([roots, nothing[:12]]),
        "degree": np.hstack([nothing[:12], roots]),
        "class from the root": np.hstack([same, nothing]),
        "class from the scale": np.hstack([nothing, same]),
        "the base's own head": head / np.linalg.norm(head, axis=0).mean(),
    }


def learn_fields(choices: Choices) -> dict[str, Floats]:
    """The tables that colour a chord, and choose its bass and its length."""
    bases = np.split(choices.fields, np.cumsum(list(FIELD_SIZES.values()))[:-1], 1)
    return {f"field{field}": _learn_field(choices, field, base) for field, base in zip(FIELD_SIZES, bases, strict=True)}


def _learn_field(choices: Choices, field: int, base: Floats) -> Floats:
    known = choices.timed if field == LENGTH else np.ones(len(base), bool)
    rows = field_rows(choices.frames[known], choices.chords[known, CHORD_CLASS])
    # Only the rows that the music reaches can move.
    used, places = np.unique(rows, return_inverse=True)
    contexts = one_hot(places.reshape(rows.shape), len(used)).sum(1)
    base, weights, wanted = base[known], choices.weights[known], one_hot(choices.chords[known, field], base.shape[1])

    def objective(table: Floats) -> tuple[float, Floats]:
        loss, pull = cross_entropy(base + contexts @ table, wanted, weights)
        return loss, contexts.T @ pull

    table = np.array(_FIELD_SPREADS[field], np.float32).repeat(FIELD_CONTEXTS)[:, None].repeat(base.shape[1], 1)
    learned = np.zeros_like(table)
    learned[used] = fit(objective, table[used], STEPS)
    return learned


def nearest_genre(model: ChordTransformer, pieces: Sequence[Progression]) -> str:
    """The genre under which the base finds the pieces' openings likeliest."""
    openings = [(merge_repeats(piece.chords)[:_GENRE_CHORDS], piece.key) for piece in pieces[:_GENRE_PIECES]]
    told = [Encoded.of(chords, Conditioning(Prompt(key, genre=genre))) for genre in GENRES for chords, key in openings]
    scores = np.zeros(len(GENRES))
    for prediction, chords, read, _ in read_guesses(model, told):
        np.add.at(scores, read // len(openings), pick(prediction.classes, chords[:, :1])[:, 0])
    return GENRES[int(scores.argmax())]
