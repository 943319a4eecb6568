"""Reads one chord symbol of a MusicXML score."""

import re
from contextlib import suppress
from xml.etree.ElementTree import Element

from generation.music.charts.musicxml_kinds import KINDS
from generation.music.charts.xml_files import number_in
from generation.music.chords import Chord
from generation.music.errors import MusicError, quoted
from generation.music.keys import Key
from generation.music.notes import Degree, Note, degrees
from generation.music.numerals import read_chord
from generation.music.qualities import QUALITIES
from generation.music.suffixes import parse_suffix
from generation.music.symbols import MAX_SYMBOL_LENGTH, plain_signs

_DEGREES = {KINDS[quality.harte]: quality.degrees for quality in QUALITIES if quality.harte} | {
    kind: degrees(tones)
    for kind, tones in {
        "augmented-seventh": "1 3 #5 b7",
        "augmented-ninth": "1 3 #5 b7 9",
        "dominant-seventh": "1 3 5 b7",
        "half-diminished-seventh": "1 b3 b5 b7",
        "major-11th": "1 3 5 7 9 11",
        "Neapolitan": "1 3 5",
        "Italian": "1 3 b7",
        "French": "1 3 b5 b7",
        "German": "1 3 5 b7",
        "Tristan": "1 b3 b5 b7",
        "pedal": "1",
        "minor-major": "1 b3 5 7",
    }.items()
}
_RAISED_IN_MINOR = {"harmonic minor": (7,), "melodic minor": (6, 7)}


def read_harmony(harmony: Element, key: Key | None) -> Chord | None:
    """Several numerals in one element are a chord and what it leads to, as in V7 of V."""
    first, *targets = _stacked(harmony)
    for target in reversed(targets):
        if target.find("root") is None and (goal := _chord(target, key)):
            key = Key(goal.root, goal.has_minor_third)
    return _chord(first, key)


def _stacked(harmony: Element) -> list[Element]:
    chords = [Element("harmony")]
    for element in harmony:
        if element.tag in ("root", "numeral", "function") and chords[-1].find("kind") is not None:
            chords.append(Element("harmony"))
        chords[-1].append(element)
    return chords


def _chord(harmony: Element, key: Key | None) -> Chord | None:
    kind, function = harmony.find("kind"), (harmony.findtext("function") or "").strip()
    name = "" if kind is None else (kind.text or "").strip()
    # With a kind, a function gives only the root. MuseScore puts the whole numeral there, with the kind "none".
    whole = read_chord(function, key) if function else None
    if function and (whole is None or name not in _DEGREES or not re.fullmatch(r"[b#]?[IViv]+", function)):
        return whole
    if kind is None:
        raise MusicError("A chord symbol has no kind.")
    if name == "none":
        return None
    chord = Chord(whole.root if whole else _root(harmony, key), _intervals(harmony, kind))
    if harmony.find("bass") is not None:
        bass = _note(harmony, "bass/bass").pitch_class - chord.root.pitch_class
    else:
        inversion = round(number_in(harmony, "inversion"))
        bass = chord.degrees[inversion].semitones if 0 < inversion < len(chord.degrees) else 0
    return Chord(chord.root, chord.intervals, bass % 12)


def _root(harmony: Element, key: Key | None) -> Note:
    numeral = harmony.find("numeral")
    if numeral is None:
        return _note(harmony, "root/root")
    number, mode = round(number_in(numeral, "numeral-root")), numeral.findtext("numeral-key/numeral-mode")
    if mode:
        minor = "minor" in mode
        key = Key(Note(round(number_in(numeral, "numeral-key/numeral-fifths")) + 3 * minor), minor)
    alter = round(number_in(numeral, "numeral-alter")) + (number in _RAISED_IN_MINOR.get(mode or "", ()))
    return Note((key or Key(Note(0))).scale[(number - 1) % 7].fifths + 7 * alter).plain()


def _note(harmony: Element, path: str) -> Note:
    try:
        step = Note.parse(harmony.findtext(f"{path}-step") or "")
    except MusicError as error:
        raise MusicError(f"Cannot read a chord symbol: {error}.") from None
    return Note(step.fifths + 7 * round(number_in(harmony, f"{path}-alter"))).plain()


def _intervals(harmony: Element, kind: Element) -> frozenset[int]:
    name, text = (kind.text or "").strip(), plain_signs(kind.get("text", "")[:MAX_SYMBOL_LENGTH])
    tones = set(_DEGREES.get(name or ("" if text else "major"), ()))
    changes = harmony.findall("degree")
    if not tones and not text and name != "other":
        text = name[:MAX_SYMBOL_LENGTH]  # older programs write a suffix, such as maj69, in place of a kind
    if not tones and not changes and not text:
        raise MusicError(f"Cannot read a chord symbol: {quoted(name)} is not a kind of chord.")
    for change in changes:
        tones = _changed(tones or set(degrees("1")), change)
    intervals = frozenset(tone.semitones for tone in tones)
    if not changes and text:
        # Some programs put what the kind cannot say, such as the 7 of 7sus4, only into its printed text.
        with suppress(MusicError):
            printed = parse_suffix(text)
            intervals = printed if printed > intervals or "alt" in text else intervals
    if not intervals:
        raise MusicError(f"Cannot read a chord symbol: {quoted(text or name)} is not a kind of chord.")
    return intervals


def _changed(tones: set[Degree], change: Element) -> set[Degree]:
    number, alter = round(number_in(change, "degree-value")), round(number_in(change, "degree-alter"))
    action = (change.findtext("degree-type") or "").strip()
    others = {tone for tone in tones if tone.number != number}
    if action == "subtract":
        return others
    if number == 7 and action == "add":
        alter = 0 if alter > 0 else -1  # counted from a dominant chord's seventh
    elif number in (3, 7) and action == "alter":
        alter += next((tone.alter for tone in tones - others), 0)
    return (others if action == "alter" or number == 5 else tones) | {Degree(number, alter)}
