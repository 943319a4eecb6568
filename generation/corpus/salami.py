"""Reads the McGill Billboard annotations, whose bars of Harte chords are laid out in SALAMI lines."""

import re
from dataclasses import replace

from generation.corpus.tonics import with_keys_on
from generation.music.charts.bars import WrittenBar, assemble, share_equally
from generation.music.chords import Chord
from generation.music.harte import parse_harte
from generation.music.progression import Meter, Progression

_HEADER = re.compile(r"# *(\w+): *(.*)")
_BARS = re.compile(r"\|(.*)\|(?: *x(\d{1,3}))?")
_SECTION = re.compile(r"\t[A-Z]'*, *([a-z][a-z -]*)?")
_NO_CHORD = {"N", "&pause", "*"}


def read_salami(text: str) -> Progression:
    headers = {"title": "", "metre": "4/4", "tonic": "C"}
    bars: list[WrittenBar] = []
    tonics: list[str] = []
    for line in text.splitlines():
        if header := _HEADER.match(line):
            headers[header[1]] = header[2].strip()
        elif found := _BARS.search(line):
            phrase = [_read_bar(bar, Meter.parse(headers["metre"])) for bar in found[1].split("|")]
            phrase *= int(found[2] or 1)
            if phrase and (section := _SECTION.search(line)):
                phrase[0] = replace(phrase[0], section=(section[1] or "section").strip().capitalize())
            bars += phrase
            tonics += [headers["tonic"]] * len(phrase)
    return assemble(with_keys_on(tonics, bars), title=headers["title"])


def _read_bar(text: str, meter: Meter) -> WrittenBar:
    labels = text.split()
    if labels and labels[0].startswith("("):
        meter = Meter.parse(labels.pop(0).strip("()"))
    shares = zip(share_equally(labels, meter.quarters), labels, strict=True)
    return WrittenBar(meter, [(beat, _chord(label)) for (beat, _), label in shares if label != "."])


def _chord(label: str) -> Chord | None:
    return None if label in _NO_CHORD else parse_harte(label)
