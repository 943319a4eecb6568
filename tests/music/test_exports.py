import io
import wave
from dataclasses import replace
from pathlib import Path

import mido
import numpy as np
import pretty_midi
import pytest

from generation.core.score import score
from generation.music.arrangement import Arrangement
from generation.music.charts import read_chart, read_chart_file, split_playlist
from generation.music.chords import Chord
from generation.music.errors import MusicError
from generation.music.export.formats import musicxml_file
from generation.music.export.midi import to_midi
from generation.music.export.musicxml import to_musicxml
from generation.music.export.text import to_text
from generation.music.export.wav import wav_file
from generation.music.keys import Key
from generation.music.notes import Note
from generation.music.progression import Meter, Progression, Span
from generation.music.qualities import QUALITIES
from generation.music.symbols import parse_symbol
from tests.music.songs import random_song

SOUNDFONT = Path(pretty_midi.__file__).parent / "TimGM6mb.sf2"
BAND = Arrangement("swing", "high", "high", bass=True, drums=True)


def spans(text):
    return tuple(Span(parse_symbol(symbol), float(beats)) for symbol, beats in (s.split(":") for s in text.split()))


TUNE = Progression(
    spans("G7:1 Cm9:6 Bb9#11:1 N.C.:1 Ab/C:1.5 G7alt:2.5 F#m7b5:3 Cm6:5"),
    Key.parse("C minor"),
    tempo=96,
    bar_lengths=(1,),
    key_changes=((13, Key.parse("G major")),),
    title="Naïve <b> & “quoted” 🎹",
)
JIG = Progression(spans("D:3 G:1.5 A7:1.5 Bm:2.5 A/C#:0.5 D:3"), Key.parse("D"), Meter(6, 8), 120)
WALTZ = Progression(spans("F:2 C7:1 F:1.5 Bb:1.5 F:3"), Key.parse("F"), Meter(3, 4), 120)
EVERY_QUALITY = Progression.of_chords([Chord.from_degrees(Note(-2), q.degrees) for q in QUALITIES], Key.parse("Bb"))


def test_midi_has_the_bars_tempo_keys_tracks_and_chord_names():
    file = mido.MidiFile(file=io.BytesIO(to_midi(TUNE, BAND)), charset="utf-8")
    assert [track.name for track in file.tracks] == [TUNE.title, "Chords", "Arpeggio", "Bass", "Drums"]
    assert {sum(message.time for message in track) for track in file.tracks} == {21 * file.ticks_per_beat}
    beats = np.cumsum([message.time for message in file.tracks[0]]) / file.ticks_per_beat

    def events(kind, *fields):
        timed = zip(beats, file.tracks[0], strict=True)
        return [(beat, *(getattr(m, field) for field in fields)) for beat, m in timed if m.type == kind]

    assert events("set_tempo", "tempo") == [(0, 625_000)]
    assert events("time_signature", "numerator", "denominator") == [(0, 1, 4), (1, 4, 4)]
    assert events("key_signature", "key") == [(0, "Cm"), (13, "G")]
    assert events("marker", "text")[:4] == [(0, "G7"), (1, "Cm9"), (7, "Bb9#11"), (8, "N.C.")]


@pytest.mark.parametrize("progression", [TUNE, JIG])
def test_midi_holds_exactly_the_notes_that_the_page_plays(progression):
    midi = pretty_midi.PrettyMIDI(io.BytesIO(to_midi(progression, BAND)))
    written = sorted((i.name.lower(), n.pitch, n.start, n.end, n.velocity) for i in midi.instruments for n in i.notes)
    heard = sorted(
        (t, pitch, start, start + length, v) for start, length, pitch, v, t in score(progression, BAND)["notes"]
    )
    assert [note[0] for note in written] == [note[0] for note in heard]
    np.testing.assert_allclose([note[1:] for note in written], [note[1:] for note in heard], atol=0.002)


def test_wav_sounds_the_chord_and_lets_it_die_away():
    progression = Progression(spans("A5:4"), tempo=120)
    with wav_file(progression, Arrangement(), SOUNDFONT) as made, wave.open(made, "rb") as file:
        rate = file.getframerate()
        left = np.frombuffer(file.readframes(file.getnframes()), "<i2")[::2].astype(float)
    assert 3 < len(left) / rate < 4 and 15_000 < abs(left).max() < 32_767
    assert abs(left[-rate // 10 :]).max() < 300
    loudest = np.argmax(abs(np.fft.rfft(left[:rate])))
    assert round(pretty_midi.hz_to_note_number(loudest)) % 12 in (9, 4)


def test_an_overlong_wav_is_refused():
    with pytest.raises(MusicError, match="at most 12 minutes"):
        wav_file(Progression(spans("C:400"), tempo=30), Arrangement(), SOUNDFONT)


@pytest.mark.parametrize("progression", [TUNE, JIG, WALTZ, EVERY_QUALITY])
def test_a_text_chart_reads_back(progression):
    assert read_chart(to_text(progression)).merged() == progression


def test_music21_reads_the_musicxml_as_it_was_meant():
    from music21 import converter, harmony

    progression = replace(TUNE, spans=(*TUNE.spans[:3], Span(parse_symbol("Ebmaj7/G"), 1), *TUNE.spans[4:]))
    parsed = converter.parseData(to_musicxml(progression, Arrangement()), format="musicxml")
    treble, bass = parsed.parts
    symbols = list(treble.flatten().getElementsByClass(harmony.ChordSymbol))
    assert [symbol.offset for symbol in symbols] == list(progression.starts[:-1])
    assert [symbol.bass().pitchClass for symbol in symbols] == [chord.bass_pitch_class for chord in progression.chords]
    assert set(symbols[1].pitchClasses) == progression.chords[1].pitch_classes
    notes = [note for note in bass.stripTies().flatten().notes if note.isNote]
    voicings = Arrangement().voicings(progression)
    assert [(n.pitch.midi, n.quarterLength) for n in notes] == [
        (voicing.bass, span.beats) for voicing, span in zip(voicings, progression.spans, strict=True)
    ]
    assert parsed.metadata.bestTitle == TUNE.title


WRITERS = {"txt": to_text, "musicxml": lambda music: to_musicxml(music, Arrangement()).decode()}


def rounded(song):
    melody = tuple((round(start, 4), round(beats, 4), pitch) for start, beats, pitch in song.melody)
    return replace(song.merged(), melody=melody)


@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.parametrize("seed", range(25))
def test_a_whole_song_reads_back_the_same(kind, seed):
    song = random_song(seed)
    tune = replace(song, spans=(Span(None, song.beats),))
    for music in (song, song.without_melody(), tune):
        read = read_chart(WRITERS[kind](music))
        assert rounded(replace(read, sections=())) == rounded(replace(music, sections=()))
        assert [section[:3] for section in read.sections] == [section[:3] for section in music.sections]


@pytest.mark.parametrize("kind", WRITERS)
@pytest.mark.parametrize(
    "title",
    ["irealb://x", "My irealbook://a=b=c=C=n=[G Z", '{"annotations": 1}', "[G] Do Re Mi H7", "Key: F", "<b>x</b>"],
)
def test_any_title_reads_back(kind, title):
    song = replace(WALTZ, title=title)
    assert read_chart_file("song", WRITERS[kind](song).encode()).progression.merged() == song
    assert split_playlist(WRITERS[kind](song).encode()) == []


@pytest.mark.parametrize("seed", range(4))
def test_music21_finds_the_same_melody_in_whole_bars(seed):
    from music21 import converter, note

    song = random_song(seed)
    melody = converter.parseData(to_musicxml(song, Arrangement()), format="musicxml").parts[0]
    notes = []
    for each in melody.flatten().getElementsByClass(note.Note):
        start, held, _ = notes.pop() if each.tie and each.tie.type != "start" else (each.offset, 0, None)
        notes.append((float(start), float(held + each.quarterLength), each.pitch.midi))
    np.testing.assert_allclose(notes, song.melody, atol=1e-6)


def test_a_long_score_is_written_the_same_by_a_process_of_its_own():
    song = read_chart("Key: Eb\n|: Eb | Cm7 F7/A | Abmaj7 | Bb7sus4 :| x100")
    assert musicxml_file(song, BAND) == to_musicxml(song, BAND)
