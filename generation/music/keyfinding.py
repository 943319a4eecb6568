"""Finding the key of a run of chords, from two or three to a whole piece, or of a tune."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from .chords import Chord, merge_repeats
from .keys import KEYS, Key
from .notes import Note
from .progression import MelodyNote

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
_HOMES = (("major", "major 7"), ("minor",))  # the kinds of a major and of a minor key's tonic chord
_OPENS, _CLOSES, _CADENCE = 0.55, 0.25, 0.5  # what the tonic chord first, last and after its dominant adds

# The same for a tune's notes: by the root of their share of its time, as its last note, and as its first.
# `train_recogniser --tables` fits it.
_TUNE_FIT = np.array([
    [(7.3, -1.7, 1.5, -2.0,  7.9, -1.1, -6.2,  6.1,  0.5,  2.2, -6.4,  0.4),
     (1.0,  0.0, 0.1, -0.2,  0.1, -0.1,  0.0, -0.3, -0.2, -0.1, -0.2,  0.0),
     (0.2, -0.1, -0.1, 0.0,  0.2, -0.2,  0.1,  0.7,  0.1, -0.4,  0.0, -0.2)],
    [(7.6, -9.8, 0.2,  5.3, -6.5,  2.2, -4.9,  8.4, -2.8, -8.7,  1.1, -0.6),
     (0.9,  0.0, 0.1,  0.0, -0.1, -0.3,  0.0, -0.1, -0.4,  0.0, -0.5,  0.2),
     (0.3,  0.0, -0.2, -0.1, -0.1, -0.2, 0.1,  0.4, -0.1,  0.0, -0.2,  0.0)],
])  # fmt: skip
_LONGEST_COUNTED = 4  # beats of one note of a tune

_Sound = tuple[int, str]  # a root's pitch class, and a kind
KeyScores = NDArray[np.float64]  # one for each of KEYS


def find_key(chords: Sequence[Chord], weights: Sequence[float] | None = None) -> Key:
    """`weights` are the chords' lengths. C Am F G is in C major, Am F C G in A minor, and no chords in C major."""
    return _as_written(KEYS[key_scores(chords, weights).argmax()], chords) if chords else KEYS[0]


def key_scores(chords: Sequence[Chord], weights: Sequence[float] | None = None) -> KeyScores:
    lengths: dict[_Sound, float] = {}
    for chord, weight in zip(chords, weights or [1.0] * len(chords), strict=True):
        sound = _sound(chord)
        lengths[sound] = lengths.get(sound, 0.0) + weight
    total = sum(lengths.values()) or 1.0
    sounds = [_sound(chord) for chord in merge_repeats(chords)]
    changes = list(pairwise(sounds))

    scores = np.dot([length / total for length in lengths.values()], [_fit(sound) for sound in lengths])
    scores += _OPENS * _at_home(sounds[0]) + _CLOSES * _at_home(sounds[-1])
    for change in changes:
        for key in _CADENCES.get(change, ()):
            scores[key] += _CADENCE / len(sounds)
    for tonic in {root for root, kind in (sounds[0], sounds[-1]) if kind == "dominant"}:
        one, four, flat_seven = (((tonic + step) % 12, "dominant") for step in (0, 5, 10))
        # In a blues, I7 and IV7 are at rest. A chain of dominants has them too, but it goes on and never turns back.
        if (four, one) in changes or (sounds[0] == one and four in lengths and flat_seven not in lengths):
            for sound in (one, four):
                scores[tonic] += (_fit((sound[0], "major")) - _fit(sound))[tonic] * lengths[sound] / total
            scores[tonic] += _OPENS * (sounds[0] == one) + _CLOSES * (sounds[-1] == one)
    return np.asarray(scores).round(9)


def blues_key(chords: Sequence[Chord], weights: Sequence[float]) -> Key | None:
    """The key of a piece that spends most of its time rocking between I7 and IV7, whose notes suggest another."""
    if not chords:
        return None
    sounds = [_sound(chord) for chord in chords]
    share = np.bincount([root for root, _ in sounds], weights, 12) / (sum(weights) or 1)
    sevenths = np.bincount([root for root, _ in sounds], np.multiply(weights, [k == "dominant" for _, k in sounds]), 12)
    homes = {
        root: 2 * share[root] + share[four] + 0.1 * [sounds[0][0], sounds[-1][0]].count(root)
        for (four, kind), (root, own) in pairwise(sounds)
        if kind == own == "dominant" and (four - root) % 12 == 5 and sevenths[[root, four]].sum() > 0.5 * sum(weights)
    }
    return _as_written(KEYS[max(homes, key=homes.__getitem__)], chords) if homes else None


def find_tune_key(melody: Sequence[MelodyNote]) -> Key:
    return KEYS[tune_key_scores(melody).argmax()]


def tune_key_scores(melody: Sequence[MelodyNote]) -> KeyScores:
    if not melody:
        return np.zeros(len(KEYS))
    return np.einsum("mfs,tfs->mt", _TUNE_FIT, tune_evidence(melody)).ravel()


def tune_evidence(melody: Sequence[MelodyNote]) -> NDArray[np.float64]:
    """For each tonic, the three rows that _TUNE_FIT weighs."""
    classes = [note.pitch % 12 for note in melody]
    lengths = np.minimum(np.diff([note.start for note in melody], append=melody[-1].end), _LONGEST_COUNTED)
    heard = np.array(
        [np.sqrt(np.bincount(classes, lengths, 12) / lengths.sum()), *np.eye(12)[[classes[-1], classes[0]]]]
    )
    return heard[:, (np.arange(12)[:, None] + np.arange(12)) % 12].swapaxes(0, 1)


def _sound(chord: Chord) -> _Sound:
    return chord.root.pitch_class, _KINDS[chord.family]


@cache
def _fit(sound: _Sound) -> KeyScores:
    root, kind = sound
    return np.array([_FIT[kind][key.minor][(root - key.tonic.pitch_class) % 12] for key in KEYS])


@cache
def _at_home(sound: _Sound) -> KeyScores:
    root, kind = sound
    return np.array([root == key.tonic.pitch_class and kind in ("open", *_HOMES[key.minor]) for key in KEYS], float)


def _cadences() -> dict[tuple[_Sound, _Sound], list[int]]:
    """The keys in which a change is ii to V7, or V or V7 to the tonic."""
    keys: dict[tuple[_Sound, _Sound], list[int]] = {}
    for place, key in enumerate(KEYS):
        tonic, second, fifth = ((key.tonic.pitch_class + step) % 12 for step in (0, 2, 7))
        arrivals = [((fifth, kind), (tonic, home)) for kind in ("major", "dominant") for home in _HOMES[key.minor]]
        for change in [((second, "diminished" if key.minor else "minor"), (fifth, "dominant")), *arrivals]:
            keys.setdefault(change, []).append(place)
    return keys


_CADENCES = _cadences()


def _as_written(key: Key, chords: Sequence[Chord]) -> Key:
    """Gb major rather than F# major if that is how the chords spell it."""
    if abs(key.sharps) < 5:
        return key
    twin = Key(Note(key.tonic.fifths + (-12 if key.sharps > 0 else 12)), key.minor)
    return max((key, twin), key=lambda option: sum(chord.root in option.scale for chord in chords))
