"""The plain rule behind a taught passage: it may start after its kind of chord, and once started it goes on."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from generation.music.qualities import FAMILIES
from generation.music.taught import KINDS, TaughtPassage

from ..encoding import BASS, BOUNDARY, CHORD_CLASS, FAMILY_COUNT, LENGTH, encode_chord

if TYPE_CHECKING:
    from ..readout import HiddenStates

Row = tuple[int, ...]


class CuedChord(NamedTuple):
    """A chord that the rule asks for."""

    position: int
    step: int  # which of all the passages' chords it is
    played: int  # how many of its passage's chords have been heard; 0 if it would start it
    chord: Row  # its fields, as the model predicts them


class Cues:
    def __init__(self, passages: Sequence[TaughtPassage] = ()) -> None:
        self.passages = tuple(passages)
        # Every chord of every passage, seen from the root before it.
        self.steps: list[Row] = []
        # By the last chord's family: a step, the families that cue it, and what must have been played since the cue.
        self._ways: dict[int, list[tuple[int, set[int], list[tuple[int, int]]]]] = defaultdict(list)
        for passage in passages:
            kin = {index for index, family in enumerate(FAMILIES) if KINDS[family] == passage.cue_kind}
            played: list[tuple[int, int]] = []
            for before, chord in zip((passage.cue, *passage.chords), passage.chords, strict=False):
                for family in [played[-1][0] % FAMILY_COUNT] if played else kin:
                    self._ways[family].append((len(self.steps), kin, played))
                self.steps.append(encode_chord(chord, before.root.pitch_class))
                row = encode_chord(chord, passage.cue.root.pitch_class)
                played = [*played, (row[CHORD_CLASS], row[BASS])]
        self.moves = np.array([step[CHORD_CLASS] for step in self.steps], np.int64)
        self._reach = max((len(passage.chords) for passage in passages), default=0)

    def at(self, states: "HiddenStates") -> list[CuedChord]:
        """What the rule asks for at each position. A passage under way comes before the start of another."""
        cues: list[CuedChord] = []
        for position, end in enumerate((states.earlier.shape[1] - states.ahead).tolist() if self.steps else ()):
            heard = states.earlier[position, max(0, end - self._reach) : end, :LENGTH].tolist()
            last = heard[-1][CHORD_CLASS]
            found = []
            for step, kin, played in self._ways.get(last % FAMILY_COUNT, ()):
                if _just_played(heard, kin, played):
                    move, *details = self.steps[step]
                    chord = ((move + last - last % FAMILY_COUNT) % BOUNDARY, *details)
                    if list(chord) != heard[-1]:
                        found.append(CuedChord(position, step, len(played), chord))
            furthest = max((cue.played for cue in found), default=0)
            cues += (cue for cue in found if cue.played == furthest)
        return cues


def _just_played(heard: list[list[int]], kin: set[int], played: list[tuple[int, int]]) -> bool:
    if len(played) >= len(heard):
        return False
    cue, *since = heard[-len(played) - 1 :]
    root, family = divmod(cue[CHORD_CLASS], FAMILY_COUNT)
    return (
        cue[CHORD_CLASS] != BOUNDARY
        and family in kin
        and played == [((row[CHORD_CLASS] - root * FAMILY_COUNT) % BOUNDARY, row[BASS]) for row in since]
    )
