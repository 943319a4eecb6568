"""What a style is made from. It is kept, so that the style can be made again on better weights."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from msgspec import Struct

from generation.music.chords import Chord, merge_repeats
from generation.music.errors import MusicError, quoted
from generation.music.keyfinding import find_key
from generation.music.progression import Progression
from generation.music.stored import Document, Format
from generation.music.symbols import to_symbol
from generation.music.taught import MAX_PASSAGE_CHORDS, TaughtPassage, gram_of

STRATEGIES = ("raw", "increasing", "generated")
MAX_PIECES = 100
MAX_CHORDS = 12_000
MAX_TARGETS = 8
MAX_DEPTH = 8
# A lone progression of no more chords than this shows no manner, so it is learned whole, as a passage.
_LONE_PASSAGE_CHORDS = 12


def is_short(piece: Progression) -> bool:
    return len(merge_repeats(piece.chords)) <= _LONE_PASSAGE_CHORDS


class Target(NamedTuple):
    """A marked passage: which piece, and its first and last span."""

    piece: int
    first: int
    last: int


class _Stored(Struct):
    pieces: list[Document]
    targets: tuple[Target, ...]
    strategy: str
    depth: int
    seed: int
    never_whole: bool = False


_FORMAT = Format("style", _Stored)


@dataclass(frozen=True)
class Recipe:
    """A piece with a mark teaches its passages, and one without teaches the manner. No melody is kept."""

    pieces: tuple[Progression, ...]
    targets: tuple[Target, ...] = ()
    strategy: str = "generated"  # the contexts in which the weights are shown a passage
    depth: int = 4  # of the generated lead-ins
    seed: int = 0
    never_whole: bool = False  # even a lone short progression teaches only the manner

    def __post_init__(self) -> None:
        object.__setattr__(self, "pieces", tuple(piece.without_melody() for piece in self.pieces))
        if len(self.pieces) > MAX_PIECES or sum(len(piece.spans) for piece in self.pieces) > MAX_CHORDS:
            raise MusicError(f"A style learns from at most {MAX_PIECES} pieces and {MAX_CHORDS:,} chords.")
        if not any(len(merge_repeats(piece.chords)) > 1 for piece in self.pieces):
            raise MusicError("A style needs a piece with at least two different chords.")
        if len(self.targets) > MAX_TARGETS:
            raise MusicError(f"A style has at most {MAX_TARGETS} marked passages.")
        if self.strategy not in STRATEGIES or not 1 <= self.depth <= MAX_DEPTH or not 0 <= self.seed < 2**63:
            raise MusicError(
                f"The strategy is {', '.join(STRATEGIES)}; the depth 1 to {MAX_DEPTH}; the seed 0 or more."
            )
        for target in self.targets:
            piece, first, last = target
            if not (0 <= piece < len(self.pieces) and 0 <= first <= last < len(self.pieces[piece].spans)):
                raise MusicError("A marked passage lies outside its piece.")
            if not 1 <= len(self.around(target)[1]) <= MAX_PASSAGE_CHORDS:
                raise MusicError(f"A marked passage needs 1 to {MAX_PASSAGE_CHORDS} chords.")
            if len(merge_repeats(self.pieces[piece].chords)) < 2:
                raise MusicError("A passage is marked in a piece that has only one chord.")

    def around(self, target: Target) -> tuple[list[Chord], list[Chord], list[Chord]]:
        """The chords before, in and after a target, with repeats merged."""
        spans = self.pieces[target.piece].spans
        before, marked, after = (
            merge_repeats(span.chord for span in part if span.chord)
            for part in (spans[: target.first], spans[target.first : target.last + 1], spans[target.last + 1 :])
        )
        if marked and before and before[-1].sounds_like(marked[0]):
            before.pop()
        return before, marked, merge_repeats(marked[-1:] + after)[1:]

    @cached_property
    def taught(self) -> tuple[Target, ...]:
        """The marks or, for one short progression with none, the whole of it."""
        lone = len(self.pieces) == 1 and is_short(self.pieces[0])
        return self.targets or ((Target(0, 0, len(self.pieces[0].spans) - 1),) if lone and not self.never_whole else ())

    @cached_property
    def manner_pieces(self) -> tuple[Progression, ...]:
        marked = {target.piece for target in self.taught}
        unmarked = (piece for place, piece in enumerate(self.pieces) if place not in marked)
        return tuple(piece for piece in unmarked if len(merge_repeats(piece.chords)) > 1)

    @cached_property
    def passages(self) -> tuple[TaughtPassage, ...]:
        return tuple(dict.fromkeys(map(self.passage, self.taught)))

    def passage(self, target: Target) -> TaughtPassage:
        """The cue is the chord before the mark. A mark that opens its piece is cued by its own first chord."""
        before, marked, after = self.around(target)
        piece = self.pieces[target.piece]
        key = piece.key_at(piece.starts[target.first]) or find_key(piece.chords)
        if before:
            return TaughtPassage(before[-1], tuple(marked), key)
        return TaughtPassage(marked[0], tuple(marked[1:] or after[:1]), key)

    def to_dict(self) -> Document:
        pieces = [piece.to_dict() for piece in self.pieces]
        return _FORMAT.dump(_Stored(pieces, self.targets, self.strategy, self.depth, self.seed, self.never_whole))

    @classmethod
    def from_dict(cls, document: Document) -> "Recipe":
        stored = _FORMAT.load(document)
        pieces = tuple(map(Progression.from_dict, stored.pieces))
        return cls(pieces, stored.targets, stored.strategy, stored.depth, stored.seed, stored.never_whole)


def find_target(pieces: Sequence[Progression], chords: Sequence[Chord]) -> Target:
    """Where these chords stand: as written if they do, else with other extensions or bass, else in another key."""
    wanted = merge_repeats(chords)
    found = []
    for index, piece in enumerate(pieces):
        places, changes = piece.changes()
        for start in range(len(changes) - len(wanted) + 1 if wanted else 0):
            run = changes[start : start + len(wanted)]
            if gram_of(run) == gram_of(wanted):
                moved = run[0].root.pitch_class != wanted[0].root.pitch_class
                misfit = moved, not all(map(Chord.sounds_like, run, wanted)), start == 0
                found.append((misfit, Target(index, places[start], places[start + len(run) - 1])))
    if not found:
        raise MusicError(f"The target {quoted(' '.join(map(to_symbol, chords)), 80)} is not in the piece, in any key.")
    return min(found)[1]
