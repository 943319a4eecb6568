"""Small MIDI files for tests. Times are beats."""

import io
from pathlib import Path

import mido

from generation.music.symbols import parse_symbol

AWKWARD = Path(__file__).parent / "data" / "awkward"
TICKS = 480
# Pitches and lengths.
ODE = list(zip((64, 64, 65, 67, 67, 65, 64, 62, 60, 60, 62, 64, 62, 60, 60), [1] * 12 + [1.5, 0.5, 2], strict=True))


def message(beat, kind, **fields):
    return beat, mido.Message(kind, **fields)


def meta(beat, kind, **fields):
    return beat, mido.MetaMessage(kind, **fields)


def control(beat, number, value, channel=0):
    return message(beat, "control_change", control=number, value=value, channel=channel)


def note(start, length, pitch, channel=0):
    return [
        message(start, "note_on", note=pitch, channel=channel),
        message(start + length, "note_off", note=pitch, channel=channel),
    ]


def line(notes, start=0, channel=0, gate=1):
    """Pitches with their lengths, one after the other."""
    events = []
    for pitch, beats in notes:
        events += note(start, beats * gate, pitch, channel)
        start += beats
    return events


def voiced(symbol):
    chord = parse_symbol(symbol)
    return [36 + chord.bass_pitch_class, *sorted(55 + (tone.pitch_class - 55) % 12 for tone in chord.notes)]


def blocks(symbols, beats=4, start=0, channel=0):
    """Each chord held over its bass."""
    chords = enumerate(map(voiced, symbols.split()))
    return [e for n, pitches in chords for p in pitches for e in note(start + n * beats, beats, p, channel)]


def midi(*tracks, tempo=100):
    file = mido.MidiFile(ticks_per_beat=TICKS)
    for events in ([meta(0, "set_tempo", tempo=mido.bpm2tempo(tempo))], *tracks):
        track, now = file.add_track(), 0
        for beat, event in sorted(events, key=lambda timed: timed[0]):
            track.append(event.copy(time=round(beat * TICKS) - now))
            now = round(beat * TICKS)
    output = io.BytesIO()
    file.save(file=output)
    return output.getvalue()
