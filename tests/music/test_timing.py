import pytest

from generation.music.playing.timing import KeyPress, TimedChange, is_clean, mark_change
from generation.music.symbols import parse_symbol

DM, G, C = [50, 53, 57, 60], [43, 53, 59, 62], [48, 52, 55, 59]
BEAT = 0.5


def marked(*strikes, chords="Dm7 G7 Cmaj7", beats=4, shift=0, tune=()):
    """A strike is (beat, pitches) or (beat, pitches, beats held)."""
    presses = [
        KeyPress(BEAT * at, BEAT * (at + (held[0] if held else 0.4)), pitch + shift)
        for at, pitches, *held in strikes
        for pitch in pitches
    ]
    around = (parse_symbol(symbol).transposed(shift) for symbol in chords.split())
    return mark_change(
        TimedChange(*around, beats * BEAT, BEAT, beats * BEAT), presses, [pitch + shift for pitch in tune]
    ).mark


CASES = {
    "on the beat": ("on time", (0, G)),
    "a little behind": ("on time", (0.15, G)),
    "struck again and again": ("on time", (-2, DM), (-1, DM), (0, G), (1, G), (2.5, G)),
    "pushed": ("on time", (-0.5, G, 2)),
    "pushed short, with swing": ("on time", (-0.33, G, 0.2)),
    "before a push into the next": ("on time", (0, G), (3.5, C, 2)),
    "bass, then chord": ("on time", (0, [43]), (1, [53, 59, 62])),
    "bass fifth, then chord": ("on time", (0, [43, 50]), (1, [53, 59])),
    "bass ahead, chord on the beat": ("on time", (-1, [43], 2), (0, [53, 59, 62])),
    "broken": ("on time", (0, [43]), (0.5, [50]), (1, [59]), (1.5, [65])),
    "a shell": ("on time", (0, [53, 59])),
    "rootless": ("on time", (0, [53, 57, 59, 64])),
    "legato": ("on time", (-4, DM, 4.3), (0, [43, 59, 65], 3)),
    "with common tones held": ("on time", (-4, [57, 60], 3.9), (-4, [50, 53], 8), (0, [55, 59], 4)),
    "then a passing chord": ("on time", (0, G), (3, [49, 54, 58, 61])),
    "reggae eighths": ("on time", (-1.5, DM), (-0.5, DM), (0.5, G), (1.5, G), (2.5, G)),
    "reggae on two and four": ("on time", (-3, DM), (-1, DM), (1.05, G), (3, G)),
    "the Charleston's second stroke": ("on time", (-2.5, DM), (1.5, G, 2)),
    "the same, swung, after a whole Charleston": ("on time", (-4, DM), (-2.33, DM), (1.67, G)),
    "a bossa's second bar": ("on time", (-4, DM), (-2.5, DM), (-1, DM), (1, G, 1.4), (2.5, G)),
    "quarter notes that miss the change": ("late", (-4, DM), (-3, DM), (-2, DM), (-1, DM), (1, G), (2, G), (3, G)),
    "eighths that miss the change": ("late", *((at / 2, DM if at < 0 else G) for at in range(-8, 8) if at)),
    "always behind, and held": ("late", (-3.5, DM, 3), (0.5, G, 3)),
    "syncopated, but between the eighths": ("late", (-2.5, DM), (1.25, G), (2.5, G)),
    "reggae that changes a stroke late": ("late", (-0.5, DM), (0.5, DM), (1.5, G), (2.5, G)),
    "a beat ahead": ("early", (-1, G, 3)),
    "a beat ahead, and again": ("early", (-1, G), (0, G)),
    "half a beat behind": ("late", (0.5, G)),
    "after the old chord once more": ("late", (0, DM), (1, G)),
    "the old chord throughout": ("wrong", (0, DM), (2, DM)),
    "another chord": ("wrong", (0, [43, 54, 59, 62])),
    "wrong, then put right": ("wrong", (0, [43, 54, 58, 62]), (1, G)),
    "never complete": ("wrong", (0, [43, 50])),
    "nothing": ("missed",),
    "the old chord held on": ("missed", (-4, DM, 8)),
    "only the next chord's push": ("missed", (3.5, C, 2)),
}


@pytest.mark.parametrize("case", CASES)
def test_comping_is_marked_fairly_in_any_key(case):
    mark, *strikes = CASES[case]
    assert {marked(*strikes, shift=shift) for shift in range(5)} == {mark}


def test_a_waltz_may_leave_its_first_beat_to_the_bass():
    assert marked((-2, DM), (-1, DM), (1, G), (2, G), beats=3) == "on time"


def test_the_band_has_a_slash_chords_bass_unless_the_player_plays_one():
    assert marked((0, [60, 64, 67]), chords="G C/E F") == "on time"
    assert marked((0, [36, 64, 67]), chords="G C/E F") == "wrong"


def test_the_tune_may_lie_on_top():
    assert [marked((0, [48, 52, 55, 65]), chords="G C F", tune=tune) for tune in ([77], [])] == ["on time", "wrong"]


def test_a_voicing_that_serves_both_chords_counts_only_if_it_sounds_at_the_change():
    shape, chords = [53, 57, 60, 64], "Fmaj7 Dm7 G7"
    assert [marked((-1, shape, held), chords=chords) for held in (3, 0.4)] == ["on time", "missed"]


def test_a_clean_chorus_has_no_wrong_chord_and_few_out_of_time():
    assert is_clean(["on time"] * 9 + ["late"]) and not is_clean(["on time"] * 3 + ["late"])
    assert not is_clean(["on time"] * 30 + ["missed"])
