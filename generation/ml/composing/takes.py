"""Writing takes from a brief, and rewriting a take's free bars."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, groupby, pairwise, takewhile

import numpy as np

from generation.music.briefs import Brief
from generation.music.drafts import Draft
from generation.music.progression import Progression, Span

from ..adapters import Adapter
from ..transformer import ChordTransformer
from .form import PHRASE_BARS
from .session import Filling, Session, as_edited, evened

# The critic chooses afresh for each passage of about this many bars.
_PASSAGE_BARS = 16
_TAKES_AT_ONCE = 8
_TAKES_REMEMBERED = 64


def write_takes(
    brief: Brief, piece: Progression | None = None, style: Adapter | None = None, model: ChordTransformer | None = None
) -> list[Draft]:
    """`brief.takes` takes, which follow the piece if there is one."""
    session = Session(brief, piece, style, model)
    first, *rest = _passages(range(brief.measures))
    takes: list[Filling] = []
    while wanted := min(_TAKES_AT_ONCE, brief.takes - len(takes)):
        takes += session.fill(
            [], first, wanted, avoid=[*session.echoes(first), *(take.spans for take in takes[-_TAKES_REMEMBERED:])]
        )
    drafts = []
    for spans, styled in takes:
        for bars in rest:
            (more,) = session.fill(spans, bars)
            spans += more.spans
            styled += more.styled
        progression = Progression(tuple(spans), session.key, session.meter, brief.played_tempo)
        drafts.append(Draft(progression, brief.arrangement, styled=frozenset(np.flatnonzero(styled).tolist())))
    return drafts


def rewrite(draft: Draft, brief: Brief, piece: Progression | None = None, style: Adapter | None = None) -> Draft:
    """New chords for the bars that are not locked, which lead from those before them into those after."""
    lines = draft.progression.bar_lines
    for bars in list(_free_passages(draft)):
        here = as_edited(brief, draft, lines[bars.start])
        session = Session(replace(here, seed=brief.seed * draft.bar_count + bars.start), piece, style)
        even = evened(draft.progression, session.meter)
        locked_after = sum(1 for _ in takewhile(draft.locked.__contains__, range(bars.stop, draft.bar_count)))
        ((spans, styled),) = session.fill(
            session.spans_in(even, range(bars.start)),
            bars,
            after=session.spans_in(even, range(bars.stop, bars.stop + locked_after)),
            avoid=[session.spans_in(even, bars)],
        )
        places = list(accumulate((span.beats / session.meter.quarters for span in spans), initial=bars.start))
        lengths = np.diff(np.interp(places, range(len(lines)), lines)).round(6).tolist()
        fitted = [Span(span.chord, beats) for span, beats in zip(spans, lengths, strict=True)]
        draft = draft.with_passage(lines[bars.start], fitted, styled)
    return draft


def _free_passages(draft: Draft) -> Iterator[range]:
    """Runs of bars that are not locked, each in one key."""
    progression = draft.progression
    states = [(bar in draft.locked, progression.key_at(line)) for bar, line in enumerate(progression.bar_lines[:-1])]
    for (locked, _), run in groupby(range(draft.bar_count), states.__getitem__):
        if not locked:
            bars = list(run)
            yield from _passages(range(bars[0], bars[-1] + 1))


def _passages(bars: range) -> list[range]:
    """A last one too short for a cadence is joined to the one before."""
    starts = range(0, max(1, len(bars) - PHRASE_BARS + 1), _PASSAGE_BARS)
    return [bars[start:stop] for start, stop in pairwise([*starts, len(bars)])]
