"""What was read from a file or a chart: a progression, where it lies in time, and how sure each chord is."""

from dataclasses import dataclass, replace
from typing import Any

from msgspec import Struct

from generation.music.charts.chart import Chart
from generation.music.keyfinding import find_key, find_tune_key
from generation.music.keys import Key
from generation.music.midi.clock import Clock
from generation.music.names import chord_names
from generation.music.progression import BEAT_TOLERANCE, Progression
from generation.music.stored import Document, Finite, Format

DOUBTFUL = 0.6  # chords below this confidence are marked for a second look


class _Stored(Struct):
    progression: Document
    clock: tuple[list[Finite], list[Finite]]
    confidence: tuple[Finite, ...]
    notices: tuple[str, ...]
    melody_from: int | None = None


WITH_MELODIES = 2  # the first version that kept melodies and sections
_FORMAT = Format("piece", _Stored, version=WITH_MELODIES)


@dataclass(frozen=True)
class Analysis:
    progression: Progression  # always with a key
    clock: Clock  # from the progression's beats to the source's seconds
    confidence: tuple[float, ...]  # for each span, from 0 to 1
    notices: tuple[str, ...] = ()  # guesses and repairs that the user should know of
    melody_from: int | None = None  # for a MIDI file: a track, TOP_LINE or NO_MELODY

    @classmethod
    def of_progression(cls, progression: Progression, notices: tuple[str, ...] = ()) -> "Analysis":
        """Music that was written down, at a steady tempo."""
        if progression.key is None:
            lengths = [span.beats for span in progression.spans if span.chord]
            key = find_key(progression.chords, lengths) if lengths else find_tune_key(progression.melody)
            progression = replace(progression, key=key)
        return cls(progression, Clock.steady(progression.tempo), (1.0,) * len(progression.spans), notices)

    @classmethod
    def of_chart(cls, chart: Chart) -> "Analysis":
        return cls.of_progression(chart.progression, chart.notes)

    @property
    def key(self) -> Key:
        """The key that lasts longest."""
        progression = self.progression
        starts = [0.0, *(beat for beat, _ in progression.key_changes)]
        lengths: dict[Key, float] = {}
        for start, end in zip(starts, [*starts[1:], progression.beats], strict=True):
            key = self.key_at(start)
            lengths[key] = lengths.get(key, 0.0) + end - start
        return max(lengths, key=lengths.__getitem__)

    def key_at(self, beat: float) -> Key:
        key = self.progression.key_at(beat)
        assert key is not None
        return key

    @property
    def has_pickup(self) -> bool:
        lines = self.progression.bar_lines
        return len(lines) > 2 and lines[1] < min(lines[2] - lines[1], self.progression.meter.quarters) - BEAT_TOLERANCE

    def section_marks(self) -> tuple[tuple[float, str], ...]:
        """The second at which each section starts, with its name, and with none where one ends and none follows."""
        sections = self.progression.sections
        names = {section.end: "" for section in sections} | {section.start: section.name for section in sections}
        return tuple((float(self.clock.to_seconds(beat)), name) for beat, name in sorted(names.items()))

    def report(self) -> dict[str, Any]:
        """The shape that `analyze --json` prints, less the file's name. Rests at either end are left out."""
        progression = self.progression
        times = self.clock.to_seconds(progression.starts).clip(min=0).round(4).tolist()
        names = chord_names(progression)
        sounding = [index for index, span in enumerate(progression.spans) if span.chord]
        downbeats = self.clock.to_seconds(progression.bar_lines[self.has_pickup : -1])
        changes = [(float(self.clock.to_seconds(beat)), key) for beat, key in progression.key_changes]
        sections = []
        for section in progression.sections:
            start, end = self.clock.to_seconds([section.start, section.end]).clip(min=0).round(4).tolist()
            sections.append({"name": section.name, "start": start, "end": end})
        return {
            "key": str(self.key),
            "meter": str(progression.meter),
            "downbeats": downbeats.clip(min=0).round(4).tolist(),
            "chords": [
                {"start": times[n], "end": times[n + 1], **names[n]} for n in range(sounding[0], sounding[-1] + 1)
            ]
            if sounding
            else [],
            **(
                {"keys": [{"start": t, "key": str(k)} for t, k in [(0.0, self.key_at(0)), *changes]]} if changes else {}
            ),
            **({"sections": sections} if sections else {}),
            **({"notices": list(self.notices)} if self.notices else {}),
        }

    def to_dict(self) -> Document:
        beats, seconds = self.clock.points()
        confidence = tuple(round(value, 2) for value in self.confidence)
        return _FORMAT.dump(
            _Stored(self.progression.to_dict(), (beats, seconds), confidence, self.notices, self.melody_from)
        )

    @classmethod
    def from_dict(cls, document: Document) -> "Analysis":
        stored = _FORMAT.load(document)
        progression = Progression.from_dict(stored.progression)
        return cls(progression, Clock.through(*stored.clock), stored.confidence, stored.notices, stored.melody_from)
