import io
from dataclasses import replace
from itertools import combinations, pairwise

import mido
import msgspec
import numpy as np
import pretty_midi
import pytest

from generation.core.band_form import BandForm
from generation.core.score import score
from generation.music.arrangement import MAX_BAND_BARS, Arrangement, arrange, default_band
from generation.music.band.drums import CRASH
from generation.music.charts import read_chart
from generation.music.errors import MusicError
from generation.music.export.midi import to_midi
from generation.music.grooves import GROOVES
from generation.music.keys import Key
from generation.music.midi.clock import Clock
from generation.music.playing.guitar import guitar_shape
from generation.music.progression import MelodyNote, Meter, Progression, Section
from generation.music.prompts import GENRES
from generation.music.symbols import parse_symbol

LOOP = "C | G | Am | F | "
TOMS = {43, 45, 48}


def chart(text, key="C"):
    return read_chart(text, Key.parse(key))


def song(*names):
    """Eight bars for each section, all on the same chords."""
    sections = tuple(Section(name, 32 * place, 32 * place + 32) for place, name in enumerate(names))
    return replace(chart(LOOP * 2 * len(names)), sections=sections)


def part(notes, track, start=0.0, end=1e9):
    return [note for note in notes if note.track == track and start <= note.start < end]


def rhythm(notes, track, start=0.0, end=1e9):
    return {(round(n.start - start, 2), n.pitch * (track == "drums")) for n in part(notes, track, start, end)}


def test_no_two_genres_share_a_bass_line_or_a_drum_part():
    played = [arrange(chart(LOOP), default_band(genre)) for genre in GENRES]
    for one, other in combinations(played, 2):
        assert part(one, "bass") != part(other, "bass") and rhythm(one, "drums") != rhythm(other, "drums")


@pytest.mark.parametrize("groove", GROOVES)
def test_a_groove_has_variations(groove):
    band = replace(default_band(groove=groove), bass=True)
    one, other = (arrange(chart(LOOP * 2), replace(band, variation=turn)) for turn in (0, 1))
    assert [note[:3] for note in part(one, "bass")] != [note[:3] for note in part(other, "bass")]


@pytest.mark.parametrize("genre", ["pop", "rock", "soul", "country", "jazz"])
def test_a_song_builds_and_ends(genre):
    music = song("Intro", "Verse 1", "Chorus", "Verse 2", "Outro")
    notes = arrange(music, replace(default_band(genre), final_hold=True))
    assert not part(notes, "bass", 0, 16) and not part(notes, "drums", 0, 15) and part(notes, "bass", 16, 32)
    intro, verse, chorus, *_ = (sum(n.velocity for n in notes if s.start <= n.start < s.end) for s in music.sections)
    assert intro < verse < chorus
    assert rhythm(notes, "drums", 62, 64) != rhythm(notes, "drums", 54, 56)
    crashes = [note.start for note in part(notes, "drums") if note.pitch == CRASH]
    assert 64 in crashes and crashes[-1] == 156 and not any(32 < start < 64 for start in crashes)
    assert max(note.start for note in notes) < 156.5


def test_parts_enter_as_a_pop_song_goes_on():
    notes = arrange(song("Verse", "Chorus", "Verse"), default_band("pop"))
    heard = [{note.track for note in notes if start <= note.start < start + 15} for start in (0, 16, 32, 64)]
    trio = {"chords", "bass", "drums"}
    assert heard == [trio, trio | {"guitar"}, trio | {"guitar", "pad", "arpeggio"}, trio | {"guitar"}]
    assert TOMS & {note.pitch for note in part(notes, "drums", 30, 32)}


def test_a_sections_own_energy_outranks_its_name():
    music = song("Verse", "Chorus")
    assert Arrangement(energy="medium").energies(music) == ("medium",) * 8 + ("high",) * 8
    assert set(Arrangement(energy="medium", bar_energies=("low",) * 16).energies(music)) == {"low"}


@pytest.mark.parametrize("groove", ["swing", "shuffle", "soul", "gospel"])
def test_the_bass_moves_under_a_slash_chord_and_keeps_off_the_third_of_a_sus_chord(groove):
    for variation in range(6):
        band = replace(default_band(groove=groove), variation=variation, energy=("medium", "high")[variation % 2])
        notes = arrange(chart("A7/C# | % | C9sus4 | F | C9sus4 | % | Fmaj7 | C9sus4 | Eb", "F"), band)
        slash = [note.pitch % 12 for note in part(notes, "bass", 0, 8)]
        assert slash[0] == 1 and len(set(slash)) >= 3
        assert all(n.pitch % 12 != 4 for bar in (2, 4, 5, 7) for n in part(notes, "bass", 4 * bar, 4 * bar + 4))


def test_a_walk_leads_to_each_root_by_step():
    line = [n.pitch for n in part(arrange(chart("Dm7 | G7 | Cmaj7 | A7 | " * 4), default_band("jazz")), "bass")]
    assert len(line) == 64 and all(one != other for one, other in pairwise(line))
    assert sum(abs(line[bar] - line[bar - 1]) <= 2 for bar in range(4, 64, 4)) >= 14


@pytest.mark.parametrize("groove", GROOVES)
def test_the_left_hand_leaves_the_bass_to_the_bassist(groove):
    band = Arrangement(groove, "medium")
    alone, together = (part(arrange(chart(LOOP), replace(band, bass=bass)), "chords") for bass in (False, True))
    assert min(note.pitch for note in alone) < 47 <= min(note.pitch for note in together)


def test_the_top_voice_moves_mostly_by_step_over_a_range():
    tops = [voicing.upper[-1] for voicing in Arrangement("pop", "medium").voicings(chart(LOOP * 2))]
    assert max(tops) - min(tops) >= 5 and max(abs(a - b) for a, b in pairwise(tops)) <= 5


@pytest.mark.parametrize("groove", ["sustained", "pop", "ballad", "arpeggio", "swing", "trap"])
def test_the_melody_is_a_part_of_its_own_and_the_keys_stay_under_it(groove):
    pitches = (67, 64, 71, 74, 72, 69, 65, 69)
    tune = replace(chart(LOOP), melody=tuple(MelodyNote(2 * place, 2, pitch) for place, pitch in enumerate(pitches)))
    notes = arrange(tune, replace(default_band(groove=groove), energy="high"))
    assert tuple(note.pitch for note in part(notes, "melody")) == pitches
    for note in notes:
        if note.track in ("chords", "pad", "arpeggio") and note.start % 4 < 3.5:
            assert note.pitch < pitches[int(note.start // 2)]
    (track,) = (i for i in pretty_midi.PrettyMIDI(io.BytesIO(to_midi(tune))).instruments if i.name == "Melody")
    assert tuple(note.pitch for note in track.notes) == pitches


def test_the_guitar_strums_a_real_shape_down_and_then_up():
    notes = part(arrange(chart("Gm7"), default_band("pop")), "guitar")
    shape = guitar_shape(parse_symbol("Gm7")).pitches
    assert [note.pitch for note in notes if note.start < 0.5] == shape == [43, 50, 53, 58, 62, 67]
    assert [note.pitch for note in notes if 1.5 <= note.start < 2] == shape[:-5:-1]


def test_the_pedal_holds_a_broken_chord_and_is_changed_with_it():
    music, band = chart("C | G"), Arrangement("arpeggio", "low")
    assert {note.start + note.duration for note in arrange(music, band)} == {4, 8}
    (piano,) = pretty_midi.PrettyMIDI(io.BytesIO(to_midi(replace(music, tempo=60), band))).instruments
    pedal = [(round(change.time, 3), change.value) for change in piano.control_changes if change.number == 64]
    assert pedal == [(0.125, 127), (4, 0), (4.125, 127), (8, 0)]


def test_midi_has_a_named_track_for_each_part_heard_and_a_marker_for_each_section():
    band = replace(default_band("soul"), levels=(("bass", 25),), muted=("guitar",))
    music = song("Verse", "Chorus", "Größe")
    data = to_midi(replace(music, sections=music.sections[::2]), band)
    tracks = {track.name: track for track in pretty_midi.PrettyMIDI(io.BytesIO(data)).instruments}
    assert {name: track.program for name, track in tracks.items()} == {"Chords": 4, "Pad": 48, "Bass": 33, "Drums": 0}
    assert [change.value for change in tracks["Bass"].control_changes if change.number == 7] == [50]
    markers = [m.text for m in mido.MidiFile(file=io.BytesIO(data), charset="utf-8").tracks[0] if m.type == "marker"]
    assert [text for text in markers if text.startswith("[")] == ["[Verse]", "[]", "[Größe]"]


@pytest.mark.parametrize("origin", [0, 2.4, 0.37, -0.6])
def test_midi_keeps_the_tempo_map_and_the_start_of_its_source(origin):
    clock = Clock.through([0, 8, 16], origin + np.array([0, 4.8, 8]))  # 100, then 150 a minute
    midi = pretty_midi.PrettyMIDI(io.BytesIO(to_midi(chart(LOOP), clock=clock)))
    lines = clock.to_seconds([0, 4, 8, 12]).clip(0)
    np.testing.assert_allclose(sorted({note.start for note in midi.instruments[0].notes}), lines, atol=0.002)
    np.testing.assert_allclose(midi.get_downbeats()[-4:], lines, atol=0.002)


def test_a_modal_key_has_its_own_signature_in_midi():
    file = mido.MidiFile(file=io.BytesIO(to_midi(replace(chart("Em | A"), key=Key.parse("E dorian")))))
    assert [message.key for message in file.tracks[0] if message.type == "key_signature"] == ["D"]


def test_the_score_follows_a_clock_and_clicks_the_felt_beats():
    jig = replace(Progression.of_chords([parse_symbol("D")] * 2, meter=Meter(6, 8)), bar_lengths=(2, 3, 1))
    drawn = score(jig, clock=Clock.through([0, 2, 6], [5, 7, 9]))
    assert drawn["pulses"] == 2 and [bar["clicks"] for bar in drawn["bars"]] == [[0.5], [2, 2.75], [3.5]]
    assert max(start + duration for start, duration, *_ in drawn["notes"]) == drawn["duration"] == 4


def test_past_the_bands_limit_the_piano_plays_and_the_score_says_why():
    at_limit, past = (Progression.of_chords([parse_symbol("C")] * (MAX_BAND_BARS + more)) for more in (0, 1))
    assert score(at_limit, default_band("jazz"))["notice"] == "" == score(past)["notice"]
    drawn = score(past, default_band("jazz"))
    assert [each["name"] for each in drawn["parts"]] == ["chords"] and "600 bars" in drawn["notice"]


def test_an_arrangement_of_the_first_release_opens_with_its_own_instruments():
    old = {"groove": "hip-hop", "energy": "high", "complexity": "low", "bass": True, "drums": False}
    old |= {"final_hold": False, "tops": [[0, 4]], "bar_energies": ["low"]}
    played = score(chart(LOOP), msgspec.convert(old, Arrangement))
    assert [each["instrument"] for each in played["parts"]] == ["piano", "piano", "upright-bass"]


@pytest.mark.parametrize("wrong", [{"groove": "polka"}, {"keys": "drums"}, {"muted": ("tuba",)}, {"energy": "wild"}])
def test_an_unknown_name_is_refused(wrong):
    with pytest.raises(MusicError, match="The band has no"):
        Arrangement(**wrong)


def test_the_form_changes_what_was_posted_and_nothing_else():
    before = replace(default_band("pop"), muted=("pad", "drums"), levels=(("guitar", 60),))
    form = BandForm({"keys": "organ", "kit": "", "level_bass": "120", "level_pad": "100", "hear_pad": "on"})
    assert form.is_valid()
    changed = {"keys": "organ", "drums": False, "muted": ("bass", "drums"), "levels": (("guitar", 60), ("bass", 120))}
    assert form.apply(before) == replace(before, **changed)
    assert BandForm.initial_of(form.apply(before))["kit"] == ""
    assert not BandForm({"level_bass": "900"}).is_valid() and not BandForm({"guitar": "piano"}).is_valid()
