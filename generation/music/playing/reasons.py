"""Why theory expects a chord after some others. Each reason holds by definition; where none does, there is none."""

from collections.abc import Callable, Sequence
from functools import lru_cache

from generation.music.chords import Chord
from generation.music.keys import Key
from generation.music.notes import Note
from generation.music.qualities import FAMILIES
from generation.music.symbols import to_symbol

_MAJOR = ("maj", "maj6", "maj7")
_MINOR = ("min", "min6", "min7", "minmaj7")
_SUPERTONICS = ("min7", "hdim7")


def reasons(before: Sequence[Chord], chords: Sequence[Chord], key: Key) -> list[str]:
    """One for each chord that might come next: reasons([G7], [C], C major) is ["resolves the dominant"]."""
    prepared = len(before) > 1 and before[-2].has_minor_third and _up(before[-2], before[-1]) == 5
    known = _reasons_after(prepared, before[-1] if before else None, key)
    return [known(chord.root.fifths, chord.intervals, chord.bass) for chord in chords]


@lru_cache(maxsize=4096)
def _reasons_after(prepared: bool, last: Chord | None, key: Key) -> Callable[[int, frozenset[int], int], str]:
    @lru_cache(maxsize=32)
    def known(root: int, intervals: frozenset[int], bass: int) -> str:
        return _reason(prepared, last, Chord(Note(root), intervals, bass), key)

    return known


def _reason(prepared: bool, last: Chord | None, chord: Chord, key: Key) -> str:
    if last is None:
        return _function(chord, key) or _borrowing(chord, key)
    return (
        _resolution(prepared, last, chord, key)
        or _approach(last, chord, key)
        or _function(chord, key)
        or _borrowing(chord, key)
        or _motion(last, chord, key)
    )


def _up(one: Chord, other: Chord) -> int:
    return (other.root.pitch_class - one.root.pitch_class) % 12


def _step(chord: Chord, key: Key) -> int:
    return (chord.root.pitch_class - key.tonic.pitch_class) % 12


def _core(chord: Chord) -> Chord:
    return Chord(chord.root, FAMILIES[chord.family])


def _is_dominant_seventh(chord: Chord) -> bool:
    return chord.family == "7" and 4 in chord.intervals


def _is_tonic(chord: Chord, key: Key) -> bool:
    return _step(chord, key) == 0 and chord.family in (_MINOR if key.minor else _MAJOR)


def _triad_on(pitch_class: int, key: Key) -> str:
    """The symbol of the key's major or minor triad on this root, if it has one."""
    root, scale = pitch_class % 12, key.pitch_classes
    if not {root, (root + 7) % 12} <= scale:
        return ""
    major = (root + 4) % 12 in scale or (key.minor and (root - key.tonic.pitch_class) % 12 == 7)
    return f"{key.spell_note(root)}{'' if major else 'm'}"


def _resolution(prepared: bool, last: Chord, chord: Chord, key: Key) -> str:
    """What the last chord asked for. It is `prepared` if it came after its own ii."""
    up, step = _up(last, chord), _step(last, key)
    if up == 0 and last.family in ("sus4", "7sus4") and 4 in chord.intervals and 5 not in chord.intervals:
        return "resolves the suspension"
    if up == 5 and _is_dominant_seventh(last) and _is_dominant_seventh(chord):
        return "next in a chain of dominants"
    if chord.family not in _MAJOR + _MINOR:
        return ""
    dominant = _is_dominant_seventh(last) or (step == 7 and last.family == "maj")
    if dominant and up == 5:
        return "completes the ii–V–I" if prepared and _is_tonic(chord, key) else "resolves the dominant"
    if dominant and step == 7 and (up, chord.family in _MAJOR) == ((1, True) if key.minor else (2, False)):
        return "deceptive cadence"
    if _is_dominant_seventh(last) and up == 11:
        return "resolves the tritone substitute"
    if last.family in ("dim", "dim7") and up == 1:
        return "resolves the leading tone"
    if _is_tonic(chord, key) and step == 10 and _is_dominant_seventh(last) and not key.minor:
        return "backdoor cadence"
    if _is_tonic(chord, key) and step == 5 and last.family in _MAJOR + _MINOR:
        return "minor plagal cadence" if last.has_minor_third and not key.minor else "plagal cadence"
    return ""


def _approach(last: Chord, chord: Chord, key: Key) -> str:
    """Chords that carry on a known pattern."""
    up, root = _up(last, chord), chord.root.pitch_class
    if _is_dominant_seventh(chord) and last.family in _SUPERTONICS and up == 5:
        return f"makes a ii–V to {key.spell_note((root + 5) % 12)}"
    after_its_two = last.family in _SUPERTONICS and up == 11 and not key.contains(_core(chord))
    if _is_dominant_seventh(chord) and (after_its_two or _step(chord, key) == 1):
        return f"tritone substitute for {key.spell_note((root + 6) % 12)}7"
    if chord.family in ("dim", "dim7") and (chord.bass_pitch_class - last.bass_pitch_class) % 12 == 1:
        return "diminished, on a rising bass"
    if up == 0 and (last.family, chord.family) in (("min", "minmaj7"), ("minmaj7", "min7"), ("min7", "min6")):
        return "line cliché: one voice falls"
    return ""


@lru_cache(maxsize=16384)
def _function(chord: Chord, key: Key) -> str:
    """What a chord does in the key, whatever came before."""
    step, root = _step(chord, key), chord.root.pitch_class
    if _is_tonic(chord, key):
        return "the tonic"
    if chord.family in ("maj", "7") and 4 in chord.intervals:
        if step == 7:
            return "the dominant"
        if step and not key.contains(_core(chord)) and (goal := _triad_on(root + 5, key)):
            return f"dominant of {goal}"
    if step == 1 and chord.family in _MAJOR:
        return "Neapolitan chord"
    if chord.family == "hdim7" and (goal := _triad_on(root - 2, key)).endswith("m"):
        return f"starts a minor ii–V to {goal}"
    return ""


@lru_cache(maxsize=16384)
def _borrowing(chord: Chord, key: Key) -> str:
    core, parallel = _core(chord), Key(key.tonic, not key.minor)
    if not key.contains(core) and core.pitch_classes <= parallel.pitch_classes:
        return f"borrowed from {key.tonic} {parallel.mode}"
    return ""


def _motion(last: Chord, chord: Chord, key: Key) -> str:
    up = _up(last, chord)
    kinds = ["major" if c.family in _MAJOR else "minor" if c.family in _MINOR else "" for c in (last, chord)]
    if (*kinds, up) in (("major", "minor", 9), ("minor", "major", 3)):
        return f"relative {kinds[1]} of {to_symbol(key.spell(Chord(last.root, FAMILIES[kinds[0][:3]])))}"
    if kinds[0] and kinds[0] == kinds[1] and up in (3, 4, 8, 9) and not key.contains(_core(chord)):
        return "chromatic mediant"
    if up == 5:
        return "the root falls a fifth"
    if (chord.bass_pitch_class - last.bass_pitch_class) % 12 == 11:
        return "the bass falls a semitone"
    return ""
