"""The guitarist, who plays the shapes of the chord books."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import cycle

from ..chords import Chord
from ..playing.guitar import TUNING, guitar_shape
from ..progression import BEAT_TOLERANCE
from ..voicing import bass_pitch
from .plan import EIGHTH, Harmony, Hit, Plan, Row, from_the_change, leads_into

_VELOCITY = (54, 60, 68)
_STRING_SECONDS = 0.011  # from one string to the next in a strum
_PICKING = (-3, -2, -1, -2)  # strings, counted from the top
_CHOP = 0.18  # beats
_LOW_STRINGS = range(TUNING[0], TUNING[0] + 12)
# Signs that sound the whole chord, or as much of it as names it.
_WHOLE = "dukt"

_shape = lru_cache(maxsize=8192)(guitar_shape)


def guitar(plan: Plan) -> Iterator[Row]:
    shape, string_beats = None, _STRING_SECONDS * plan.progression.tempo / 60
    pushed = None
    for (harmony, hits), following in zip(plan.hits("guitar"), [*plan.harmonies[1:], None], strict=False):
        if "guitar" not in harmony.playing:
            continue
        shape = _shape(harmony.chord, shape)
        strings = shape.pitches if shape else [pitch for pitch in harmony.voicing.pitches if pitch >= TUNING[0]]
        alone = not harmony.playing & {"chords", "pad"}
        if pushed is not None:
            hits = [(pushed, hits[0][0] if hits else harmony.end, "t", 0.9, harmony.level), *hits]
        elif not hits or alone or plan.groove.guitar_leads:
            hits = from_the_change(harmony, hits, "t" if any(hit[2] == "t" for hit in hits) else "d")
        # A pluck on the last eighth note belongs to the coming chord.
        pushes = following and hits[-1][2] == "t" and leads_into(hits, following, "guitar", EIGHTH + BEAT_TOLERANCE)
        pushed = hits.pop()[0] if pushes else None
        signs = [hit[2] for hit in hits]
        if alone and not set(signs) & set(_WHOLE) and signs.count("p") < 3:
            hits[0] = (*hits[0][:2], "d", *hits[0][3:])
        yield from _played(harmony, hits, strings, 3 * string_beats if harmony.final else string_beats)


def _played(harmony: Harmony, hits: Sequence[Hit], strings: Sequence[int], string_beats: float) -> list[Row]:
    if harmony.ceiling is not None:
        # The strings above the melody are left out, while the chord is still heard whole.
        under = [pitch for pitch in strings if pitch < harmony.ceiling]
        whole = harmony.playing & {"chords", "pad"} or {p % 12 for p in under} == {p % 12 for p in strings}
        strings = under if whole and len(under) >= 3 else strings
    top, power = strings[-4:], _power_chord(harmony.chord, 7)
    # Each sign's strings in the order struck, its touch, and whether they are struck in turn.
    strokes = {
        "d": (strings, 0, 1),
        "u": (top[::-1], -7, 0.8),
        "k": (top, 2, 0.4),
        "t": (top if "bass" in harmony.playing or len(strings) <= 4 else [strings[0], *top], 0, 0),
        "P": (power, 4, 0.5),
        "m": (power[:2], 0, 0),
        "s": (_power_chord(harmony.chord, 9)[:2], 6, 0.5),
    }
    rows: list[Row] = []
    picking = cycle(_PICKING)
    other_bass = next((place for place, pitch in enumerate(strings[:3]) if pitch - strings[0] == 7), 1)
    for number, (start, end, sign, weight, level) in enumerate(hits):
        velocity = _VELOCITY[level] + 16 * (weight - 0.6)
        if sign in strokes:
            pitches, touch, spread = strokes[sign]
            end = min(end, start + _CHOP) if sign == "k" else end
            gap = min(spread * string_beats, (end - start) / 12)
            rows += [(start + gap * place, end, pitch, velocity + touch) for place, pitch in enumerate(pitches)]
        else:
            place = next(picking) if sign == "p" else other_bass if sign == "l" and number else 0
            rows.append((start, min(harmony.end, start + 2), strings[place % len(strings)], velocity + 12))
    return rows


@lru_cache(maxsize=4096)
def _power_chord(chord: Chord, reach: int) -> tuple[int, ...]:
    """The bass note, its fifth or sixth, and its octave. Where the chord has neither, its nearest tone serves."""
    bass = bass_pitch(chord.bass_pitch_class, compass=_LOW_STRINGS)
    plain = not chord.bass and 7 in chord.intervals and 4 in chord.intervals and 8 not in chord.intervals
    steps = [
        step for step in range(3, 13) if (bass + step) % 12 in chord.pitch_classes or (plain and step == 9 == reach)
    ]
    return tuple(dict.fromkeys((bass, bass + min(steps, key=lambda step: abs(step - reach)), bass + 12)))
