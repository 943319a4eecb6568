"""What every reply on a practice socket has, and the parts that several share. The browser works out no theory."""

from msgspec import Struct

from generation.music.chords import Chord
from generation.music.keys import Key
from generation.music.numerals import to_numeral
from generation.music.playing.guitar import HIGHEST_FRET, TUNING, Frets, Shape
from generation.practice.spelling import written

GUITAR = {"tuning": TUNING, "frets": HIGHEST_FRET}


class Reply(Struct, kw_only=True, tag_field="type"):
    id: int | None = None


class Refused(Reply, tag="error", omit_defaults=True):
    message: str
    retry: float | None = None  # the seconds to wait before sending it again
    gone: bool = False


class Names(Struct):
    harte: str
    symbol: str
    numeral: str


class Fingering(Struct):
    frets: Frets
    barre: int | None
    pitches: list[int]


class KeyName(Struct):
    tonic: int
    name: str

    @property
    def label(self) -> str:
        return self.name.replace("b", "♭").replace("#", "♯")


def names(chord: Chord, key: Key, following: Chord | None = None) -> tuple[str, str, str]:
    """The fields of `Names`."""
    spelled, harte, symbol, numeral = written(chord, key)
    # Only an applied dominant's numeral depends on the next chord.
    return harte, symbol, to_numeral(spelled, key, following) if following and "/" in numeral else numeral


def fingering(shape: Shape | None) -> Fingering | None:
    return Fingering(shape.frets, shape.barre, shape.pitches) if shape else None


def key_name(key: Key, tonic: int) -> KeyName:
    """A key of the same mode on another pitch class: "Ebm"."""
    return KeyName(tonic, f"{key.transposed(tonic - key.tonic.pitch_class).tonic}{'m' * key.minor}")
