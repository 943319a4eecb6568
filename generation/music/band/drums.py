"""The drummer: the groove, fills that lead into a section, a crash that opens it, and the last hit."""

from collections.abc import Iterator
from functools import lru_cache

from ..grooves import RELEASE, STEP, BarShape, Groove, is_compound, steps_of
from ..progression import BEAT_TOLERANCE
from .form import LONG_FILL, PHRASE_BARS
from .plan import Plan, Row

# General MIDI key and velocity.
DRUMS = {
    "kick": (36, 96),
    "rim": (37, 84),
    "snare": (38, 94),
    "clap": (39, 78),
    "hat": (42, 76),
    "pedal": (44, 68),
    "open": (46, 64),
    "ride": (51, 80),
    "tambourine": (54, 62),
    "shaker": (70, 58),
}
CRASH = 49
GHOST, ROLL = "g", "="
# Short and long fills, which end at the bar line: snare, rim, kick, and high, middle and low toms.
FILLS = {
    "straight": (("s.ss", "ssml", "s.hl"), ("s.ss hhml", "ssss hmll", "s.hh m.ll")),
    "slow": (("..ml", "s.ml"), ("h.hh m.ml", "s..s hmll")),
    "light": (("r.r.", "..l."), ("r.r. m.l.", "..h. m.l.")),
    "swung": (("sss.", "s.k.", "hml."), ("sss. hml.", "s.s. ssk.", "ksh. mls.")),
    "train": (("ssss", "s.ss"), ("s.ss s.ss", "ssss s.s.")),
    "drop": (("....", "..ss"), ("s... ....", "s... s.ss")),
}
FILL_KEYS = {"s": 38, "r": 37, "k": 36, "h": 48, "m": 45, "l": 43}
_STROKE = STEP / 2


def drums(plan: Plan) -> Iterator[Row]:
    lines, beats = plan.progression.bar_lines, plan.progression.beats
    ending = plan.groove_end < beats
    last = plan.bar_at(plan.groove_end) if ending else len(plan.cues)
    for bar, (line, cue) in enumerate(zip(lines[: last + 1], plan.cues, strict=False)):
        playing = "drums" in plan.playing[bar]
        entering = bar > 0 and playing and "drums" not in plan.playing[bar - 1]
        next_playing = "drums" in plan.playing[min(bar + 1, len(plan.cues) - 1)]
        fill = cue.fill or (LONG_FILL if bar == last - 1 and lines[last] == plan.groove_end and cue.level else 0)
        # A crash would be out of place in a quiet passage.
        crash = cue.level > 0 and (cue.opens or entering or (cue.level == 2 and cue.turn % PHRASE_BARS == 0))
        strokes = _bar(plan.groove, cue.shape, cue.level, cue.variation, cue.turn % 4, fill, bar // 4 % 6, crash)
        if playing or (fill and next_playing):
            begins, ends = 0 if playing else cue.shape.length - 1, plan.groove_end - line - BEAT_TOLERANCE
            for time, key, velocity in strokes:
                if begins <= time < ends:
                    yield line + time, min(beats, line + time + _STROKE), key, velocity
    if ending:
        for key, velocity in (DRUMS["kick"], (CRASH, 62 + 8 * plan.cues[last].level)):
            yield plan.groove_end, min(beats, plan.groove_end + _STROKE), key, velocity


@lru_cache(maxsize=4096)
def _bar(
    groove: Groove, shape: BarShape, level: int, variation: int, turn: int, fill: int, choice: int, crash: bool
) -> tuple[tuple[float, int, float], ...]:
    """Strokes as (beat in the bar, key, velocity). The hands leave the groove for a fill or a crash."""
    loudness = 0.8 + 0.1 * level
    filled = list(_fill(groove, shape, fill, choice)) if fill else []
    until = filled[0][0] - BEAT_TOLERANCE if filled else shape.length
    strokes = [(time, FILL_KEYS[sign], loudness * velocity) for time, sign, velocity in filled if sign != RELEASE]
    if crash:
        strokes.append((0, CRASH, 58 + 10 * level))
    for part, (key, velocity) in DRUMS.items():
        for time, sign, weight in steps_of(groove, part, shape, level, variation, turn):
            replaced = time >= until or (crash and time == 0 and part in ("hat", "open", "ride"))
            if sign == RELEASE or replaced:
                continue
            accent = 0.5 if sign == GHOST else 0.65 + 0.4 * weight if part not in ("snare", "clap") else 0.95
            strokes += [(time + _STROKE * n, key, loudness * velocity * accent) for n in range(1 + (sign == ROLL))]
    return tuple(strokes)


def _fill(groove: Groove, shape: BarShape, size: int, choice: int) -> Iterator[tuple[float, str, float]]:
    """It grows louder, and takes at most half the bar."""
    compound = is_compound(shape.meter)
    fills = FILLS["straight" if compound and groove.fills == "swung" else groove.fills][size - 1]
    steps = round(shape.length / STEP)
    room = 6 if compound else 8 if steps >= 16 else 4
    signs = fills[choice % len(fills)].replace(" ", "")[-room:] if steps > room else ""
    for place, sign in enumerate(signs):
        beat = (steps - len(signs) + place) * STEP
        yield beat if compound else groove.swung(beat), sign, 74 + 22 * place / len(signs) + 6 * (place % 2 == 0)
