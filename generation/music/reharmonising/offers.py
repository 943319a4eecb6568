"""The moves that fit a take's melody, and making them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..clashes import find_clashes
from ..drafts import Draft, Slot
from ..progression import BEAT_TOLERANCE, Progression, Span
from ..repeats import reaching_repeats
from .moves import MOVES
from .passages import with_passages
from .spots import Spot


class Offer(NamedTuple):
    """One variant of a move at one chord. `number` tells it from the move's other variants there."""

    move: str
    span_index: int
    number: int
    spans: tuple[Span, ...]
    said: str


def offers_at(music: Progression, index: int, move: str) -> Iterator[Offer]:
    if spot := Spot.of(music, index):
        for number, (spans, said) in enumerate(MOVES[move].variants(spot)):
            if spans and spot.suits_the_melody(spans):
                yield Offer(move, index, number, spans, said)


def free_chords(draft: Draft) -> list[int]:
    """The spans that lie in no locked bar."""
    locked = {
        cell.span_index for at, bar in enumerate(draft.progression.bars()) if at in draft.locked for cell in bar.cells
    }
    return [index for index in range(len(draft.progression.spans)) if index not in locked]


def made(draft: Draft, offer: Offer) -> Draft:
    """A new chord that is the same as the one before it in its bar is that one held."""
    music, spans = draft.progression, list(offer.spans)
    start, index = music.starts[offer.span_index], offer.span_index
    held = index and music.spans[index - 1].chord == spans[0].chord != music.spans[index].chord
    if held and all(abs(start - line) > BEAT_TOLERANCE for line in music.bar_lines):
        start = music.starts[index - 1]
        spans[0] = spans[0]._replace(beats=spans[0].beats + music.spans[index - 1].beats)
    return with_passages(draft, [(start, [Slot(*span) for span in spans])])


def made_in_repeats(draft: Draft, offer: Offer) -> Draft:
    """Linked repeats follow, as they do any edit, unless they have a melody of their own that would clash."""
    once = made(draft, offer)
    everywhere = reaching_repeats(draft, once)
    return once if len(find_clashes(everywhere.progression)) > len(find_clashes(once.progression)) else everywhere


def made_throughout(draft: Draft, move: str, indices: Iterable[int]) -> tuple[Draft, int]:
    """With the plainest variant at each of these chords where one fits, and how many those are. None is left out."""
    music, passages, replaced = draft.progression, [], None
    # From the end, since a move that leads to a chord means nothing once that chord has been replaced.
    for index in sorted(indices, reverse=True):
        if replaced == index + 1 and move not in ("tensions", "simplify"):
            continue
        left_out = (Span(music.spans[index - 1].chord, music.spans[index].beats),) if index else ()
        if offer := next((each for each in offers_at(music, index, move) if each.spans != left_out), None):
            replaced = index if offer.spans[0].chord != music.spans[index].chord else None
            passages.append((music.starts[index], [Slot(*span) for span in offer.spans]))
    return with_passages(draft, reversed(passages)), len(passages)
