"""One brief's writer, and the translation between a take's spans and the model's rows."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

import numpy as np

from generation.music.briefs import Brief
from generation.music.chords import Chord
from generation.music.drafts import Draft, spans_between
from generation.music.keys import Key
from generation.music.progression import Meter, Progression, Span

from ..adapters import Adapter
from ..encoding import BASS, CHORD_CLASS, END, LENGTH, Conditioning, Ints, bar_eighths, decode_chord, encode, timeline
from ..features import WINDOW
from ..styles.files import STRENGTHS
from ..transformer import ChordTransformer
from ..weights import base_model
from .critic import choose, timeline_of
from .form import PHRASE_BARS, is_blues
from .palette import palette
from .passages import Candidate, Passage, write_passage
from .writer import Writer

_CONTEXT_BARS = 16
_CANDIDATES_A_TAKE = 4
_FEWEST_CANDIDATES = 8
_CANDIDATES_BEFORE_A_LOCK = 32


class Filling(NamedTuple):
    spans: list[Span]
    styled: list[bool]


class Session:
    """Every bar that it is given or gives is as long as the meter says: see `evened`."""

    def __init__(
        self, brief: Brief, piece: Progression | None, style: Adapter | None, model: ChordTransformer | None = None
    ) -> None:
        self.brief, self.key, self.meter = brief, Key.parse(brief.key), Meter.parse(brief.meter)
        self.bar = bar_eighths(self.meter)
        piece_bars = len(piece.bar_lines) - 1 if piece else 0
        heard = range(piece_bars)[-_CONTEXT_BARS:]
        self.lead_in = self.spans_in(evened(piece, self.meter), heard) if piece else []
        # The take starts a phrase, wherever the piece stopped.
        self.opening = -(-len(heard) // PHRASE_BARS) * PHRASE_BARS * self.bar
        prompt = replace(brief.prompt, measures=self.opening // self.bar + brief.measures)
        self.writer = Writer(
            model=model or base_model(),
            conditioning=Conditioning(prompt, timed=True, excerpt=piece is not None),
            palette=palette(self.key.minor, brief.complexity),
            rng=np.random.default_rng(brief.seed),
            adventure=brief.adventure / 100,
            adapter=style and style._replace(strength=STRENGTHS[brief.strength]),
            threshold=brief.threshold,
        )

    def fill(
        self,
        before: Sequence[Span],
        bars: range,
        count: int = 1,
        after: Sequence[Span] = (),
        avoid: Sequence[Sequence[Span]] = (),
    ) -> list[Filling]:
        """`count` ways to write these bars, unlike each other and unlike those to `avoid`."""
        stop = self.opening + bars.stop * self.bar
        ending = self.brief.ending if bars.stop == self.brief.measures else None
        blues = is_blues(self.brief.genre, self.brief.measures)
        passage = Passage(self.rows_before(before), stop, self.rows_from(after, stop)[1:], ending, self.opening, blues)
        tried = _CANDIDATES_BEFORE_A_LOCK if after else max(_FEWEST_CANDIDATES, _CANDIDATES_A_TAKE * count)
        timelines = [timeline_of(self.rows_from(spans, 0)[1:]) for spans in avoid]
        avoided = [each for each in timelines if len(each) == stop - passage.start]
        chosen = choose(write_passage(self.writer, passage, tried), count, passage, self.writer, avoided)
        return [self._filling(candidate, ending) for candidate in chosen]

    def echoes(self, bars: range) -> list[list[Span]]:
        """As many of the piece's last bars, which a continuation should not merely repeat."""
        end = Progression(tuple(self.lead_in), meter=self.meter)
        return [self.spans_in(end, range(len(end.bar_lines) - 1)[-len(bars) :])] if self.lead_in else []

    def time(self, spans: Sequence[Span]) -> int:
        """When these first spans of the take end."""
        return self.opening + round(sum(span.beats for span in spans) * self.bar / self.meter.quarters)

    def chord(self, row: Ints | Sequence[int]) -> Chord:
        return self.key.spell(decode_chord(row, self.key.tonic.pitch_class))

    def rows_before(self, spans: Sequence[Span]) -> Ints:
        """The end of the piece and then these first spans of the take, as far back as the model sees."""
        rows = self.rows_from([*self.lead_in, *spans], 0)
        rows[:, END] += self.time(spans) - rows[-1, END]
        if len(rows) > WINDOW:
            rows[0, END] = rows[-WINDOW, END]
            rows = np.concatenate([rows[:1], rows[1 - WINDOW :]])
        return rows

    def rows_from(self, spans: Sequence[Span], start: int) -> Ints:
        chords, onsets = timeline(Progression(tuple(spans), meter=self.meter))
        return encode(chords, self.key.tonic.pitch_class, start + onsets)

    def spans_in(self, even: Progression, bars: range) -> list[Span]:
        return [span for _, span in spans_between(even, *(n * self.meter.quarters for n in (bars.start, bars.stop)))]

    def _filling(self, candidate: Candidate, ending: str | None) -> Filling:
        rows = candidate.rows
        if ending == "resolve":
            rows[-1, BASS] = 0
            # Having come home early, it stays on the chord that it came home to.
            if len(rows) > 1 and self.writer.palette.tonic[rows[-2, CHORD_CLASS]] and not rows[-2, BASS]:
                rows[-1, :LENGTH] = rows[-2, :LENGTH]
        filling = Filling([], [])
        marked = zip(rows.tolist(), candidate.styled.tolist(), strict=True)
        for fields, group in groupby(marked, key=lambda each: each[0][:LENGTH]):
            run, marks = zip(*group, strict=True)
            eighths = sum(row[LENGTH] + 1 for row in run)
            filling.spans.append(Span(self.chord(fields), eighths * self.meter.quarters / self.bar))
            filling.styled.append(any(marks))
        return filling


def evened(progression: Progression, meter: Meter) -> Progression:
    """The same spans, with a pickup and each odd bar stretched to the meter."""
    lines = progression.bar_lines
    starts = np.interp(progression.starts, lines, meter.quarters * np.arange(len(lines)))
    chords = (span.chord for span in progression.spans)
    return Progression(tuple(map(Span, chords, np.diff(starts).tolist())), meter=meter)


def as_edited(brief: Brief, draft: Draft, beat: float) -> Brief:
    """The brief that a take now answers to, at one place in it."""
    settings = {name: getattr(draft.arrangement, name) for name in ("groove", "energy", "complexity")}
    return replace(brief, key=str(draft.progression.key_at(beat)), measures=draft.bar_count, **settings)
