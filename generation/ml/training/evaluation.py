"""The model beside both counting baselines, on one split."""

from collections.abc import Sequence

from generation.corpus.tune import Tune

from ..transformer import ChordTransformer
from .baselines import CountingBaseline
from .scoring import predict, scored_pieces, subsets, summarise


def evaluate(
    model: ChordTransformer, training: Sequence[Tune], held_out: Sequence[Tune]
) -> dict[str, dict[str, dict[str, float]]]:
    """Figures for each subset of the chords, for each system."""
    symbols = scored_pieces(held_out)
    counting = CountingBaseline(training)
    systems = {
        "4-gram": counting.predict(symbols, repeats=False),
        "4-gram with repeats": counting.predict(symbols, repeats=True),
        "model": predict(model, symbols),
        "model, key": predict(model, scored_pieces(held_out, keyed=True)),
        "model, lengths": predict(model, scored_pieces(held_out, timed=True)),
        "model, key and lengths": predict(model, scored_pieces(held_out, keyed=True, timed=True)),
        "model, exact chord": predict(model, symbols, exact=True),
    }
    return {
        subset: {system: summarise(predictions, chosen) for system, predictions in systems.items()}
        for subset, chosen in subsets(symbols).items()
    }
