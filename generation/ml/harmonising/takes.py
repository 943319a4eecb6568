"""Chords under a melody: the likeliest, several takes, and new ones for a take's free bars."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import Any

import numpy as np

from generation.music.briefs import Brief
from generation.music.draft_bars import blocks_of
from generation.music.drafts import Draft
from generation.music.progression import BEAT_TOLERANCE, Progression, Span
from generation.music.prompts import MAX_MEASURES
from generation.music.reharmonising.passages import spans_over
from generation.music.usual_groove import usual_groove

from ..adapters import Adapter
from ..encoding import encode_chord
from ..transformer import ChordTransformer
from .grid import BeatGrid
from .kinds import KIND_OF_CLASS
from .listening import HeardPiece, listen
from .planning import Place, Planner
from .rhythm import Changes, drawn_changes, likeliest_changes

_BEAM, _LIKELIEST_BEAM = 3, 2
_TAKES_AT_ONCE = 8
_TRIES = 3
_HEAT = 1.7  # at the most adventurous
_AS_BEFORE = -0.7


def brief_for(piece: Progression, style: Adapter | None = None, **given: Any) -> Brief:
    """What is not given comes from the piece and the style. With no genre, the tune itself suggests one."""
    asked = {name: value for name, value in given.items() if value not in (None, "")}
    brief = Brief.filled(piece, style.habits if style else None, **asked)
    brief = replace(brief, key=str(piece.key), measures=min(len(piece.bar_lines) - 1, MAX_MEASURES))
    return _with_its_groove(brief, piece)


def _with_its_groove(brief: Brief, music: Progression) -> Brief:
    """A genre keeps its own, unless that is pop's and the music is not in a plain meter."""
    groove = usual_groove(music)
    return (
        replace(brief, groove=groove)
        if not brief.genre or (brief.groove == "pop" and groove in ("waltz", "ballad"))
        else brief
    )


def without_chords(piece: Progression) -> Progression:
    """To the end of its last bar."""
    return replace(piece, spans=(Span(None, piece.bar_lines[-1]),))


def likeliest(
    heard: HeardPiece, brief: Brief, style: Adapter | None = None, model: ChordTransformer | None = None
) -> Progression:
    draft = Draft(without_chords(heard.piece), brief.arrangement)
    places = list(_places(draft, heard, likeliest_changes(heard)))
    return Planner(heard, draft, brief, style, model).write([(places, 0.0)], _LIKELIEST_BEAM)[0].progression


def harmonise(
    heard: HeardPiece, brief: Brief, style: Adapter | None = None, model: ChordTransformer | None = None
) -> list[Draft]:
    """`brief.takes` takes. The first keeps nearest to the likeliest chords."""
    planner = Planner(heard, Draft(without_chords(heard.piece), brief.arrangement), brief, style, model)

    def plan(number: int, boldness: float) -> tuple[Sequence[Place], float]:
        boldness *= brief.adventure / 100 * (1 if number else 0.75)
        return list(_drawn_places(planner, boldness)), _HEAT * boldness

    takes = different_takes(planner, plan, brief.takes, _BEAM)
    band = _with_its_groove(brief, takes[0].progression).arrangement
    return [replace(take, arrangement=band) for take in takes]


def under_melody(draft: Draft, bars: Container[int]) -> frozenset[int]:
    """Those of the bars that have a tune to follow, in their section or a repeat of it.

    A few notes that lead out of a section that is written whole are no tune.
    """
    if not draft.progression.melody:
        return frozenset()
    grid, blocks = BeatGrid.of(draft.progression), blocks_of(draft.progression)
    sung, from_the_start = (set(grid.bars[beats].tolist()) for beats in (grid.sung, grid.sung & grid.downbeats))
    for block in blocks[:-1]:
        if len(block.bars) > 1 and all(bar in bars for bar in block.bars) and block.bars[-1] not in from_the_start:
            sung.discard(block.bars[-1])
    families = {block.family for block in blocks if any(bar in sung and bar in bars for bar in block.bars)}
    return frozenset(bar for block in blocks if block.family in families for bar in block.bars if bar in bars)


def refit(draft: Draft, brief: Brief, style: Adapter | None, bars: Container[int]) -> Draft:
    """New chords under the melody in these bars, which lead from the other bars and into them."""
    others = frozenset(bar for bar in range(draft.bar_count) if bar not in bars)
    planner = Planner(listen(draft.progression), replace(draft, locked=others), brief, style, None)

    def plan(_: int, boldness: float) -> tuple[Sequence[Place], float]:
        boldness *= max(brief.adventure, 20) / 100
        places = _drawn_places(planner, boldness)
        return [_unlike_before(place, draft.progression) for place in places], _HEAT * boldness

    return replace(different_takes(planner, plan, 1, 2 * _BEAM)[0], locked=draft.locked)


def different_takes(
    planner: Planner, plan: Callable[[int, float], tuple[Sequence[Place], float]], count: int, beam: int
) -> list[Draft]:
    """`plan` is given a take's number and a boldness, which rises for as long as takes come out alike."""
    takes: list[Draft] = []
    seen, boldness, tries = {planner.draft.progression.merged().spans}, 1.0, 0
    while wanted := min(_TAKES_AT_ONCE, count - len(takes)):
        written = planner.write([plan(len(takes) + n, boldness) for n in range(wanted)], beam)
        before = len(takes)
        for take in written:
            if (spans := take.progression.merged().spans) not in seen or tries >= _TRIES:
                seen.add(spans)
                takes.append(take)
        boldness, tries = (1.0, 0) if len(takes) == before + wanted else (1.6 * boldness, tries + 1)
    return takes


def _drawn_places(planner: Planner, boldness: float) -> Iterator[Place]:
    """A style sets the pace, unless another energy than its own has been asked for."""
    style, energy = planner.writer.adapter, planner.draft.arrangement.energy
    habits = style and style.habits
    pace = habits.chords_a_bar if habits and habits.leads and habits.settings["energy"] == energy else None
    return _places(planner.draft, planner.heard, drawn_changes(planner.heard, energy, 2 * boldness, planner.rng, pace))


def _places(draft: Draft, heard: HeardPiece, changes: Changes) -> Iterator[Place]:
    music = draft.progression
    lines = np.minimum(music.bar_lines, music.beats).tolist()
    cuts = {*heard.grid.edges[:-1][changes].tolist(), *(beat for beat, _ in music.key_changes)}
    kept = draft.locked | ({0} if _opens_with_a_pickup(music) and len(draft.locked | {0}) < draft.bar_count else set())
    for locked, run in groupby(range(draft.bar_count), kept.__contains__):
        bars = list(run)
        start, end = lines[bars[0]], lines[bars[-1] + 1]
        if locked:
            yield from kept_places(music, start, end)
        else:
            inside = sorted(cut for cut in cuts if start + BEAT_TOLERANCE < cut < end - BEAT_TOLERANCE)
            yield from (Place(*edges) for edges in pairwise([start, *inside, end]))


def kept_places(music: Progression, start: float, end: float) -> Iterator[Place]:
    for index, begins, ends in spans_over(music, start, end):
        yield Place(begins, ends, False, music.spans[index].chord)


def _opens_with_a_pickup(music: Progression) -> bool:
    """A band comes in on the first whole bar, so a few notes before it are left bare."""
    if len(music.bar_lines) < 4 or music.spans[0].chord or not music.melody:
        return False
    return 0 < music.bar_lines[1] - music.melody[0].start <= music.meter.quarters / 2 + BEAT_TOLERANCE


def _unlike_before(place: Place, music: Progression) -> Place:
    longest, *_ = max(spans_over(music, place.start, place.end), key=lambda each: each[2] - each[1])
    chord = music.spans[longest].chord
    if not (place.free and chord):
        return place
    same = KIND_OF_CLASS[encode_chord(chord, 0)[0]] == KIND_OF_CLASS
    return place._replace(leaning=(_AS_BEFORE * same).astype(np.float32))
