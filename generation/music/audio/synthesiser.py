"""Notes to sound, half a minute at a time, so that a long piece takes no more memory than a short one.

The site runs this only in a child process (see orders.py): the synthesiser holds the GIL.
"""

import io
import os
import sys
import tempfile
import wave
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

import midirenderer
import mido
import msgspec
import numpy as np
import soundfile
from numpy.typing import NDArray

from .orders import Order, Recording, Sample, Sampling, Voice
from .soundfont import DRUM_BANK, Preset, trimmed

RATE = 48_000
_WINDOW_SECONDS = 30
_RING_SECONDS = 2.5
_LAST_RING_SECONDS = 1.5
_TICKS_A_SECOND = 2000
_PEAK = 0.89
_DRUM_CHANNEL = 9
_REVERBERATION, _ALL_SOUND_OFF = 91, 120
_SAMPLED_VELOCITY = 96
_FADE_SECONDS = 0.25
_SILENCE = 0.002  # of a sample's peak

Wave = NDArray[np.float32]


def record(recording: Recording, soundfont: Path, output: IO[bytes]) -> None:
    """A 16-bit stereo WAV that peaks at -1 dB, with time at the end for the last chord to die away."""
    with tempfile.TemporaryFile() as draft, wave.open(output, "wb") as writer:
        peak = 1e-4
        for part in _rendered(recording.voices, recording.seconds + _LAST_RING_SECONDS, soundfont):
            peak = max(peak, float(abs(part).max()))
            draft.write(part.tobytes())
        writer.setparams((2, 2, RATE, draft.tell() // 8, "NONE", ""))
        draft.seek(0)
        while block := draft.read(8 * RATE):
            writer.writeframesraw((np.frombuffer(block, np.float32) * (32767 * _PEAK / peak)).astype("<i2").tobytes())


def sample(sampling: Sampling, soundfont: Path) -> dict[int, Sample]:
    """Each pitch alone, as a mono MP3."""
    turn = max(sampling.seconds.values()) + 1
    notes = [(n * turn, lasts, pitch, _SAMPLED_VELOCITY) for n, (pitch, lasts) in enumerate(sampling.seconds.items())]
    voice = Voice(sampling.program, sampling.kit, notes, isolated=True)
    mono = np.concatenate([part.mean(axis=1) for part in _rendered([voice], len(notes) * turn, soundfont)])
    samples = {}
    for start, lasts, pitch, _ in notes:
        clip = mono[round(start * RATE) :][: round(lasts * RATE)]
        peak = max(1e-4, float(abs(clip).max()))
        if not sampling.held:
            clip = clip[: max(RATE // 10, np.flatnonzero(abs(clip) >= _SILENCE * peak).max(initial=0))]
            clip = clip * np.minimum(1, np.arange(len(clip), 0, -1) / min(_FADE_SECONDS * RATE, len(clip) / 2))
        # Cymbals need the top octave.
        step = 1 if sampling.kit else 2
        clip = np.fft.irfft(np.fft.rfft(clip, 2**18)[: 2**17 // step + 1])[: len(clip) // step] / step
        file = io.BytesIO()
        settings = {"format": "MP3", "bitrate_mode": "VARIABLE", "compression_level": 0.55}
        soundfile.write(file, clip * (_PEAK / peak), RATE // step, **settings)
        samples[pitch] = Sample(file.getvalue(), round(peak / _PEAK * (127 / _SAMPLED_VELOCITY) ** 2, 4))
    return samples


def _rendered(voices: Sequence[Voice], seconds: float, soundfont: Path) -> Iterator[Wave]:
    """Each window renders the notes that begin in it, and what rings on is added to the next."""
    played: dict[Preset, set[tuple[int, int]]] = defaultdict(set)
    for voice in voices:
        played[Preset(DRUM_BANK * voice.kit, voice.program)] |= {note[2:] for note in voice.notes}
    font = trimmed(soundfont, played) if any(played.values()) else b""
    ringing = np.zeros((0, 2), np.float32)
    for start in range(0, int(seconds - 1 / RATE) + 1, _WINDOW_SECONDS):
        length = round(min(_WINDOW_SECONDS, seconds - start) * RATE)
        fresh = ringing[:0]
        if midi := _window(voices, start):
            fresh, _ = soundfile.read(io.BytesIO(midirenderer.render_wave_from(font, midi)), dtype="float32")
        mixed = np.zeros((max(length, len(fresh), len(ringing)), 2), np.float32)
        for part in (fresh, ringing):
            mixed[: len(part)] += part
        ringing = mixed[length:]
        yield mixed[:length]


def _window(voices: Sequence[Voice], start: float) -> bytes | None:
    events: list[tuple[float, mido.Message]] = []
    for number, voice in enumerate(voices):
        channel = _DRUM_CHANNEL if voice.kit else number
        notes = [(begins - start, *rest) for begins, *rest in voice.notes if 0 <= begins - start < _WINDOW_SECONDS]
        if not notes:
            continue
        events.append((0, mido.Message("program_change", channel=channel, program=voice.program)))
        for control, value in (*voice.controls, *[(_REVERBERATION, 0)] * voice.isolated):
            events.append((0, mido.Message("control_change", channel=channel, control=control, value=value)))
        for begins, lasts, pitch, velocity in notes:
            # A release that fell after the same key's next attack would end that note too.
            events.append((begins + lasts - 0.002, mido.Message("note_off", channel=channel, note=pitch)))
            events.append((begins, mido.Message("note_on", channel=channel, note=pitch, velocity=velocity)))
            if voice.isolated:
                events.append((begins + lasts, mido.Message("control_change", channel=channel, control=_ALL_SOUND_OFF)))
    if not events:
        return None
    track, now = mido.MidiTrack(), 0
    for seconds, message in sorted(events, key=lambda event: event[0]):
        message.time = round(seconds * _TICKS_A_SECOND) - now
        now += message.time
        track.append(message)
    track.append(mido.MetaMessage("end_of_track", time=round(_RING_SECONDS * _TICKS_A_SECOND)))
    file = io.BytesIO()
    mido.MidiFile(ticks_per_beat=_TICKS_A_SECOND // 2, tracks=[track]).save(file=file)
    return file.getvalue()


if __name__ == "__main__":
    order = msgspec.msgpack.decode(sys.stdin.buffer.read(), type=Order)
    if isinstance(order, Recording):
        os.nice(10)  # Pages and sockets come first.
        record(order, Path(sys.argv[1]), sys.stdout.buffer)
    else:
        sys.stdout.buffer.write(msgspec.msgpack.encode(sample(order, Path(sys.argv[1]))))
