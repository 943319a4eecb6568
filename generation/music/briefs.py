"""Everything that is asked for when takes are written, by the site or by the command."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from .arrangement import Arrangement
from .grooves import GROOVES
from .keys import Key
from .progression import Meter, Progression
from .prompts import Prompt
from .stored import Document, Format

MAX_TAKES = 8
TEMPOS = (30, 300)
MAX_SEED = 2**32 - 1
# Seeds that are drawn for the user are short enough to note down.
RANDOM_SEEDS = 1_000_000
# What one setting suggests for another that is left open.
IMPLIED: Mapping[tuple[str, object], Mapping[str, str]] = {
    ("groove", "waltz"): {"meter": "3/4"},
    ("groove", "swing"): {"genre": "jazz"},
    ("groove", "bossa"): {"genre": "latin"},
    ("groove", "soul"): {"genre": "soul"},
    ("groove", "hip-hop"): {"genre": "soul"},
    ("genre", "jazz"): {"groove": "swing"},
    ("genre", "blues"): {"groove": "swing"},
    ("genre", "latin"): {"groove": "bossa"},
    ("genre", "soul"): {"groove": "soul"},
    ("genre", "pop"): {"groove": "pop"},
    ("genre", "rock"): {"groove": "pop"},
    ("genre", "classical"): {"groove": "arpeggio"},
}


@dataclass(frozen=True)
class Brief:
    """Plain values, so that it is stored as it is. Empty means any; no tempo means the groove's usual one.

    `adventure` runs from 0 to 100. With a `threshold`, a style speaks only where its KL divergence
    from the base model passes it.
    """

    key: str = "C major"
    meter: str = "4/4"
    measures: int = 8
    genre: str = "pop"
    mood: str = ""
    groove: str = "pop"
    energy: str = "medium"
    complexity: str = "medium"
    ending: str = "resolve"
    tempo: float | None = None
    bass: bool = False
    drums: bool = False
    adventure: int = 50
    seed: int = 0
    takes: int = 4
    strength: str = "normal"
    threshold: float | None = None

    @classmethod
    def filled(cls, **given: Any) -> "Brief":
        """With what the given settings imply, and the defaults for the rest."""
        implied: dict[str, Any] = {
            name: value for setting in given.items() for name, value in IMPLIED.get(setting, {}).items()
        }
        return cls(**implied | given)

    @property
    def prompt(self) -> Prompt:
        return Prompt(
            key=Key.parse(self.key),
            meter=Meter.parse(self.meter),
            measures=self.measures,
            genre=self.genre or None,
            mood=self.mood or None,
            groove=self.groove,
            energy=self.energy,
            complexity=self.complexity,
            ending=self.ending,
        )

    @property
    def arrangement(self) -> Arrangement:
        return Arrangement(self.groove, self.energy, self.complexity, self.bass, self.drums, self.ending == "resolve")

    @property
    def played_tempo(self) -> float:
        return self.tempo or GROOVES[self.groove].tempo

    @property
    def title(self) -> str:
        """Such as "Hopeful jazz in Eb major"."""
        return f"{' '.join(filter(None, (self.mood, self.genre or self.groove))).capitalize()} in {self.key}"

    def continuing(self, piece: Progression) -> "Brief":
        """With the piece's closing key, its meter and its tempo."""
        key = piece.key_at(piece.beats) or self.key
        return replace(self, key=str(key), meter=str(piece.meter), tempo=round(piece.tempo, 2))

    def to_dict(self) -> Document:
        return _FORMAT.dump(self)

    @classmethod
    def from_dict(cls, document: Document) -> "Brief":
        return _FORMAT.load(document)


_FORMAT = Format("composition", Brief)
