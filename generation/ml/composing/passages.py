"""What is to be written, and what surrounds it in each take. Times are eighth notes, and roots count from the tonic."""

from typing import NamedTuple

import numpy as np

from generation.music.characters import Character

from ..encoding import CHORD_CLASS, END, LENGTH, Conditioning, Ints
from .writer import Mask

CHORDS_JUDGED_AFTER = 2


class Passage(NamedTuple):
    """The same bars of several takes."""

    start: int
    stop: int
    opening: int  # when its section begins, which phrases are counted from
    bar: int
    ending: str | None  # given when the take ends here
    opens_take: bool
    closes_section: bool
    pace: str  # one of pacing.PACES
    blues: bool
    character: Character  # the genre's
    chords_a_bar: float | None = None  # a style's habit

    @property
    def bars(self) -> int:
        return (self.stop - self.start) // self.bar


class Surroundings(NamedTuple):
    """One take's music around a passage. Each list of rows but `after` begins with a start row."""

    conditioning: Conditioning
    before: Ints
    after: Ints  # the fixed chords that follow
    lag: int = 0  # if set, the section is to repeat itself after so long
    guide: Ints | None = None  # what the section had here when it was last played
    old: Ints | None = None  # what is being replaced
    rivals: tuple[Ints, ...] = ()  # other sections, which this one should stand apart from
    # A style's habits: the chord to open on, and the two to close on.
    opens_with: Ints | None = None
    closes_with: Ints | None = None


class Candidate(NamedTuple):
    rows: Ints  # [chords, COLUMNS]
    styled: Mask  # [chords]
    taught: Mask  # [chords] those of a style's taught passage
    fit: float  # how well it leads to its last chord and to those that follow, as a log probability

    @property
    def timeline(self) -> Ints:
        """The class that sounds on each eighth note."""
        return np.repeat(self.rows[:, CHORD_CLASS], self.rows[:, LENGTH] + 1)


def sounding(rows: Ints) -> Ints:
    """[time, COLUMNS] the row that sounds on each eighth note, for rows that begin with a start row."""
    return np.repeat(rows[1:], np.diff(rows[:, END]), 0)


def timeline_of(rows: Ints, length: int) -> Ints:
    """The class that sounds on each eighth note, cut or repeated to this length."""
    return np.resize(sounding(rows)[:, CHORD_CLASS], length)
