"""Roman numerals in a key, and `read_chord` for a chord typed in any notation.

Case gives the third and the rest is a lead-sheet suffix, so `I7` is a dominant seventh and `I6` a sixth chord.
Minor keys count on their own scale (`III`, `VI`, `VII`), where `bIII`, `bVI` and `bVII` mean the same chords and
a lower-case `vi` or `vii` stands on the raised degree. After a slash comes a numeral (`V7/V`) or the scale degree
of the bass (`V/7`). Dorian counts as minor does, and Mixolydian as major.
The figures 64, 65, 43 and 42 are inversions.
"""

import re
from dataclasses import replace
from functools import lru_cache

from .chords import Chord
from .errors import MusicError, quoted
from .harte import parse_harte
from .keys import Key
from .notes import Degree, Note, accidentals, alteration, fifths_for
from .suffixes import parse_suffix, to_suffix
from .symbols import MAX_SYMBOL_LENGTH, parse_symbol, plain_signs, to_symbol

_ROMANS = ("I", "II", "III", "IV", "V", "VI", "VII")
_STEP = r"(bb?|##?|)(VII|VI|V|IV|III|II|I|vii|vi|v|iv|iii|ii|i)"
_NUMERAL = re.compile(rf"{_STEP}(.*?)((?:/(?:{_STEP}))*)(?:/(bb?|##?|)([1-7]))?")
# Figure: the suffix it implies, and the degree in the bass.
_INVERSIONS = {"63": ("", 3), "64": ("", 5), "65": ("7", 3), "43": ("7", 5), "42": ("7", 7)}
_LOWER_CASE_SUFFIXES = (("m7b5", "ø7"), ("dim", "°"), ("m", ""))


def is_numeral(text: str) -> bool:
    return re.match(_STEP, plain_signs(text)) is not None


def read_chord(text: str, key: Key | None = None) -> Chord | None:
    """A chord typed as a Harte label, a symbol or, given a key, a numeral. None is `N.C.`."""
    if ":" in text:
        return parse_harte(text)
    if not is_numeral(text):
        return parse_symbol(text)
    # Reading it first gives a word such as "Verse" its own cause, instead of asking for a key.
    chord = parse_numeral(text, key or Key(Note(0)))
    if key is None:
        raise MusicError(f"Cannot read {quoted(text)}: a Roman numeral needs a key.")
    return chord


def parse_numeral(numeral: str, key: Key) -> Chord:
    """parse_numeral("V7/V", C major) is D7."""
    text = "".join(plain_signs(numeral).split())
    match = _NUMERAL.fullmatch(text) if len(text) <= MAX_SYMBOL_LENGTH else None
    try:
        if not match:
            raise MusicError("a numeral is I to VII, with a suffix such as 7")
        return _parse(match, key)
    except MusicError as error:
        raise MusicError(f"Cannot read {quoted(numeral)}: {error}.") from None


def _parse(match: re.Match[str], key: Key) -> Chord:
    sign, roman, suffix, targets = match.group(1, 2, 3, 4)
    local = key
    for target_sign, target in reversed(re.findall(_STEP, targets)):
        local = Key(_step(local, _ROMANS.index(target.upper()) + 1, target_sign, target.islower()), target.islower())
    root = _step(local, _ROMANS.index(roman.upper()) + 1, sign, roman.islower())
    inversion = 1
    if suffix[-2:] in _INVERSIONS:
        implied, inversion = _INVERSIONS[suffix[-2:]]
        suffix = suffix[:-2] + implied
    if roman.islower() and not re.match(r"o(?!mit)|h|dim|-|m(?!aj)", suffix):
        suffix = "m" + suffix
    chord = Chord(root, parse_suffix(suffix))
    if match[8]:
        raised = Degree(int(match[8])).semitones + key.tonic.pitch_class
        bass = _step(key, int(match[8]), match[7], raised % 12 in chord.pitch_classes)
        chord = replace(chord, bass=(bass.pitch_class - root.pitch_class) % 12)
    elif inversion > 1:
        chord = replace(chord, bass=next((tone.semitones for tone in chord.degrees if tone.number == inversion), 0))
    return key.spell(chord)


def _step(key: Key, number: int, sign: str, raised: bool) -> Note:
    """The note on a scale degree. `raised` picks the melodic sixth or seventh of a minor key."""
    alter = alteration(sign)
    if key.minor and number in (3, 6, 7):
        alter = alter + 1 if alter < 0 else alter or int(raised and number != 3)
    return Note(key.tonal.scale[number - 1].fifths + 7 * alter)


def _sign(key: Key, degree: Degree, raised: bool) -> str:
    """The shortest accidental with which `_step` finds this degree."""
    note = Note(key.tonic.fifths + degree.fifths)
    signs = (accidentals(alter) for alter in (0, -1, 1, -2, 2))
    return next(sign for sign in signs if _step(key, degree.number, sign, raised) == note)


@lru_cache(maxsize=16384)
def to_numeral(chord: Chord | None, key: Key, following: Chord | None = None) -> str:
    """D7 in C major is `V7/V`, or `II7` if the following chord is known and is not its goal."""
    if chord is None:
        return "N.C."
    suffix, lower = to_suffix(chord.intervals), False
    if chord.has_minor_third:
        written, short = next(pair for pair in _LOWER_CASE_SUFFIXES if suffix.startswith(pair[0]))
        suffix, lower = short + suffix.removeprefix(written), True
    elif suffix.startswith("aug"):
        suffix = "+" + suffix.removeprefix("aug")
    goal = _tonicised(chord, key, following)
    numeral = f"V{suffix}/{goal}" if goal else _roman(key, key.root_fifths(chord), lower) + suffix
    if not chord.bass:
        return numeral
    bass = Degree.from_fifths(key.root_fifths(chord) + chord.bass_degree.fifths)
    if abs(bass.alter) > 1:
        bass = Degree.from_fifths(fifths_for(chord.bass_pitch_class - key.tonic.pitch_class, -5))
    raised = (Degree(bass.number).semitones + key.tonic.pitch_class) % 12 in replace(chord, bass=0).pitch_classes
    return f"{numeral}/{_sign(key, bass, raised)}{bass.number}"


def in_words(chord: Chord | None, key: Key, following: Chord | None = None) -> str:
    """What a chord's numeral says, for someone who does not read them.

    >>> in_words(parse_symbol("C7/E"), Key.parse("C major"), parse_symbol("F"))
    'Leads to F, the chord on step 4 of C major. E is in the bass.'
    """
    if chord is None:
        return "No chord is played here."
    if goal := _tonicised(chord, key, following):
        target = parse_numeral(goal, key)
        words = f"Leads to {to_symbol(target)}, the chord on step {_step_name(target, key)} of {key}."
    elif chord.root.pitch_class == key.tonic.pitch_class and key.contains(chord):
        words = f"The home chord of {key}."
    else:
        outside = "" if key.contains(chord) else ", with notes from outside the key"
        words = f"The chord on step {_step_name(chord, key)} of {key}{outside}."
    return words + f" {chord.bass_note.plain()} is in the bass." * bool(chord.bass)


def _step_name(chord: Chord, key: Key) -> str:
    fifths = key.root_fifths(chord)
    number = Degree.from_fifths(fifths).number
    alter = (key.tonic.fifths + fifths - key.scale[number - 1].fifths) // 7
    return f"{number}{' (raised)' if alter > 0 else ' (lowered)' if alter < 0 else ''}"


def _roman(key: Key, fifths: int, lower: bool) -> str:
    degree = Degree.from_fifths(fifths)
    roman = _ROMANS[degree.number - 1]
    return _sign(key, degree, lower) + (roman.lower() if lower else roman)


def _tonicised(chord: Chord, key: Key, following: Chord | None) -> str | None:
    """The numeral of the major or minor chord in the key, other than the tonic, that this is the dominant of."""
    if chord.family not in ("maj", "7") or 4 not in chord.intervals:
        return None
    core = Chord(chord.root, chord.intervals & {0, 4, 10})
    goal = (chord.root.pitch_class + 5) % 12
    if key.contains(core) or goal == key.tonic.pitch_class or not {goal, (goal + 7) % 12} <= key.pitch_classes:
        return None
    if following is not None and following.root.pitch_class != goal:
        return None
    minor_goal = (goal + 3) % 12 in key.pitch_classes and not (key.minor and (goal - key.tonic.pitch_class) % 12 == 7)
    return _roman(key, key.spell_note(goal).fifths - key.tonic.fifths, minor_goal)
