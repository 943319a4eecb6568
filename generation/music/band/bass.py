"""Bass lines: the groove's figure made of each chord's own tones, and a note that leads to the next chord."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from ..chords import Chord
from ..keys import Key
from ..progression import BEAT_TOLERANCE
from ..voicing import bass_pitch
from .plan import Harmony, Hit, Plan, Row, from_the_change

ROOTS = range(28, 42)
COMPASS = range(28, 56)
WALK, LEAD = "w", ">"
# The intervals that each sign may stand for, best first. A capital is the same note an octave down.
_INTERVALS = {"r": (0,), "o": (12,), "n": (2, 1), "t": (4, 3, 5, 2), "f": (7, 6, 8), "s": (9, 10, 8), "v": (10, 11)}
# Two bars of each walk. It is cut short where the chord is, and its last note gives way to one that leads on.
_WALKS = ("rtfsovft", "rVFTFVrt", "rntfofts", "rftrFVrt", "rVSFTFrn", "rfoftntf")
_HIGHEST_OPENING = 50
_LEADING_BEATS = 1.5


def bass(plan: Plan) -> Iterator[Row]:
    pitch, before = None, None
    parts = list(plan.hits("bass"))
    for (harmony, hits), following in zip(parts, [*plan.harmonies[1:], None], strict=False):
        if "bass" not in harmony.playing:
            continue
        hits = from_the_change(harmony, hits, "r")
        root = bass_pitch(harmony.chord.bass_pitch_class, pitch, ROOTS)
        pitches = line_under(plan, harmony, hits, root, following, going_on=harmony.chord == before)
        # A line that ends on its own chord has not moved the hand.
        pitch, before = root if following and following.chord == harmony.chord else pitches[-1], harmony.chord
        for (start, end, _, weight, level), played in zip(hits, pitches, strict=True):
            yield (
                start,
                end if harmony.final else end - min(0.06, (end - start) / 8),
                played,
                74 + 5 * level + 16 * weight,
            )


def line_under(
    plan: Plan,
    harmony: Harmony,
    hits: Sequence[Hit],
    root: int,
    following: Harmony | None = None,
    going_on: bool = False,
) -> tuple[int, ...]:
    """A pitch for each hit. The first is the chord's bass note, unless the same chord is `going_on`."""
    near = following and following.start - hits[-1][0] < _LEADING_BEATS + BEAT_TOLERANCE
    goal = following.chord.bass_pitch_class if following and near else None
    signs, key = "".join([hit[2] for hit in hits]), plan.progression.key_at(harmony.start)
    if harmony.final or not going_on or signs[0] in (WALK, LEAD):
        # A figure that falls from the top falls from the octave.
        signs = ("o" if signs.startswith(("vs", "oos")) and root + 12 <= _HIGHEST_OPENING else "r") + signs[1:]
    bar = plan.bar_at(harmony.start)
    turn = (bar + plan.cues[bar].variation) % len(_WALKS) if WALK in signs else 0
    return _line(harmony.chord, key, signs, root, goal, plan.groove.chromatic, turn)


@lru_cache(maxsize=16384)
def _line(
    chord: Chord, key: Key | None, signs: str, root: int, goal: int | None, chromatic: bool, turn: int
) -> tuple[int, ...]:
    tones = _tones(chord, key)

    def line(walk: str) -> list[int]:
        pitches: list[int] = []
        steps = 1
        for place, sign in enumerate(signs):
            if sign in (WALK, LEAD) and goal is not None and place == len(signs) - 1:
                pitches.append(_leading(chord, key, pitches[-1], bass_pitch(goal, pitches[-1], ROOTS), chromatic))
                continue
            if sign == WALK:
                sign, steps = walk[steps % len(walk)], steps + 1
            elif sign == LEAD:
                sign = "t" if pitches[-1] == root + tones["f"] else "f"
            elif sign == "r" and WALK in signs and pitches:  # a skip: the last note again
                pitches.append(pitches[-1])
                continue
            pitch = root + (tones["f"] - 12 if sign == "l" else tones[sign.lower()] - 12 * sign.isupper())
            pitches.append(pitch + 12 if pitch < COMPASS.start else pitch)
        return pitches

    def awkwardness(pitches: list[int]) -> float:
        steps = [abs(after - before) for before, after in pairwise(pitches)]
        far = goal is not None and (pitches[-1] - goal) % 12 not in (1, 2, 10, 11)
        early = len(pitches) > 2 and pitches[-2] % 12 == goal
        return (
            3 * far
            + 2 * early
            + sum(4 * (step == 0) + 3 * (step > 7) for step in steps)
            + 2 * (bool(steps) and steps[-1] > 4)
        )

    walks = _WALKS[turn:] + _WALKS[:turn] if WALK in signs else _WALKS[:1]
    best = min(map(line, walks), key=awkwardness)
    return tuple(best)


@lru_cache(maxsize=4096)
def _tones(chord: Chord, key: Key | None) -> dict[str, int]:
    """Semitones above the bass. Over a slash, each sign is the chord tone nearest to its usual interval."""
    if chord.bass:
        above = [step for step in range(2, 13) if (chord.bass_pitch_class + step) % 12 in chord.pitch_classes]
        nearest = {sign: min(above, key=lambda step: abs(step - usual[0])) for sign, usual in _INTERVALS.items()}
        return nearest | {"r": 0}
    root, own = chord.root.pitch_class, chord.intervals | {0, 12}
    passing = {step for step in (2, 9, 10, 11) if _may_pass(chord, key, (root + step) % 12, False)}
    if 4 in own and 7 in own and not own & {1, 3, 8}:
        passing.add(9)
    fifth = next((step for step in _INTERVALS["f"] if step in own), 12)
    third = next((step for step in _INTERVALS["t"] if step in own), fifth)
    otherwise = {"n": third, "t": third, "f": fifth, "s": fifth, "v": 12}
    tones = {}
    for sign, steps in _INTERVALS.items():
        # A seventh that is not in the chord would change its name, if the bass leant on it.
        usable = [step for step in steps if step in own] + [step for step in steps if step in passing and step < 10]
        tones[sign] = (steps[0] if steps[0] in usable else usable[0]) if usable else otherwise[sign]
    if tones["v"] == 12 and 9 in passing:
        tones["v"] = 9
    return tones


def _leading(chord: Chord, key: Key | None, pitch: int, goal: int, chromatic: bool) -> int:
    """A step from the goal, if one agrees with the chord that is still sounding, or else its fifth or a chord tone."""

    def cost(note: int) -> float:
        step = abs(note - goal)
        closeness = {1: 0, 2: 0.7 if chromatic else 0, 5: 2, 7: 2, 0: 8}.get(step, 3 + step / 4)
        return closeness + 0.25 * abs(note - pitch) + 6 * (note == pitch) + 3 * (abs(note - pitch) > 7)

    near = (note for note in range(goal - 7, goal + 8) if note in COMPASS)
    stepwise = chord.bass_pitch_class != goal % 12
    fitting = [
        note
        for note in near
        if note % 12 in chord.pitch_classes
        or (
            stepwise and abs(note - goal) <= 2 and _may_pass(chord, key, note % 12, chromatic and abs(note - goal) == 1)
        )
    ]
    return min(fitting, key=cost, default=pitch)


def _may_pass(chord: Chord, key: Key | None, pitch_class: int, chromatic: bool) -> bool:
    """Not a third that the chord lacks, nor a semitone under one of its colours, as E is under the F of C9sus4."""
    interval = (pitch_class - chord.root.pitch_class) % 12
    if interval in (3, 4) or (interval + 1) % 12 in chord.intervals - {0, 7}:
        return False
    if chromatic:
        return True
    altered = (interval, interval - 1) in ((2, 1), (9, 8), (11, 10), (7, 6)) and interval - 1 in chord.intervals
    return not altered and (pitch_class in key.pitch_classes if key else interval == 2)
