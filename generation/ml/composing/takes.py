"""Writing takes from a brief, rewriting a take's free bars, and finding other chords for one place in it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from generation.music.briefs import Brief
from generation.music.chords import Chord
from generation.music.drafts import Draft
from generation.music.keys import Key
from generation.music.progression import Meter, Progression, Span

from ..adapters import Adapter
from ..encoding import (
    BASS,
    BOUNDARY,
    END,
    IDEA,
    LENGTH,
    Conditioning,
    Ints,
    bar_eighths,
    decode_chord,
    encode,
    timeline,
)
from ..sampling import read_last
from ..transformer import Memory
from ..weights import base_model
from .critic import choose, timeline_of
from .form import ROOTS, is_blues
from .palette import BARRED, palette
from .passages import Candidate, Passage, Writer

ALTERNATIVES = 8
# The critic chooses afresh for each passage of at most this many bars.
_PASSAGE_BARS = 16
_CONTEXT_BARS = 16
_CANDIDATES_A_TAKE = 4
_FEWEST_CANDIDATES = 8
_CANDIDATES_BEFORE_A_LOCK = 32
_TAKES_AT_ONCE = 8
_ALTERNATIVES_TRIED = 32


class _Chord(NamedTuple):
    span: Span
    styled: bool = False


def write_takes(brief: Brief, piece: Progression | None = None, style: Adapter | None = None) -> list[Draft]:
    """`brief.takes` takes, which follow the piece if there is one."""
    session = _Session(brief, piece, style)
    first, *rest = _passages(range(brief.measures))
    openings: list[list[_Chord]] = []
    while wanted := min(_TAKES_AT_ONCE, brief.takes - len(openings)):
        openings += session.fill([], first, wanted, avoid=[[each.span for each in take] for take in openings[-64:]])
    drafts = []
    for take in openings:
        for bars in rest:
            take += session.fill(take, bars)[0]
        progression = Progression(tuple(each.span for each in take), session.key, session.meter, brief.played_tempo)
        styled = frozenset(index for index, each in enumerate(take) if each.styled)
        drafts.append(Draft(progression, brief.arrangement, styled=styled))
    return drafts


def rewrite(draft: Draft, brief: Brief, piece: Progression | None = None, style: Adapter | None = None) -> Draft:
    """New chords for the bars that are not locked, which lead from those before them into those after."""
    session = _Session(_as_edited(brief, draft), piece, style)
    take: list[_Chord] = []
    for locked, run in groupby(range(draft.bar_count), draft.locked.__contains__):
        bars = list(run)
        if locked:
            take += map(_Chord, _spans_in(draft, bars))
            continue
        following = next(groupby(range(bars[-1] + 1, draft.bar_count), draft.locked.__contains__), (False, ()))[1]
        after = _spans_in(draft, list(following))
        for part in _passages(range(bars[0], bars[-1] + 1)):
            own_after = after if part[-1] == bars[-1] else []
            take += session.fill(take, part, after=own_after, avoid=[_spans_in(draft, part)])[0]
    return draft.refilled([each.span for each in take], (index for index, each in enumerate(take) if each.styled))


def alternatives(
    draft: Draft, index: int, brief: Brief, piece: Progression | None = None, style: Adapter | None = None
) -> list[Chord]:
    """Other chords for one span, best first, by how well they follow what is before and lead to what is after."""
    brief, spans = _as_edited(brief, draft), draft.progression.spans
    if brief.ending == "loop" and index >= len(spans) - 1:
        brief, spans = replace(brief, measures=2 * brief.measures), spans * 2
    session = _Session(brief, piece, style)
    writer, model = session.writer, session.writer.model
    before = session.rows_before(spans[:index])
    stop = session.time(draft.progression.starts[index + 1])
    after = session.rows_from(spans[index + 1 :], stop)[1:3]
    outlook, memory = read_last(model, before[None], Memory.empty([writer.conditioning]))
    forecast, own, _ = writer.forecast(outlook)

    # Asked for other ideas, a player at low complexity also wants the borrowed triads.
    biases = np.where(
        own[0], 0, np.where((writer.palette.basses[:, 0] > BARRED), writer.palette.ideas.clip(-2), BARRED)
    )
    scores = forecast.ideas[0, :BOUNDARY] + biases
    taken = [*before[1:][-1:, IDEA], *after[:1, IDEA], *session.rows_from(spans[index : index + 1], 0)[1:, IDEA]]
    scores[taken] += 2 * BARRED
    ideas = np.argsort(-scores)[:_ALTERNATIVES_TRIED]
    ideas = ideas[scores[ideas] > BARRED]
    copies = np.zeros(len(ideas), np.int64)
    rows = np.zeros((len(ideas), 1 + len(after), before.shape[1]), np.int64)
    rows[:, 0, :LENGTH] = writer.chords(forecast.select(copies), ideas, own[0, ideas], before[-1:][copies], 0.05)
    rows[:, 0, LENGTH:] = np.clip(stop - before[-1, END], 1, 32) - 1, stop
    rows[:, 1:] = after
    fits = scores[ideas]
    if len(after):
        onward = writer.forecast(model.read(rows[:, :-1], memory.select(copies))[0])[0].ideas
        chances = onward.reshape(len(ideas), len(after), -1)[:, np.arange(len(after)), after[:, IDEA]]
        fits = fits + chances @ (1 / np.arange(1, len(after) + 1))
    # A second chord on a root is less of an idea than a first on another.
    order = np.argsort(-fits)
    seen = [*ROOTS[taken[-1:]], *ROOTS[ideas[order]]]
    twins = np.array([seen[: at + len(seen) - len(order)].count(root) for at, root in enumerate(ROOTS[ideas[order]])])
    order = order[np.argsort(2.0 * twins - fits[order], kind="stable")]
    return [session.chord(rows[at, 0]) for at in order[:ALTERNATIVES]]


class _Session:
    """One brief's writer, and the translation between a take's spans and the model's rows."""

    def __init__(self, brief: Brief, piece: Progression | None, style: Adapter | None) -> None:
        self.brief, self.key, self.meter = brief, Key.parse(brief.key), Meter.parse(brief.meter)
        self.bar = bar_eighths(self.meter)
        self.lead_in, bars = _closing_bars(piece, self.meter) if piece else ([], 0)
        # The take starts a phrase, wherever the piece stopped.
        self.opening = -(-bars // 4) * 4 * self.bar
        prompt = replace(brief.prompt, measures=self.opening // self.bar + brief.measures)
        self.writer = Writer(
            model=base_model(),
            conditioning=Conditioning(prompt, timed=True, excerpt=piece is not None),
            palette=palette(self.key.minor, brief.complexity),
            rng=np.random.default_rng(brief.seed),
            adventure=brief.adventure / 100,
            adapter=style and style._replace(strength=2 ** (brief.strength / 50 - 1)),
            threshold=brief.threshold,
        )

    def fill(
        self,
        take: Sequence[_Chord],
        bars: range,
        count: int = 1,
        after: Sequence[Span] = (),
        avoid: Sequence[Sequence[Span]] = (),
    ) -> list[list[_Chord]]:
        """`count` unlike ways to write these bars, which follow `take`."""
        stop = self.opening + bars.stop * self.bar
        ending = self.brief.ending if bars.stop == self.brief.measures else None
        blues = is_blues(self.brief.genre, self.brief.measures)
        before = self.rows_before([each.span for each in take])
        passage = Passage(before, stop, self.rows_from(after, stop)[1:], ending, self.opening, blues)
        tried = _CANDIDATES_BEFORE_A_LOCK if after else max(_FEWEST_CANDIDATES, _CANDIDATES_A_TAKE * count)
        timelines = [timeline_of(self.rows_from(spans, 0)[1:]) for spans in avoid]
        avoided = [each for each in timelines if len(each) == stop - passage.start]
        chosen = choose(self.writer.write(passage, tried), count, passage, self.writer, avoided)
        return [list(self._chords(candidate, ending)) for candidate in chosen]

    def time(self, beat: float) -> int:
        return self.opening + round(beat * self.bar / self.meter.quarters)

    def chord(self, row: Ints) -> Chord:
        return self.key.spell(decode_chord(row, self.key.tonic.pitch_class))

    def rows_before(self, spans: Sequence[Span]) -> Ints:
        """The end of the piece, and then these first spans of the take."""
        rows = self.rows_from([*self.lead_in, *spans], 0)
        rows[:, END] += self.time(sum(span.beats for span in spans)) - rows[-1, END]
        return rows

    def rows_from(self, spans: Sequence[Span], start: int) -> Ints:
        chords, onsets = timeline(Progression(tuple(spans), meter=self.meter))
        return encode(chords, self.key.tonic.pitch_class, start + onsets)

    def _chords(self, candidate: Candidate, ending: str | None) -> Iterator[_Chord]:
        rows = candidate.rows
        if ending == "resolve":
            rows[-1, BASS] = 0
        chords = [(self.chord(row), row[LENGTH] + 1, mark) for row, mark in zip(rows, candidate.styled, strict=True)]
        for chord, group in groupby(chords, key=lambda each: each[0]):
            _, lengths, marks = zip(*group, strict=True)
            yield _Chord(Span(chord, int(sum(lengths)) * self.meter.quarters / self.bar), any(marks))


def _as_edited(brief: Brief, draft: Draft) -> Brief:
    settings = {name: getattr(draft.arrangement, name) for name in ("groove", "energy", "complexity")}
    return replace(brief, key=str(draft.progression.key), **settings)


def _passages(bars: range) -> list[range]:
    return [bars[start : start + _PASSAGE_BARS] for start in range(0, len(bars), _PASSAGE_BARS)]


def _spans_in(draft: Draft, bars: Sequence[int]) -> list[Span]:
    """The spans of a run of bars, cut at its ends."""
    every = draft.progression.bars()
    cells = (cell for bar in bars for cell in every[bar].cells)
    runs = (list(run) for _, run in groupby(cells, key=lambda cell: cell.span_index))
    return [Span(run[0].chord, run[-1].end - run[0].start) for run in runs]


def _closing_bars(piece: Progression, meter: Meter) -> tuple[list[Span], int]:
    """The piece's last bars, each stretched to the meter, and how many they are."""
    bars = piece.bars()[-_CONTEXT_BARS:]
    scaled = [(cell, meter.quarters / (bar.end - bar.start)) for bar in bars for cell in bar.cells]
    return [Span(cell.chord, (cell.end - cell.start) * scale) for cell, scale in scaled], len(bars)
