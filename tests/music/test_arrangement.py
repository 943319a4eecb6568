import random
import statistics
from dataclasses import replace
from itertools import chain, pairwise, product

import pytest

from generation.core.score import score
from generation.music import prompts
from generation.music.arrangement import Arrangement, arrange, default_band
from generation.music.band.drums import DRUMS
from generation.music.band.instruments import SEATS
from generation.music.charts import read_chart
from generation.music.chords import Chord
from generation.music.grooves import GROOVES, STEPS_IN_BAR
from generation.music.keys import Key
from generation.music.notes import Note
from generation.music.progression import Meter, Progression, Span
from generation.music.qualities import QUALITIES
from generation.music.symbols import parse_symbol
from generation.music.voicing import voice_chord, voice_progression

METERS = [Meter.parse(text) for text in ("4/4", "3/4", "6/8", "2/4", "2/2", "5/4", "7/8", "9/8", "12/8", "3/8")]


def chords(text):
    return [parse_symbol(symbol) for symbol in text.split()]


def random_progression(rng, meter):
    def chord():
        return Chord.from_degrees(Note(rng.randint(-5, 6)), rng.choice(QUALITIES).degrees, rng.choice((0, 0, 0, 7, 2)))

    lengths = (0.5, 1, 1.5, 2, 3, 4 / 3, meter.quarters, 2 * meter.quarters)
    spans = tuple(Span(chord() if rng.random() < 0.9 else None, rng.choice(lengths)) for _ in range(10))
    return Progression(spans, Key.parse("C"), meter, bar_lengths=rng.choice(((), (0.5,), (meter.quarters, 2))))


def attacks(notes, start=0.0, end=1e9):
    return len({round(note.start, 3) for note in notes if start <= note.start < end})


@pytest.mark.parametrize("full", [False, True])
def test_every_quality_is_voiced_whole_over_its_bass_with_no_mud(full):
    for quality, root, bass in product(QUALITIES, range(-5, 7), (0, 7)):
        chord = Chord.from_degrees(Note(root), quality.degrees, bass)
        voicing = voice_chord(chord, full=full)
        pitches = voicing.pitches
        assert pitches[0] % 12 == chord.bass_pitch_class
        assert list(pitches) == sorted(set(pitches)) and pitches[0] >= 36 and pitches[-1] < 80
        assert {pitch % 12 for pitch in pitches} <= chord.pitch_classes
        assert chord.pitch_classes - {pitch % 12 for pitch in pitches} <= {(chord.root.pitch_class + 7) % 12}
        assert all(high - low > 2 for low, high in pairwise(pitches) if low < 55), (chord, pitches)
        assert voicing.upper[-1] - voicing.upper[0] <= 14


def test_any_set_of_tones_can_be_voiced():
    rng = random.Random(1)
    for _ in range(150):
        chord = Chord.from_pitch_classes(rng.randrange(12), rng.sample(range(12), rng.randint(1, 12)))
        assert {pitch % 12 for pitch in voice_chord(chord).pitches} <= chord.pitch_classes


def test_voices_move_by_step_round_the_circle_of_fifths():
    voicings = voice_progression(chords("Cmaj7 Fmaj7 Bm7b5 Em7 Am7 Dm7 G7 Cmaj7"))
    for before, after in pairwise(voicings):
        assert max(abs(a - b) for a, b in zip(before.upper, after.upper, strict=True)) <= 4


def test_a_chord_after_another_keeps_their_common_tones():
    c_major = voice_chord(parse_symbol("C"))
    assert len(set(c_major.upper) & set(voice_chord(parse_symbol("Am"), c_major).upper)) == 2


@pytest.mark.parametrize("top", [0, 3, 7, 10, 2])
def test_any_tone_can_be_put_on_top(top):
    assert voice_progression(chords("G7 Cm9 F7"), tops={1: top})[1].upper[-1] % 12 == top


@pytest.mark.parametrize("symbol", ["A7#9", "E7#9", "Db7alt", "G7#9b13"])
def test_a_sharp_ninth_lies_above_the_third(symbol):
    chord = parse_symbol(symbol)
    for voicing in [voice_chord(chord), *Arrangement().voicings(Progression.of_chords([chord] * 8))]:
        intervals = [(pitch - chord.root.pitch_class) % 12 for pitch in voicing.upper]
        assert intervals.index(4) < intervals.index(3)


def test_each_groove_has_a_token_of_the_models_and_patterns_of_whole_bars_in_known_signs():
    assert {groove.token for groove in GROOVES.values()} == set(prompts.GROOVES) <= set(GROOVES)
    signs = {"chords": "1ax", "backing": "1ax", "sparkle": "1", "bass": "rntfsvolw>", "guitar": "duktrlpPms"}
    signs |= dict.fromkeys(DRUMS, "1g=")
    for groove, (kind, steps) in product(GROOVES.values(), STEPS_IN_BAR.items()):
        for part, variations in groove.patterns[kind].items():
            for pattern in chain(*variations):
                assert len(pattern) in (1, steps, 2 * steps, 4 * steps), (groove.label, kind, part)
                assert set(pattern) <= set(signs[part] + "-.")


@pytest.mark.parametrize("groove", GROOVES)
def test_every_chord_is_played_in_time_and_in_tune_in_any_meter(groove):
    rng = random.Random(groove)
    for meter, energy in product(METERS, prompts.LEVELS):
        progression = random_progression(rng, meter)
        seats = {name: rng.choice(seat.instruments) for name, seat in SEATS.items()}
        band = rng.random() < 0.5
        arrangement = Arrangement(groove, energy, rng.choice(prompts.LEVELS), band, band, band, **seats)
        notes = arrange(progression, replace(arrangement, variation=rng.randrange(6)))
        assert all(
            0 <= n.start < n.start + n.duration <= progression.beats + 1e-6 and 0 < n.velocity < 128 for n in notes
        )
        assert all(24 <= n.pitch <= 100 for n in notes)
        for (chord, _), (start, end) in zip(progression.spans, pairwise(progression.starts), strict=True):
            sounding = [n for n in notes if n.track != "drums" and n.start < end - 0.01 < n.start + 99]
            sounding = [n for n in sounding if n.start + n.duration > start + 0.01]
            if not chord:
                assert not sounding
                continue
            # The last eighth note may be a push into the next chord. Bass lines and boogies have passing notes.
            passing = {n for n in sounding if n.track == "bass" or n.pitch < (60 if groove == "shuffle" else 0)}
            passing |= {n for n in sounding if n.track == "chords" and not band and n.pitch < 59 and n.start > start}
            assert {n.pitch % 12 for n in sounding if n not in passing and n.start < end - 0.51} <= chord.pitch_classes
            if arrangement.keys:
                assert len(chord.pitch_classes - {n.pitch % 12 for n in sounding}) <= 1
                at_change = [n for n in sounding if abs(n.start - start) < 0.01 and n.track in ("chords", "bass")]
                assert min(n.pitch for n in at_change) % 12 == chord.bass_pitch_class


@pytest.mark.parametrize("groove", GROOVES)
def test_each_step_of_energy_adds_notes(groove):
    for meter, band in product(METERS[:3], (Arrangement(groove), default_band(groove=groove))):
        progression = Progression.of_chords(chords("C Am F G"), meter=meter)
        low, medium, high = (arrange(progression, replace(band, energy=energy)) for energy in prompts.LEVELS)
        assert len(low) < len(medium) < len(high), (meter, band)


def test_bars_can_differ_in_energy():
    progression = Progression.of_chords(chords("C Am F G"))
    calm = Arrangement("pop", "low")
    lifted = arrange(progression, replace(calm, energy="high", bar_energies=("low", "low")))
    assert attacks(lifted, 0, 8) == attacks(arrange(progression, calm), 0, 8) < attacks(lifted, 8) / 3


def test_a_pickup_is_played_as_the_end_of_a_bar():
    spans = (Span(parse_symbol("G7"), 1), Span(parse_symbol("C"), 8))
    notes = arrange(Progression(spans, bar_lengths=(1,)), Arrangement("rock", "low", drums=True))
    assert [note.start for note in notes if note.track == "drums" and note.pitch == 38] == [0, 2, 4, 6, 8]


def test_a_final_hold_stops_the_groove_on_the_last_chord():
    notes = arrange(Progression.of_chords(chords("C F G C")), Arrangement("soul", "high", "low", True, True, True))
    assert attacks(notes, 12) == 1
    assert all(note.duration > 3.5 for note in notes if note.start == 12 and note.track != "drums")


def test_the_score_gives_names_and_seconds():
    spans = (Span(parse_symbol("D7"), 2), Span(parse_symbol("G"), 6))
    result = score(Progression(spans, Key.parse("C"), tempo=120))
    cells = [[(cell["numeral"], cell["start"], cell["held"]) for cell in bar["cells"]] for bar in result["bars"]]
    assert cells == [[("V7/V", 0, False), ("V", 1, False)], [("V", 2, True)]]
    assert result["duration"] == 4 == max(start + duration for start, duration, *_ in result["notes"])


def test_each_section_of_a_song_is_played_harder_at_high_energy_than_at_medium():
    song = read_chart("Verse:\n| C | F | C | G |\nChorus:\n| F | G | C | Am |")

    def touch(energy, section):
        notes = arrange(song, replace(default_band("pop"), energy=energy))
        return statistics.mean(note.velocity for note in notes if section.start <= note.start < section.end)

    assert [touch("high", section) > touch("medium", section) + 3 for section in song.sections] == [True, True]
