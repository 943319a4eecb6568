"""The band's parts, and the instruments that each can be played on."""

from typing import NamedTuple


class Instrument(NamedTuple):
    """A General MIDI program, counted from 0; for a drum kit, the kit's.

    A `held` sound lasts as long as its key is down, where the others die away. `release` is in seconds.
    """

    label: str
    program: int
    compass: range
    held: bool = False
    release: float = 0.07
    kit: bool = False


_KEYBOARD, _GUITAR, _BASS, _TUNE, _KIT = range(24, 101), range(40, 85), range(28, 61), range(48, 97), range(35, 83)

INSTRUMENTS = {
    "piano": Instrument("Piano", 0, _KEYBOARD),
    "electric-piano": Instrument("Electric piano", 4, _KEYBOARD),
    "organ": Instrument("Organ", 16, range(36, 97), held=True, release=0.03),
    "pad": Instrument("Synth pad", 89, range(36, 97), held=True, release=0.25),
    "strings": Instrument("Strings", 48, range(36, 97), held=True, release=0.18),
    "steel-guitar": Instrument("Acoustic guitar", 25, _GUITAR, release=0.05),
    "nylon-guitar": Instrument("Nylon guitar", 24, _GUITAR, release=0.05),
    "electric-guitar": Instrument("Electric guitar", 27, _GUITAR, release=0.03),
    "driven-guitar": Instrument("Overdriven guitar", 29, _GUITAR, held=True, release=0.03),
    "upright-bass": Instrument("Upright bass", 32, _BASS, release=0.04),
    "electric-bass": Instrument("Electric bass", 33, _BASS, release=0.03),
    "synth-bass": Instrument("Synth bass", 38, _BASS, held=True, release=0.03),
    "flute": Instrument("Flute", 73, _TUNE, held=True, release=0.05),
    "saxophone": Instrument("Saxophone", 65, _TUNE, held=True, release=0.04),
    "vibraphone": Instrument("Vibraphone", 11, _TUNE, release=0.15),
    "drums": Instrument("Drum kit", 0, _KIT, kit=True),
    "brushes": Instrument("Brushes", 40, _KIT, kit=True),
    "drum-machine": Instrument("Drum machine", 25, _KIT, kit=True),
}

# Each part's MIDI channel. Its name, capitalised, is its track's.
PARTS = {"melody": 3, "chords": 0, "arpeggio": 1, "guitar": 4, "pad": 5, "bass": 2, "drums": 9}


class Seat(NamedTuple):
    """A field of `Arrangement` that names an instrument. Where "" is among the choices, the seat may stay empty."""

    label: str
    instruments: tuple[str, ...]

    @property
    def choices(self) -> list[tuple[str, str]]:
        return [(name, INSTRUMENTS[name].label if name else "None") for name in self.instruments]


SEATS = {
    "keys": Seat("Keys", ("piano", "electric-piano", "organ", "")),
    "guitar": Seat("Guitar", ("steel-guitar", "nylon-guitar", "electric-guitar", "driven-guitar", "")),
    "pad": Seat("Pad", ("pad", "strings", "organ", "")),
    "bass_instrument": Seat("Bass", ("upright-bass", "electric-bass", "synth-bass")),
    "kit": Seat("Drums", ("drums", "brushes", "drum-machine")),
    "lead": Seat("Melody", ("piano", "flute", "saxophone", "vibraphone", "electric-guitar")),
}
