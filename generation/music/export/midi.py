"""Standard MIDI files that land on a DAW's grid."""

import io
from collections.abc import Iterator
from fractions import Fraction
from itertools import pairwise

import mido

from ..arrangement import PROGRAMS, Arrangement, NoteEvent, arrange
from ..keys import Key
from ..progression import BEAT_TOLERANCE, Meter, Progression
from ..symbols import to_symbol

TICKS_PER_BEAT = 480
_CHANNELS = {"chords": 0, "arpeggio": 1, "bass": 2, "drums": 9}

# A beat, a message type and its fields.
_Event = tuple[float, type[mido.Message] | type[mido.MetaMessage], str, dict[str, object]]


def to_midi(
    progression: Progression, arrangement: Arrangement | None = None, *, markers: bool = True, tail: float = 0
) -> bytes:
    """A type 1 file: tempo, meters, keys and chord markers on the first track, then a named track for each part.

    Every track ends `tail` beats after the last bar line, so by default the clip loops. pretty_midi writes neither
    markers nor that end, so this uses mido, on which it stands.
    """
    notes = arrange(progression, arrangement)
    end = progression.bar_lines[-1] + tail
    file = mido.MidiFile(ticks_per_beat=TICKS_PER_BEAT)
    file.tracks.append(_track(progression.title or "Chordsite", list(_conductor(progression, markers)), end))
    for name in PROGRAMS:
        if own := [note for note in notes if note.track == name]:
            file.tracks.append(_track(name.capitalize(), _part(name, own), end))
    output = io.BytesIO()
    file.save(file=output)
    return output.getvalue()


def bar_meters(progression: Progression) -> list[Meter]:
    """Each bar's time signature: a pickup or odd bar gets one of its own length, to the nearest 32nd note."""
    meters = []
    for start, end in pairwise(progression.bar_lines):
        if abs(end - start - progression.meter.quarters) < BEAT_TOLERANCE:
            meters.append(progression.meter)
        else:
            wholes = Fraction(max(1, round((end - start) * 8)), 32)
            unit = max(wholes.denominator, progression.meter.unit)
            meters.append(Meter(min(255, int(wholes * unit)), unit))
    return meters


def _conductor(progression: Progression, markers: bool) -> Iterator[_Event]:
    yield 0, mido.MetaMessage, "set_tempo", {"tempo": mido.bpm2tempo(progression.tempo)}
    meters = bar_meters(progression)
    for line, meter, before in zip(progression.bar_lines, meters, [None, *meters], strict=False):
        if meter != before:
            clocks = round(24 * meter.pulse)
            fields = {"numerator": meter.beats, "denominator": meter.unit, "clocks_per_click": min(255, clocks)}
            yield line, mido.MetaMessage, "time_signature", dict(fields)
    for beat, key in ((0.0, progression.key), *progression.key_changes):
        if key:
            yield beat, mido.MetaMessage, "key_signature", {"key": _key_name(key)}
    if markers:
        for span, start in zip(progression.spans, progression.starts, strict=False):
            yield start, mido.MetaMessage, "marker", {"text": to_symbol(span.chord)}


def _key_name(key: Key) -> str:
    return f"{key.tonic}{'m' * key.minor}"


def _part(name: str, notes: list[NoteEvent]) -> list[_Event]:
    """Releases are listed first, so that at one tick they come before the attacks."""
    channel = _CHANNELS[name]
    events: list[_Event] = [(0, mido.Message, "program_change", {"channel": channel, "program": PROGRAMS[name]})]
    audible = [note for note in notes if _ticks(note.start + note.duration) > _ticks(note.start)]
    for note in audible:
        events.append((note.start + note.duration, mido.Message, "note_off", {"channel": channel, "note": note.pitch}))
    for note in audible:
        fields: dict[str, object] = {"channel": channel, "note": note.pitch, "velocity": note.velocity}
        events.append((note.start, mido.Message, "note_on", fields))
    return events


def _track(name: str, events: list[_Event], end: float) -> mido.MidiTrack:
    # MIDI text has no declared encoding; DAWs read UTF-8, and mido writes these bytes unchanged as Latin-1.
    track = mido.MidiTrack([mido.MetaMessage("track_name", name=" ".join(name.split()).encode().decode("latin-1"))])
    now = 0
    for beat, message, kind, fields in sorted(events, key=lambda event: _ticks(event[0])):
        track.append(message(kind, time=_ticks(beat) - now, **fields))
        now = _ticks(beat)
    track.append(mido.MetaMessage("end_of_track", time=max(0, _ticks(end) - now)))
    return track


def _ticks(beats: float) -> int:
    return round(beats * TICKS_PER_BEAT)
