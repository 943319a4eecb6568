from datetime import date, timedelta
from random import Random

import pytest

from generation.music.charts import read_chart
from generation.music.errors import MusicError
from generation.music.keys import KEYS, Key
from generation.music.playing.guitar import guitar_shape
from generation.music.playing.guitar_forms import MOVABLE, OPEN
from generation.music.playing.hearing import Ear
from generation.music.playing.judging import explain, judge
from generation.music.playing.naming import name_notes
from generation.music.playing.reasons import reasons
from generation.music.qualities import QUALITIES
from generation.music.symbols import parse_symbol
from generation.music.voicing import voice_chord
from generation.practice.coach import ORDERS, Coach, Exercise, Hint, Tally, tallied

C_MAJOR = Key.parse("C major")
TODAY = date(2027, 1, 4)


def chords(text):
    return read_chart(text).chords


@pytest.mark.parametrize(
    ("pitches", "symbol"),
    [
        ([60, 64, 67], "C"),
        ([52, 57, 60], "Am/E"),
        ([47, 62, 67], "G/B"),
        ([43, 53, 59], "G7"),
        ([38, 53, 60], "Dm7"),
        ([36, 52, 58, 62], "C9"),
        ([41, 55, 59, 62], "G7/F"),
        ([47, 57, 62, 65], "Bm7b5"),
    ],
)
def test_played_notes_are_named_alike_in_every_key(pitches, symbol):
    for shift in range(-4, 1):
        named = name_notes([pitch + shift for pitch in pitches])[0].chord
        assert named.sounds_like(parse_symbol(symbol).transposed(shift))


def test_context_tells_a_rootless_ninth_from_the_chord_that_it_looks_like():
    f_a_c_e, ninth = [53, 57, 60, 64], parse_symbol("Dm9")
    alone = name_notes(f_a_c_e)
    _, heard = Ear.after(chords("A7")).hear(
        f_a_c_e, lambda options: [0.6 * each.sounds_like(ninth) for each in options]
    )
    assert alone[0].chord == parse_symbol("Fmaj7") and ninth in [reading.chord for reading in alone]
    assert heard.readings[0] == (ninth, True)


@pytest.mark.parametrize(("pitches", "cause"), [([48, 60], "at least two"), (range(60, 70), "at most 8")])
def test_what_is_no_chord_is_refused(pitches, cause):
    with pytest.raises(MusicError, match=cause):
        name_notes(pitches)


def test_any_handful_of_notes_has_a_reading_that_holds_them():
    rng = Random(0)
    for _ in range(300):
        pitches = [36 + 12 * rng.randrange(4) + note for note in rng.sample(range(12), rng.randint(2, 8))]
        for chord, _ in name_notes(pitches):
            assert {pitch % 12 for pitch in pitches} <= chord.pitch_classes


@pytest.mark.parametrize(
    ("symbol", "pitches", "words"),
    [
        ("G7", [43, 53, 59], "Right."),
        ("G7", [53, 57, 59, 64], "Right, rootless."),
        ("G7b9", [59, 62, 65, 68], "Right, rootless."),
        ("G7alt", [43, 53, 59, 63], "Right."),
        ("Cmaj7", [52, 55, 57, 62], "Right, rootless."),
        ("Cmaj7", [57, 60, 64], "Missing B."),
        ("C", [55, 60, 64], "Right."),
        ("G7b9", [55, 59, 65, 69], "Missing Ab. Extra A."),
        ("Dm7b5", [50, 53, 57, 60], "Missing Ab. Extra A."),
        ("C", [60, 64, 67, 70], "Extra Bb."),
        ("C/E", [48, 64, 67], "Put E in the bass."),
        ("G7", [37, 53, 56, 59], "Put G in the bass."),
    ],
)
def test_fair_voicings_are_right_and_others_are_told_why(symbol, pitches, words):
    assert explain(judge(parse_symbol(symbol), pitches), C_MAJOR) == words


@pytest.mark.parametrize("quality", QUALITIES, ids=lambda quality: quality.symbol or "major")
def test_the_voicings_that_are_shown_would_be_judged_right(quality):
    for root in ("C", "F#", "Bb"):
        chord = parse_symbol(root + quality.symbol)
        assert judge(chord, voice_chord(chord).pitches).right
        if shape := guitar_shape(chord):
            stopped = [fret for fret in shape.frets if fret] or [0]
            assert judge(chord, shape.pitches).right and max(stopped) - min(stopped) < 4
            assert len([fret for fret in stopped if fret != shape.barre]) <= 4 - (shape.barre is not None)


@pytest.mark.parametrize("symbol", OPEN | MOVABLE)
def test_every_shape_of_the_book_is_its_chord_in_any_key(symbol):
    for shift in range(12 if symbol in MOVABLE else 1):
        chord = parse_symbol(symbol).transposed(shift)
        shape = guitar_shape(chord)
        assert judge(chord, shape.pitches).right and min(shape.pitches) % 12 == chord.bass_pitch_class


@pytest.mark.parametrize(
    ("symbol", "frets"),
    [("C", "x32010"), ("Gm7", "353333"), ("F", "133211"), ("Bb", "x13331"), ("C#m", "x46654"), ("Eb9", "x6566x")],
)
def test_chords_get_the_shapes_that_guitarists_use(symbol, frets):
    assert "".join("x" if fret is None else str(fret) for fret in guitar_shape(parse_symbol(symbol)).frets) == frets


@pytest.mark.parametrize(
    ("played", "words"),
    [
        ("F G7 C", "resolves the dominant"),
        ("Dm7 G7 Cmaj7", "completes the ii–V–I"),
        ("G7 Am", "deceptive cadence"),
        ("Bb7 C", "backdoor cadence"),
        ("Dm7 Db7", "tritone substitute for G7"),
        ("C Fm", "borrowed from C minor"),
        ("C E7", "dominant of Am"),
        ("C Em", ""),
    ],
)
def test_reasons_are_given_only_where_they_hold_and_in_every_key(played, words):
    *before, chord = chords(played)
    assert reasons(before, [chord], C_MAJOR) == [words]
    for shift in range(12):
        (moved,) = reasons(
            [each.transposed(shift) for each in before], [chord.transposed(shift)], C_MAJOR.transposed(shift)
        )
        assert moved.split()[:2] == words.split()[:2]


@pytest.mark.parametrize("order", ORDERS)
def test_a_lap_takes_every_key_once_and_spells_each_as_its_own(order):
    coach = Coach(Exercise.of(read_chart("Dm7 Dm7 G7 Cmaj7")))
    rounds = [coach.whole(tonic).exercise for tonic in coach.tonics(order, seed=3)]
    assert {exercise.key for exercise in rounds} == {key for key in KEYS if not key.minor}
    assert all([chord.root for chord in each.chords] == [each.key.scale[n] for n in (1, 4, 0)] for each in rounds)


def test_hints_fade_with_quick_right_answers_and_return_after_a_wrong_one():
    tally, hints = Tally(TODAY, 0, 0), []
    for right, seconds in [(True, 1), (True, 9), (True, 2), (True, 1), (True, 1), (False, 1)]:
        tally = tallied(tally, TODAY, right, seconds)
        hints.append(tally.hint)
    assert hints == [Hint.SYMBOL, Hint.SYMBOL, Hint.NUMERAL, Hint.NOTHING, Hint.NOTHING, Hint.NUMERAL]
    assert (tally.tries, tally.right, tally.seconds) == (6, 5, 14)
    tomorrow = tallied(tally, TODAY + timedelta(days=1), True, 1)
    assert (tomorrow.tries, tomorrow.hint) == (1, Hint.NOTHING)


def test_weaker_changes_come_back_more_often_and_fluent_ones_never():
    tallies = [Tally(TODAY, tonic, 1, fluency=fluency) for tonic, fluency in ((1, 0.0), (2, 0.6), (3, 0.9))]
    coach, rng = Coach(Exercise.of(read_chart("Dm7 G7 Cmaj7")), tallies), Random(0)
    tonics = [coach.review(rng).exercise.key.tonic.pitch_class for _ in range(200)]
    assert tonics.count(1) > 3 * tonics.count(2) > tonics.count(3) == 0
