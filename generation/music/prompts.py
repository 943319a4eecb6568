"""What can be asked of the model, and the rules that give training music the same labels."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from .chords import Chord
from .keys import Key
from .progression import Meter, Span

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
# The letters are the strains of a standard or a folk tune; "c" stands for every letter after B.
ROLES = ("intro", "verse", "pre-chorus", "chorus", "bridge", "solo", "interlude", "outro", "a", "b", "c")
SONG_END = "end"
SHADES = ("bright", "mixed", "dark")
REPETITIONS = ("repeating", "through-composed")

# The first that matches wins, so that a pre-chorus is not taken for a chorus.
_ROLE_BY_WORDS = {
    r"pre ?(?:chorus|hook|refrain)|build|lift|climb": "pre-chorus",
    r"pre ?verse|post ?chorus|interlude|link|trans(?:ition)?|break(?:down)?|turnaround|vamp": "interlude",
    r"intro(?:duction|[ab])?|opening": "intro",
    r"outro|coda|ending|end|tag|fade ?out": "outro",
    r"solos?|instrumental": "solo",
    r"bridge|middle(?: ?eight)?": "bridge",
    r"chorus|refrain|hook|drop": "chorus",
    r"verse[a-d]?|v": "verse",
    r"^(?:part |section )?a$": "a",
    r"^(?:part |section )?b$": "b",
    r"^(?:part |section )?[c-h]$": "c",
}
# Semitones above the tonic: the scale, and the tone that sets it apart from plain minor or major.
_MODAL_SCALES = {"dorian": ({0, 2, 3, 5, 7, 9, 10}, 9), "mixolydian": ({0, 2, 4, 5, 7, 9, 10}, 10)}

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
    section: str | None = None  # one of ROLES
    next_section: str | None = None  # one of ROLES, or SONG_END
    mode: str | None = None  # one of keys.MODES; a modal key gives its own
    shade: str | None = None
    repetition: str | None = None


NO_PROMPT = Prompt()


def role_of(name: str) -> str | None:
    """The role that a section's name gives it, if any.

    >>> [role_of(name) for name in ("Verse 2", "Pre-Chorus", "Middle 8", "A'", "Sam's bit")]
    ['verse', 'pre-chorus', 'bridge', 'a', None]
    """
    words = " ".join(re.findall(r"[^\W\d_]+", name.lower()))
    return next((role for pattern, role in _ROLE_BY_WORDS.items() if re.search(rf"\b(?:{pattern})\b", words)), None)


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


def label_mode(chords: Sequence[Chord], key: Key) -> str:
    """Dorian or Mixolydian where the mode's own tone is heard and four chords in five keep to its scale."""
    mode = "dorian" if key.minor else "mixolydian"
    scale, own_tone = _MODAL_SCALES[mode]
    tones = [{(pitch - key.tonic.pitch_class) % 12 for pitch in chord.pitch_classes} for chord in chords]
    inside = [each for each in tones if each <= scale]
    if len(inside) >= 0.8 * len(tones) and any(own_tone in each for each in inside):
        return mode
    return key.tonal.mode


def label_shade(spans: Sequence[Span]) -> str:
    """Bright spends under 15% of its time on chords with a minor third, and dark at least 45%."""
    share = sum(beats for chord, beats in spans if chord and chord.has_minor_third) / sum(span.beats for span in spans)
    return "bright" if share < 0.15 else "dark" if share >= 0.45 else "mixed"


def label_repetition(downbeats: Sequence[Chord]) -> str | None:
    """Repeating where the first two bars of each half open on the same roots. It takes the chord of each bar line."""
    half = len(downbeats) // 2
    if half < 2:
        return None
    roots = [chord.root.pitch_class for chord in downbeats]
    return "repeating" if roots[:2] == roots[half : half + 2] else "through-composed"


def is_tonic(chord: Chord, key: Key) -> bool:
    """On the tonic, with the key's own third and a perfect fifth."""
    third = chord.has_minor_third if key.minor else 4 in chord.intervals
    return chord.root.pitch_class == key.tonic.pitch_class and third and 7 in chord.intervals


def label_ending(chords: Sequence[Chord], following: Chord | None, key: Key) -> str:
    """Resolve ends on the tonic; loop was followed by its own first root; anything else is open."""
    if is_tonic(chords[-1], key):
        return "resolve"
    return "loop" if following and following.root.pitch_class == chords[0].root.pitch_class else "open"
