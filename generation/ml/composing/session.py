"""Writing the bars of several takes that have one shape: the same bars, keys and sections."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise, takewhile

import numpy as np
from numpy.random import Generator

from generation.music.briefs import Brief
from generation.music.draft_bars import DraftBar
from generation.music.drafts import Draft
from generation.music.habits import Way
from generation.music.keys import Key
from generation.music.progression import Progression
from generation.music.prompts import LEVELS, role_of
from generation.music.repeats import linked_bars, originals

from ..adapters import Adapter
from ..encoding import BASS, CHORD_CLASS, LENGTH, Ints, encode_chord
from ..styles.files import STRENGTHS
from ..transformer import ChordTransformer
from ..weights import base_model
from .candidates import SHORT_BARS, write_candidates
from .critic import choose
from .form import FAMILY_NAMES, PHRASE_BARS, ROOTS, is_blues
from .leanings import leanings
from .outline import Outline
from .pacing import A_STYLES_PACE
from .palette import palette
from .passages import CHORDS_JUDGED_AFTER, Candidate, Passage, Surroundings
from .rows import filled_bars, last_rows
from .writer import Writer

# The critic chooses afresh for each passage of about this many bars.
_PASSAGE_BARS = 16
_CANDIDATES_A_TAKE = 6
_CANDIDATES_FOR_A_TURN = 4
_FEWEST_CANDIDATES = 12
_CANDIDATES_BEFORE_A_LOCK = 32
_CANDIDATES_FOR_A_FEW_BARS = 16
_TAKES_REMEMBERED = 64
_BOLDER = (0.4, 1.0)  # added to the adventure
# These often borrow another section's chords.
_BORROWING_ROLES = ("intro", "solo", "interlude", "outro")


class Session:
    def __init__(
        self,
        brief: Brief,
        draft: Draft,
        piece: Progression | None = None,
        style: Adapter | None = None,
        model: ChordTransformer | None = None,
    ) -> None:
        self.outline = Outline(brief, draft, piece, style and style.habits)
        self.model = model or base_model()
        self.rng: Generator = np.random.default_rng(brief.seed)
        self.style = style and style._replace(strength=STRENGTHS[brief.strength])
        self._original = originals(self.outline.bars, self.outline.blocks)
        self._written: dict[int, list[Ints]] = {}  # by a passage's first bar, what other takes have had there

    def write(self, free: Container[int], count: int = 1) -> list[list[DraftBar]]:
        """`count` takes with the free bars written. A bar is written once, for all that are linked to it."""
        outline = self.outline
        groups = {
            group[0]: group
            for group in linked_bars(outline.bars, outline.blocks, turns_apart=True)
            if all(bar in free for bar in group)
        }
        pending = {bar for group in groups.values() for bar in group}
        takes = [list(outline.bars) for _ in range(count)]
        # Whether each take's sections repeat within themselves. Of several takes, about the genre's share do.
        draws = self.rng.random((len(outline.blocks), 1)) + self.rng.permuted(
            np.tile(np.arange(count) / count, (len(outline.blocks), 1)), axis=1
        )
        repeating = (draws % 1 < outline.character.repeats).T.tolist()
        for bars in list(self._passages(groups)):
            for take, written in zip(takes, self._fill(takes, bars, pending, repeating), strict=True):
                for bar, new in zip(bars, written, strict=True):
                    for linked in groups[bar]:
                        take[linked] = take[linked].with_chords_of(new)
            pending.difference_update(*(groups[bar] for bar in bars))
        return takes

    def writer(self, bar: int, repeating: Sequence[bool] = ()) -> Writer:
        """For the key and section of this bar."""
        outline = self.outline
        key, brief, complexity = outline.bars[bar].key, outline.brief, outline.draft.arrangement.complexity
        leads = bool(outline.habits and outline.habits.leads and complexity == outline.habits.complexity)
        return Writer(
            model=self.model,
            conditioning=outline.conditioning(bar, repeating),
            palette=palette(key.minor, complexity, key.modal),
            rng=self.rng,
            adventure=brief.adventure / 100,
            adapter=self.style and self.style._replace(writing=leads),
            threshold=brief.threshold,
            leanings=leanings("" if leads else brief.genre, brief.mood, key.minor, key.modal),
            style_leads=leads,
        )

    def _passages(self, free: Container[int]) -> Iterator[range]:
        """Runs of free bars, each in one section and one key. A last one too short for a cadence joins another."""
        for block in self.outline.blocks:
            for (is_free, _), run in groupby(block.bars, lambda bar: (bar in free, self.outline.bars[bar].key)):
                if is_free:
                    bars = list(run)
                    starts = bars[: max(1, len(bars) - PHRASE_BARS + 1) : _PASSAGE_BARS]
                    yield from (range(start, stop) for start, stop in pairwise([*starts, bars[-1] + 1]))

    def _fill(
        self, takes: list[list[DraftBar]], bars: range, pending: Container[int], repeating: list[list[bool]]
    ) -> Iterator[list[DraftBar]]:
        outline = self.outline
        passage, writer = self._passage(bars), self.writer(bars.start)
        around = [
            self._surroundings(take, bars, pending, repeats) for take, repeats in zip(takes, repeating, strict=True)
        ]
        # Takes are read side by side, so each is given as many chords as the one that has fewest.
        reach = min(len(each.before) for each in around) - 1
        around = [each._replace(before=last_rows(each.before, reach)) for each in around]
        if around[0].guide is not None:
            count = _CANDIDATES_FOR_A_TURN * (1 if len(takes) > 1 else 2)
        elif len(takes) == 1 and bars.stop in outline.draft.locked:
            count = _CANDIDATES_BEFORE_A_LOCK
        else:
            count = max(_CANDIDATES_A_TAKE, _FEWEST_CANDIDATES // len(takes))
            count = max(count, _CANDIDATES_FOR_A_FEW_BARS * (len(bars) <= SHORT_BARS))
        others = self._written.setdefault(bars.start, [])
        del others[:-_TAKES_REMEMBERED]
        for each, candidates in zip(around, write_candidates(writer, passage, around, count), strict=True):
            offered = _something_new(candidates, passage, each, writer, others)
            rows, styled, *_ = choose(offered, passage, each, writer, others)
            yield filled_bars(outline.bars[bars.start : bars.stop], rows, styled.tolist(), passage.start, outline.bar)

    def _passage(self, bars: range) -> Passage:
        outline = self.outline
        block, energy = outline.block_of[bars.start], outline.energy(bars.start)
        blues, chords_a_bar = is_blues(outline.brief.genre, block), outline.own_pace(energy)
        pickup = block.bars.start == 0 and outline.bars[0].beats < outline.draft.progression.meter.quarters
        return Passage(
            start=outline.time(bars.start),
            stop=outline.time(bars.stop),
            opening=outline.time(block.bars.start + pickup),
            bar=outline.bar,
            ending=outline.brief.ending if bars.stop == len(outline.bars) else None,
            opens_take=bars.start == 0,
            closes_section=bars.stop == block.bars.stop,
            # The form of a blues needs its long chords, so it moves at the next pace down.
            pace=A_STYLES_PACE if chords_a_bar else LEVELS[max(0, LEVELS.index(energy) - blues)],
            blues=blues,
            character=outline.character,
            chords_a_bar=chords_a_bar,
        )

    def _surroundings(
        self, take: list[DraftBar], bars: range, pending: Container[int], repeating: list[bool]
    ) -> Surroundings:
        outline = self.outline
        block, key, ends = outline.block_of[bars.start], outline.bars[bars.start].key, bars.stop == len(take)
        following = (
            range(CHORDS_JUDGED_AFTER if outline.brief.ending == "loop" else 0) if ends else range(bars.stop, len(take))
        )
        fixed = takewhile(lambda bar: bar < len(take) and bar not in pending, following[:PHRASE_BARS])
        sources = [self._original[bar] for bar in bars]
        guide = (
            outline.rows([take[bar] for bar in sources], bars.start, key) if max(sources) < block.bars.start else None
        )
        old = outline.rows(take[bars.start : bars.stop], bars.start, key)
        fresh = bars.start == 0 and not outline.lead_in
        closes = ends and outline.habits and outline.brief.ending == outline.habits.ending
        opens_with = self._habit(outline.habits.openings, key) if fresh and outline.habits else None
        return Surroundings(
            conditioning=outline.conditioning(bars.start, repeating),
            before=outline.rows_before(take, bars.start, key),
            after=outline.rows([take[bar] for bar in fixed], bars.stop, key, moved=False)[1:],
            lag=outline.lag(block) * outline.bar * (repeating[outline.blocks.index(block)] and guide is None),
            guide=guide if guide is not None and len(guide) > 1 else None,
            # The last bars of a repeat may well stay as they were, unless they are all that was asked for.
            old=old if len(old) > 1 and (guide is None or bars.start - 1 in outline.draft.locked) else None,
            rivals=tuple(self._rivals(take, bars, pending)) if guide is None else (),
            opens_with=None if opens_with is None else opens_with[0],
            closes_with=self._habit(outline.habits.closings, key) if closes and outline.habits else None,
        )

    def _rivals(self, take: list[DraftBar], bars: range, pending: Container[int]) -> Iterator[Ints]:
        """What a section should not merely repeat: the other sections, and the end of a piece that it follows."""
        outline = self.outline
        block, key = outline.block_of[bars.start], outline.bars[bars.start].key
        if (
            bars.start != block.bars.start
            or role_of(block.name) in _BORROWING_ROLES
            or is_blues(outline.brief.genre, block)
        ):
            return
        heard = [outline.lead_in[-len(bars) :]] if bars.start == 0 else []
        heard += [
            take[other.bars.start : other.bars.stop]
            for other in outline.blocks
            if other.family != block.family
            and self._original[other.bars.start] == other.bars.start
            and other.bars.start not in pending
            and role_of(other.name) not in _BORROWING_ROLES
        ]
        yield from (rows for each in heard if len(rows := outline.rows(each[:_PASSAGE_BARS], bars.start, key)) > 1)

    def _habit(self, ways: Sequence[Way], key: Key) -> Ints | None:
        """[chords, fields] one of a style's ways to open or close, drawn by its share, where the style leads."""
        if not self.writer(0).style_leads or key.modal or self.outline.brief.threshold is not None:
            return None
        left = self.rng.random()
        for way in ways:
            if way.minor == key.minor and (left := left - way.share) < 0:
                return np.array([encode_chord(chord, 0) for chord in way.chords])
        return None


def _something_new(
    candidates: list[Candidate], passage: Passage, around: Surroundings, writer: Writer, others: Sequence[Ints]
) -> list[Candidate]:
    """The candidates, finished. While other takes have had every one of them, bolder ones are written."""
    finished = [_finished(candidate, passage, around, writer) for candidate in candidates]
    taken = {timeline.tobytes() for timeline in others} if around.guide is None else set()
    for boldness in _BOLDER:
        if any(candidate.timeline.tobytes() not in taken for candidate in finished):
            break
        bolder = replace(writer, adventure=writer.adventure + boldness)
        (more,) = write_candidates(bolder, passage, [around], _CANDIDATES_FOR_A_FEW_BARS)
        finished = [_finished(candidate, passage, around, writer) for candidate in more]
    return finished


def _finished(candidate: Candidate, passage: Passage, around: Surroundings, writer: Writer) -> Candidate:
    rows = candidate.rows.copy()
    # The model never writes a chord twice running, so where a blues stays on its seventh it drops to the triad.
    for before, row in pairwise(rows) if passage.blues else ():
        if ROOTS[row[CHORD_CLASS]] == ROOTS[before[CHORD_CLASS]] and FAMILY_NAMES[row[CHORD_CLASS]] in ("maj", "min"):
            row[:LENGTH] = before[:LENGTH]
    if passage.ending == "resolve":
        rows[-1, BASS] = 0
        # Having come home early, it stays on the chord that it came home to.
        if len(rows) > 1 and writer.palette.tonic[rows[-2, CHORD_CLASS]] and not rows[-2, BASS]:
            rows[-1, :LENGTH] = rows[-2, :LENGTH]
    # A habit is written as the musician writes it.
    habits = [] if around.opens_with is None else [(rows[0], around.opens_with)]
    habits += [] if around.closes_with is None else zip(rows[::-1], around.closes_with[::-1], strict=False)
    for row, habit in habits:
        if row[CHORD_CLASS] == habit[CHORD_CLASS]:
            row[:LENGTH] = habit
    return candidate._replace(rows=rows)
