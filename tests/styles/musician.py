"""An invented musician with habits that can be checked: ninths, opening on IV, and a slip down by half a step."""

import random
from dataclasses import replace

from generation.music.charts import read_chart
from generation.music.keys import Key

_OPENINGS = ["Fmaj9 Em9", "Fmaj9 Fm9", "Fmaj9 E7#9 Am9", "Dm9 Em9"]
_MIDDLES = ["Em9 Ebm9 Dm9", "Am9 Abm9 Gm9 C13", "Am9 D13", "Bb13 Am9", "Em9 A7b13 Dm9", "Abmaj9 Gm9", "Bm7b5 E7#9 Am9"]
_CLOSINGS = ["Dbmaj9 Cmaj9", "Dbmaj9 Cmaj9", "G13sus4 Cmaj9"]


def soul_pieces(count=12, seed=0):
    rng = random.Random(seed)
    texts = (
        " ".join([_OPENINGS[number % 4], *rng.sample(_MIDDLES, 3), rng.choice(_CLOSINGS)]) for number in range(count)
    )
    charts = (read_chart(text, Key.parse("C major")).transposed(rng.choice((0, 3, 5, 8))) for text in texts)
    return tuple(replace(chart, tempo=78.0, title=f"secret-soul-{number}") for number, chart in enumerate(charts))
