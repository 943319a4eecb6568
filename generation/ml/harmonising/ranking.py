"""Ranking the offers of named moves by the chord model and a style."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from generation.music.briefs import Brief
from generation.music.drafts import Draft
from generation.music.progression import Progression
from generation.music.reharmonising.offers import Offer

from ..adapters import Adapter
from ..encoding import CHORD_CLASS, LENGTH, Ints, encode, padded
from ..transformer import KVCache
from .planning import in_eighths, tonic_at, writer_for

MOST_RANKED = 96
_CHORDS_BEFORE = 5
_DETAILS = 0.4  # charts leave most tensions unwritten, so the model's doubts about them count for less


class RankedOffer(NamedTuple):
    offer: Offer
    styled: bool


def ranked(draft: Draft, offers: Sequence[Offer], brief: Brief, style: Adapter | None) -> list[RankedOffer]:
    """Best first, by how well their chords follow those before and lead to the next. Give `MOST_RANKED` at most."""
    if not offers:
        return []
    music, writer = draft.progression, writer_for(draft, brief, style)
    passages, news = zip(*(_passage(music, offer) for offer in offers), strict=True)
    rows, real = padded(passages)
    conditioning = replace(writer.conditioning, excerpt=True)
    states, _ = writer.model.read(rows[:, :-1], KVCache.empty([conditioning] * len(offers)))
    judged = real[:, 1:] & (np.arange(rows.shape[1] - 1) >= np.array(news)[:, None])
    prediction, own, _ = writer.prediction(states.select(np.flatnonzero(judged)))
    chords, owners = rows[:, 1:][judged], np.nonzero(judged)[0]
    fields = writer.model.readout.field_scores(prediction, chords[:, None, :LENGTH])[:, 0]
    scores = np.bincount(owners, fields[:, 0] + _DETAILS * fields[:, 1:].sum(1)) / np.bincount(owners)
    styled = np.bincount(owners, own[np.arange(len(chords)), chords[:, CHORD_CLASS]]) > 0
    return [RankedOffer(offers[at], bool(styled[at])) for at in np.argsort(-scores, kind="stable")]


def _passage(music: Progression, offer: Offer) -> tuple[Ints, int]:
    """The rows of the offer among its neighbours, and how many chords come before the first that is new."""
    index, first = offer.span_index, max(0, offer.span_index - _CHORDS_BEFORE)
    spans = [*music.spans[first:index], *offer.spans, *music.spans[index + 1 : index + 2]]
    starts = list(accumulate((span.beats for span in spans), initial=music.starts[first]))
    places, chords = Progression(tuple(spans)).changes()
    onsets = in_eighths(music, [*(starts[place] for place in places), starts[-1]])
    unchanged = index - first + (offer.spans[0].chord == music.spans[index].chord)
    before = min(sum(place < unchanged for place in places), len(places) - 1)
    return encode(chords, tonic_at(music, music.starts[index]), onsets), before
