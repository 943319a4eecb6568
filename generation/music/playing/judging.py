"""Whether some notes are a fair voicing of a chord. Pitches are MIDI numbers, intervals semitones above the root."""

from collections.abc import Collection
from typing import NamedTuple

from generation.music.chords import Chord
from generation.music.keys import Key
from generation.music.notes import Note
from generation.music.qualities import FAMILIES

# What a player may add to a chord of each family without making it another chord.
COLOURS: dict[str, frozenset[int]] = {
    family: frozenset(intervals)
    for families, intervals in (
        (("maj", "min", "sus4"), {2}),
        (("dim", "aug", "sus2", "5"), set()),
        (("maj7",), {2, 6, 9}),
        (("maj6",), {2, 11}),
        (("min7",), {2, 5}),
        (("min6",), {2, 5, 11}),
        (("minmaj7",), {2, 5, 9}),
        (("hdim7",), {2, 5, 8}),
        (("dim7",), {2, 11}),
        (("7",), {1, 2, 3, 6, 8, 9}),
        (("7sus4",), {2, 9}),
    )
    for family in families
}
ALTERED = frozenset({1, 3, 6, 8})
# A ninth or thirteenth, and the alterations that it cannot stand beside.
RIVALS = ((2, frozenset({1, 3})), (9, frozenset({8})))
# Under C3 a note is heard as the bass, so a rootless voicing starts at or above it.
BASS_CEILING = 48


class Verdict(NamedTuple):
    missing: tuple[Note, ...]
    extra: tuple[int, ...]  # pitches
    wanted_bass: Note | None  # set when the notes are right but the wrong one is lowest
    rootless: bool

    @property
    def right(self) -> bool:
        return not (self.missing or self.extra or self.wanted_bass)


def essentials(chord: Chord) -> frozenset[int]:
    """The tones that make the chord what its symbol says. The rest may be left out."""
    tones, core = chord.intervals, FAMILIES[chord.family]
    needed = set(tones)
    if chord.family != "5" and len(tones) > 2:
        needed.discard(7)
    if len(core) > 3:
        needed.discard(0)
        # The highest extension names the chord: a thirteenth needs no ninth.
        needed -= set([tension for tension in (2, 5, 9) if tension in tones - core][:-1])
    if chord.quality.symbol == "7alt":
        needed -= ALTERED
    if chord.family == "7" and 5 in tones:
        needed = needed - {4} | {5}
    return frozenset(needed | {chord.bass} if chord.bass else needed)


def _colours(chord: Chord, played: set[int]) -> frozenset[int]:
    colours = COLOURS[chord.family]
    if chord.family == "7":
        for natural, altered in RIVALS:
            if natural in chord.intervals:
                colours -= altered
            elif altered & (chord.intervals | played):
                colours -= {natural}
    return colours


def judge(chord: Chord, pitches: Collection[int]) -> Verdict:
    """Any order, doubling and inversion is fair, and so are shells, rootless voicings and the usual tensions."""
    root = chord.root.pitch_class
    played = {(pitch - root) % 12 for pitch in pitches}
    tones = chord.intervals | {chord.bass}
    missing = essentials(chord) - played
    if chord.quality.symbol == "7alt" and not played & ALTERED:
        missing |= tones & ALTERED  # Any one of them would do.
    if chord.family == "maj7" and {2, 9} <= played:
        missing -= {11}  # The six-nine voicing is the usual stand-in.
    allowed, lowest = tones | _colours(chord, played), min(pitches)
    extra = tuple(sorted(pitch for pitch in pitches if (pitch - root) % 12 not in allowed))

    bass = (lowest - root) % 12
    # Over a tension in the bass the same notes are another chord: Db F Ab B is Db7, not G7.
    fair_bass = bass == chord.bass or (
        not chord.bass and (bass in tones or (bass in (2, 9) and lowest >= BASS_CEILING))
    )
    spelled = {chord.bass: chord.bass_note} | {
        degree.semitones: note for degree, note in zip(chord.degrees, chord.notes, strict=True)
    }
    return Verdict(
        tuple(note.plain() for interval, note in spelled.items() if interval in missing),
        extra,
        None if fair_bass or missing or extra else chord.bass_note.plain(),
        0 not in played,
    )


def explain(verdict: Verdict, key: Key) -> str:
    """The verdict in a few words: "Missing Ab. Extra A." """
    if verdict.right:
        return "Right, rootless." if verdict.rootless else "Right."
    if verdict.wanted_bass:
        return f"Put {verdict.wanted_bass} in the bass."
    extra = dict.fromkeys(key.spell_note(pitch % 12) for pitch in verdict.extra)
    faults = (("Missing", verdict.missing), ("Extra", extra))
    return " ".join(f"{fault} {', '.join(map(str, notes))}." for fault, notes in faults if notes)
