"""The notes that lead into a section from the bar before it. They belong to that section, wherever it goes."""

import math
from collections.abc import Sequence

from .draft_bars import DraftBar
from .drafts import Slot
from .progression import BEAT_TOLERANCE, MelodyNote

# In beats: a rest or a note that is long enough to end a phrase.
_BREATH, _LONG_NOTE = 0.5 - BEAT_TOLERANCE, 2 - BEAT_TOLERANCE


def opens_with_pickup(bars: Sequence[DraftBar]) -> bool:
    return len(bars) > 1 and bars[0].beats < bars[1].beats - BEAT_TOLERANCE


def handed_on(bar: DraftBar, following: DraftBar, is_pickup: bool) -> tuple[DraftBar, DraftBar]:
    """The two bars, with the notes that lead from one into the other held by the second, at times before its start."""
    first = 0 if is_pickup else _start_of_lead_in(bar, following)
    early = (note._replace(start=note.start - bar.beats) for note in bar.melody[first:])
    return bar._replace(melody=bar.melody[:first]), following._replace(melody=(*early, *following.melody))


def handed_back(bar: DraftBar, following: DraftBar) -> tuple[DraftBar, DraftBar]:
    """Undoes `handed_on`, for any two bars. The first keeps all its own notes, and takes the early ones that follow."""
    free_from = bar.melody[-1].start + BEAT_TOLERANCE if bar.melody else -BEAT_TOLERANCE
    early = (note._replace(start=note.start + bar.beats) for note in following.melody if note.start < 0)
    own = tuple(note for note in following.melody if note.start >= 0)
    taken = (note for note in early if note.start > free_from)
    return bar._replace(melody=(*bar.melody, *taken)), following._replace(melody=own)


def pickup_for(bar: DraftBar) -> DraftBar | None:
    """An empty bar that is long enough for this one's early notes, if it has any."""
    if not bar.melody or bar.melody[0].start >= 0:
        return None
    return DraftBar((Slot(None, math.ceil(-2 * bar.melody[0].start - BEAT_TOLERANCE) / 2),), bar.key)


def _start_of_lead_in(bar: DraftBar, following: DraftBar) -> int:
    """The place of the first note after the bar's last breath, if the tune runs on from there over the bar line."""
    notes = bar.melody
    if not notes:
        return 0
    onward = [note._replace(start=note.start + bar.beats) for note in following.melody[:1]]
    tied_over = notes[-1].end > bar.beats + BEAT_TOLERANCE and notes[-1].start >= bar.beats - 1
    if tied_over or (onward and not _breathes(notes[-1], onward[0])):
        for place in reversed(range(len(notes))):
            if _breathes(notes[place - 1], notes[place]) if place else notes[0].start >= bar.beats / 4:
                return place
    return len(notes)


def _breathes(note: MelodyNote, following: MelodyNote) -> bool:
    return note.beats >= _LONG_NOTE or following.start - note.end >= _BREATH
