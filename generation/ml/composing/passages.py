"""Sampling many candidates for one passage at once. Times are eighth notes; N candidates are still being written."""

import itertools
from typing import NamedTuple

import numpy as np

from generation.music.progression import Meter
from generation.music.prompts import LEVELS

from ..encoding import (
    BOUNDARY,
    CHORD_CLASS,
    COLUMNS,
    END,
    FAMILY_COUNT,
    LENGTH,
    MAX_LENGTH,
    Ints,
)
from ..operations import Floats
from ..readout import Prediction
from ..sampling import draw, read_last
from ..transformer import KVCache
from .form import FAMILY_NAMES, PHRASE_BARS, ROOTS, blues_biases, cadence_biases, changes_chord, stale_roots
from .pacing import length_biases
from .palette import BARRED
from .writer import Mask, Writer

_SAME_ROOT = -0.5
_SAME_IDEA = -1.0
_STALE = -8.0
_STEERING = 2.0
_SUPERTONIC = np.isin(FAMILY_NAMES, ("min", "min7", "hdim7"))
_MOST_CHORDS_A_BAR = {"low": 1.0, "medium": 1.5, "high": 3.0}
CHORDS_JUDGED_AFTER = 2


class Passage(NamedTuple):
    """What is to be written: the time from the end of `before` to `stop`."""

    before: Ints  # [1 + chords, COLUMNS]
    stop: int
    after: Ints  # [chords, COLUMNS] the fixed chords that follow
    ending: str | None  # given when the take ends here
    opening: int  # when the take begins, after any piece that it continues
    blues: bool

    @property
    def start(self) -> int:
        return int(self.before[-1, END])


class Candidate(NamedTuple):
    rows: Ints  # [chords, COLUMNS]
    styled: Mask  # [chords]
    fit: float  # how well it leads to its last chord and to those that follow, as a log probability


def write_passage(writer: Writer, passage: Passage, count: int) -> list[Candidate]:
    """At least half of `count` candidates."""
    return _Batch(writer, passage, count).run()


class _Batch:
    """Candidates written in step, a chord each at a time. Each goes on into the fixed chords, to see how they fit."""

    def __init__(self, writer: Writer, passage: Passage, count: int) -> None:
        self.writer, self.passage, self.count = writer, passage, count
        prompt, self.bar = writer.conditioning.prompt, writer.conditioning.bar
        start, stop = passage.start, passage.stop
        # A resolution lands on the last bar line, unless that leaves no room to approach it.
        last_change = stop - self.bar if passage.ending == "resolve" and stop - start > self.bar else stop
        lines = range(start + self.bar, stop, self.bar)
        stops = (*(line for line in lines if changes_chord((line - passage.opening) // self.bar, passage.blues)), stop)
        # The form of a blues needs its long chords, so it moves at the next pace down.
        energy = LEVELS[max(0, LEVELS.index(prompt.energy or "medium") - passage.blues)]
        self.lengths = length_biases(prompt.meter or Meter(), energy, start, stops, last_change)
        if passage.blues:
            # Nor may a chord that answers the first of two bars be held on into the next two.
            answers = (np.arange(start, stop) - passage.opening) // self.bar % 2 == 1
            self.lengths = np.where(answers[:, None] & (np.arange(MAX_LENGTH) >= self.bar), BARRED, self.lengths)
        stops_short = np.arange(1, self.lengths.shape[1] + 1) < stop - np.arange(start, stop)[:, None]
        self.must_finish = np.asarray(~((self.lengths > BARRED) & stops_short).any(1))
        self.biases = writer.class_biases()
        self.after = passage.after[:CHORDS_JUDGED_AFTER]
        self.most_steps = _MOST_CHORDS_A_BAR[energy] * (stop - start) / self.bar + len(self.after)
        self.finishers = self._finishers()
        self.fit, self.style_heard = np.zeros(count), np.zeros(count, bool)
        # [count, stop] the root that sounds at each time.
        self.roots = np.full((count, stop), -1)
        before = passage.before
        self.roots[:, before[0, END] : start] = np.repeat(ROOTS[before[1:, CHORD_CLASS]], np.diff(before[:, END]))

    def run(self) -> list[Candidate]:
        model, stop = self.writer.model, self.passage.stop
        states, kv_cache = read_last(model, self.passage.before[None], KVCache.empty([self.writer.conditioning]))
        alive, copies = np.arange(self.count), np.zeros(self.count, np.int64)
        states, kv_cache = states.select(copies), kv_cache.select(copies)
        rows, judged = self.passage.before[-1:].repeat(self.count, 0), np.zeros(self.count, np.int64)
        written: list[list[Ints]] = [[] for _ in alive]
        marks: list[list[bool]] = [[] for _ in alive]
        for step in itertools.count(1):
            prediction, own, speaks = self.writer.prediction(states)
            past = rows[:, END] >= stop
            rows, styled = self._next_rows(prediction, own, speaks, rows, alive, past)
            for at in np.flatnonzero(~past):
                written[alive[at]].append(rows[at])
                marks[alive[at]].append(styled[at])
                self.roots[alive[at], rows[at, END] - rows[at, LENGTH] - 1 : rows[at, END]] = ROOTS[
                    rows[at, CHORD_CLASS]
                ]
            for at in np.flatnonzero(past):
                rows[at] = self.after[judged[at]]
                self.fit[alive[at]] += prediction.classes[at, rows[at, CHORD_CLASS]] / (1 + judged[at])
            judged += past
            going = np.flatnonzero((rows[:, END] < stop) | (judged < len(self.after)))
            # Those that need more chords than the energy allows would lose anyway, so nobody waits for them.
            if not len(going) or (step >= self.most_steps and len(going) <= self.count // 2):
                break
            if len(going) < len(alive):
                alive, rows, judged, kv_cache = alive[going], rows[going], judged[going], kv_cache.select(going)
            states, kv_cache = model.read(rows[:, None], kv_cache)
        finished = sorted(set(range(self.count)) - set(alive[going].tolist()))
        return [Candidate(np.array(written[at]), np.array(marks[at]), float(self.fit[at])) for at in finished]

    def _next_rows(
        self, prediction: Prediction, own: Mask, speaks: Mask, previous: Ints, alive: Ints, past: Mask
    ) -> tuple[Ints, Mask]:
        """[N, COLUMNS] rows, which mean nothing for candidates `past` the passage, and which are the style's."""
        writer, start, stop = self.writer, self.passage.start, self.passage.stop
        each, now = np.arange(len(previous)), np.minimum(previous[:, END], stop - 1)
        urging = writer.urging * ~self.style_heard[alive, None]
        scores = prediction.classes[:, :BOUNDARY] + np.where(
            own, urging, self.biases + self._form_biases(previous, now, alive)
        )
        finishers, cornered = self.finishers[None].repeat(len(alive), 0), self.must_finish[now - start] & ~past
        if self.passage.ending == "loop" and self.passage.opening < stop - self.bar:
            finishers &= self.roots[alive, self.passage.opening, None] != ROOTS
        if cornered.any():
            free = np.logaddexp.reduce(scores[cornered], 1)
            scores[cornered] += 2 * BARRED * ~finishers[cornered]
            self.fit[alive[cornered]] += np.logaddexp.reduce(scores[cornered], 1) - free
        classes = draw(scores, writer.temperature, writer.rng)
        self.style_heard[alive] |= own[each, classes]

        rows = np.empty((len(previous), COLUMNS), np.int64)
        rows[:, :LENGTH] = writer.chords(prediction, classes, own[each, classes], previous, writer.temperature)
        scores = writer.model.readout.next_field(prediction, rows[:, None, :LENGTH])[:, 0] + self.lengths[now - start]
        early = np.flatnonzero(~finishers[each, classes] & (stop - now <= scores.shape[1]) & ~cornered)
        # A chord that wanted to end the passage and may not leaves a stub for another.
        ending = np.exp(scores[early, stop - now[early] - 1] - np.logaddexp.reduce(scores[early], 1))
        self.fit[alive[early]] += np.log1p(-0.99 * ending) * ~past[early]
        scores[early, stop - now[early] - 1] += 2 * BARRED
        rows[:, LENGTH] = draw(scores, writer.temperature, writer.rng)
        rows[:, END] = now + rows[:, LENGTH] + 1
        return rows, own[each, classes] if writer.threshold is None else speaks

    def _form_biases(self, previous: Ints, now: Ints, alive: Ints) -> Floats:
        """[N, classes] biases for the form, and against marking time on one root or in one loop."""
        last = previous[:, CHORD_CLASS, None]
        biases = _SAME_ROOT * (last // FAMILY_COUNT == ROOTS) + _SAME_IDEA * (last == np.arange(BOUNDARY))
        if self.passage.blues:
            bars, places = np.divmod(now - self.passage.opening, self.bar)
            key = self.writer.conditioning.prompt.key
            form = blues_biases(key is not None and key.minor)
            return biases + form[bars % len(form)] * (places == 0)[:, None]
        for at in np.flatnonzero((now % self.bar == 0) & (now >= 3 * self.bar)):
            for root in stale_roots(self.roots[alive[at], : now[at]], self.bar):
                biases[at, root * FAMILY_COUNT : (root + 1) * FAMILY_COUNT] = _STALE
        # Left alone, nearly every continuation would begin by repeating the piece. Half of them set out elsewhere.
        if self.passage.opening and now[0] == self.passage.opening:
            biases[::2, self.roots[0, now[0] - PHRASE_BARS * self.bar] == ROOTS] = _STALE
        # A resolution leads to the tonic in the last bar, and a loop to its own first chord after it.
        ending, opening = self.passage.ending, self.passage.opening
        if ending in ("resolve", "loop"):
            lead_in = self.passage.stop - self.bar * (2 if ending == "resolve" else 1)
            for at in np.flatnonzero((now >= lead_in) & (now < lead_in + self.bar) & (now > opening)):
                goal = 0 if ending == "resolve" else int(self.roots[alive[at], opening])
                biases[at] += cadence_biases(goal, bool(now[at] > lead_in))
        if len(self.after):
            # The model cannot see a locked chord coming, so half of the candidates are steered at it.
            for at in np.flatnonzero((now >= self.passage.stop - self.bar) & (alive % 2 == 0)):
                biases[at] += _STEERING * self._toward_the_lock(now[at])
        return biases

    def _toward_the_lock(self, time: int) -> Floats:
        """[classes] biases in the last free bar: toward the locked chord's ii if there is room, and then a cadence."""
        goal = int(ROOTS[self.after[0, CHORD_CLASS]])
        if time > self.passage.stop - self.bar or self.writer.conditioning.prompt.energy == "low":
            return cadence_biases(goal, True)
        return np.asarray(((goal + 2) % 12 == ROOTS) * np.where(_SUPERTONIC, 2, 1), np.float32)

    def _finishers(self) -> Mask:
        """The classes that may be the passage's last chord."""
        ending = self.passage.ending
        if len(self.after):
            return np.asarray(np.arange(BOUNDARY) != self.after[0, CHORD_CLASS])
        if ending == "resolve":
            bluesy = self.writer.conditioning.prompt.genre == "blues"
            return np.asarray(self.writer.palette.tonic & ((FAMILY_NAMES != "7") | bluesy))
        return np.asarray(ROOTS != 0) if ending and self.passage.stop > self.bar else np.ones(BOUNDARY, bool)
