"""Reads the MPB Corpus, whose one table has a row for each chord of every song."""

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from generation.music.charts.bars import WrittenBar, assemble
from generation.music.chords import Chord
from generation.music.errors import MusicError, quoted
from generation.music.keys import Key
from generation.music.progression import COMMON_TIME, Meter, Progression

Row = Mapping[str, str]

COMPOSERS = {
    "BOSCO": "João Bosco",
    "CAETANO": "Caetano Veloso",
    "CHICO": "Chico Buarque",
    "EDU": "Edu Lobo",
    "GIL": "Gilberto Gil",
    "JOBIM": "Antônio Carlos Jobim",
    "LINS": "Ivan Lins",
    "MILTON": "Milton Nascimento",
}
# What each sign of a symbol takes from a major triad, and what it adds, in semitones.
_SIGNS: dict[str, tuple[set[int], set[int]]] = {
    "M7": (set(), {11}),
    "m": ({4}, {3}),
    "Ø": ({4, 7}, {3, 6, 10}),
    "°7": ({4, 7}, {3, 6, 9}),
    "4": ({4}, {5}),
    "b5": ({7}, {6}),
    "#5": ({7}, {8}),
}
_TENSIONS = {"b6": 8, "6": 9, "7": 10, "b9": 1, "9": 2, "#9": 3, "11": 5, "#11": 6, "b13": 8, "13": 9, "14": 11}
_SIGNS |= {sign: (set(), {tone}) for sign, tone in _TENSIONS.items()}
_SIGN = re.compile("|".join(sorted(_SIGNS, key=len, reverse=True)))


def mpb_songs(text: str) -> Iterator[list[Row]]:
    rows = csv.DictReader(text.splitlines())
    return (list(song) for _, song in groupby(rows, lambda row: (row["corpus_id"], row["composition_id"])))


def read_mpb(rows: Sequence[Row]) -> Progression:
    """The table has no meter. A song whose chords divide bars in thirds is in 3/4, and any other in 4/4."""
    places = [divmod(float(row["position"]), 1) for row in rows]
    shares = [round(12 * share) for _, share in places]
    in_thirds = sum(share in (4, 8) for share in shares) > sum(share in (3, 6, 9) for share in shares)
    meter = Meter(3, 4) if in_thirds else COMMON_TIME
    first, last = int(min(places)[0]), int(max(places)[0])
    bars = [WrittenBar(meter) for _ in range(first, last + 1)]
    for row, (number, share) in zip(rows, places, strict=True):
        bar, key = bars[int(number) - first], Key.from_pitch_class(int(row["key"]), row["mode"] == "minor")
        bar.key = bar.key or key
        bar.changes.append((round(4 * share * meter.quarters) / 4, key.spell(_chord(row))))
    return assemble(bars, title=rows[0]["composition_name"])


def _chord(row: Row) -> Chord:
    symbol, root, tones = row["chord_symbol"], int(row["root"]), {0, 4, 7}
    if _SIGN.sub("", symbol).strip("*.()"):
        raise MusicError(f"{quoted(symbol)} is not a chord type of the MPB Corpus.")
    for taken, added in map(_SIGNS.__getitem__, _SIGN.findall(symbol)):
        tones = tones - taken | added
    return Chord.from_pitch_classes(root, (root + tone for tone in tones), int(row["bass"]))
