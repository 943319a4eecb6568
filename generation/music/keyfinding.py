"""Finding the key of a run of chords, from two or three to a whole piece."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import pairwise

from .chords import Chord, merge_repeats
from .keys import KEYS, Key
from .notes import Note

# How strongly a kind of chord on each semitone above the tonic speaks for a major key, and for a minor one.
_FIT = {
    #                 I   bII    II  bIII   III    IV   #IV     V   bVI    VI  bVII   VII
    "major":      ((3.0, -1.5,  0.2, -0.5,  0.0,  2.1, -2.0,  2.0, -0.3, -0.3,  0.4, -1.2),
                   (-0.5, -0.3, -0.7,  1.5, -2.0,  0.2, -2.0,  1.7,  1.9, -2.0,  1.7, -2.0)),
    "major 7":    ((3.2, -0.5, -1.5, -0.3, -1.5,  2.2, -2.0, -1.0, -0.1, -1.5,  0.2, -2.0),
                   (-1.0,  0.2, -2.0,  1.5, -2.0, -1.5, -2.0, -1.0,  2.0, -2.0, -0.3, -2.0)),
    "dominant":   ((1.0, -0.2,  0.9, -0.6,  0.8,  0.4, -0.8,  2.8, -0.3,  0.9,  0.2, -0.2),
                   (0.3,  0.2,  0.3,  0.3, -1.2,  0.7, -0.8,  2.8,  0.6, -0.8,  1.2, -1.2)),
    "minor":      ((-1.0, -2.5,  2.1, -1.5,  1.6,  0.2, -1.5, -0.2, -2.0,  2.0, -1.5, -0.8),
                   (3.2, -2.0, -0.1, -1.5, -2.0,  2.0, -2.5,  1.3, -1.5, -1.5, -0.8, -2.5)),
    "diminished": ((-0.5,  0.2,  0.2,  0.0,  0.1, -0.5,  0.4, -0.7,  0.0, -0.5, -0.7,  1.2),
                   (-0.5, -0.7,  2.2, -1.0,  0.0,  0.0,  0.0,  0.0,  0.0,  0.3, -1.0,  1.2)),
    "open":       ((2.0, -1.5,  1.0, -0.5,  0.5,  1.4, -1.5,  2.1, -0.7,  0.8,  0.0, -1.0),
                   (2.2, -0.8,  0.0,  1.0, -1.5,  1.3, -1.2,  1.9,  1.1, -1.2,  1.4, -1.5)),
}  # fmt: skip
_KINDS = {
    **dict.fromkeys(("maj", "maj6", "aug"), "major"),
    "maj7": "major 7",
    "7": "dominant",
    **dict.fromkeys(("min", "min6", "min7", "minmaj7"), "minor"),
    **dict.fromkeys(("dim", "dim7", "hdim7"), "diminished"),
    **dict.fromkeys(("sus2", "sus4", "7sus4", "5"), "open"),
}
_OPENS, _CLOSES, _CADENCE = 0.55, 0.25, 0.5  # what the tonic chord first, last and after its dominant adds

_Sound = tuple[int, str]  # a root's pitch class, and a kind


def find_key(chords: Sequence[Chord], weights: Sequence[float] | None = None) -> Key:
    """`weights` are the chords' lengths. C Am F G is in C major, Am F C G in A minor, and no chords in C major."""
    if not chords:
        return KEYS[0]
    lengths: dict[_Sound, float] = {}
    for chord, weight in zip(chords, weights or [1.0] * len(chords), strict=True):
        lengths[_sound(chord)] = lengths.get(_sound(chord), 0.0) + weight
    total = sum(lengths.values()) or 1.0
    sounds = [_sound(chord) for chord in merge_repeats(chords)]
    changes = Counter(pairwise(sounds))

    def fit(key: Key) -> float:
        tonic = key.tonic.pitch_class
        home = ("minor",) if key.minor else ("major", "major 7")
        # In a blues, I7 and IV7 are at rest.
        blues = not key.minor and {(tonic, "dominant"), ((tonic + 5) % 12, "dominant")} <= lengths.keys()
        blues = blues and sounds[0] == (tonic, "dominant") and ((tonic + 10) % 12, "dominant") not in lengths
        score = 0.0
        for (root, kind), length in lengths.items():
            step = (root - tonic) % 12
            resting = blues and kind == "dominant" and step in (0, 5)
            score += _FIT["major" if resting else kind][key.minor][step] * length / total
        at_home = {(tonic, kind) for kind in (*home, "open", *(["dominant"] * blues))}
        cadences = sum(changes[change] for change in _cadences(key))
        return (
            score
            + _OPENS * (sounds[0] in at_home)
            + _CLOSES * (sounds[-1] in at_home)
            + _CADENCE * cadences / len(sounds)
        )

    return _as_written(max(KEYS, key=fit), chords)


def _sound(chord: Chord) -> _Sound:
    return chord.root.pitch_class, _KINDS[chord.family]


@cache
def _cadences(key: Key) -> list[tuple[_Sound, _Sound]]:
    """ii to V7, and V or V7 to the tonic."""
    tonic, second, fifth = ((key.tonic.pitch_class + step) % 12 for step in (0, 2, 7))
    homes = [(tonic, kind) for kind in (("minor",) if key.minor else ("major", "major 7"))]
    arrivals = [((fifth, kind), home) for kind in ("major", "dominant") for home in homes]
    return [((second, "diminished" if key.minor else "minor"), (fifth, "dominant")), *arrivals]


def _as_written(key: Key, chords: Sequence[Chord]) -> Key:
    """Gb major rather than F# major if that is how the chords spell it."""
    twins = [Key(Note(key.tonic.fifths + shift), key.minor) for shift in (0, -12, 12)]
    roots = [chord.root for chord in chords]
    return max(
        (twin for twin in twins if abs(twin.sharps) <= 7), key=lambda twin: sum(map(twin.scale.__contains__, roots))
    )
