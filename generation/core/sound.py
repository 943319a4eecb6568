"""The browser's samples, rendered by the synthesiser and SoundFont that also render WAV downloads."""

import hashlib
import threading
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path

import msgspec
from django.conf import settings

from generation.core.jobs import handlers
from generation.core.made_once import made_once
from generation.music.audio.orders import Sample, Sampling, synthesise
from generation.music.band.instruments import INSTRUMENTS, Instrument

# Raise this when the same instruments come to be sampled differently: browsers keep samples for good.
_EDITION = 1
# static/js/sound-samples.js asks for these.
PITCHES, DRUM_KEYS = range(24, 101, 4), range(35, 83)
_CYMBALS = (46, 49, 51, 52, 53, 55, 57, 59)


def soundfont_path() -> Path:
    if settings.SOUNDFONT:
        return Path(settings.SOUNDFONT)
    return package_folder("pretty_midi") / "TimGM6mb.sf2"


def package_folder(name: str) -> Path:
    """Where a package is installed, without the cost of importing it."""
    spec = find_spec(name)
    assert spec and spec.origin, f"{name} is a dependency"
    return Path(spec.origin).parent


def sound_version() -> str:
    """Part of every sample's address, and the same on every host of a site."""
    font = soundfont_path()
    made_from = (_EDITION, font.name, font.is_file() and font.stat().st_size, INSTRUMENTS)
    return hashlib.sha256(repr(made_from).encode()).hexdigest()[:8]


@cache
def samples(name: str) -> dict[int, Sample]:
    render = partial(synthesise, _sampling(INSTRUMENTS[name]), soundfont_path())
    return msgspec.msgpack.decode(made_once(f"{name}-{sound_version()}.samples", render), type=dict[int, Sample])


@handlers.on_start(handlers.WEB)
def prepare_usual_sounds() -> None:
    """Any other instrument takes about a second, once, when it is first asked for."""
    threading.Thread(target=lambda: [samples(name) for name in ("piano", "drums", "upright-bass")], daemon=True).start()


def _sampling(instrument: Instrument) -> Sampling:
    if instrument.kit:
        seconds = {key: 1.8 if key in _CYMBALS else 0.6 for key in DRUM_KEYS}
    else:
        seconds = {pitch: 3.0 if instrument.held or pitch > 72 else 4.0 for pitch in PITCHES}
    return Sampling(instrument.program, instrument.kit, instrument.held, seconds)
