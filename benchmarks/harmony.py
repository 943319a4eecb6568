"""Measures of harmony that are taken alike of generated takes and real tunes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import mean

from generation.corpus import Tune
from generation.music.chords import Chord, merge_repeats
from generation.music.progression import Progression, Span

COPIED_RUN = 16
# By the root's semitones above the tonic, in major and in minor. Other roots count as none of the three.
_FUNCTIONS = (
    {"tonic": (0, 4, 9), "subdominant": (2, 5), "dominant": (7, 11)},
    {"tonic": (0, 3), "subdominant": (2, 5, 8), "dominant": (7, 10, 11)},
)


def opening_bars(progression: Progression, count: int) -> Progression | None:
    """The first whole bars after any pickup, if there are enough of them, all plain and in one key."""
    bars = progression.bars()
    bars = bars[bars[0].end < progression.meter.quarters :][:count]
    cells = [cell for bar in bars for cell in bar.cells]
    plain = len(bars) == count and all(bar.end - bar.start == progression.meter.quarters for bar in bars)
    if not plain or not all(cell.chord for cell in cells) or progression.key_at(bars[-1].start) != progression.key:
        return None
    spans = tuple(Span(cell.chord, cell.end - cell.start) for cell in cells)
    return replace(progression, spans=spans, bar_lengths=(), key_changes=()).merged()


def profile(progressions: Sequence[Progression]) -> dict[str, float]:
    """Means over the pieces: percentages, but for the chords a bar."""
    each = [_measures(progression.merged()) for progression in progressions]
    return {
        name: round(mean(measures[name] for measures in each), 2 if name == "chords_a_bar" else 1) for name in each[0]
    }


def _measures(progression: Progression) -> dict[str, float]:
    key, meter = progression.key, progression.meter
    assert key
    places = [start % meter.quarters for start in progression.starts[:-1]]
    bars = [
        [(cell.chord.root.pitch_class, cell.start - bar.start) for cell in bar.cells if cell.chord]
        for bar in progression.bars()
    ]
    time_on_root: Counter[int] = Counter()
    for chord, beats in progression.spans:
        time_on_root[(chord.root.pitch_class - key.tonic.pitch_class) % 12 if chord else -1] += round(100 * beats)
    return {
        "chords_a_bar": len(places) / len(bars),
        "on_downbeat": percent(place == 0 for place in places),
        "on_a_beat": percent(place % meter.pulse == 0 for place in places),
        **{f"repeats_{lag}": percent(a == b for a, b in zip(bars, bars[lag:], strict=False)) for lag in (4, 8)},
        **{
            name: 100 * sum(time_on_root[root] for root in roots) / time_on_root.total()
            for name, roots in _FUNCTIONS[key.minor].items()
        },
        "in_key": percent(map(key.contains, progression.chords)),
    }


def percent(outcomes: Iterable[bool]) -> float:
    return round(100 * mean(map(float, outcomes)), 1)


def _runs(chords: Sequence[Chord]) -> Iterator[int]:
    """Each run of chords, as a hash that is the same in every key."""
    merged = merge_repeats(chords)
    shapes = [(chord.intervals, chord.bass) for chord in merged]
    moves = [(b.root.pitch_class - a.root.pitch_class) % 12 for a, b in pairwise(merged)]
    for start in range(len(merged) - COPIED_RUN + 1):
        yield hash((*shapes[start : start + COPIED_RUN], *moves[start : start + COPIED_RUN - 1]))


def copying(training: Sequence[Tune], pieces: dict[str, Sequence[Progression]]) -> dict[str, dict[str, float]]:
    """How many of the pieces that are long enough hold a run that is in one training tune alone, or in any."""
    tunes_with: defaultdict[int, set[str]] = defaultdict(set)
    for tune in training:
        for run in _runs(tune.progression.chords):
            tunes_with[run].add(tune.group)
    figures = {}
    for name, progressions in pieces.items():
        counts = [{len(tunes_with.get(run, ())) for run in _runs(each.chords)} for each in progressions]
        counts = [found for found in counts if found]
        figures[name] = {
            "pieces": len(counts),
            "of_a_single_tune": percent(1 in found for found in counts),
            "of_any_tune": percent(max(found) > 0 for found in counts),
        }
    return figures
