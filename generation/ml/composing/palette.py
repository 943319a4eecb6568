"""Which chords a take may use, as biases to add to the model's log probabilities. Roots count from the tonic."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from generation.music.chords import Chord
from generation.music.keys import Key
from generation.music.notes import Note
from generation.music.prompts import is_tonic
from generation.music.qualities import FAMILIES
from generation.music.suffixes import parse_suffix

from ..encoding import BOUNDARY, FIELD_SIZES, TENSIONS, Ints, encode_chord
from ..operations import Floats
from .form import FAMILY_NAMES, ROOTS

BARRED = -100.0
_SEVENTHS = dict.fromkeys(("7", "maj7", "m7", "6", "m6", "m7b5", "dim7", "m(maj7)", "7sus4"), 0.0)
# The plainest chord of each family, and how far that family is favoured.
_FAMILIES = {
    "low": {"": 0.0, "m": 0.0, "dim": -2.0},
    "medium": {"": -0.4, "m": -0.4, "dim": -0.5, "aug": -1.0, "sus4": -0.5, "sus2": -0.5} | _SEVENTHS,
    "high": {"add9": -1.5, "madd9": -2.5} | _SEVENTHS,
}
_MILD_COLOURS = ("add9", "madd9", "9", "maj9", "m9", "9sus4", "7b9")
_RICH_COLOURS = ("m11", "13", "6/9", "m6/9", "13sus4", "7#9", "7#5", "7b9#5", "9#11", "13b9", "maj7#11", "m(maj9)")
# Chords with tensions, and how far those that stay in the key are favoured. Charts leave most tensions unwritten.
_COLOURS = {"low": ((), 0.0), "medium": (_MILD_COLOURS, 0.0), "high": (_MILD_COLOURS + _RICH_COLOURS, 2.0)}


class Palette(NamedTuple):
    classes: Floats  # [classes]
    tensions: Floats  # [classes, tensions]
    frames: Ints  # [classes, tensions] the frame that completes the chord
    basses: Floats  # [classes, 12]
    chromatic: NDArray[np.bool_]  # [classes]
    tonic: NDArray[np.bool_]  # [classes]
    modal: NDArray[np.bool_]  # [classes] those that sound the tone which sets a mode apart


@cache
def palette(minor: bool, complexity: str, modal: bool = False) -> Palette:
    key = Key(Note(0), minor, modal)
    shape = (BOUNDARY, FIELD_SIZES[TENSIONS])
    result = Palette(
        classes=np.full(BOUNDARY, BARRED, np.float32),
        tensions=np.full(shape, BARRED, np.float32),
        frames=np.zeros(shape, np.int64),
        basses=np.full((BOUNDARY, 12), BARRED, np.float32),
        chromatic=np.ones(BOUNDARY, bool),
        tonic=np.zeros(BOUNDARY, bool),
        modal=np.zeros(BOUNDARY, bool),
    )
    colours, favour = _COLOURS[complexity]
    for root in map(Note.from_pitch_class, range(12)):
        for suffix, bias in _FAMILIES[complexity].items():
            chord = Chord(root, parse_suffix(suffix))
            chord_class, tensions, frame, _ = encode_chord(chord, 0)
            in_key = key.contains(chord)
            if in_key or (complexity != "low" and suffix != "madd9"):
                result.classes[chord_class] = bias + (0 if in_key else _chromatic_bias(chord, key))
            result.tensions[chord_class, tensions], result.frames[chord_class, tensions] = 0, frame
            result.chromatic[chord_class], result.tonic[chord_class] = not in_key, is_tonic(chord, key)
            result.modal[chord_class] = in_key and not chord.pitch_classes <= key.tonal.pitch_classes
            result.basses[chord_class] = [_bass_bias(replace(chord, bass=bass), key, complexity) for bass in range(12)]
        for suffix in colours:
            chord = Chord(root, parse_suffix(suffix))
            chord_class, tensions, frame, _ = encode_chord(chord, 0)
            added = {(root.pitch_class + tone) % 12 for tone in chord.intervals - FAMILIES[chord.family]}
            if added <= key.pitch_classes or chord.family == "7":
                bias = favour if added <= key.pitch_classes else favour / 2 - 0.5
                result.tensions[chord_class, tensions], result.frames[chord_class, tensions] = bias, frame
    if complexity == "high":
        # With triads barred, the model would take every simple tune for a blues.
        result.classes[np.isin(ROOTS, (0, 5)) & (FAMILY_NAMES == "7")] -= 1.2
    return result


def _chromatic_bias(chord: Chord, key: Key) -> float:
    """Applied chords point somewhere and borrowed ones are at home. A settled chord from a far key loses the way."""
    borrowed = not key.minor and Key(key.tonic, minor=True).contains(chord)
    if borrowed or chord.family in ("7", "dim", "dim7", "hdim7"):
        return 0.0
    return -0.8 * len(chord.pitch_classes - key.pitch_classes)


def _bass_bias(chord: Chord, key: Key, complexity: str) -> float:
    """Inversions are free. Beyond low complexity, a chord may also stand on its second or seventh if the key has it."""
    if chord.bass in chord.intervals and chord.bass not in (2, 5):
        return 0.0 if chord.bass == 0 else -0.5
    passing = complexity != "low" and chord.bass in (2, 10, 11) and chord.family in ("maj", "min")
    return -0.5 if passing and chord.bass_pitch_class in key.pitch_classes else BARRED
