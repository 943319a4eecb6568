import gzip
import io
import json
import wave

import numpy as np
import pytest
from django.urls import reverse

from generation.core.sound import INSTRUMENTS
from generation.music.arrangement import BASS_COMPASS, CRASH, DRUMS, PROGRAMS


def samples_of(client, name):
    response = client.get(reverse("sound", args=[name]))
    with wave.open(io.BytesIO(gzip.decompress(response.content))) as sheet:
        rate, frames = sheet.getframerate(), np.frombuffer(sheet.readframes(sheet.getnframes()), "<i2").astype(float)
    layout = json.loads(response["Sample-Layout"])
    return rate, {pitch: frames[round(offset * rate) :][: round(seconds * rate)] for pitch, offset, seconds in layout}


@pytest.mark.parametrize("name", ["piano", "bass"])
def test_each_sample_starts_at_once_and_has_the_pitch_that_the_layout_gives(client, name):
    rate, samples = samples_of(client, name)
    for pitch, sample in samples.items():
        assert abs(sample[: rate // 25]).max() > abs(sample).max() / 5
        spectrum = abs(np.fft.rfft(sample[:rate]))

        def harmonics(note, spectrum=spectrum):
            hertz = 440 * 2 ** ((note - 69) / 12)
            return sum(spectrum[int(n * hertz * 0.99) : int(n * hertz * 1.01) + 1].max() for n in (1, 2, 3))

        assert max(range(pitch - 4, pitch + 5), key=harmonics) == pitch


def test_the_browser_has_every_sound_that_arrangements_use(client):
    _, drums = samples_of(client, "drums")
    assert all(abs(drums[pitch]).max() > 100 for pitch in [CRASH, *(pitch for pitch, _ in DRUMS.values())])
    assert (INSTRUMENTS["piano"].program, INSTRUMENTS["bass"].program) == (PROGRAMS["chords"], PROGRAMS["bass"])
    assert min(INSTRUMENTS["bass"].seconds) <= BASS_COMPASS.start
