"""Cuts a SoundFont down to what some notes need, in the plain form that the synthesiser reads.

The synthesiser takes neither Ogg samples (.sf3) nor modulators, without which MuseScore General's piano is a muffled
thud, and it would hold all 480 MB of that font. The names here are those of the SoundFont 2.04 specification.
"""

import io
import math
import mmap
import struct
from collections.abc import Iterator, Mapping
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile

DRUM_BANK = 128
_INSTRUMENT, _KEYS, _VELOCITIES, _ATTENUATION, _SAMPLE = 41, 43, 44, 48, 53
_WHOLE_RANGE = 127 << 8
_BY_VELOCITY, _BY_KEY = 2, 3
_USUAL_VELOCITY = 80
_COMPRESSED = 0x10
_GUARD = bytes(2 * 46)  # the silence that must follow each sample
_RECORDS = {
    b"phdr": "<20sHHH12x",
    b"pbag": "<HH",
    b"pmod": "<HHhHH",
    b"pgen": "<Hh",
    b"inst": "<20sH",
    b"ibag": "<HH",
    b"imod": "<HHhHH",
    b"igen": "<Hh",
    b"shdr": "<20sIIIIIBbHH",
}

_Zone = dict[int, int]  # generators and their amounts
_Tables = dict[bytes, list[tuple]]


class Preset(NamedTuple):
    bank: int
    program: int


def trimmed(path: Path, played: Mapping[Preset, set[tuple[int, int]]]) -> bytes:
    """`played` gives each preset's (pitch, velocity) pairs. A preset that the font lacks gets its bank's first."""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        chunks = dict(_chunks(data, 12, len(data)))
        old = {name: list(struct.iter_unpack(record, data[chunks[name]])) for name, record in _RECORDS.items()}
        new: _Tables = {name: [] for name in _RECORDS}
        presets = {Preset(bank, program): at for at, (_, program, bank, _) in enumerate(old[b"phdr"][:-1])}
        instruments: dict[int, set[tuple[int, int]]] = {}
        for preset, notes in played.items():
            new[b"phdr"].append((b"preset", preset.program, preset.bank, len(new[b"pbag"])))
            at = presets.get(preset, presets.get(Preset(preset.bank, 0), 0))
            for zone in _zones(old, b"p", old[b"phdr"][at][-1], old[b"phdr"][at + 1][-1], _INSTRUMENT):
                if reached := _reached(zone, notes):
                    instruments.setdefault(zone[_INSTRUMENT], set()).update(reached)
                    _add_zone(new, b"p", zone, _INSTRUMENT, list(instruments).index(zone[_INSTRUMENT]))
        samples: dict[int, int] = {}
        for at, notes in instruments.items():
            new[b"inst"].append((b"instrument", len(new[b"ibag"])))
            zones = list(_zones(old, b"i", old[b"inst"][at][-1], old[b"inst"][at + 1][-1], _SAMPLE))
            for zone in [zone for zone in zones if _reached(zone, notes)] or zones[:1]:
                _add_zone(new, b"i", zone, _SAMPLE, samples.setdefault(zone[_SAMPLE], len(samples)))
        waves = bytearray()
        for at in samples:
            _add_sample(new, waves, old[b"shdr"][at], data, chunks[b"smpl"].start)
    return _written(new, waves)


def _chunks(data: mmap.mmap, start: int, end: int) -> Iterator[tuple[bytes, slice]]:
    """With no padding after an odd length, which is how .sf3 files are written."""
    while start + 8 <= end:
        name, size = struct.unpack_from("<4sI", data, start)
        if name == b"LIST":
            yield from _chunks(data, start + 12, start + 8 + size)
        else:
            yield name, slice(start + 8, start + 8 + size)
        start += 8 + size
        start += size % 2 and data[start : start + 1] == b"\0"


def _zones(tables: _Tables, level: bytes, first: int, end: int, link: int) -> Iterator[_Zone]:
    """Each with the global zone's settings, and with its modulators fixed at the middle of its keys and velocities."""
    shared: _Zone = {}
    shared_modulators: dict[tuple[int, int], int] = {}
    for (generator, modulator), (next_generator, next_modulator) in pairwise(tables[level + b"bag"][first : end + 1]):
        zone = shared | dict(tables[level + b"gen"][generator:next_generator])
        own = tables[level + b"mod"][modulator:next_modulator]
        modulators = shared_modulators | {(source, target): by for source, target, by, scale, _ in own if not scale}
        if link not in zone:
            shared, shared_modulators = zone, modulators
            continue
        keys, velocities = _range(zone, _KEYS), _range(zone, _VELOCITIES)
        inputs = {
            _BY_KEY: (keys.start + keys.stop) // 2,
            _BY_VELOCITY: min(max(_USUAL_VELOCITY, velocities.start), velocities.stop - 1),
        }
        for (source, target), amount in modulators.items():
            # The synthesiser turns velocity into loudness by itself. At an instrument, an unset generator is not 0.
            if source & 0xFF in inputs and target != _ATTENUATION and (level == b"p" or target in zone):
                shift = round(amount * _curve(source, inputs[source & 0xFF]))
                zone[target] = min(32767, max(-32768, zone.get(target, 0) + shift))
        yield zone


def _curve(source: int, value: int) -> float:
    """Linear, concave, convex or a switch; perhaps reversed, and perhaps from -1."""

    def concave(x: float) -> float:
        return min(1.0, -40 / 96 * math.log10(max(1e-9, 1 - x)))

    x = 1 - value / 127 if source & 0x100 else value / 127
    shaped = (x, concave(x), 1 - concave(1 - x), float(x >= 0.5))[source >> 10 & 3]
    return 2 * shaped - 1 if source & 0x200 else shaped


def _range(zone: _Zone, generator: int) -> range:
    bounds = zone.get(generator, _WHOLE_RANGE)
    return range(bounds & 0xFF, (bounds >> 8 & 0xFF) + 1)


def _reached(zone: _Zone, notes: set[tuple[int, int]]) -> set[tuple[int, int]]:
    keys, velocities = _range(zone, _KEYS), _range(zone, _VELOCITIES)
    return {(pitch, velocity) for pitch, velocity in notes if pitch in keys and velocity in velocities}


def _add_zone(tables: _Tables, level: bytes, zone: _Zone, link: int, linked: int) -> None:
    """The ranges must come first, and the link last."""
    tables[level + b"bag"].append((len(tables[level + b"gen"]), 0))
    order = {_KEYS: -2, _VELOCITIES: -1, link: 1}
    tables[level + b"gen"] += sorted((zone | {link: linked}).items(), key=lambda setting: order.get(setting[0], 0))


def _add_sample(tables: _Tables, waves: bytearray, header: tuple, data: mmap.mmap, origin: int) -> None:
    name, start, end, loop_start, loop_end, rate, pitch, correction, _, kind = header
    if kind & _COMPRESSED:
        decoded, _ = soundfile.read(io.BytesIO(data[origin + start : origin + end]), dtype="float32")
        wave = (decoded.clip(-1, 1) * 32767).astype("<i2").tobytes()
    else:
        wave, loop_start, loop_end = data[origin + 2 * start : origin + 2 * end], loop_start - start, loop_end - start
    at, length = len(waves) // 2, len(wave) // 2
    loop = np.clip((loop_start, loop_end), 0, length) + at
    tables[b"shdr"].append((name, at, at + length, *loop, rate, pitch, correction, 0, 1))
    waves += wave + _GUARD


def _written(tables: _Tables, waves: bytearray) -> bytes:
    def chunk(name: bytes, *parts: bytes | bytearray) -> bytes:
        return b"".join((struct.pack("<4sI", name, sum(map(len, parts))), *parts))

    for level, heads, last in ((b"p", b"phdr", (b"EOP", 0, 0)), (b"i", b"inst", (b"EOI",))):
        tables[heads].append((*last, len(tables[level + b"bag"])))
        tables[level + b"bag"].append((len(tables[level + b"gen"]), 0))
        tables[level + b"gen"].append((0, 0))
        tables[level + b"mod"].append((0,) * 5)
    tables[b"shdr"].append((b"EOS", *(0,) * 9))
    records = (chunk(name, *(struct.pack(record, *row) for row in tables[name])) for name, record in _RECORDS.items())
    return chunk(
        b"RIFF",
        b"sfbk",
        chunk(b"LIST", b"INFO", chunk(b"ifil", struct.pack("<HH", 2, 1))),
        chunk(b"LIST", b"sdta", chunk(b"smpl", waves)),
        chunk(b"LIST", b"pdta", *records),
    )
