"""Reads JAMS annotations, including ChoCo's, whose scores give times as `bar.beat` and durations in beats."""

import json
import math
from bisect import bisect_right
from collections import Counter
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from generation.music.charts.bars import WrittenBar, assemble
from generation.music.charts.labels import read_label
from generation.music.charts.limits import MAX_BARS, MAX_CHORDS, check_limit
from generation.music.charts.seconds import Beat, TimedChord, from_seconds
from generation.music.charts.written_keys import parse_written_key
from generation.music.errors import MusicError
from generation.music.keys import Key
from generation.music.progression import COMMON_TIME, Meter, Progression

_NO_SECTION = ("silence", "si", "end", "z")


class Observation(NamedTuple):
    time: float
    duration: float
    value: Any


class Jams(NamedTuple):
    progression: Progression
    has_beats: bool  # False if the bars are estimated from seconds


def read_jams(text: str) -> Jams:
    try:
        return _read(json.loads(text))
    except json.JSONDecodeError as error:
        raise MusicError(f"The JAMS file is not valid JSON: line {error.lineno}, {error.msg.lower()}.") from None
    except RecursionError:
        raise MusicError("The JAMS file is nested too deeply.") from None
    except MusicError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError):
        raise MusicError("This is JSON, but its annotations do not have the shape that JAMS gives them.") from None


def _read(document: dict[str, Any]) -> Jams:
    chords = _observations(document, "chord_harte") or _observations(document, "chord")
    if not chords:
        raise MusicError("The JAMS file has no chord annotation.")
    check_limit(len(chords), MAX_CHORDS, "chords")
    title = str(document.get("file_metadata", {}).get("title") or "").strip()
    keys = [(time, parse_written_key(name)) for time, _, name in _observations(document, "key_mode") if name != "N"]
    sections = _sections(document)
    if document.get("sandbox", {}).get("type") == "score":
        signature = max(_observations(document, "timesig"), key=lambda each: each.duration, default=None)
        meter = Meter.parse("{numerator}/{denominator}".format_map(signature.value)) if signature else None
        return Jams(assemble(_score_bars(chords, keys, sections, meter), title=title), True)
    segments = [TimedChord(time, time + duration, read_label(label)) for time, duration, label in chords]
    places = [(time, place["position"]) for time, _, place in _observations(document, "beat_position")]
    places = places or [(time, place) for time, _, place in _observations(document, "beat")]
    beats = [Beat(time, int(place == 1)) for time, place in places]
    beats = beats if any(beat.place for beat in beats) else []
    return Jams(from_seconds(segments, beats, keys, title, sections), bool(beats))


def _sections(document: dict[str, Any]) -> list[tuple[float, str]]:
    """Every namespace for segments has a label as its value. Annotators also label the silence around a song."""
    namespaces = (each["namespace"] for each in document["annotations"])
    segments = _observations(document, next((name for name in namespaces if name.startswith("segment_")), ""))
    names = [(time, str(label).replace("_", " ").strip()) for time, _, label in segments]
    return [(time, "" if name.lower() in _NO_SECTION else name[:1].upper() + name[1:]) for time, name in names]


def _observations(document: dict[str, Any], namespace: str) -> list[Observation]:
    rows: list[Any] = next((each["data"] for each in document["annotations"] if each["namespace"] == namespace), [])
    observations = [Observation(float(row["time"]), float(row["duration"] or 0), row["value"]) for row in rows]
    if not all(0 <= number < math.inf for time, duration, _ in observations for number in (time, duration)):
        raise MusicError(f"The JAMS file's {namespace} annotation has a time that is negative or not a number.")
    return sorted(observations, key=lambda observation: observation.time)


def _score_bars(
    chords: list[Observation], keys: list[tuple[float, Key]], sections: list[tuple[float, str]], meter: Meter | None
) -> list[WrittenBar]:
    """Durations place the chords, and those that open a bar place the bar lines between them."""
    beat_length = meter.pulse if meter else 1.0
    starts = list(accumulate((chord.duration * beat_length for chord in chords), initial=0.0))
    # Partitions differ in whether the downbeat is beat 0 or beat 1.
    downbeat = min(round(chord.time % 1, 3) for chord in chords)
    anchors = {
        int(chord.time): start
        for chord, start in reversed(list(zip(chords, starts, strict=False)))
        if round(chord.time % 1, 3) == downbeat
    }
    check_limit(chords[-1].time, MAX_BARS, "bars")
    lines = {
        bar: anchors[first] + (anchors[last] - anchors[first]) * (bar - first) / (last - first)
        for first, last in pairwise(sorted(anchors))
        for bar in range(first, last)
    } | {max(anchors): anchors[max(anchors)]}
    usual = Counter(round(end - start) for start, end in pairwise(lines.values())).most_common(1)
    meter = meter or (Meter(usual[0][0], 4) if usual and 1 < usual[0][0] <= 12 else COMMON_TIME)
    last_line = lines[max(lines)]
    last_bars = math.ceil((starts[-1] - last_line) / meter.quarters)
    check_limit(last_bars, MAX_BARS, "bars")
    edges = sorted({0.0, *lines.values(), *(last_line + bar * meter.quarters for bar in range(last_bars)), starts[-1]})
    bars = [WrittenBar(meter, odd_length=end - start) for start, end in pairwise(edges)]
    for chord, start in zip(chords, starts, strict=False):
        if chord.duration and start < starts[-1]:
            index = bisect_right(edges, start) - 1
            bars[index].changes.append((start - edges[index], read_label(chord.value)))

    def bar_at(time: float) -> list[WrittenBar]:
        index = bisect_right(edges, lines.get(int(time), 0.0 if time < max(lines) else last_line)) - 1
        return bars[index : index + 1]

    for time, key in keys:
        for bar in bar_at(time):
            bar.key = key
    for time, name in sections:
        for bar in bar_at(time):
            bar.section = name
    return bars
