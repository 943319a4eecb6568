"""What a song's form asks of the band in each bar: how hard to play, who rests, and where the fills go."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from ..grooves import BarShape
from ..progression import BEAT_TOLERANCE, Progression, Section
from ..prompts import LEVELS, role_of

PHRASE_BARS = 8
NO_FILL, SHORT_FILL, LONG_FILL = range(3)
# The accompanist who is not leading: the guitar in pop, and the keys in a bossa nova.
SECOND = "second"
# The band's touch at the music's highest energy, and one and two steps below it. The parts that join at a chorus are
# soft ones, so it is heard as louder only if everyone has held something back.
_TOUCH_BELOW_THE_PEAK = (1.06, 0.86, 0.82)
# A chorus is at the top level in a medium song already, so a song of high energy is played harder throughout.
_HIGH_SONGS_TOUCH = 1.1


class _Role(NamedTuple):
    """`levels` is its energy in a song of low, medium and high energy. Parts rest in its first or second half."""

    levels: tuple[int, int, int] = (0, 1, 2)
    variation: int = 0
    resting: tuple[str, str] = ("", "")


_ROLES = {
    "intro": _Role((0, 0, 1), 1, (f"bass drums {SECOND}", SECOND)),
    "verse": _Role((0, 1, 1), 0, ("pad", "pad")),
    "pre-chorus": _Role((0, 1, 2), 2),
    "chorus": _Role((1, 2, 2), 1),
    "bridge": _Role((0, 1, 2), 2, (SECOND, "")),
    "solo": _Role((1, 2, 2), 0, ("pad", "")),
    "interlude": _Role((0, 1, 1), 1, ("pad", "pad")),
    "outro": _Role((0, 1, 2), 1, ("", SECOND)),
    "a": _Role(),
    "b": _Role(variation=1),
    "c": _Role(variation=2),
}
_FIRST_VERSE = _ROLES["verse"]._replace(resting=(f"pad {SECOND}", "pad"))
_role_of = lru_cache(maxsize=1024)(role_of)


class Cue(NamedTuple):
    """`turn` counts the bars since the section began, and `opens` marks the first, unless it starts the song."""

    shape: BarShape
    level: int
    variation: int
    turn: int
    resting: str
    opens: bool
    fill: int


def section_energies(progression: Progression, energy: str) -> list[str]:
    """Each bar's energy, by what its section's name makes of the song's."""
    level = LEVELS.index(energy)
    roles = {section: _ROLES.get(_role_of(section.name) or "", _Role()) for section in progression.sections}
    return [LEVELS[roles[section].levels[level]] if section else energy for section in _sections(progression)]


def cues(progression: Progression, energies: Sequence[str], variation: int) -> list[Cue]:
    levels, lines, meter = [LEVELS.index(energy) for energy in energies], progression.bar_lines, progression.meter
    pickup = len(levels) > 1 and lines[1] < meter.quarters - BEAT_TOLERANCE
    cued = []
    for role, bars in _passages(progression):
        first = bars.start + (pickup and bars.start == 0)
        for bar in bars:
            turn, last = bar - first, bar == len(levels) - 1
            length = round(lines[bar + 1] - lines[bar], 4)
            lifts = not last and levels[bar + 1] > levels[bar]
            if turn < 0:
                fill = NO_FILL
            elif lifts or (bar == bars[-1] and not last):
                fill = LONG_FILL if levels[bar + 1] >= levels[bar] else SHORT_FILL
            else:
                phrase = PHRASE_BARS if len(bars) % 12 or len(bars) % PHRASE_BARS == 0 else 12
                fill = SHORT_FILL if levels[bar] and (turn + 1) % (4 if levels[bar] == 2 else phrase) == 0 else NO_FILL
            opens = (turn == 0 and bars.start > 0) or (bar > 0 and levels[bar] > levels[bar - 1])
            # Music with no sections still changes its patterns now and then.
            turned = role.variation if role else max(0, turn) // (2 * PHRASE_BARS)
            resting = role.resting[2 * turn >= len(bars) or len(bars) < 2] if role else ""
            shape = BarShape(meter, length, meter.quarters - length if turn < 0 else 0)
            cued.append(Cue(shape, levels[bar], variation + turned, turn, resting, opens, fill))
    return cued


def dynamics(cued: Sequence[Cue], energy: str) -> list[float]:
    """What each bar's velocities are multiplied by. Music that has one energy throughout is left as it is."""
    levels = {cue.level for cue in cued}
    song = _HIGH_SONGS_TOUCH if energy == LEVELS[-1] else 1.0
    return [song * _TOUCH_BELOW_THE_PEAK[max(levels) - cue.level] if len(levels) > 1 else 1.0 for cue in cued]


def _sections(progression: Progression) -> list[Section | None]:
    if not progression.sections:
        return [None] * (len(progression.bar_lines) - 1)
    return [progression.section_at(line) for line in progression.bar_lines[:-1]]


def _passages(progression: Progression) -> Iterator[tuple[_Role | None, range]]:
    """A section whose name says nothing still gets patterns of its own, and the same when it returns."""
    start, verses = 0, 0
    unknown: dict[str, _Role] = {}
    for section, run in groupby(_sections(progression)):
        bars = range(start, start := start + len(list(run)))
        name = section and _role_of(section.name)
        verses += name == "verse"
        if not section:
            yield None, bars
        elif not name:
            yield unknown.setdefault(section.name, _Role(variation=len(unknown))), bars
        else:
            yield _FIRST_VERSE if name == "verse" and verses == 1 else _ROLES[name], bars
