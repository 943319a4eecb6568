"""What a musician does out of habit, counted from their pieces: the settings that a style brings to the composer."""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Annotated, Literal, NamedTuple, TypeVar

from msgspec import Meta, Struct, convert

from .chords import Chord, merge_repeats
from .errors import MusicError
from .harte import parse_harte, to_harte
from .keyfinding import find_key
from .keys import Key
from .progression import COMMON_TIME, Meter, Progression
from .prompts import GENRES, label_complexity, label_ending, label_energy
from .stored import Count, Document, Format

# With fewer chords than this, a style knows too little of its musician to take the place of the composer's palette.
CHORDS_TO_LEAD = 32
_WAYS_KEPT = 12
_SLOWEST, _QUICKEST = 0.25, 4.0  # chords a bar
_LONGEST_BAR = 8  # in quarter notes; takes are not written in longer ones
Value = TypeVar("Value", bound=Hashable)
_Level = Literal["low", "medium", "high"]
_Ways = Annotated[
    list[tuple[bool, Annotated[list[str], Meta(min_length=1, max_length=2)], Annotated[float, Meta(gt=0, le=1)]]],
    Meta(max_length=2 * _WAYS_KEPT),
]


class Way(NamedTuple):
    """A way to open or close, with C as the tonic. A mode's shares add up to less than 1: the rest is left open."""

    minor: bool
    chords: tuple[Chord, ...]
    share: float


class _Stored(Struct):
    key: str
    meter: str
    tempo: Annotated[int, Meta(ge=30, le=300)]
    genre: str
    complexity: _Level
    chords_a_bar: Annotated[float, Meta(ge=_SLOWEST, le=_QUICKEST)]
    ending: Literal["resolve", "loop", "open"]
    openings: _Ways
    closings: _Ways
    chord_count: Count


_FORMAT = Format("style", _Stored)


@dataclass(frozen=True)
class Habits:
    key: Key  # the commonest key of the commonest mode
    meter: Meter
    tempo: int
    genre: str  # the nearest one, or empty
    complexity: str
    chords_a_bar: float
    ending: str
    openings: tuple[Way, ...]  # first chords
    closings: tuple[Way, ...]  # last two chords
    chord_count: int

    @classmethod
    def of(cls, pieces: Sequence[Progression]) -> "Habits":
        """Each piece has one vote, however long it is. At least one must have two chords."""
        played = [(piece, chords) for piece in pieces if len(chords := merge_repeats(piece.chords)) > 1]
        keys = [piece.key or find_key(chords) for piece, chords in played]
        last_keys = [piece.key_at(piece.beats) or key for (piece, _), key in zip(played, keys, strict=True)]
        changes = [chords for _, chords in played]
        paces = (len(chords) / max(1, len(piece.bar_lines) - 1) for piece, chords in played)
        minor = _commonest(key.minor for key in keys)
        return cls(
            key=_commonest(key for key in keys if key.minor == minor),
            meter=_commonest(
                piece.meter if piece.meter.quarters <= _LONGEST_BAR else COMMON_TIME for piece, _ in played
            ),
            tempo=min(max(round(median(piece.tempo for piece, _ in played)), 30), 300),
            genre="",
            complexity=_commonest(map(label_complexity, changes, keys)),
            chords_a_bar=min(max(median(paces), _SLOWEST), _QUICKEST),
            ending=_commonest(label_ending(c, c[0], key) for c, key in zip(changes, last_keys, strict=True)),
            openings=_ways([chords[:1] for chords in changes], keys),
            closings=_ways([chords[-2:] for chords in changes], last_keys),
            chord_count=sum(map(len, changes)),
        )

    @property
    def energy(self) -> str:
        return label_energy(round(1000 * self.chords_a_bar), 1000)

    @property
    def leads(self) -> bool:
        """Whether the style, and not the composer's palette, should choose the chords and their colours."""
        return self.chord_count >= CHORDS_TO_LEAD

    @property
    def settings(self) -> dict[str, str | int]:
        """By the names of a brief's fields, for those that the member leaves open."""
        return {
            "key": str(self.key),
            "meter": str(self.meter),
            "tempo": self.tempo,
            "genre": self.genre,
            "energy": self.energy,
            "complexity": self.complexity,
            "ending": self.ending,
        }

    def to_dict(self) -> Document:
        ways = {
            name: [(minor, list(map(to_harte, chords)), share) for minor, chords, share in getattr(self, name)]
            for name in ("openings", "closings")
        }
        return _FORMAT.dump(convert(vars(self) | ways | {"key": str(self.key), "meter": str(self.meter)}, _Stored))

    @classmethod
    def from_dict(cls, document: Document) -> "Habits":
        stored = _FORMAT.load(document)
        if stored.genre not in ("", *GENRES):
            raise MusicError("This style is damaged: it names an unknown genre.")
        openings, closings = (
            tuple(Way(minor, _read_chords(labels), share) for minor, labels, share in ways)
            for ways in (stored.openings, stored.closings)
        )
        return cls(
            Key.parse(stored.key),
            Meter.parse(stored.meter),
            stored.tempo,
            stored.genre,
            stored.complexity,
            stored.chords_a_bar,
            stored.ending,
            openings,
            closings,
            stored.chord_count,
        )


def _read_chords(labels: Iterable[str]) -> tuple[Chord, ...]:
    """A style's stored Harte labels, none of which may be a rest."""
    chords = tuple(map(parse_harte, labels))
    if None in chords:
        raise MusicError("This style is damaged: it has a rest in place of a chord.")
    return tuple(filter(None, chords))


def _commonest(values: Iterable[Value]) -> Value:
    return Counter(values).most_common(1)[0][0]


def _ways(runs: Sequence[Sequence[Chord]], keys: Sequence[Key]) -> tuple[Way, ...]:
    ways = []
    for minor in (False, True):
        home = Key.from_pitch_class(0, minor)
        counts = Counter(
            tuple(home.spell(chord.transposed(-key.tonic.pitch_class)) for chord in run)
            for run, key in zip(runs, keys, strict=True)
            if key.minor == minor
        )
        ways += [Way(minor, run, count / (counts.total() + 1)) for run, count in counts.most_common(_WAYS_KEPT)]
    return tuple(ways)
