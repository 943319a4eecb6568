"""Whether a change was made in time, by someone comping with a band. Times are seconds from the change."""

from collections.abc import Collection, Iterator, Sequence
from typing import Literal, NamedTuple

from generation.music.chords import Chord
from generation.music.playing.judging import BASS_CEILING, Verdict, judge

Mark = Literal["on time", "early", "late", "wrong", "missed"]
ON_TIME: Mark = "on time"

# In beats. A chord may be pushed by an eighth note. One that comes further ahead than `_EARLIEST` is not this change.
_PUSH, _EARLIEST = 0.5, 1.5
_LEEWAY_BEATS, _LEAST_LEEWAY, _MOST_LEEWAY = 0.2, 0.07, 0.15
_ROLL = 0.06  # Notes closer than this are one strike.
_OVERLAP = 0.26  # A key that rises this soon after a strike was only being left.
_CLEAN_SHARE = 0.9
_STRAIGHT, _SWUNG = 1 / 2, 2 / 3  # Where in a beat its second eighth note may fall.


class KeyPress(NamedTuple):
    start: float
    end: float
    pitch: int


class TimedChange(NamedTuple):
    before: Chord | None
    chord: Chord
    after: Chord | None
    length: float
    beat: float
    bar: float


class Marked(NamedTuple):
    mark: Mark
    offset: float | None = None  # when the chord arrived
    fault: Verdict | None = None


class _Strike(NamedTuple):
    time: float
    end: float
    pitches: frozenset[int]  # with the keys that stay down


def mark_change(change: TimedChange, presses: Sequence[KeyPress], tune: Collection[int] = ()) -> Marked:
    """The first fair voicing counts, from its first note, unless a wrong chord came before it.

    So a bass note or a broken chord may open it, and it may be struck again or followed by passing chords. Stray
    single notes, and the `tune`'s pitches on top of a chord, are no fault. Nor is a rhythm that rests on the change.
    """
    before, chord, after, length, beat, _ = change
    leeway = min(_MOST_LEEWAY, max(_LEAST_LEEWAY, _LEEWAY_BEATS * beat))
    push = _PUSH * beat + leeway / 2
    strikes = [
        strike._replace(pitches=_without_tune(chord, strike.pitches, tune))
        for strike in _strikes(presses)
        if strike.time < length - leeway
    ]
    own = [strike for strike in strikes if strike.time >= -leeway]
    ahead = [strike for strike in strikes if strike.time < -leeway]
    # A strike that is also the chord before is only that chord, unless it is held over the change.
    for time, _, pitches in ahead[:-1]:
        if -_EARLIEST * beat <= time < -push and _is(chord, pitches) and not _is(before, pitches):
            return Marked("early", time)
    gathered: frozenset[int] = frozenset()
    begun: list[float] = []
    if ahead:
        last = ahead[-1]
        held, pushed = last.end > leeway, last.time >= -push
        fair, stale = _is(chord, last.pitches), _is(before, last.pitches)
        if fair and not stale and not pushed and (held or last.time >= -_EARLIEST * beat):
            return Marked("early", last.time)
        if fair and (held or (pushed and not stale)) and not (stale and own and own[0].time <= leeway):
            return Marked(ON_TIME, last.time if pushed else 0.0)
        if (held or pushed) and not stale and _opens(chord, last.pitches) and last.time >= -_EARLIEST * beat:
            gathered, begun = last.pitches, [max(last.time, -push)]
    fault = None
    for strike in own:
        time, _, pitches = strike
        if _is(chord, pitches) or _is(chord, gathered | pitches):
            arrival = min([*begun, time], key=abs)
            arrival = begun[0] if begun and arrival > leeway else arrival
            meant = strike is own[0] and _in_rhythm(change, strike, strikes, leeway)
            return Marked(ON_TIME if arrival <= leeway or meant else "late", arrival)
        if time >= length - min(_EARLIEST * beat, 0.7 * length) and _is(after, pitches):
            break
        if _opens(chord, pitches):
            gathered |= pitches
            begun.append(time)
            fault = _verdict(chord, gathered)
        elif _kinds(pitches) > 1:
            fault = _verdict(chord, pitches)
            # Whoever strikes the chord before once too often, and then finds this one, is only late.
            if not _is(before, pitches):
                break
            gathered, begun = frozenset(), []
    return Marked("wrong", fault=fault) if fault else Marked("missed")


def _in_rhythm(change: TimedChange, first: _Strike, strikes: Sequence[_Strike], leeway: float) -> bool:
    """Whether a first stroke after the change is comping, as in reggae, a bossa or a waltz, and not a hesitation.

    It has to fall squarely on an eighth note of the first two beats, and the player's other strokes must bear it out.
    """
    at, bar, slack = first.time / change.beat, change.bar / change.beat, leeway / change.beat / 2
    others = [strike.time / change.beat for strike in strikes if strike is not first and _kinds(strike.pitches) > 1]

    def off_beat(beats: float) -> bool:
        return _STRAIGHT - slack <= beats % 1 <= _SWUNG + slack

    def struck(beats: float) -> bool:
        return any(abs(other - beats) <= 2 * slack for other in others)

    again = any(other > at for other in others)
    # Whoever is only behind holds the chord once they have found it.
    sat_on = at <= 1 + slack and first.end - first.time > change.beat and not again
    if at >= 2 or sat_on or not (off_beat(at) or abs(at - 1) <= slack):
        return False
    syncopated = any(off_beat(other) and not struck(other // 1) for other in others if other > -bar)
    as_in_the_last_bar = struck(at - bar) and not struck(-bar)
    nothing_to_go_by = change.before is None and (again or off_beat(at))
    return syncopated or as_in_the_last_bar or nothing_to_go_by


def is_clean(marks: Sequence[Mark]) -> bool:
    """None wrong or missed, and nine in ten on time."""
    found = {"wrong", "missed"}.isdisjoint(marks)
    return bool(marks) and found and marks.count(ON_TIME) >= _CLEAN_SHARE * len(marks)


def _strikes(presses: Sequence[KeyPress]) -> Iterator[_Strike]:
    groups: list[list[KeyPress]] = []
    for press in sorted(presses):
        if groups and press.start - groups[-1][-1].start <= _ROLL and press.start - groups[-1][0].start <= _OVERLAP:
            groups[-1].append(press)
        else:
            groups.append([press])
    for group in groups:
        start, end = group[0].start, max(press.end for press in group)
        stays = min(end - _ROLL / 2, start + _OVERLAP)
        kept = [press for press in presses if press.start < start < press.end and press.end >= stays]
        yield _Strike(start, end, frozenset(press.pitch for press in group + kept))


def _kinds(pitches: Collection[int]) -> int:
    return len({pitch % 12 for pitch in pitches})


def _without_tune(chord: Chord, pitches: frozenset[int], tune: Collection[int]) -> frozenset[int]:
    top = max(pitches)
    sung = len(pitches) > 1 and any((top - pitch) % 12 == 0 for pitch in tune)
    return pitches - {top} if sung and top % 12 not in chord.pitch_classes else pitches


def _verdict(chord: Chord, pitches: frozenset[int]) -> Verdict:
    """A player who stays out of the bass leaves a slash chord's bass to the band."""
    left_to_the_band = chord.bass and min(pitches) >= BASS_CEILING
    return judge(chord, pitches | {chord.bass_pitch_class} if left_to_the_band else pitches)


def _is(chord: Chord | None, pitches: frozenset[int]) -> bool:
    return chord is not None and _kinds(pitches) > 1 and _verdict(chord, pitches).right


def _opens(chord: Chord, pitches: frozenset[int]) -> bool:
    """Some of the chord's own tones, to which more may be added."""
    return all(pitch % 12 in chord.pitch_classes for pitch in pitches)
