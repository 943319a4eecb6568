from dataclasses import replace
from itertools import combinations, product
from statistics import mean

import numpy as np
import pytest

from generation.ml.encoding import encode_chord
from generation.ml.harmonising.fitting import melody_fit
from generation.ml.harmonising.keys import with_heard_keys
from generation.ml.harmonising.listening import listen
from generation.ml.harmonising.paths import best_path
from generation.ml.harmonising.reharmonising import reharmonise
from generation.ml.harmonising.takes import brief_for, harmonise, likeliest, refit, under_melody
from generation.ml.styles.recipe import Recipe
from generation.ml.styles.training import train_style
from generation.ml.weights import base_model
from generation.music import section_edits
from generation.music.arrangement import Arrangement
from generation.music.clashes import find_clashes
from generation.music.drafts import Draft
from generation.music.errors import MusicError
from generation.music.keys import Key
from generation.music.progression import Span
from generation.music.reharmonising.comparing import changed_spans
from generation.music.symbols import parse_symbol
from tests.harmony.tunes import AMAZING_GRACE, SAINTS, TWINKLE, chart, tune, twinkle_with_chords

STANDARD = "| Cmaj7 | Am7 | Dm7 | G7 | Em7 | A7 | Dm7 | G7 | Fmaj7 | Fm6 | Em7 | Am7 | Dm7 | G7 | C6 | C6 |"


def takes(music, style=None, **settings):
    return [draft.progression for draft in harmonise(listen(music), brief_for(music, style, **settings), style)]


def best(music, **settings):
    return likeliest(listen(music), brief_for(music, **settings))


def chord_at(music, beat):
    return music.spans[int(np.searchsorted(music.starts[1:-1], beat + 0.01))].chord


def test_the_best_path_is_the_best_of_all_paths():
    rng = np.random.default_rng(0)
    for scores, costs in zip(rng.normal(size=(20, 5, 3)), rng.random((20, 5)), strict=True):
        totals = {
            path: scores[range(5), path].sum() - (costs[1:] * (np.diff(path) != 0)).sum()
            for path in product(range(3), repeat=5)
        }
        assert tuple(best_path(scores, costs)) == max(totals, key=totals.get)


def test_a_known_tune_gets_its_known_chords_and_its_pickup_none():
    music = best(with_heard_keys(tune(AMAZING_GRACE, "C major", "3/4", pickup=1)))
    roots = [str(chord_at(music, 1 + 3 * bar).root) for bar in (0, 3, 10, 13, 14)]
    assert (str(music.key), music.spans[0], roots) == ("G major", Span(None, 1), ["G", "G", "C", "D", "G"])


@pytest.mark.parametrize("semitones", [1, 6, -4])
def test_a_transposed_tune_gets_the_same_chords_transposed(semitones):
    moved = best(with_heard_keys(tune(TWINKLE).transposed(semitones)))
    assert moved.spans == best(tune(TWINKLE)).transposed(semitones).spans


def test_a_change_of_key_is_heard_and_followed():
    verse = tune(f"{TWINKLE} {TWINKLE}")
    music = best(with_heard_keys(replace(verse.then(verse.transposed(1)), key_changes=())))
    assert [(beat, str(key)) for beat, key in music.key_changes] == [(96, "Db major")]
    inside = [music.key_at(start).contains(span.chord) for span, start in zip(music.spans, music.starts, strict=False)]
    assert mean(inside) > 0.9


def test_a_key_that_is_told_is_obeyed():
    hook = tune("E4 E4 C4 E4 A4:2 E4:2 D4 E4 C4:2 E4:4")
    minor, major = (best(with_heard_keys(hook, Key.parse(key))) for key in ("A minor", "C major"))
    on_a = [sum(beats for chord, beats in each.spans if str(chord.root) == "A") for each in (minor, major)]
    assert on_a[0] >= 8 > on_a[1]


def test_takes_differ_keep_the_melody_and_repeat_with_a_seed():
    music = tune(TWINKLE)
    written = takes(music, seed=3)
    assert all(one.spans != other.spans for one, other in combinations(written, 2))
    assert all((take.melody, take.beats, find_clashes(take)) == (music.melody, 48, []) for take in written)
    assert written == takes(music, seed=3) != takes(music, seed=4)


def test_where_the_tune_repeats_so_do_the_chords():
    alike = [chord_at(take, beat) == chord_at(take, beat + 32) for take in takes(tune(TWINKLE)) for beat in range(12)]
    assert mean(alike) > 0.75


def test_energy_complexity_and_genre_all_act():
    def measured(measure, **settings):
        return mean(measure(take) for take in takes(tune(SAINTS, pickup=3), **settings))

    def tones(take):
        return mean(len(chord.intervals) for chord in take.chords)

    slow, usual, quick = (measured(lambda take: len(take.chords), energy=each) for each in ("low", "medium", "high"))
    assert slow < usual < quick
    assert measured(tones, complexity="low") == 3 and measured(tones, complexity="high") > 4
    assert measured(tones, genre="jazz") > measured(tones, genre="folk") + 0.4


def test_a_style_brings_its_own_chords():
    pieces = [
        chart("| Cadd9 | Fm6 | Abmaj7 | Bb9 | Cadd9 | Em7 | Fm6 | Cadd9 |" * 4).transposed(n) for n in (0, 2, 5, 7)
    ]
    style = train_style(base_model(), Recipe(tuple(pieces))).adapter()
    music, own = tune("G4:4 C5:4 C5:4 D5:4 G4:4 G4:4 D4:4 C4:4"), {(c.root, c.family) for c in pieces[0].chords[1:4]}

    def share(written):
        return mean((chord.root, chord.family) in own for take in written for chord in take.chords)

    assert share(takes(music, style)) > share(takes(music)) + 0.15


def test_a_held_note_outside_the_key_outweighs_low_complexity():
    for take in takes(tune("E4:4 C#5:4 D5:4 B4:4 C5:4"), complexity="low"):
        assert not find_clashes(take)


@pytest.mark.parametrize("seed", range(4))
def test_regenerating_keeps_locked_bars_and_fits_the_melody(seed):
    music = chart("| D | Am7 | Bm | G | D | Am7 | A | D |", "F#4:4 C#5:4 D5:4 B4:4 A4:4 C#5:4 E5:4 D5:4", "D major")
    brief = brief_for(music, seed=seed)
    after = refit(Draft(music, brief.arrangement), brief, None, {1, 3, 4, 5, 6}).progression
    assert [chord_at(after, beat) for beat in (0, 3, 8, 11, 28)] == [
        chord_at(music, beat) for beat in (0, 3, 8, 11, 28)
    ]
    assert find_clashes(music) and not find_clashes(after)


def test_the_fit_of_one_chord_prefers_those_that_hold_the_note():
    fit = melody_fit(chart("| D | A | D |", "F#4:4 C#5:4 D5:4", "D major"), 4, 8, tonic=2)
    major, minor = (fit[encode_chord(parse_symbol(symbol), 2)[0]] for symbol in ("A7", "Am7"))
    assert major > minor + 10


@pytest.mark.parametrize("meter", ["2/4", "2/2", "3/8", "5/4", "6/8", "7/8", "12/8", "1/16", "32/4"])
@pytest.mark.parametrize("text", ["C4:.25", "-:9 C4:.33 E4:.33 G4:.34 F#7:30 C1:.5"])
def test_any_meter_and_any_notes_get_chords_to_the_last_bar_line(meter, text):
    music = tune(text, meter=meter)
    for take in takes(music, takes=2, energy="high"):
        assert take.chords and take.bar_lines == music.bar_lines


@pytest.mark.parametrize(
    ("music", "cause"), [(chart("| C | G |"), "no melody"), (tune("C4:4 " * 513), "513 bars long.* up to 512 bars")]
)
def test_no_melody_and_too_much_are_refused(music, cause):
    with pytest.raises(MusicError, match=cause):
        listen(music)


@pytest.mark.parametrize("music", [chart(STANDARD), twinkle_with_chords()], ids=["no melody", "melody"])
def test_reharmonising_goes_as_far_as_it_is_asked(music):
    brief, shares = brief_for(music, complexity="medium"), []
    for distance in (0, 0.5, 1):
        written = [take.progression for take in reharmonise(Draft(music, brief.arrangement), brief, distance)]
        shares.append(mean(len(changed_spans(music, take)) / len(music.spans) for take in written))
        assert all(take.beats == music.beats and take.spans[-1] == music.spans[-1] for take in written)
        assert not any(map(find_clashes, written))
    assert 0 < shares[0] < 0.3 < shares[1] < 0.7 < shares[2]


def test_staying_close_changes_chords_for_ones_that_share_their_tones():
    music = chart(STANDARD)
    for take in reharmonise(Draft(music, brief_for(music).arrangement), brief_for(music), 0):
        assert len(take.progression.merged().spans) >= len(music.merged().spans)
        for index in changed_spans(music, take.progression):
            new = chord_at(take.progression, music.starts[index])
            assert len(new.pitch_classes & music.spans[index].chord.pitch_classes) >= 2


def test_reharmonising_spares_locked_bars_and_rests_and_keeps_to_the_key_in_force():
    verse = chart("| G | Em | C | D | G | N.C. | Am | D |", key="G major")
    music = verse.then(verse.transposed(1))
    brief = brief_for(music, complexity="low")
    for take in reharmonise(Draft(music, brief.arrangement, frozenset(range(8))), brief, 0.4):
        later = take.progression.between(32, 64)
        assert take.progression.spans[:8] == verse.spans and chord_at(later, 20) is None
        assert all(later.key.contains(chord) for chord in later.chords)
    with pytest.raises(MusicError, match="no chord to change"):
        reharmonise(Draft(music, brief.arrangement, frozenset(range(16))), brief, 1)


def test_the_band_suits_the_piece_unless_a_genre_says_otherwise():
    waltz, standard = tune(AMAZING_GRACE, "G major", "3/4", pickup=1), chart(STANDARD)
    asked = [(waltz, ""), (waltz, "pop"), (waltz, "jazz"), (standard, ""), (standard, "pop"), (tune(TWINKLE), "")]
    grooves = [brief_for(music, genre=genre).groove for music, genre in asked]
    assert grooves == ["waltz", "waltz", "swing", "swing", "pop", "pop"]


def test_a_new_bridge_is_left_to_the_composer_though_it_holds_the_next_sections_pickup():
    twice = section_edits.duplicated(Draft(tune(AMAZING_GRACE, "G major", "3/4", pickup=1), Arrangement()), 0).draft
    draft, bridge = section_edits.added(twice, 1, "Bridge")
    everything = frozenset(range(draft.bar_count))
    assert under_melody(draft, everything) == everything - bridge
    assert not under_melody(draft, bridge) and under_melody(draft, {max(bridge)}) == {max(bridge)}
