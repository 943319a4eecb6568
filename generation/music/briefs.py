"""Everything that is asked for when takes are written, by the site or by the command.

Settings flow one way. A brief gives a new take its `Arrangement`, which the member may then change. The two together
give the model's `Prompt`, and nothing is ever written back into the brief.
"""

from dataclasses import dataclass, replace
from typing import Any

from .arrangement import Arrangement, default_band
from .characters import GENRES, MOODS, PLAIN, groove_settings
from .drafts import Draft
from .errors import MusicError
from .grooves import GROOVES
from .habits import Habits
from .keys import Key
from .progression import Meter, Progression
from .prompts import Prompt, is_tonic, label_complexity, role_of
from .song_forms import BLUES_BARS, WHOLE_SONG, FormPart, parse_form, song_of_length, write_form
from .stored import Document, Format

MAX_TAKES = 8
TEMPOS = (30, 300)
MAX_SEED = 2**32 - 1
# Seeds that are drawn for the user are short enough to note down.
RANDOM_SEEDS = 1_000_000
_SHORTEST_SONG = 16

Settings = dict[str, Any]


@dataclass(frozen=True)
class Brief:
    """Plain values, so that it is stored as it is. Empty means any; no tempo means the groove's usual one.

    `form` is as `write_form` gives it, and `measures` is then its length. `adventure` runs from 0 to 100. With a
    `threshold`, a style speaks only where its KL divergence from the base model passes it.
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
    form: str = ""

    @classmethod
    def filled(cls, piece: Progression | None = None, habits: Habits | None = None, **given: Any) -> "Brief":
        """What is not given comes from the piece, then the mood, a style's habits, the groove and last the genre.

        The key may be given whole, or as a `tonic` or a `mode`.

        >>> brief = Brief.filled(mood="dark", groove="trap", tonic="F")
        >>> brief.key, brief.genre, brief.ending
        ('F minor', 'hip-hop', 'loop')
        """
        asked = _with_tonic_and_mode(_of_piece(piece) if piece else {}) | _with_tonic_and_mode(given)
        mood = MOODS.get(asked.get("mood", ""), PLAIN)
        usual = _with_tonic_and_mode(habits.settings if habits else {})
        if mood is not PLAIN and "tempo" in usual:
            usual["tempo"] = _playable(usual["tempo"] * mood.pace)
        by_groove = groove_settings(given["groove"]) if "groove" in given else {}
        by_form = {"genre": "blues"} if _is_twelve_bar(given.get("form", "")) else {}
        by_piece = {"genre": ""} if piece else {}
        name = {"genre": cls.genre, **by_piece, **usual, **by_form, **by_groove, **asked}["genre"]
        genre = GENRES.get(name, PLAIN)
        welcome = (groove for groove in mood.grooves if groove in GENRES.get(name, GENRES["pop"]).grooves)
        band = default_band(name, given.get("groove") or next(welcome, str(genre.settings.get("groove", ""))))
        settings: Settings = {
            "tonic": "C",
            "mode": "major",
            "groove": band.groove,
            "bass": band.bass,
            "drums": band.drums,
            "tempo": _playable(GROOVES[band.groove].tempo * mood.pace),
            **genre.settings,
            **({"ending": "resolve"} if given.get("form") else {}),
            **usual,
            **by_groove,
            **mood.settings,
            **asked,
            "genre": name,
        }
        if piece and habits and "complexity" not in given:
            settings["complexity"] = habits.complexity
        if form := given.get("form"):
            if form == WHOLE_SONG:
                bars = given.get("measures", 0)
                form = song_of_length(bars) if bars >= _SHORTEST_SONG and name != "blues" else genre.form
            parts = parse_form(form, name == "blues")
            settings |= {"form": write_form(parts), "measures": sum(part.bars for part in parts)}
            if _is_bridge(parts):
                # Where nothing follows it, a bridge leads back to the top.
                settings["ending"] = given.get("ending", "loop")
        key = Key.parse(f"{settings.pop('tonic')} {settings.pop('mode')}")
        return cls(key=str(key), **settings)

    @property
    def parts(self) -> tuple[FormPart, ...]:
        return parse_form(self.form) if self.form else ()

    @property
    def is_bridge(self) -> bool:
        """A bridge alone, which belongs inside the piece that it is written for and not after it."""
        return _is_bridge(self.parts)

    @property
    def prompt(self) -> Prompt:
        return self.prompt_for(self.arrangement, Key.parse(self.key))

    def prompt_for(self, arrangement: Arrangement, key: Key) -> Prompt:
        """For a take as it now stands, in the key of one place in it."""
        return Prompt(
            key=key,
            mode=key.mode if key.modal else None,
            meter=Meter.parse(self.meter),
            measures=self.measures,
            genre=GENRES.get(self.genre, PLAIN).token or self.genre or None,
            mood=self.mood or None,
            shade=MOODS.get(self.mood, PLAIN).shade,
            groove=GROOVES[arrangement.groove].token,
            energy=arrangement.energy,
            complexity=arrangement.complexity,
            ending=self.ending,
        )

    @property
    def arrangement(self) -> Arrangement:
        return replace(
            default_band(self.genre, self.groove),
            energy=self.energy,
            complexity=self.complexity,
            bass=self.bass,
            drums=self.drums,
            final_hold=self.ending == "resolve",
        )

    @property
    def played_tempo(self) -> float:
        return self.tempo or GROOVES[self.groove].tempo

    @property
    def title(self) -> str:
        """Such as "Hopeful jazz in Eb major"."""
        kind = self.groove if self.groove in ("trap", "funk", "gospel") or not self.genre else self.genre
        words = (self.mood, kind, "song" * (len(self.parts) > 1))
        return f"{' '.join(filter(None, words)).capitalize()} in {self.key}"

    def continuing(self, piece: Progression) -> "Brief":
        """With the piece's closing key, its meter and its tempo."""
        key = piece.key_at(piece.beats) or self.key
        return replace(self, key=str(key), meter=str(piece.meter), tempo=round(piece.tempo, 2))

    def copy_of(self, piece: Progression) -> Draft:
        """A piece as a take of this brief: its own bars, moved so that it closes on the brief's tonic."""
        closing, asked = piece.key_at(piece.beats), Key.parse(self.key)
        assert closing
        if (str(piece.meter), closing.mode) != (self.meter, asked.mode):
            raise MusicError(
                f"A piece's own bars keep their meter and mode, which are {piece.meter} and {closing.mode}. "
                "Set those back, or continue the piece instead."
            )
        arrangement = replace(self.arrangement, final_hold=is_tonic(piece.chords[-1], closing))
        draft = Draft(replace(piece, tempo=self.played_tempo), arrangement)
        return draft.transposed(asked.tonic.pitch_class - closing.tonic.pitch_class)

    def to_dict(self) -> Document:
        return _FORMAT.dump(self)

    @classmethod
    def from_dict(cls, document: Document) -> "Brief":
        return _FORMAT.load(document)


_FORMAT = Format("composition", Brief, version=2)


def _of_piece(piece: Progression) -> Settings:
    settings: Settings = {"meter": str(piece.meter), "tempo": round(piece.tempo, 2)}
    if key := piece.key_at(piece.beats):
        settings["key"] = str(key)
    if piece.chords:
        settings["complexity"] = label_complexity(piece.chords, None if piece.key_changes else key)
    return settings


def _with_tonic_and_mode(settings: Settings) -> Settings:
    """So that a mood can give the mode of a key whose tonic comes from elsewhere."""
    rest = dict(settings)
    if text := rest.pop("key", None):
        key = Key.parse(text)
        return {"tonic": str(key.tonic), "mode": key.mode} | rest
    return rest


def _playable(tempo: float) -> int:
    return min(max(round(tempo), TEMPOS[0]), TEMPOS[1])


def _is_twelve_bar(form: str) -> bool:
    return form not in ("", WHOLE_SONG) and FormPart("Blues", BLUES_BARS) in parse_form(form)


def _is_bridge(parts: tuple[FormPart, ...]) -> bool:
    return len(parts) == 1 and role_of(parts[0].name) == "bridge"
