"""What a genre, a groove or a mood brings: settings for whatever is left open, and a taste in chords."""

from importlib.resources import files

import msgspec
from msgspec import Struct

from .grooves import GROOVES


class Character(Struct, frozen=True, forbid_unknown_fields=True):
    settings: dict[str, str | int] = {}
    # A genre lists the grooves that a mood may give it, and a mood those that it would like.
    grooves: tuple[str, ...] = ()

    # Of a genre.
    token: str = ""  # the genre that the model knows it by, if not its own name
    form: str = "verse-chorus-bridge"
    repeats: float = 0.5  # the share of its sections whose second half is asked to begin as the first did
    loop_bars: int = 0  # if set, it repeats after so many bars, however long the section is
    fewest_roots: int = 4  # in eight bars

    # Of a mood.
    pace: float = 1.0  # times the groove's tempo
    shade: str | None = None

    # Leanings: toward chords outside the key, those with a minor third, families, and numerals in either mode.
    chromatic: float = 0.0
    minor_chords: float = 0.0
    families: dict[str, float] = {}
    major: dict[str, float] = {}
    minor: dict[str, float] = {}


_TABLES = msgspec.toml.decode(
    files(__package__).joinpath("characters.toml").read_bytes(), type=dict[str, dict[str, Character]]
)
PLAIN = Character()
GENRES, MOODS = _TABLES["genres"], _TABLES["moods"]


def groove_settings(groove: str) -> dict[str, str | int]:
    return {"genre": GROOVES[groove].genre} | _TABLES["grooves"].get(groove, PLAIN).settings
