"""The keyboard player's two hands and pedal, the arpeggio above them, and the pad."""

from collections.abc import Iterator, Sequence
from itertools import cycle

from ..progression import BEAT_TOLERANCE
from ..voicing import Hand, neighbour
from .bass import line_under
from .instruments import INSTRUMENTS
from .plan import EIGHTH, Harmony, Hit, Plan, Row, from_the_change, leads_into

CHORD, PUSH, SINGLE = "1", "a", "x"
_VELOCITY = (58, 68, 76)
_PAD_VELOCITY = (46, 52, 60)
_SHORT_ATTACK = 0.4
_LONGEST_TIE = 16  # beats

Pedalling = list[tuple[float, float]]


def right_hand(plan: Plan, full: bool, pedalling: Pedalling) -> Iterator[Row]:
    """Adds to `pedalling` each stretch for which the pedal is down. The notes last for as long as it holds them."""
    groove = plan.groove
    pedal = groove.pedal and not INSTRUMENTS[plan.instruments["chords"]].held
    moving = groove.token != "sustained" or groove.pedal
    pushed = None
    parts = list(plan.hits("backing" if "guitar" in plan.instruments else "chords"))
    for (harmony, hits), following in zip(parts, [*plan.harmonies[1:], None], strict=False):
        if "chords" not in harmony.playing:
            continue
        if not hits or not groove.bass_first:
            hits = from_the_change(harmony, hits, CHORD)
        if pushed is not None:
            hits[0] = (pushed, hits[0][1], CHORD, 1.0, hits[0][4])
        pushed = hits.pop()[0] if following and _pushes(hits, following) and not groove.bass_first else None
        hands = [harmony.voicing.upper]
        if moving and harmony.top_is_free and sum(hit[3] >= 0.9 for hit in hits) > 1:
            hands.append(neighbour(harmony.chord, hands[0], full))
        if pedal:
            hits = _pedalled(hits, pushed or harmony.end, pedalling)
        elif moving:
            hits = [_articulated(hit) for hit in hits]
        yield from _played(harmony, hits, hands, groove.figure, pedal)


def left_hand(plan: Plan, full: bool) -> Iterator[Row]:
    """The bass line, unless a bassist has it. Then, or to fill out a strong or rich chord, it holds a tenor note."""
    sustained = plan.groove.token == "sustained"
    for harmony, hits in plan.hits("bass", loudest=0 if plan.groove.pedal or sustained else 1):
        if "chords" not in harmony.playing:
            continue
        hits, alone = from_the_change(harmony, hits, "r"), "bass" not in harmony.playing
        if sustained:
            hits = _on_bar_lines(harmony, hits)
        if alone:
            root, under = harmony.voicing.bass, harmony.voicing.upper[0] - 3
            for (start, end, _, weight, level), pitch in zip(hits, line_under(plan, harmony, hits, root), strict=True):
                yield start, end, pitch if pitch <= max(root, under) else pitch - 12, _velocity(level, weight)
        wanted = (harmony.level == 2 or full) if alone else plan.groove.pedal or sustained
        if wanted and (tenor := _tenor(harmony, alone)):
            for start, end, _, weight, level in _on_bar_lines(harmony, hits):
                yield start, end, tenor, _velocity(level, weight) - 14


def arpeggio(plan: Plan) -> Iterator[Row]:
    """Above the right hand, carried on from the nearest note at each change. It gives way to a melody."""
    pitch, rising = 0, True
    for harmony, hits in plan.hits("sparkle"):
        crowded = harmony.playing & {"guitar", "pad"} and not plan.groove.sparkles
        if not hits or crowded or harmony.ceiling is not None or "chords" not in harmony.playing:
            continue
        top, tones = harmony.voicing.upper[-1], {pitch % 12 for pitch in harmony.voicing.upper}
        ladder = [pitch for pitch in range(top + 2, top + 16) if pitch % 12 in tones]
        for start, end, _, weight, level in hits:
            rising = pitch <= ladder[0] or (rising and pitch < ladder[-1])
            ahead = [step for step in ladder if (step > pitch if rising else step < pitch)]
            pitch = ahead[0 if rising else -1] if ahead else ladder[0]
            yield start, end, pitch, _velocity(level, weight) - 18


def pad(plan: Plan) -> Iterator[Row]:
    """Holds each chord, tying the notes that it shares with the last. High energy doubles the top an octave up."""
    sounding: dict[int, Row] = {}
    for harmony in plan.harmonies:
        pitches = list(harmony.voicing.upper) if "pad" in harmony.playing else []
        if pitches and harmony.level == 2 and harmony.ceiling is None:
            pitches.append(pitches[-1] + 12)
        velocity, before, sounding = _PAD_VELOCITY[harmony.level], sounding, {}
        for pitch in pitches:
            start, end, _, loudness = before.get(pitch, (0, -1, 0, 0))
            if end > harmony.start - BEAT_TOLERANCE and loudness == velocity and harmony.end - start <= _LONGEST_TIE:
                del before[pitch]
            else:
                start = harmony.start
            sounding[pitch] = (start, harmony.end, pitch, velocity)
        yield from before.values()
    yield from sounding.values()


def _pushes(hits: Sequence[Hit], following: Harmony) -> bool:
    """A chord struck closer than an eighth note to a change would stumble into it, so that is a push too."""
    sign = hits[-1][2]
    reach = EIGHTH + (BEAT_TOLERANCE if sign == PUSH else -BEAT_TOLERANCE)
    return sign != SINGLE and leads_into(hits, following, "chords", reach)


def _pedalled(hits: Sequence[Hit], lift: float, pedalling: Pedalling) -> list[Hit]:
    """The pedal is changed with the chord, and at each bar line."""
    held = []
    for place, (start, _, sign, weight, level) in reversed(list(enumerate(hits))):
        held.append((start, lift, sign, weight, level))
        if weight == 1 or place == 0:
            pedalling.append((start, lift))
            lift = start
    return held[::-1]


def _articulated(hit: Hit) -> Hit:
    """High energy clips the attacks between the bar lines."""
    start, end, sign, weight, level = hit
    return hit if level < 2 or weight > 0.8 else (start, min(end, start + _SHORT_ATTACK), sign, weight, level)


def _played(
    harmony: Harmony, hits: Sequence[Hit], hands: Sequence[Hand], figure: Sequence[int], pedal: bool
) -> list[Row]:
    """A long chord moves to its other hand position in every second bar, so that the top voice does not stand still."""
    rows: list[Row] = []
    turns, places = cycle(hands), cycle(figure)
    hand = next(turns)
    for number, (start, end, sign, weight, level) in enumerate(hits):
        if weight == 1 and number:
            hand = next(turns)
        velocity = _velocity(level, weight)
        if sign == SINGLE:
            ladder = [*hand, *(pitch + 12 for pitch in hand if harmony.ceiling is None and pitch + 12 > hand[-1])]
            place = next(places)
            pitch = ladder[place if place < len(ladder) else max(0, 2 * len(ladder) - 2 - place) % len(ladder)]
            rows.append((start, end if pedal else max(end, min(harmony.end, start + 1)), pitch, velocity - 4))
        else:
            rows += [(start, end, pitch, velocity - 5) for pitch in hand[:-1]]
            rows.append((start, end, hand[-1], velocity + (3 if harmony.ceiling is None else -5)))
    # A chord too short for its figure must still sound whole.
    if all(hit[2] == SINGLE for hit in hits):
        heard, velocity = {row[2] % 12 for row in rows}, _velocity(harmony.level, 0.2)
        rows += [(harmony.start, harmony.end, pitch, velocity) for pitch in hands[0] if pitch % 12 not in heard]
    return rows


def _on_bar_lines(harmony: Harmony, hits: Sequence[Hit]) -> list[Hit]:
    kept = [hits[0], *(hit for hit in hits[1:] if hit[3] == 1)]
    ends = [*(hit[0] for hit in kept[1:]), harmony.end]
    return [(start, end, "r", weight, level) for (start, _, _, weight, level), end in zip(kept, ends, strict=True)]


def _tenor(harmony: Harmony, alone: bool) -> int | None:
    """A chord tone that is high enough to be clear, and under the right hand. Beside a bassist, never the bass note."""
    bass, lowest = harmony.voicing.bass, harmony.voicing.upper[0]
    pitches = (bass + interval for interval in ((7, 10, 11, 12, 15, 16) if alone else (7, 10, 15, 16, 19, 3, 4)))
    return next((p for p in pitches if 47 <= p <= lowest - 3 and p % 12 in harmony.chord.pitch_classes), None)


def _velocity(level: int, weight: float) -> float:
    return _VELOCITY[level] + 18 * (weight - 0.6)
