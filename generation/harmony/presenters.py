"""Clashes, offers and comparisons, as the editor is sent them."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from django.urls import reverse
from msgspec import Struct

from generation.composer.models import Take
from generation.core.score import score
from generation.ml.adapters import Adapter
from generation.ml.harmonising.ranking import MOST_RANKED, ranked
from generation.music.briefs import Brief
from generation.music.clashes import find_clashes
from generation.music.drafts import Draft
from generation.music.progression import BEAT_TOLERANCE, Progression
from generation.music.reharmonising.comparing import changed_spans
from generation.music.reharmonising.moves import MOVES
from generation.music.reharmonising.offers import Offer, free_chords, made, offers_at
from generation.music.symbols import to_symbol

_PLACES_SHOWN = 6
_VARIANTS_SHOWN = 2


class ClashNote(Struct):
    index: int
    note: str
    said: str


class MoveButton(Struct):
    name: str
    label: str
    fits: bool


class Review(Struct):
    revision: int
    clashes: list[ClashNote]
    moves: list[MoveButton]
    again: str | None  # where to ask for more takes of the piece


class ShownOffer(Struct):
    move: str
    label: str
    index: int
    number: int
    bar: int  # counted from 1
    symbols: list[str]
    said: str
    styled: bool


class Version(Struct):
    score: dict[str, Any]
    changed: list[int]


class Comparison(Struct):
    before: Version
    after: Version


def review(take: Take) -> Review:
    draft, composition = take.draft, take.composition
    music, free = draft.progression, free_chords(draft)
    clashes = [
        ClashNote(index, str(name), f"The melody holds {name}, a semitone from this chord's {against}.")
        for index, _, name, against in find_clashes(music)
    ]
    moves = [
        MoveButton(name, move.label, any(any(offers_at(music, index, name)) for index in free))
        for name, move in MOVES.items()
    ]
    piece = None if composition.lead_in_data else composition.piece_id
    return Review(take.revision, clashes, moves, reverse("harmonise", args=[piece]) if piece else None)


def offers_for_chord(draft: Draft, index: int, brief: Brief, style: Adapter | None) -> list[ShownOffer]:
    """The best variants of each move that fits."""
    music = draft.progression
    shown = _shown(draft, [offer for move in MOVES for offer in offers_at(music, index, move)], brief, style)
    return [each for at, each in enumerate(shown) if [o.move for o in shown[:at]].count(each.move) < _VARIANTS_SHOWN]


def places_for_move(draft: Draft, move: str, brief: Brief, style: Adapter | None) -> list[ShownOffer]:
    """The best variant at each of the best places. A change that could be made many times is shown at the first."""
    shown = _shown(draft, list(_distinct_offers(draft, move))[:MOST_RANKED], brief, style)
    best = {each.index: each for each in reversed(shown)}
    return [each for each in shown if best[each.index] is each][:_PLACES_SHOWN]


def _distinct_offers(draft: Draft, move: str) -> Iterator[Offer]:
    music, seen = draft.progression, set()
    for index in free_chords(draft):
        for offer in offers_at(music, index, move):
            if (change := (music.spans[index : index + 2], offer.spans)) not in seen:
                seen.add(change)
                yield offer
        if len(seen) >= MOST_RANKED:
            return


def _shown(draft: Draft, offers: list[Offer], brief: Brief, style: Adapter | None) -> list[ShownOffer]:
    music = draft.progression
    return [
        ShownOffer(
            move=offer.move,
            label=MOVES[offer.move].label,
            index=offer.span_index,
            number=offer.number,
            bar=_bar_at(music, music.starts[offer.span_index]) + 1,
            symbols=[to_symbol(span.chord) for span in offer.spans],
            said=offer.said,
            styled=styled,
        )
        for offer, styled in ranked(draft, offers, brief, style)
    ]


def _bar_at(music: Progression, beat: float) -> int:
    return bisect_right(music.bar_lines, beat + BEAT_TOLERANCE) - 1


def comparison(before: Progression, draft: Draft) -> Comparison:
    after = draft.progression
    # Voicings that were pinned belong to the take's own chords.
    earlier = score(before, replace(draft.arrangement, tops=()))
    return Comparison(
        Version(earlier, changed_spans(before, after)),
        Version(score(after, draft.arrangement), changed_spans(after, before)),
    )


def preview(draft: Draft, offer: Offer) -> Comparison:
    """The bars in which an offer's chord ends, and the next."""
    music = draft.progression
    first, last = (_bar_at(music, beat) for beat in music.starts[offer.span_index : offer.span_index + 2])
    lines = music.bar_lines
    start, end = lines[max(first - (last == first), last - 2, 0)], lines[min(last + 1, len(lines) - 1)]
    band = replace(draft.arrangement, tops=(), bar_energies=(), final_hold=False)
    before, after = (replace(each.progression.between(start, end), sections=()) for each in (draft, made(draft, offer)))
    return comparison(before, Draft(after, band))
