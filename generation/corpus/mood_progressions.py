"""Reads free-midi-chords' short progressions, which are numerals tagged with moods. They are set in C."""

import json
import re
from collections.abc import Iterator

from generation.corpus.tune import Tune
from generation.music.chords import Chord
from generation.music.keys import Key
from generation.music.notes import Degree, Note
from generation.music.progression import Progression
from generation.music.symbols import parse_symbol

_ROMANS = ("i", "ii", "iii", "iv", "v", "vi", "vii")
_NUMERAL = re.compile(r"([b#]?)([ivIV]+)(.*)")
_NOT_MOODS = {"Cadence"}


def read_mood_progressions(text: str) -> Iterator[Tune]:
    for number, entry in enumerate(json.loads(text)["progressions"], start=1):
        scale = Key(Note(0), minor=entry["mode"] == "minor")
        chords = [_chord(numeral, scale) for numeral in entry["numerals"]]
        tonic = next((chord for chord in chords if chord and chord.root == scale.tonic), None)
        key = Key(scale.tonic, tonic.has_minor_third) if tonic and entry["mode"] == "modal" else scale
        name = f"{entry['mode']} {' '.join(entry['numerals'])}"
        moods = tuple(mood.lower() for mood in entry["moods"] if mood not in _NOT_MOODS)
        yield Tune(Progression.of_chords(chords, key), name=f"{number} {name}", moods=moods, timed=False, group=name)


def _chord(numeral: str, scale: Key) -> Chord | None:
    """A chord with no quality of its own is stacked from the scale, so `I7` is Cmaj7 and `ii` in minor diminished."""
    found = _NUMERAL.fullmatch(numeral)
    assert found, numeral
    sign, roman, suffix = found.groups()
    step = _ROMANS.index(roman.lower())
    root = Note(scale.scale[step].fifths + Degree.parse(f"{sign}1").fifths).plain()
    stacked = [(scale.scale[(step + skip) % 7].pitch_class - root.pitch_class) % 12 for skip in (0, 2, 4, 6)]
    is_diatonic = not sign and (stacked[1] == 3) == roman.islower()
    if is_diatonic and suffix in ("", "7"):
        return Chord(root, frozenset(stacked[: 4 if suffix else 3]))
    if suffix == "M-5":
        suffix = "(b5)"
    elif roman.islower() and re.fullmatch(r"(?:add)?[679]*", suffix):
        suffix = "m" + suffix
    return parse_symbol(f"{root}{suffix}")
