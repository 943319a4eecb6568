"""Writing takes from a brief, and rewriting a take's free bars."""

from collections.abc import Container
from dataclasses import replace

from generation.music.briefs import Brief
from generation.music.draft_bars import bars_of, blocks_of, with_chords
from generation.music.drafts import Draft
from generation.music.keys import Key
from generation.music.progression import Meter, Progression, Span
from generation.music.repeats import linked_bars
from generation.music.section_edits import with_bridge
from generation.music.song_forms import sections_of

from ..adapters import Adapter
from ..transformer import ChordTransformer
from .session import Session

_TAKES_AT_ONCE = 8


def write_takes(
    brief: Brief, piece: Progression | None = None, style: Adapter | None = None, model: ChordTransformer | None = None
) -> list[Draft]:
    """`brief.takes` takes, which follow the piece if there is one."""
    meter = Meter.parse(brief.meter)
    silence = (Span(None, brief.measures * meter.quarters),)
    sections = sections_of(brief.parts, meter.quarters)
    blank = Draft(
        Progression(silence, Key.parse(brief.key), meter, brief.played_tempo, sections=sections), brief.arrangement
    )
    takes = _takes(Session(brief, blank, piece, style, model), range(brief.measures))
    # Each take has its own variation of the groove.
    return [replace(take, arrangement=replace(take.arrangement, variation=n)) for n, take in enumerate(takes)]


def write_bridges(
    brief: Brief, song: Draft, style: Adapter | None = None, model: ChordTransformer | None = None
) -> list[Draft]:
    """`brief.takes` copies of the song, each with a new bridge. The song's own bars are locked."""
    (bridge,) = brief.parts
    draft, blank = with_bridge(song, *bridge)
    draft = replace(draft, locked=frozenset(range(draft.bar_count)) - blank)
    return _takes(Session(brief, draft, None, style, model), blank)


def rewrite(
    draft: Draft,
    brief: Brief,
    piece: Progression | None = None,
    style: Adapter | None = None,
    bars: Container[int] | None = None,
) -> Draft:
    """New chords for these bars, or else for all that are free, leading from those before them into those after."""
    (written,) = Session(brief, draft, piece, style).write(free_bars(draft) if bars is None else bars)
    return with_chords(draft, written)


def free_bars(draft: Draft, place: int | None = None) -> frozenset[int]:
    """The bars that regenerating writes: of the whole take, or of the section at this place and its linked repeats.

    A lock also holds the bars that repeat the locked one.
    """
    blocks = blocks_of(draft.progression)
    wanted = {bar for block in blocks if place is None or block.family == blocks[place].family for bar in block.bars}
    groups = linked_bars(bars_of(draft), blocks)
    return frozenset(bar for group in groups if draft.locked.isdisjoint(group) for bar in group if bar in wanted)


def _takes(session: Session, free: Container[int]) -> list[Draft]:
    takes: list[Draft] = []
    while wanted := min(_TAKES_AT_ONCE, session.outline.brief.takes - len(takes)):
        takes += (with_chords(session.outline.draft, bars) for bars in session.write(free, wanted))
    return takes
