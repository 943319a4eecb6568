"""Standard MIDI files that land on a DAW's grid."""

import struct
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import pairwise
from operator import itemgetter

import numpy as np
from mido import MetaMessage
from mido.midifiles.meta import encode_variable_int

from ..arrangement import Arrangement, BandTrack, NoteEvent, tracks
from ..band.instruments import INSTRUMENTS, PANS, PARTS
from ..keys import Key
from ..midi.clock import Clock
from ..progression import BEAT_TOLERANCE, Progression, Span
from ..symbols import to_symbol
from .notation import bar_meters

TICKS_PER_BEAT = 480
NOTE_OFF, NOTE_ON, CONTROL, PROGRAM = 0x80, 0x90, 0xB0, 0xC0
VOLUME, PAN, PEDAL = 7, 10, 64
_USUAL_VOLUME = 100
_PEDAL_DELAY = 0.125  # beats
_SLOWEST_TEMPO = 2**24 - 1  # microseconds a beat
_TRACK_NAME, _INSTRUMENT_NAME, _MARKER = 3, 4, 6
_SIGNATURES = ("Cb", "Gb", "Db", "Ab", "Eb", "Bb", "F", "C", "G", "D", "A", "E", "B", "F#", "C#")

# A beat and a message.
_Event = tuple[float, bytes]


def to_midi(
    progression: Progression,
    arrangement: Arrangement | None = None,
    *,
    clock: Clock | None = None,
    markers: bool = True,
    notes: Sequence[NoteEvent] = (),
) -> bytes:
    """A type 1 file: tempos, meters, keys and markers on the first track, then a named track for each part heard.

    A marker is a chord's symbol, or a section's name in square brackets; "[]" ends a section that no other follows.
    Every track ends on the last bar line, so the clip loops. With a `clock`, each beat falls on the second that it
    gives, so that the file lines up with the one that the chords came from. Any `notes` are written, as a
    piano's, in place of the band's.
    """
    arrangement = arrangement or Arrangement()
    clock = clock or Clock.steady(progression.tempo)
    # The beats before the first bar line, to the 32nd note; fewer than none if the source began inside its first bar.
    lead = round(-8 * float(clock.to_beats(0))) / 8
    conductor = [*_tempos(progression, clock, lead), *_signatures(progression, lead)]
    written = [(progression.title or "Chordsite", conductor + list(_markers(progression) if markers else ()))]
    for part, track in ({"chords": _as_played(notes)} if notes else tracks(progression, arrangement)).items():
        if part not in arrangement.muted:
            written.append((part.capitalize(), list(_part(part, track, arrangement, lead))))
    header = struct.pack(">4sIHHH", b"MThd", 6, 1, len(written), TICKS_PER_BEAT)
    return header + b"".join(_chunk(name, events, lead, progression.bar_lines[-1]) for name, events in written)


def controls(part: str, arrangement: Arrangement) -> tuple[tuple[int, int], ...]:
    """A part's place in the mix. General MIDI's loudness goes by the square of the volume."""
    volume = round(_USUAL_VOLUME * (dict(arrangement.levels).get(part, 100) / 100) ** 0.5)
    return (VOLUME, volume), (PAN, round(64 + 63 * PANS.get(part, 0)))


def _as_played(notes: Sequence[NoteEvent]) -> BandTrack:
    starts, lengths, pitches, velocities, _ = map(np.array, zip(*notes, strict=True))
    return BandTrack("piano", starts, starts + lengths, pitches, velocities, [])


def _tempos(progression: Progression, clock: Clock, lead: float) -> Iterator[_Event]:
    end = max(1 - lead, progression.bar_lines[-1])
    turns = {beat for beat in (0.0, *clock.beats.tolist()) if 0.1 - lead < beat < end - 0.01}
    beats = [-lead, *sorted({round(beat * TICKS_PER_BEAT) / TICKS_PER_BEAT for beat in turns}), end]
    seconds = [0.0, *np.interp(beats[1:], clock.beats, clock.seconds)]
    before = None
    for (start, stop), lasts in zip(pairwise(beats), np.diff(seconds).tolist(), strict=True):
        tempo = min(_SLOWEST_TEMPO, max(1, round(1e6 * lasts / (stop - start))))
        if tempo != before:
            yield start, _meta("set_tempo", tempo=tempo)
        before = tempo


def _signatures(progression: Progression, lead: float) -> Iterator[_Event]:
    silence = Progression((Span(None, max(0, lead)),), meter=progression.meter)
    silence = replace(silence, bar_lengths=tuple(filter(None, [lead % progression.meter.quarters])))
    whole = silence.then(progression) if lead > 0 else progression.between(-lead, progression.bar_lines[-1])
    meters = bar_meters(whole if lead else progression)
    for line, meter, before in zip(whole.bar_lines, meters, [None, *meters], strict=False):
        if meter != before:
            clocks = min(255, round(24 * meter.pulse))
            fields = {"numerator": meter.beats, "denominator": meter.unit, "clocks_per_click": clocks}
            yield line - lead, _meta("time_signature", **fields)
    for beat, key in ((-lead, progression.key), *progression.key_changes):
        if key:
            yield beat, _meta("key_signature", key=_key_name(key))


def _key_name(key: Key) -> str:
    """MIDI has no modes, so a mode takes the major key with its signature."""
    return _SIGNATURES[key.sharps + 7] if key.modal else f"{key.tonic}{'m' * key.minor}"


def _markers(progression: Progression) -> Iterator[_Event]:
    for section in progression.sections:
        yield section.start, _text(_MARKER, f"[{section.name}]")
        if section.end < progression.beats - BEAT_TOLERANCE and not progression.section_at(section.end):
            yield section.end, _text(_MARKER, "[]")
    symbols = {chord: _text(_MARKER, to_symbol(chord)) for chord in {span.chord for span in progression.spans}}
    for span, start in zip(progression.spans, progression.starts, strict=False):
        yield start, symbols[span.chord]


def _part(part: str, track: BandTrack, arrangement: Arrangement, lead: float) -> Iterator[_Event]:
    """Releases are listed first, so that at one tick they come before the attacks."""
    channel, instrument = PARTS[part], INSTRUMENTS[track.instrument]
    yield -lead, _text(_INSTRUMENT_NAME, instrument.label)
    yield -lead, bytes((PROGRAM | channel, instrument.program))
    for setting in controls(part, arrangement):
        yield -lead, bytes((CONTROL | channel, *setting))
    audible = np.minimum(track.ends - track.starts, track.ends + lead) > 2 / TICKS_PER_BEAT
    starts, ends, pitches, velocities = (column[audible].tolist() for column in track[1:5])
    for down, up in track.pedalling:
        # It goes down just after the chord is struck, as a pianist's does, so that it catches nothing of the last.
        yield down + min(_PEDAL_DELAY, (up - down) / 2), bytes((CONTROL | channel, PEDAL, 127))
        yield up, bytes((CONTROL | channel, PEDAL, 0))
    for end, pitch in zip(ends, pitches, strict=True):
        yield end, bytes((NOTE_OFF | channel, pitch, 64))
    for start, pitch, velocity in zip(starts, pitches, velocities, strict=True):
        yield start, bytes((NOTE_ON | channel, pitch, velocity))


def _chunk(name: str, events: Iterable[_Event], lead: float, end: float) -> bytes:
    """Joined here, because mido takes ten times as long to check and write a song's notes."""
    timed = sorted(((round((beat + lead) * TICKS_PER_BEAT), message) for beat, message in events), key=itemgetter(0))
    timed.append((round((end + lead) * TICKS_PER_BEAT), _meta("end_of_track")))
    data, now = [_number(0), _text(_TRACK_NAME, name)], 0
    for tick, message in timed:
        if tick > now:
            data += _number(tick - now), message
            now = tick
        else:
            data += b"\0", message
    body = b"".join(data)
    return struct.pack(">4sI", b"MTrk", len(body)) + body


def _meta(kind: str, **fields: object) -> bytes:
    return bytes(MetaMessage(kind, **fields).bytes())


def _text(kind: int, text: str) -> bytes:
    """MIDI text has no declared encoding, and DAWs read UTF-8."""
    encoded = " ".join(text.split()).encode()
    return bytes((0xFF, kind)) + _number(len(encoded)) + encoded


@lru_cache(maxsize=4096)
def _number(value: int) -> bytes:
    return bytes(encode_variable_int(value))
