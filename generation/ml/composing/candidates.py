"""Sampling many candidates for one passage of several takes at once. N candidates are still being written."""

import itertools
from collections.abc import Sequence

import numpy as np

from generation.music.progression import Meter

from ..encoding import BOUNDARY, CHORD_CLASS, COLUMNS, END, FAMILY_COUNT, LENGTH, MAX_LENGTH, Ints
from ..operations import Floats
from ..readout import HiddenStates
from ..sampling import draw, read_last
from ..transformer import KVCache
from .form import FAMILY_NAMES, ROOTS, blues_biases, cadence_biases, changes_chord, stale_roots
from .pacing import PACES, length_biases
from .palette import BARRED
from .passages import CHORDS_JUDGED_AFTER, Candidate, Passage, Surroundings, sounding
from .writer import Mask, Writer

# Where a section repeats, each chord is copied from the time before with this chance, and is otherwise the model's.
COPY_CHANCE = 0.85
SHORT_BARS = 3
_SAME_ROOT = -0.5
_SAME_IDEA = -1.0
_STALE = -8.0
_SHUNNED = -30.0
_STEERING = 2.0
_HABIT = 8.0
_SUPERTONIC = np.isin(FAMILY_NAMES, ("min", "min7", "hdim7"))
_CLASSES = np.arange(BOUNDARY)
_BARS_RECALLED = 16


def write_candidates(
    writer: Writer, passage: Passage, takes: Sequence[Surroundings], count: int
) -> list[list[Candidate]]:
    """For each take, at least half of `count` candidates. The takes have equally many rows before the passage."""
    return _Batch(writer, passage, takes, count).run()


class _Batch:
    """Candidates written in step, a chord each at a time. Each goes on into the fixed chords, to see how they fit."""

    def __init__(self, writer: Writer, passage: Passage, takes: Sequence[Surroundings], count: int) -> None:
        self.writer, self.passage, self.takes, self.count = writer, passage, takes, count
        start, stop = passage.start, passage.stop
        self.take = np.arange(len(takes)).repeat(count)
        self.lengths = _lengths(passage, writer.conditioning.prompt.meter or Meter())
        stops_short = np.arange(1, MAX_LENGTH + 1) < stop - np.arange(start, stop)[:, None]
        self.must_finish = np.asarray(~((self.lengths > BARRED) & stops_short).any(1))
        self.biases = writer.class_biases()
        judged = min(CHORDS_JUDGED_AFTER, *(len(take.after) for take in takes))
        self.after = np.stack([take.after[:judged] for take in takes])[self.take]
        self.finishers = np.stack([self._finishers(take) for take in takes])[self.take]
        self.lags = np.array([take.lag for take in takes])[self.take]
        self.fit, self.passage_heard = np.zeros(len(self.take)), np.zeros(len(self.take), bool)
        # [candidates, time, COLUMNS] the row that sounds at each time from `origin`; ahead of the present, any guide's.
        self.origin = min(start, max(passage.opening, start - _BARS_RECALLED * passage.bar))
        heard = np.full((len(takes), stop - self.origin, COLUMNS), -1)
        for timeline, take in zip(heard, takes, strict=True):
            past = sounding(take.before)[max(0, self.origin - take.before[0, END]) :]
            timeline[start - self.origin - len(past) : start - self.origin] = past
            if take.guide is not None:
                timeline[start - self.origin :] = sounding(take.guide)
        self.heard = heard[self.take]

    def run(self) -> list[list[Candidate]]:
        model, passage, judged_count = self.writer.model, self.passage, self.after.shape[1]
        before = np.stack([take.before for take in self.takes])
        states, kv_cache = read_last(model, before, KVCache.empty([take.conditioning for take in self.takes]))
        states, kv_cache = states.select(self.take), kv_cache.select(self.take)
        alive, rows, judged = np.arange(len(self.take)), before[self.take, -1], np.zeros(len(self.take), np.int64)
        written: list[list[tuple[Ints, bool, bool]]] = [[] for _ in alive]
        most_steps = PACES[passage.pace].most_chords * max(passage.bars, 2 * SHORT_BARS) + judged_count
        for step in itertools.count(1):
            past, now = rows[:, END] >= passage.stop, rows[:, END] - self.origin
            rows, classes, styled, taught = self._next_rows(states, rows, alive, past)
            for at in np.flatnonzero(~past).tolist():
                written[alive[at]].append((rows[at], styled[at], taught[at]))
                self.heard[alive[at], now[at] : rows[at, END] - self.origin] = rows[at]
            for at in np.flatnonzero(past).tolist():
                rows[at] = self.after[alive[at], judged[at]]
                self.fit[alive[at]] += classes[at, rows[at, CHORD_CLASS]] / (1 + judged[at])
            judged += past
            going = np.flatnonzero((rows[:, END] < passage.stop) | (judged < judged_count))
            # Those that need more chords than the pace allows would lose anyway, so nobody waits for them.
            if not len(going) or (step >= most_steps and np.bincount(self.take[alive[going]]).max() <= self.count // 2):
                break
            if len(going) < len(alive):
                alive, rows, judged, kv_cache = alive[going], rows[going], judged[going], kv_cache.select(going)
            states, kv_cache = model.read(rows[:, None], kv_cache)
        found: list[list[Candidate]] = [[] for _ in self.takes]
        for at in sorted(set(range(len(self.take))) - set(alive[going].tolist())):
            chords, styled, taught = map(np.array, zip(*written[at], strict=True))
            found[self.take[at]].append(Candidate(chords, styled, taught, float(self.fit[at])))
        return found

    def _next_rows(
        self, states: HiddenStates, previous: Ints, alive: Ints, past: Mask
    ) -> tuple[Ints, Floats, Mask, Mask]:
        """[N, COLUMNS] rows, which mean nothing for candidates `past` the passage, with the classes' log probabilities,
        and which rows are the style's own and which of those are its taught passage.
        """
        writer, start, stop = self.writer, self.passage.start, self.passage.stop
        each, now = np.arange(len(previous)), np.minimum(previous[:, END], stop - 1)
        prediction, own, speaks = writer.prediction(states)
        starts, goes_on = writer.cues(states)
        form = self._form_biases(previous, now, alive)
        scores = prediction.classes[:, :BOUNDARY] + np.where(
            starts | goes_on,
            np.where(goes_on, _HABIT, writer.urging * ~self.passage_heard[alive, None]),
            self.biases + form,
        )
        if now[0] == start:
            scores += self._opening_biases(scores)
        finishers, cornered = self._finishers_now(alive, now), self.must_finish[now - start] & ~past
        if cornered.any():
            free = np.logaddexp.reduce(scores[cornered], 1)
            scores[cornered] += 2 * BARRED * ~finishers[cornered]
            self.fit[alive[cornered]] += np.logaddexp.reduce(scores[cornered], 1) - free
        classes = draw(scores, writer.temperature, writer.rng)
        originals, copied = self._copies(previous, now, alive)
        copied &= ~goes_on.any(1) & (finishers[each, originals[:, CHORD_CLASS]] | ~cornered)
        if not self.passage.character.loop_bars:
            copied &= form[each, originals[:, CHORD_CLASS]] > _STALE / 2
        classes[copied] = originals[copied, CHORD_CLASS]
        taught = (starts | goes_on)[each, classes]
        self.passage_heard[alive] |= taught

        rows = np.empty((len(previous), COLUMNS), np.int64)
        # A section may open on the chord that the last one closed on, and a blues stays on its chords.
        following = np.where(((now == self.passage.opening) | self.passage.blues)[:, None], -1, previous)
        unbound = taught | (writer.style_leads & speaks)
        rows[:, :LENGTH] = writer.chords(prediction, classes, unbound, following, writer.temperature)
        rows[copied, :LENGTH] = originals[copied, :LENGTH]

        scores = writer.lengths(prediction, rows[:, :LENGTH]) + self.lengths[now - start]
        as_before = (originals[:, END] + self.lags[alive] - now - 1).clip(0, MAX_LENGTH - 1)
        scores[each, as_before] += 2 * _HABIT * copied
        early = np.flatnonzero(~finishers[each, classes] & (stop - now <= MAX_LENGTH) & ~cornered)
        # A chord that wanted to end the passage and may not leaves a stub for another.
        ending = np.exp(scores[early, stop - now[early] - 1] - np.logaddexp.reduce(scores[early], 1))
        self.fit[alive[early]] += np.log1p(-0.99 * ending) * ~past[early]
        scores[early, stop - now[early] - 1] += 2 * BARRED
        rows[:, LENGTH] = draw(scores, writer.temperature, writer.rng)
        rows[:, END] = now + rows[:, LENGTH] + 1
        styled = (own[each, classes] | taught) if writer.threshold is None else speaks
        return rows, prediction.classes, styled, taught

    def _copies(self, previous: Ints, now: Ints, alive: Ints) -> tuple[Ints, Mask]:
        """[N, COLUMNS] what sounded at this place the time before, and which candidates play it again."""
        passage = self.passage
        then = now - self.lags[alive] - self.origin
        originals = self.heard[alive, then.clip(0)]
        known = (then >= max(0, passage.opening - self.origin)) & (originals[:, CHORD_CLASS] >= 0)
        # The close is always the model's.
        closing = passage.stop - passage.bar * (2 if passage.ending == "resolve" else 0)
        held = (originals[:, CHORD_CLASS] == previous[:, CHORD_CLASS]) & (now % passage.bar > 0)
        chance = np.where(now < passage.stop - passage.bar, COPY_CHANCE, COPY_CHANCE / 4)
        return originals, known & ~held & (now < closing) & (self.writer.rng.random(len(now)) < chance)

    def _opening_biases(self, scores: Floats) -> Floats:
        """[candidates, classes] for the first chord. Half of each take's candidates are sent somewhere else."""
        biases = np.zeros_like(scores)
        for at, take in enumerate(self.takes):
            mine = biases[at * self.count : (at + 1) * self.count]
            # Left alone, nearly every new section would begin as an earlier one did.
            for rival in take.rivals:
                mine[::2, ROOTS[rival[1, CHORD_CLASS]] == ROOTS] = _STALE
            if take.opens_with is not None:
                mine[:, take.opens_with[CHORD_CLASS]] = -_SHUNNED
            # In a few bars the likeliest chords give the same music again and again.
            if self.passage.bars <= SHORT_BARS and take.guide is None:
                likeliest = np.argsort(-scores[at * self.count])
                for number in range(1, self.count, 2):
                    mine[number, likeliest[: number // 2 + 1]] = _SHUNNED
        return biases

    def _form_biases(self, previous: Ints, now: Ints, alive: Ints) -> Floats:
        """[N, classes] biases for the form, and against marking time on one root or in one loop."""
        passage, bar, key = self.passage, self.passage.bar, self.writer.key
        last = previous[:, CHORD_CLASS, None]
        biases = (_SAME_ROOT * (last // FAMILY_COUNT == ROOTS) + _SAME_IDEA * (last == _CLASSES)) * (
            now != passage.opening
        )[:, None]
        if passage.blues:
            bars, places = np.divmod(now - passage.opening, bar)
            form = blues_biases(key.minor)
            return np.asarray(biases + form[bars % len(form)] * (places == 0)[:, None], np.float32)
        for time in np.unique(now[(now % bar == 0) & (now >= self.origin + 3 * bar)]).tolist():
            there = np.flatnonzero(now == time)
            roots = self.heard[alive[there], : time - self.origin, CHORD_CLASS] // FAMILY_COUNT
            biases[there] += _STALE * stale_roots(roots, bar)[:, ROOTS]
        # A resolution leads to the tonic in the last bar, and a loop to its own first chord after it.
        if passage.ending in ("resolve", "loop"):
            lead_in = passage.stop - bar * (2 if passage.ending == "resolve" else 1)
            for at in np.flatnonzero((now >= lead_in) & (now < lead_in + bar) & (now > passage.opening)).tolist():
                if (closing := self.takes[self.take[alive[at]]].closes_with) is not None:
                    biases[at, closing[0, CHORD_CLASS]] += _HABIT * (passage.ending == "resolve")
                elif not self.writer.style_leads and (passage.ending == "resolve" or not self.lags[alive[at]]):
                    goal = 0 if passage.ending == "resolve" else self._first_root(alive[at])
                    biases[at] += cadence_biases(goal, bool(now[at] > lead_in), key.modal)
        if self.after.shape[1] and not passage.ending:
            # The model cannot see a fixed chord coming, so half of the candidates are steered at it.
            for at in np.flatnonzero((now >= passage.stop - bar) & (alive % 2 == 0)).tolist():
                biases[at] += _STEERING * self._toward(int(ROOTS[self.after[alive[at], 0, CHORD_CLASS]]), now[at])
        return np.asarray(biases, np.float32)

    def _toward(self, goal: int, time: int) -> Floats:
        """[classes] biases in the last free bar: toward the fixed chord's ii if there is room, and then a cadence."""
        passage = self.passage
        if time > passage.stop - passage.bar or passage.pace == "low" or self.writer.plain_harmony:
            return cadence_biases(goal, True, self.writer.key.modal)
        return np.asarray(((goal + 2) % 12 == ROOTS) * np.where(_SUPERTONIC, 2, 1), np.float32)

    def _first_root(self, candidate: int) -> int:
        """The root that a loop goes back to."""
        first = self.after[candidate, 0] if self.after.shape[1] else self.heard[candidate, 0]
        return int(first[CHORD_CLASS]) // FAMILY_COUNT

    def _finishers_now(self, alive: Ints, now: Ints) -> Mask:
        finishers = self.finishers[alive]
        if self.passage.ending == "loop" and self.passage.bars > 1 and now[0] > self.passage.start:
            finishers &= np.array([self._first_root(candidate) for candidate in alive])[:, None] != ROOTS
        return finishers

    def _finishers(self, take: Surroundings) -> Mask:
        """The classes that may be the passage's last chord."""
        passage, allowed = self.passage, np.ones(BOUNDARY, bool)
        if take.closes_with is not None and passage.ending == "resolve":
            return np.asarray(take.closes_with[-1, CHORD_CLASS] == _CLASSES)
        if passage.ending == "resolve":
            bluesy = passage.blues or self.writer.key.modal or self.writer.conditioning.prompt.genre == "blues"
            return np.asarray(self.writer.palette.tonic & ((FAMILY_NAMES != "7") | bluesy))
        if passage.ending and not (passage.opens_take and passage.bars == 1):
            allowed = np.asarray(ROOTS != 0)
        elif len(take.after) and not passage.closes_section:
            allowed[take.after[0, CHORD_CLASS]] = False
        return allowed


def _lengths(passage: Passage, meter: Meter) -> Floats:
    """[times, MAX_LENGTH] biases on the length of a chord that begins at each time."""
    start, stop, bar = passage.start, passage.stop, passage.bar
    # A resolution lands on the last bar line, unless that leaves no room to approach it.
    last_change = stop - bar if passage.ending == "resolve" and passage.bars > 1 else stop
    lines = range(start + bar, stop, bar)
    stops = (*(line for line in lines if changes_chord((line - passage.opening) // bar, passage.blues)), stop)
    lengths = length_biases(meter, passage.pace, tuple(time - start for time in stops), last_change - start)
    if not passage.blues:
        return lengths
    # A chord that answers the first of two bars may not be held on into the next two.
    answers = (np.arange(start, stop) - passage.opening) // bar % 2 == 1
    return np.where(answers[:, None] & (np.arange(MAX_LENGTH) >= bar), BARRED, lengths).astype(np.float32)
