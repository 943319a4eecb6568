"""What every player reads from: the chords as voiced, each bar's cue, and the groove laid over them."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from ..chords import Chord
from ..grooves import RELEASE, STEP, Groove, steps_of
from ..progression import BEAT_TOLERANCE, Progression
from ..voicing import Voicing
from .form import SECOND, Cue

EIGHTH = 0.5
_SHORTEST_WITH_ENDING = 4
_LONGEST_PATTERN = 4  # bars

# Start, end, pitch and velocity.
Row = tuple[float, float, int, float]
# Start, end, sign, weight and the bar's energy. These are plain tuples, of which a song has tens of thousands.
Hit = tuple[float, float, str, float, int]


class Harmony(NamedTuple):
    """A stretch of one chord in which the same parts play. `ceiling` is the melody's lowest note in it, if any."""

    chord: Chord
    voicing: Voicing
    start: float
    end: float
    level: int
    playing: frozenset[str]
    ceiling: int | None
    top_is_free: bool
    final: bool


class Plan:
    def __init__(
        self,
        progression: Progression,
        groove: Groove,
        instruments: Mapping[str, str],
        cues: Sequence[Cue],
        ending: bool,
    ) -> None:
        self.progression, self.groove, self.instruments, self.cues = progression, groove, instruments, cues
        self.harmonies: list[Harmony] = []
        lines = progression.bar_lines
        self.groove_end = progression.beats
        last = next((place for place in reversed(range(len(progression.spans))) if progression.spans[place].chord), 0)
        if ending and len(lines) > _SHORTEST_WITH_ENDING:
            # The last chord is struck at its last bar line, or as it arrives if that is later.
            begins, ends = progression.starts[last : last + 2]
            self.groove_end = max(lines[self.bar_at(ends - 2 * BEAT_TOLERANCE)], begins)
        lineups = {resting: self._lineup(resting.split()) for resting in {cue.resting for cue in cues}}
        self.playing = [lineups[cue.resting] for cue in cues]

    def voice(self, voicings: Sequence[Voicing | None], ceilings: Sequence[int | None], fixed: set[int]) -> "Plan":
        """Adds the harmonies. `fixed` holds the spans whose top note was chosen."""
        lines, starts = self.progression.bar_lines, self.progression.starts
        entries = [lines[bar] for bar in range(1, len(self.cues)) if self.playing[bar] != self.playing[bar - 1]]
        cuts = sorted({*entries, self.groove_end})
        for place, ((chord, beats), voicing) in enumerate(zip(self.progression.spans, voicings, strict=True)):
            if not chord or not voicing or beats <= BEAT_TOLERANCE:
                continue
            begins, ends = starts[place], starts[place + 1]
            inside = cuts[bisect_right(cuts, begins + BEAT_TOLERANCE) : bisect_left(cuts, ends - BEAT_TOLERANCE)]
            for start, end in pairwise((begins, *inside, ends)):
                bar, final = self.bar_at(start), start > self.groove_end - BEAT_TOLERANCE
                free = place not in fixed and ceilings[place] is None
                facts = (self.cues[bar].level, self.playing[bar], ceilings[place], free, final)
                self.harmonies.append(Harmony(chord, voicing, start, end, *facts))
        return self

    def bar_at(self, beat: float) -> int:
        return min(bisect_right(self.progression.bar_lines, beat + BEAT_TOLERANCE), len(self.cues)) - 1

    def hits(self, part: str, loudest: int = 2) -> Iterator[tuple[Harmony, list[Hit]]]:
        """A pattern's hits under each harmony, cut off at its end. The final one has none."""
        steps = [
            (line + time, sign, weight, level)
            for line, (shape, level, variation, turn, *_) in zip(self.progression.bar_lines, self.cues, strict=False)
            for time, sign, weight in steps_of(
                self.groove, part, shape, min(level, loudest), variation, turn % _LONGEST_PATTERN
            )
        ]
        steps.append((self.progression.beats, RELEASE, 0, 0))
        hits = [
            (at, after[0], sign, weight, level)
            for (at, sign, weight, level), after in pairwise(steps)
            if sign != RELEASE
        ]
        times = [hit[0] for hit in hits]
        for harmony in self.harmonies:
            start, end = harmony.start - BEAT_TOLERANCE, harmony.end
            own = [] if harmony.final else hits[bisect_left(times, start) : bisect_left(times, end - BEAT_TOLERANCE)]
            if own and own[-1][1] > end:
                own[-1] = (own[-1][0], end, *own[-1][2:])
            yield harmony, own

    def _lineup(self, resting: list[str]) -> frozenset[str]:
        """Someone always has the chords."""
        seated = set(self.instruments)
        second = "chords" if self.groove.guitar_leads else "guitar"
        if SECOND in resting and {"chords", "guitar"} <= seated:
            seated.remove(second)
        if not seated & {"chords", "guitar"}:
            return frozenset(seated)
        return frozenset(seated.difference(resting))


def leads_into(hits: Sequence[Hit], following: Harmony, part: str, reach: float) -> bool:
    """Whether the last hit can be spared, and is near enough to the next chord to be played as a push."""
    return len(hits) > 1 and part in following.playing and not following.final and following.start - hits[-1][0] < reach


def from_the_change(harmony: Harmony, hits: list[Hit], sign: str) -> list[Hit]:
    """With a hit where the chord begins, and none stumbling just after it."""
    if hits and hits[0][0] < harmony.start + BEAT_TOLERANCE:
        return hits
    later = [hit for hit in hits if hit[0] > harmony.start + 1.5 * STEP]
    return [(harmony.start, later[0][0] if later else harmony.end, sign, 0.9, harmony.level), *later]
