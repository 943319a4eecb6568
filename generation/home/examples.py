"""The two pieces that the home page plays. They were written for it."""

from dataclasses import replace
from itertools import accumulate

from generation.music.arrangement import Arrangement, default_band
from generation.music.charts import read_chart
from generation.music.keys import Key
from generation.music.progression import MelodyNote, Progression

_POP = """
Verse:
| G | Bm7 | Em7 | Cadd9 Dsus4 |
Chorus:
| C D | Bm7 Em7 | Am7 Cm6 | G |
"""
# A line for each bar, of (MIDI pitch, eighths). 0 is a rest.
_POP_TUNE = (
    *((0, 1), (71, 1), (71, 1), (69, 1), (71, 2), (74, 2)),
    *((69, 3), (66, 1), (69, 4)),
    *((0, 1), (67, 1), (67, 1), (66, 1), (67, 2), (71, 2)),
    *((64, 3), (67, 1), (69, 2), (71, 1), (74, 1)),
    *((76, 3), (76, 1), (74, 2), (69, 2)),
    *((74, 3), (74, 1), (71, 2), (67, 2)),
    *((72, 2), (71, 1), (72, 1), (75, 2), (69, 2)),
    (67, 8),
)
_JAZZ = "| Ebmaj7 | Gm7 C7b9 | Fm9 | Abm7 Db9 | Gm7 Cm9 | Am7b5 Ab7#11 | Fm9 Bb13 | Eb6/9 |"
BACKDOOR = (4, 5)


def pop_song() -> tuple[Progression, Arrangement]:
    starts = accumulate((eighths for _, eighths in _POP_TUNE), initial=0)
    notes = zip(starts, _POP_TUNE, strict=False)
    melody = tuple(MelodyNote(start / 2, eighths / 2, pitch) for start, (pitch, eighths) in notes if pitch)
    song = replace(read_chart(_POP, Key.parse("G major")), tempo=96, melody=melody)
    return song, replace(default_band("pop"), final_hold=True)


def jazz_tune() -> tuple[Progression, Arrangement]:
    tune = replace(read_chart(_JAZZ, Key.parse("Eb major")), tempo=126)
    return tune, replace(default_band("jazz"), final_hold=True)
