import pytest

from generation.music.errors import MusicError
from generation.music.midi import events
from generation.music.midi.performance import MAX_BEATS, read_midi
from tests.midi_files import AWKWARD, blocks, control, message, meta, midi, note


def heard(data, end="ring"):
    """(start, end, pitch) of each pitched note, in beats."""
    performance = read_midi(data)
    notes, beats = performance.pitched(), performance.clock.to_beats
    return list(zip(beats(notes["start"]).tolist(), beats(notes[end]).tolist(), notes["pitch"].tolist(), strict=True))


def raw_file(body):
    return b"MThd\0\0\0\6\0\0\0\1\0\x60MTrk" + len(body).to_bytes(4) + body


END = b"\0\xff\x2f\0"


def test_the_pedal_holds_notes_until_it_lifts_or_they_are_struck_again():
    data = midi([control(0, 64, 127), *note(0, 0.5, 60), *note(1, 0.5, 64), *note(2, 0.5, 60), control(4, 64, 0)])
    assert heard(data) == [(0, 2, 60), (1, 4, 64), (2, 4, 60)]
    assert [end for _, end, _ in heard(data, "end")] == [0.5, 1.5, 2.5]


def test_a_pedal_pressed_as_the_keys_come_up_does_not_catch_them():
    assert heard(midi([*note(0, 1, 60), control(1, 64, 127), *note(1, 1, 62), control(4, 64, 0)]))[0] == (0, 1, 60)


def test_one_hands_pedal_holds_the_other_hands_track_but_not_another_channel():
    data = midi([control(0, 64, 127), *note(0, 1, 72), control(3, 64, 0)], note(0, 1, 48), note(0, 1, 36, channel=1))
    assert sorted(heard(data)) == [(0, 1, 36), (0, 3, 48), (0, 3, 72)]


def test_one_missing_release_does_not_stretch_the_later_notes_of_that_key():
    data = midi([message(0, "note_on", note=60), *note(1, 1, 64), *note(8, 1, 60), *note(12, 1, 60)])
    assert heard(data) == [(0, 1, 60), (1, 2, 64), (8, 9, 60), (12, 13, 60)]


def test_all_notes_off_spares_the_notes_that_start_with_it():
    strikes = [message(beat, "note_on", note=pitch) for beat, pitch in ((0, 60), (0, 64), (2, 60), (2, 65))]
    data = midi([*strikes, control(2, 123, 0), control(3, 123, 0)])
    assert heard(data) == [(0, 2, 60), (0, 2, 64), (2, 3, 60), (2, 3, 65)]


@pytest.mark.parametrize(
    "setup",
    [
        message(0, "sysex", data=(0x41, 0x10, 0x42, 0x12, 0x40, 0x13, 0x15, 0x02, 0x16)),
        message(0, "sysex", data=(0x43, 0x10, 0x4C, 0x08, 0x02, 0x07, 0x01)),
        control(0, 0, 120, channel=2),
        control(0, 0, 127, channel=2),
        message(0, "program_change", program=122, channel=2),
        meta(0, "track_name", name="Drums 2"),
    ],
    ids=["GS", "XG", "GM2 bank", "XG bank", "seashore", "named"],
)
def test_drums_off_channel_ten_carry_no_harmony(setup):
    assert heard(midi(note(0, 1, 60), [setup, *note(0, 1, 42, channel=2)])) == [(0, 1, 60)]


@pytest.mark.parametrize(
    ("names", "drums"),
    [
        ("Drum Rack,808 Core Kit,Clap,3-Kit-Core 909,OpenHat_02,Bass Drum,Inst 1: SoCal Drummer,Floor Tom", True),
        ("SUBDRUMS,SUB DR,DR", True),
        ("Steel Drums,808,808 Bass,Kick Bass,Kitchen Piano,Tom's tune,Ride of the Valkyries,That,Perc Organ", False),
        ("Dr Feelgood,Conundrum", False),
    ],
)
def test_drum_tracks_are_known_by_the_names_that_daws_give_them(names, drums):
    for name in names.split(","):
        data = midi(note(0, 1, 60), [meta(0, "track_name", name=name), *note(0, 1, 42)])
        assert read_midi(data).tracks[1].drums == drums, name


def test_bank_zero_ends_an_xg_drum_bank_but_leaves_general_midis_drums():
    bank_and_back = [control(0, 0, 127, 2), *note(0, 1, 42, 2), control(1, 0, 0, 2), *note(1, 1, 60, 2)]
    tenth = [control(0, 0, 0, 9), *note(0, 1, 62, 9)]
    assert heard(midi(bank_and_back, tenth)) == [(1, 2, 60)]
    xg_on = message(0, "sysex", data=(0x43, 0x10, 0x4C, 0, 0, 0x7E, 0))
    assert heard(midi([xg_on], bank_and_back, tenth)) == [(0, 1, 62), (1, 2, 60)]


def test_channel_ten_can_be_made_melodic():
    melodic = message(0, "sysex", data=(0x41, 0x10, 0x42, 0x12, 0x40, 0x10, 0x15, 0x00, 0x1B))
    assert heard(midi([melodic, *note(0, 1, 60, channel=9)])) == [(0, 1, 60)]


def test_coarse_tuning_changes_the_pitch_and_other_parameters_do_not():
    tune = [control(0, 101, 0), control(0, 100, 2), control(0, 6, 66)]
    bend_range = [control(1, 100, 0), control(1, 6, 12)]
    assert [pitch for *_, pitch in heard(midi([*tune, *note(0, 1, 60), *bend_range, *note(2, 1, 60)]))] == [62, 62]


def test_running_status_goes_on_after_system_messages():
    body = b"\0\x90\x3c\x40" + b"\0\xf0\x02\x7e\xf7" + b"\x60\x3c\0" + b"\0\xf8" + b"\0\x3e\x40\x60\x3e\0" + END
    assert heard(raw_file(body)) == [(0, 1, 60), (1, 2, 62)]


@pytest.mark.parametrize(("name", "expected"), [("name-utf8", "Flügel ピアノ"), ("name-latin1", "Fl�gel �")])
def test_track_names_are_read_as_utf8(name, expected):
    assert read_midi((AWKWARD / f"{name}.mid").read_bytes()).tracks[0].name == expected


def test_a_file_cut_among_its_notes_is_refused_wherever_the_cut_falls():
    data = midi(blocks("C Am F G"))
    for length in range(1, len(data) - len(END)):
        with pytest.raises(MusicError, match=r"cut off|not a MIDI"):
            read_midi(data[:length])


def test_a_missing_track_is_mentioned():
    data = midi(blocks("C F"), blocks("C F", channel=1))
    assert "cut off" in read_midi(data[: data.rindex(b"MTrk")]).notices[0]


def test_a_track_longer_than_its_header_says_is_refused():
    data = bytearray(midi(blocks("C Am F G")))
    data[data.rindex(b"MTrk") + 7] -= 40
    with pytest.raises(MusicError, match="longer than its header"):
        read_midi(bytes(data))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (raw_file(END) + bytes(events.MAX_BYTES), "limit of 2 MB"),
        (raw_file(b"\0\x90\x3c\x40" + b"\0\x3c\x40" * events.MAX_NOTES + END), "limit of 100,000 notes"),
        (raw_file(END) + (b"MTrk\0\0\0\4" + END) * events.MAX_TRACKS, "limit of 1,024 tracks"),
        (midi(note(MAX_BEATS, 1, 60)), "limit of 20,000 beats"),
        (midi(note(1000, 1, 60), tempo=4), "limit of 2 hours"),
        (raw_file(b"\xff" * 1_000_000), "damaged"),
    ],
    ids=["bytes", "notes", "tracks", "beats", "hours", "endless number"],
)
def test_past_a_limit_the_refusal_names_it(data, cause):
    with pytest.raises(MusicError, match=cause):
        read_midi(data)
