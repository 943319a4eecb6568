"""Each move gives its variants for one chord, the plainest first, without regard to the melody."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from ..chords import Chord
from ..notes import Note
from ..qualities import FAMILIES
from ..suffixes import parse_suffix
from .spots import Spot, Variant, named

_TENSIONS = {
    "maj": ("7", "maj7", "add9", "6", "maj9", "6/9", "9"),
    "min": ("m7", "m9", "madd9", "m11", "m6"),
    "dim": ("m7b5", "dim7"),
    "sus4": ("7sus4", "9sus4"),
    "maj6": ("6/9",),
    "min6": ("m6/9",),
    "7": ("9", "13", "7b9", "7b9b13", "7#9", "13b9", "9#11"),
    "maj7": ("maj9", "maj7#11", "maj13"),
    "min7": ("m9", "m11"),
    "minmaj7": ("m(maj9)",),
    "7sus4": ("9sus4", "13sus4"),
}
_MAJOR, _MINOR = ("maj", "maj6", "maj7", "7"), ("min", "min6", "min7", "minmaj7")
# In a major key, by degree and third: the degrees and suffixes that the minor key has instead, as triad and seventh.
_BORROWED = {
    (5, False): ((5, "m", "m7"), (5, "m6", "m6"), (8, "", "maj7")),
    (2, True): ((2, "m7b5", "m7b5"), (5, "m6", "m6")),
    (9, True): ((8, "", "maj7"),),
    (4, True): ((3, "", "maj7"),),
    (7, False): ((10, "", "7"), (7, "m", "m7")),
}


def _resolves(spot: Spot) -> bool:
    """A dominant, with its goal next."""
    falls = spot.after is not None and (spot.after.root.pitch_class - spot.root) % 12 == 5
    own = spot.degree(spot.chord) == 7 or not spot.key.contains(spot.chord)
    return falls and (spot.chord.family == "7" or (spot.chord.family == "maj" and own))


def _goal(spot: Spot) -> Chord | None:
    """The next chord, if it is one that a cadence can land on."""
    after = spot.after
    return after if after and after.family in _MAJOR + _MINOR and not after.sounds_like(spot.chord) else None


def add_tensions(spot: Spot) -> Iterator[Variant]:
    """Tones of the key. A dominant on its way to its goal may take altered ones too."""
    chord, dominant = spot.chord, _resolves(spot) or spot.degree(spot.chord) == 7
    for suffix in _TENSIONS.get(chord.family, ()):
        richer = replace(chord, intervals=parse_suffix(suffix))
        added = richer.pitch_classes - chord.pitch_classes
        suits = added <= spot.key.pitch_classes or (_resolves(spot) and richer.family == "7")
        if chord.intervals < richer.intervals and added and suits and not (dominant and richer.family == "maj7"):
            tones = zip(richer.degrees, richer.notes, strict=True)
            names = [f"the {degree} ({note.plain()})" for degree, note in tones if note.pitch_class in added]
            yield Variant(spot.whole(richer), f"{named(chord)} becomes {named(richer)}, with {' and '.join(names)}.")


def simplify(spot: Spot) -> Iterator[Variant]:
    chord = spot.chord
    seventh = Chord(chord.root, FAMILIES[chord.family])
    triad = Chord(chord.root, frozenset(tone for tone in seventh.intervals if tone < 9))
    if triad != chord:
        yield Variant(spot.whole(triad), f"{named(chord)} becomes the plain triad {named(triad)}.")
    if seventh not in (chord, triad):
        yield Variant(spot.whole(seventh), f"{named(chord)} becomes plain {named(seventh)}.")
    if spot.before and spot.start not in spot.music.bar_lines and not spot.before.sounds_like(chord):
        yield Variant(spot.whole(spot.before), f"{named(chord)} is left out, and {named(spot.before)} is held.")


def tritone_substitute(spot: Spot) -> Iterator[Variant]:
    if spot.after and _resolves(spot):
        # A semitone above its goal, and so spelled as a flat second.
        root = spot.spelled(spot.root + 6, "7").root
        root = flat if (flat := Note(spot.after.root.fifths - 5)).fifths >= -6 else root
        for suffix in ("7", "7#11", "9"):
            other = Chord(root, parse_suffix(suffix))
            falls = f"a tritone away, and the bass slides down a semitone to {spot.after.root}"
            yield Variant(spot.whole(other), f"{named(spot.chord)} becomes {named(other)}, {falls}.")
            yield Variant(spot.ending_with(other), f"{named(spot.chord)} is followed by {named(other)}, {falls}.")


def insert_two_five(spot: Spot) -> Iterator[Variant]:
    if (goal := _goal(spot)) is None:
        return
    root, minor = goal.root.pitch_class, goal.has_minor_third
    two, five = spot.spelled(root + 2, "m7b5" if minor else "m7"), spot.spelled(root + 7, "7")
    said = f"a {'minor ' * minor}ii-V into {named(goal)}"
    if _resolves(spot):
        if not (spot.before and spot.before.root.pitch_class == two.root.pitch_class):
            five = spot.chord if spot.chord.family == "7" else five
            yield Variant(spot.whole(two, five), f"{named(spot.chord)} becomes {named(two, five)}, {said}.")
    elif spot.root == two.root.pitch_class and spot.chord.has_minor_third:
        yield Variant(spot.ending_with(five), f"{named(five)} follows {named(spot.chord)}, which makes {said}.")
    else:
        yield Variant(spot.ending_with(two, five), f"{named(two, five)} goes in after {named(spot.chord)}, {said}.")
        if spot.before and spot.beats <= spot.music.meter.quarters:
            yield Variant(spot.whole(two, five), f"{named(spot.chord)} becomes {named(two, five)}, {said}.")


def secondary_dominant(spot: Spot) -> Iterator[Variant]:
    if (goal := _goal(spot)) is None or spot.degree(goal) == 0:
        return
    five = spot.spelled(goal.root.pitch_class + 7, "7")
    same_root = spot.root == five.root.pitch_class
    if same_root and spot.chord.family == "7":
        return
    said = f"the dominant of {named(goal)}"
    yield Variant(spot.ending_with(five), f"{named(five)}, {said}, goes in after {named(spot.chord)}.")
    if spot.before and (same_root or spot.beats <= spot.music.meter.quarters):
        yield Variant(spot.whole(five), f"{named(spot.chord)} becomes {named(five)}, {said}.")


def passing_diminished(spot: Spot) -> Iterator[Variant]:
    if spot.after is None or spot.chord.family == "dim7":
        return
    low, high = spot.chord.bass_note, spot.after.bass_note
    step = (high.pitch_class - low.pitch_class) % 12
    if step == 2 or (step == 10 and spot.after.has_minor_third):
        # Sharp on the way up, and flat on the way down.
        root = Note(low.fifths + (7 if step == 2 else -7))
        passing = spot.spelled(root.pitch_class, "dim7")
        passing = replace(passing, root=root) if -6 <= root.fifths <= 10 else passing
        walk = f"the bass {'climbs' if step == 2 else 'falls'} {low}, {passing.root}, {high}"
        yield Variant(
            spot.ending_with(passing),
            f"{named(passing)} passes from {named(spot.chord)} to {named(spot.after)}: {walk}.",
        )


def borrow_from_minor(spot: Spot) -> Iterator[Variant]:
    chord, key = spot.chord, spot.key
    if key.minor or not key.contains(chord) or chord.family not in _MAJOR + _MINOR:
        return
    for degree, *suffixes in _BORROWED.get((spot.degree(chord), chord.has_minor_third), ()):
        other = spot.spelled(key.tonic.pitch_class + degree, suffixes[bool(chord.intervals & {10, 11})])
        said = f"borrowed from {key.tonic} minor"
        if not key.contains(other):
            yield Variant(spot.whole(other), f"{named(chord)} becomes {named(other)}, {said}.")
            if spot.root == other.root.pitch_class:
                yield Variant(spot.ending_with(other), f"{named(chord)} turns to {named(other)}, {said}.")


class Move(NamedTuple):
    label: str
    variants: Callable[[Spot], Iterator[Variant]]


MOVES = {
    "tensions": Move("Add tensions", add_tensions),
    "simplify": Move("Simplify", simplify),
    "tritone": Move("Tritone substitute", tritone_substitute),
    "two-five": Move("Insert a ii-V", insert_two_five),
    "dominant": Move("Secondary dominant", secondary_dominant),
    "diminished": Move("Passing diminished", passing_diminished),
    "borrow": Move("Borrow from the minor", borrow_from_minor),
}
