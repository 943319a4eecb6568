"""Reads the McGill Billboard annotations, whose bars of Harte chords are laid out in SALAMI lines."""

import re
from dataclasses import replace

from generation.music.charts.bars import WrittenBar, assemble, share_equally
from generation.music.chords import Chord
from generation.music.harte import parse_harte
from generation.music.keys import Key
from generation.music.progression import Meter, Progression

_HEADER = re.compile(r"# *(\w+): *(.*)")
_BARS = re.compile(r"\|(.*)\|(?: *x(\d{1,3}))?")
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
            bars += phrase
            tonics += [headers["tonic"]] * len(phrase)
    keys = {
        tonic: _key_on(tonic, [bar for bar, its_tonic in zip(bars, tonics, strict=True) if its_tonic == tonic])
        for tonic in set(tonics)
    }
    keyed = [replace(bar, key=keys[tonic]) for bar, tonic in zip(bars, tonics, strict=True)]
    return assemble(keyed, title=headers["title"])


def _read_bar(text: str, meter: Meter) -> WrittenBar:
    labels = text.split()
    if labels and labels[0].startswith("("):
        meter = Meter.parse(labels.pop(0).strip("()"))
    shares = zip(share_equally(labels, meter.quarters), labels, strict=True)
    return WrittenBar(meter, [(beat, _chord(label)) for (beat, _), label in shares if label != "."])


def _chord(label: str) -> Chord | None:
    return None if label in _NO_CHORD else parse_harte(label)


def _key_on(tonic: str, bars: list[WrittenBar]) -> Key:
    """The files give only the tonic. The third of the tonic chord decides the mode, and other chords break a tie."""
    major = Key.parse(f"{tonic} major")
    home = major.tonic.pitch_class
    majorness = 0.0
    for chord in (chord for bar in bars for _, chord in bar.changes if chord):
        steps = {(pitch - home) % 12 for pitch in chord.pitch_classes}
        if chord.root.pitch_class == home:
            majorness += 1 if 4 in steps else -(3 in steps)
        else:
            majorness += (len(steps & {4, 9}) - len(steps & {3, 8})) / 10
    return major if majorness >= 0 else Key.parse(f"{tonic} minor")
