import io
import json
import struct
import threading
import wave
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from asgiref.sync import async_to_sync
from django.urls import reverse
from fontTools.ttLib import TTFont

from generation.core import exports
from generation.core.sound import soundfont_path
from generation.music.arrangement import Arrangement
from generation.music.audio import synthesiser
from generation.music.audio.orders import Recording, Sampling, Voice
from generation.music.audio.soundfont import Preset, trimmed
from generation.music.charts import read_chart
from generation.music.errors import MusicError
from generation.music.export.wav import wav_file
from generation.music.progression import MelodyNote


def pitch_of(sound, rate, among):
    spectrum = abs(np.fft.rfft(sound[:rate], rate))

    def harmonics(note):
        hertz = 440 * 2 ** ((note - 69) / 12)
        return sum(spectrum[int(n * hertz * 0.99) : int(n * hertz * 1.01) + 1].max() for n in (1, 2, 3))

    return max(among, key=harmonics)


@pytest.mark.parametrize(("name", "pitches"), [("piano", range(36, 97, 12)), ("synth-bass", range(28, 53, 8))])
def test_a_sample_is_small_starts_at_once_has_its_pitch_and_is_kept_for_good(client, name, pitches):
    for pitch in pitches:
        response = client.get(reverse("sound", args=[name, pitch]))
        sound, rate = soundfile.read(io.BytesIO(response.content))
        assert len(response.content) < 30_000 and "immutable" in response["Cache-Control"]
        assert abs(sound[: rate // 10]).max() > abs(sound).max() / 5 and json.loads(response["Sample"])["gain"] > 0.01
        assert pitch_of(sound, rate, range(pitch - 4, pitch + 5)) == pitch


@pytest.mark.parametrize("missing", [("piano", 61), ("kazoo", 60), ("drums", 20)])
def test_a_sample_that_does_not_exist_is_not_found(client, missing):
    assert client.get(reverse("sound", args=missing)).status_code == 404


def test_a_typeface_is_small_and_its_two_files_cover_the_letters_of_europe(client):
    latin, more = (client.get(reverse("font", args=[script, "serif"])).content for script in ("latin", "more"))
    assert len(latin) < 40_000
    assert {*map(ord, "Été “à” – ß")} <= TTFont(io.BytesIO(latin)).getBestCmap().keys()
    assert {*map(ord, "ŁźЭтюдșω")} <= TTFont(io.BytesIO(more)).getBestCmap().keys()


def test_a_cymbal_does_not_ring_on_into_the_next_sample():
    def wood_block(seconds):
        mp3 = synthesiser.sample(Sampling(0, True, False, seconds), soundfont_path())[76].mp3
        return len(soundfile.read(io.BytesIO(mp3))[0])

    assert wood_block({49: 0.6, 76: 0.6}) < 1.2 * wood_block({76: 0.6})


def as_sf3(font):
    """The same font with each sample as an Ogg file, and its loop counted from its own start."""
    start, headers = font.index(b"smpl") + 8, font.rindex(b"shdr") + 8
    rows, oggs = list(struct.iter_unpack("<20sIIIIIBbHH", font[headers:])), b""
    for place, (name, first, end, loop_start, loop_end, rate, *rest, _) in enumerate(rows[:-1]):
        ogg = io.BytesIO()
        soundfile.write(ogg, np.frombuffer(font[start + 2 * first : start + 2 * end], "<i2"), rate, format="OGG")
        edges = (len(oggs), len(oggs := oggs + ogg.getvalue()), loop_start - first, loop_end - first)
        rows[place] = (name, *edges, rate, *rest, 0x11)
    oggs += b"!" * (1 - len(oggs) % 2)  # an odd length, with no padding after it
    samples = b"LIST" + struct.pack("<I4s4sI", len(oggs) + 12, b"sdta", b"smpl", len(oggs)) + oggs
    tables = font[font.rindex(b"pdta") - 8 : headers] + b"".join(struct.pack("<20sIIIIIBbHH", *row) for row in rows)
    return font[: start - 20] + samples + tables


def test_a_font_of_ogg_samples_sounds_as_the_plain_one_does(tmp_path):
    (tmp_path / "flute.sf3").write_bytes(as_sf3(trimmed(soundfont_path(), {Preset(0, 73): {(72, 96)}})))
    plain, compressed = (
        soundfile.read(io.BytesIO(synthesiser.sample(Sampling(73, False, True, {72: 3}), font)[72].mp3))[0]
        for font in (soundfont_path(), tmp_path / "flute.sf3")
    )
    assert np.corrcoef(plain, compressed)[0, 1] > 0.98


def test_a_filter_that_a_modulator_opens_is_open(tmp_path):
    """MuseScore General's piano is built so."""
    font = trimmed(soundfont_path(), {Preset(0, 0): {(60, 96)}})

    def with_records(font, name, records):
        at, tables = font.rindex(name), font.rindex(b"pdta")
        grown = bytearray(font[: at + 8] + records + font[at + 8 :])
        for size in (4, tables - 4, at + 4):
            struct.pack_into("<I", grown, size, struct.unpack_from("<I", grown, size)[0] + len(records))
        return grown

    def brightness(opening):
        made = with_records(font, b"pgen", struct.pack("<Hh", 8, -3000))
        made = with_records(made, b"pmod", struct.pack("<HHhHH", 2, 8, opening, 0, 0))
        end = made.rindex(b"pbag") + 12
        struct.pack_into("<HH", made, end, struct.unpack_from("<H", made, end)[0] + 1, 1)
        (tmp_path / "piano.sf2").write_bytes(made)
        mp3 = synthesiser.sample(Sampling(0, False, False, {60: 1}), tmp_path / "piano.sf2")[60].mp3
        spectrum = abs(np.fft.rfft(soundfile.read(io.BytesIO(mp3))[0], 24_000))
        return spectrum[1500:].sum() / spectrum.sum()

    assert brightness(4800) > 3 * brightness(0)


def test_a_note_sounds_unbroken_across_the_windows_in_which_a_recording_is_made(monkeypatch):
    recording = Recording([Voice(0, False, [(0.5, 2.0, 60, 90), (1.0, 1.0, 67, 90), (3.5, 0.4, 64, 90)])], 4)

    def loudness():
        file = io.BytesIO()
        synthesiser.record(recording, soundfont_path(), file)
        return soundfile.read(io.BytesIO(file.getvalue()))[0][:, 0].reshape(-1, 12_000).std(axis=1)

    whole = loudness()
    monkeypatch.setattr(synthesiser, "_WINDOW_SECONDS", 1)
    np.testing.assert_allclose(loudness(), whole, atol=0.05 * whole.max())


def test_a_wav_has_the_melody_and_leaves_out_what_is_muted():
    tune = replace(read_chart("C"), melody=(MelodyNote(0, 4, 78),))
    band = Arrangement(lead="flute", muted=("chords",))
    with wav_file(tune, band, soundfont_path()) as made, wave.open(made, "rb") as file:
        left = np.frombuffer(file.readframes(file.getnframes()), "<i2")[::2]
    assert pitch_of(left, file.getframerate(), range(60, 84)) == 78


def test_a_wav_is_streamed_and_one_members_files_do_not_hold_anothers(rf, alice, bob, monkeypatch):
    begun, finish = threading.Semaphore(0), threading.Event()

    def download(member):
        request = rf.get("/")
        request.user = member
        return exports.music_download(request, "Tune", "wav", read_chart("C"), Arrangement())

    def slow(*_):
        begun.release()
        finish.wait()
        return io.BytesIO()

    async def body(response):
        return b"".join([chunk async for chunk in response])

    with monkeypatch.context() as patch:
        patch.setattr(exports, "wav_file", slow)
        threads = [threading.Thread(target=download, args=[alice]) for _ in range(exports.WAVS_EACH)]
        for thread in threads:
            thread.start()
            begun.acquire()
    try:
        with pytest.raises(MusicError, match="2 WAV files at a time"):
            download(alice)
        response = download(bob)
    finally:
        finish.set()
    content = async_to_sync(body)(response)
    assert response.is_async and content.startswith(b"RIFF") and len(content) == int(response["Content-Length"])
    for thread in threads:
        thread.join()
    assert download(alice).status_code == 200
