"""Reading a stretch of a take's chords, and writing others over it."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence

from ..drafts import Draft, Slot
from ..progression import BEAT_TOLERANCE, Progression


def spans_over(music: Progression, start: float, end: float) -> Iterator[tuple[int, float, float]]:
    """The index of each span that sounds between two beats, and its start and end within them."""
    for index in range(bisect_right(music.starts, start + BEAT_TOLERANCE) - 1, len(music.spans)):
        if max(start, music.starts[index]) >= end - BEAT_TOLERANCE:
            return
        yield index, max(start, music.starts[index]), min(end, music.starts[index + 1])


def with_passages(draft: Draft, passages: Iterable[tuple[float, Sequence[Slot]]]) -> Draft:
    """Each passage, given in order with its first beat, replaces what lies under it. Chords that reach in are cut."""
    music, old = draft.progression, draft.slots()
    slots: list[Slot] = []
    done = 0.0
    for start, new in [*passages, (music.beats, ())]:
        slots += [old[index]._replace(beats=ends - begins) for index, begins, ends in spans_over(music, done, start)]
        slots += new
        done = start + sum(slot.beats for slot in new)
    return draft.with_slots(slots)
