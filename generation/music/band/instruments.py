"""The band's parts, and the instruments that each can be played on."""

from typing import NamedTuple


class Instrument(NamedTuple):
    """A General MIDI program, counted from 0; for a drum kit, the kit's.

    A `held` sound lasts as long as its key is down, where the others die away. `release` is in seconds.
    `touch` scales its velocities, to even out the loudness of General MIDI's sounds.
    """

    label: str
    program: int
    held: bool = False
    release: float = 0.07
    kit: bool = False
    touch: float = 1


INSTRUMENTS = {
    "piano": Instrument("Piano", 0, touch=1.1),
    "electric-piano": Instrument("Electric piano", 4, touch=0.85),
    "organ": Instrument("Organ", 16, held=True, release=0.03, touch=0.78),
    "pad": Instrument("Synth pad", 89, held=True, release=0.25, touch=0.8),
    "strings": Instrument("Strings", 48, held=True, release=0.18, touch=0.86),
    "steel-guitar": Instrument("Acoustic guitar", 25, release=0.05, touch=0.95),
    "nylon-guitar": Instrument("Nylon guitar", 24, release=0.05, touch=0.8),
    "electric-guitar": Instrument("Electric guitar", 27, release=0.03, touch=1.1),
    "driven-guitar": Instrument("Overdriven guitar", 29, held=True, release=0.03, touch=1.12),
    "upright-bass": Instrument("Upright bass", 32, release=0.04, touch=1.16),
    "electric-bass": Instrument("Electric bass", 33, release=0.03, touch=0.9),
    "synth-bass": Instrument("Synth bass", 38, held=True, release=0.03, touch=1.06),
    "flute": Instrument("Flute", 73, held=True, release=0.05, touch=0.74),
    "saxophone": Instrument("Saxophone", 65, held=True, release=0.04, touch=0.7),
    "vibraphone": Instrument("Vibraphone", 11, release=0.15, touch=0.76),
    "drums": Instrument("Drum kit", 0, kit=True, touch=1.14),
    "brushes": Instrument("Brushes", 40, kit=True, touch=1.1),
    "drum-machine": Instrument("Drum machine", 25, kit=True, touch=1.18),
}

# Each part's MIDI channel. Its name, capitalised, is its track's.
PARTS = {"melody": 3, "chords": 0, "arpeggio": 1, "guitar": 4, "pad": 5, "bass": 2, "drums": 9}
# Where the parts stand, from -1 at the left to 1 at the right. The others are in the middle.
PANS = {"chords": 0.1, "arpeggio": 0.35, "guitar": -0.35, "pad": 0.25}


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
