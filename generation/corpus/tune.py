"""One piece of the training corpus."""

from dataclasses import dataclass
from typing import Literal

from generation.music.progression import Progression

# "reserved" would be training music, but belongs to a body of work that is kept for trying styles on.
Split = Literal["train", "validation", "test", "reserved"]
# No musician checked these chords, so they count for less in training and are not scored.
FOUND_BY_PROGRAM = ("pop909-structure",)


@dataclass(frozen=True)
class Tune:
    """A piece as it is played: repeats are written out, and a run of one chord is one span."""

    progression: Progression
    source: str = ""  # the collection
    name: str = ""  # unique in its source
    artist: str = ""  # the composer or the performer, as the collection credits them
    genre: str | None = None  # one of prompts.GENRES
    feel: str = ""  # the chart's own style words, such as "Bossa Nova"
    moods: tuple[str, ...] = ()
    timed: bool = True  # False where lengths are estimated from seconds, or made up
    group: str = ""  # the same for all versions of one tune
    split: Split = "train"
