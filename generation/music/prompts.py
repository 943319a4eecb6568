"""What can be asked of the model, and the rules that give training music the same labels."""

from collections.abc import Sequence
from dataclasses import dataclass

from .chords import Chord
from .keys import Key
from .progression import Meter

# The weights know these by position: add to the end, and retrain.
GENRES = ("jazz", "pop", "rock", "soul", "latin", "blues", "country", "folk", "classical")
GROOVES = ("sustained", "pop", "soul", "hip-hop", "swing", "bossa", "waltz", "arpeggio")
LEVELS = ("low", "medium", "high")
ENDINGS = ("resolve", "loop", "open")
# The mood tags that have at least five progressions.
MOODS = (
    *("mysterious", "nostalgic", "hopeful", "triumphant", "romantic", "rebellious", "joyful", "surprised"),
    *("dark", "sad", "tender", "playful", "spiritual", "relaxed", "peaceful"),
)
MAX_MEASURES = 64

_GROOVE_BY_WORD = {
    "waltz": ("waltz",),
    "bossa": ("bossa", "samba", "latin", "bolero", "cha cha"),
    "hip-hop": ("hip", "rap", "rnb", "r&b", "r'n'b"),
    "soul": ("soul", "funk", "disco", "gospel", "motown"),
    "sustained": ("ballad",),
    "swing": ("swing", "shuffle"),
}
_GROOVE_BY_GENRE = {"jazz": "swing", "blues": "swing", "soul": "soul", "latin": "bossa", "classical": "arpeggio"}


@dataclass(frozen=True)
class Prompt:
    """Each part is optional."""

    key: Key | None = None
    meter: Meter | None = None
    measures: int | None = None
    genre: str | None = None
    mood: str | None = None
    groove: str | None = None
    energy: str | None = None
    complexity: str | None = None
    ending: str | None = None


NO_PROMPT = Prompt()


def label_groove(feel: str, genre: str | None, meter: Meter) -> str:
    """Waltz in 3/4; otherwise by the chart's own style words, and failing those by its genre."""
    if meter == Meter(3, 4):
        return "waltz"
    named = (groove for groove, words in _GROOVE_BY_WORD.items() if any(word in feel.lower() for word in words))
    return next(named, _GROOVE_BY_GENRE.get(genre or "", "pop"))


def label_energy(chord_count: int, measures: float) -> str:
    """Low is at most one chord a bar; high is at least three in two bars."""
    pace = chord_count / measures
    return "low" if pace <= 1 else "high" if pace >= 1.5 else "medium"


def label_complexity(chords: Sequence[Chord], key: Key | None) -> str:
    """Low is mostly triads, all in the key. High averages 4.2 tones, or 3.9 with a third of the chords chromatic."""
    tones = sum(len(chord.intervals) for chord in chords) / len(chords)
    chromatic = sum(not key.contains(chord) for chord in chords) / len(chords) if key else 0
    if tones <= 3.2 and not chromatic:
        return "low"
    return "high" if tones >= 4.2 or (tones >= 3.9 and chromatic >= 1 / 3) else "medium"


def is_tonic(chord: Chord, key: Key) -> bool:
    """On the tonic, with the key's own third and a perfect fifth."""
    third = chord.has_minor_third if key.minor else 4 in chord.intervals
    return chord.root.pitch_class == key.tonic.pitch_class and third and 7 in chord.intervals


def label_ending(chords: Sequence[Chord], following: Chord | None, key: Key) -> str:
    """Resolve ends on the tonic; loop was followed by its own first root; anything else is open."""
    if is_tonic(chords[-1], key):
        return "resolve"
    return "loop" if following and following.root.pitch_class == chords[0].root.pitch_class else "open"
