from urllib.parse import unquote

import pytest

from generation.music.arrangement import Arrangement
from generation.music.charts import read_chart_file
from generation.music.export.musicxml import to_musicxml
from tests.music import chart_samples as samples
from tests.music.chart_samples import harmony, rest
from tests.music.mutation import check_reads_or_refuses
from tests.music.songs import random_song

IREAL_MUSIC = "{*AT44SC^7   |A-7 W/G |N1x Q<3x> }N2   r|    ][T34Bh7(D7) E*7* |<D.S. al Coda>ppn ][QC6<Fine> Z"
SCORE = samples.musicxml(
    '<sound tempo="90"/>' + harmony("G", "dominant", more="<offset>1</offset>") + rest(1),
    '<barline><repeat direction="forward"/></barline>' + harmony("B", "minor", -1, text="m") + rest(4),
    harmony("C", "major", more="<degree><degree-value>9</degree-value><degree-type>add</degree-type></degree>")
    + rest(4)
    + '<barline><ending number="1" type="start"/><repeat direction="backward" times="3"/></barline>',
)
SAMPLES = {
    "line": "Eb: ii7-V7/V - I, (C / G Am) x2 | F . . G7(b9) | %% :| Fine D.C. al Fine",
    "bars": samples.BAR_CHART,
    "lyrics": samples.LYRIC_SHEET,
    "chordpro": samples.CHORDPRO,
    "song sheet": "Row\nKey: [A]\nCapo 2\nChords:\nG C\n[V1]\nG* /F# C(x2) Riff\n(G)la (C)la\nD U\nE 0210\n[Chorus 2]",
    "grid": "{sog: A}\nB |: C~G . | % . |1 %% | . :|2 F |. x2\n{eog}\n{c: Chorus}\n{soc}\n[C]a\n{eoc}\n{chorus}",
    "german": "Tonart: h-Moll\nHm fis B\nund",
    "solfege": "Tono: Sol\nDo Lam Re7/Fa#",
    "numbers": "Key: G\n| 1 4 | 5/7 | 6m |",
    "melody": "Section: One\n| C | 3/4 G |\nMelody: | C4:1/2 r Eb4:2.5~ | Eb4:3 |",
    "tune": to_musicxml(random_song(1).between(0, 8), Arrangement()),
    "lab": samples.LAB,
    "ireal": unquote(samples.ireal_link(samples.ireal_song(IREAL_MUSIC, tempo=120))),
    "open ireal": f"irealbook://Tune=Anon=Swing=C=n={IREAL_MUSIC}",
    "jams audio": samples.jams(
        [(0, 1.5, "C"), (1.5, 2, "G:7")], beat=[(n / 2, 0, n % 3 + 1) for n in range(7)], key_mode=[(0, 3, "C")]
    ),
    "jams score": samples.jams(
        [(1.2, 1, "C"), (2.1, 4, "G:7"), (4.1, 2, "C")],
        "score",
        timesig=[(1.1, 7, {"numerator": 6, "denominator": 8})],
        key_mode=[(1.1, 7, "C:major")],
    ),
    "musicxml": SCORE,
    "mxl": samples.mxl(SCORE),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_chart_is_read_or_refused(name):
    sample = SAMPLES[name]
    check_reads_or_refuses(
        lambda data: read_chart_file(name, data).progression, sample if isinstance(sample, bytes) else sample.encode()
    )
