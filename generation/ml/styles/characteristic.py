"""A musician's characteristic changes: those that they make in many pieces and that the base model does not expect."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from generation.music.chords import Chord
from generation.music.keyfinding import find_key
from generation.music.keys import Key
from generation.music.progression import Progression
from generation.music.taught import Gram, gram_of

from ..transformer import ChordTransformer
from .measures import mark_guesses

_SIZES = (2, 3, 4)
_CHORDS_A_PIECE = 256
# A change is ordinary where the base gives each of its chords about one chance in three.
_ORDINARY_SURPRISE, _GREATEST_SURPRISE = 1.1, 5.0


class CharacteristicChange(NamedTuple):
    chords: tuple[Chord, ...]  # as one of the pieces plays it
    key: Key
    pieces: int  # how many make it, in any key


class _Sighting(NamedTuple):
    piece: int
    chords: tuple[Chord, ...]
    key: Key
    surprise: float  # for each chord after the first, in nats

    @property
    def degree(self) -> int:
        return (self.chords[0].root.pitch_class - self.key.tonic.pitch_class) % 12


def characteristic_changes(
    model: ChordTransformer, pieces: Sequence[Progression], count: int = 6
) -> list[CharacteristicChange]:
    """The most characteristic first. No two share a change, and with several pieces each is made in at least two."""
    found = _sightings(model, pieces)

    def weight(gram: Gram) -> float:
        beyond = np.mean([sighting.surprise for sighting in found[gram].values()]) - _ORDINARY_SURPRISE
        return float((len(found[gram]) - 0.9) * (len(gram) - 1) * beyond)

    chosen: list[CharacteristicChange] = []
    taken: set[Gram] = set()
    for gram in sorted((gram for gram in found if len(found[gram]) >= min(2, len(pieces))), key=weight, reverse=True):
        sightings = list(found[gram].values())
        usual = Counter(sighting.degree for sighting in sightings).most_common(1)[0][0]
        _, chords, key, _ = next(sighting for sighting in sightings if sighting.degree == usual)
        changes = {gram_of(chords[place : place + 2]) for place in range(len(chords) - 1)}
        if weight(gram) > 0 and not changes & taken:
            taken |= changes
            chosen.append(CharacteristicChange(chords, key, len(sightings)))
        if len(chosen) == count:
            break
    return chosen


def _sightings(model: ChordTransformer, pieces: Sequence[Progression]) -> dict[Gram, dict[int, _Sighting]]:
    """Only the first in each piece, since the base expects whatever a piece has already done."""
    heard = [piece.changes() for piece in pieces]
    (marks,) = mark_guesses(model, [chords[:_CHORDS_A_PIECE] for _, chords in heard], [None])
    found: dict[Gram, dict[int, _Sighting]] = defaultdict(dict)
    for number, (piece, (places, chords)) in enumerate(zip(pieces, heard, strict=True)):
        surprises = np.minimum(marks.losses[marks.pieces == number], _GREATEST_SURPRISE).tolist()
        home = piece.key or find_key(chords)
        for size in _SIZES:
            for start in range(len(surprises) - size + 2):
                run, key = tuple(chords[start : start + size]), piece.key_at(piece.starts[places[start]]) or home
                surprise = sum(surprises[start : start + size - 1]) / (size - 1)
                if len(set(gram := gram_of(run))) == size:
                    found[gram].setdefault(number, _Sighting(number, run, key, surprise))
    return found
