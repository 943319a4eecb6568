"""The melody and the sections that are found in MIDI files, each beside the plainest way to guess them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from generation.corpus import Tune
from generation.ml.recognition.labelled import LabelledSong, melody_delay, sung_notes
from generation.ml.recognition.melody import find_melody
from generation.ml.recognition.recogniser import recognise
from generation.music.keyfinding import find_tune_key
from generation.music.midi.lines import one_line
from generation.music.midi.performance import Performance, read_midi
from generation.music.progression import Progression

_PLAIN_BARS = 8
_Marks = dict[int, str]  # the bar on which each section starts, and its name


def measure(songs: Sequence[LabelledSong], bands: Sequence[LabelledSong], tunes: Sequence[Tune]) -> dict[str, Any]:
    """Piano songs count where the labelled melody lines up with the arrangement."""
    labelled = _labelled(tunes)
    pairs = [(read_midi(song.midi), labelled[song.name]) for song in songs if song.name in labelled]
    pairs = [(played, truth) for played, truth in pairs if melody_delay(played, truth.melody) is not None]
    figures = {"top_line": top_lines(pairs), "sections": sections(pairs)}
    return figures | ({"melody_track": melody_tracks(bands)} if bands else {})


def top_lines(pairs: Sequence[tuple[Performance, Progression]]) -> dict[str, float]:
    found: list[tuple[int, int, int]] = []
    plain: list[tuple[int, int, int]] = []
    for performance, truth in pairs:
        sung = set(performance.notes[sung_notes(performance, truth.melody)][["start", "pitch"]].tolist())
        for counts, line in ((found, find_melody(performance)[1]), (plain, one_line(performance.notes))):
            counts.append((len(sung & set(line[["start", "pitch"]].tolist())), len(line), len(sung)))
    return {"songs": len(pairs), "f": _f_measure(found), "highest_voice_f": _f_measure(plain)}


def melody_tracks(bands: Sequence[LabelledSong]) -> dict[str, float]:
    """With the names hidden, since they give the answer."""
    found, plain = [], []
    for song in bands:
        performance = read_midi(song.midi)
        right = [any(word in track.name.lower() for word in ("melo", "vocal")) for track in performance.tracks]
        nameless = replace(performance, tracks=tuple(replace(track, name="") for track in performance.tracks))
        source, notes = find_melody(nameless)[0], performance.pitched()
        highest = max(np.unique(notes["track"]), key=lambda track: notes["pitch"][notes["track"] == track].mean())
        found.append(source >= 0 and right[source])
        plain.append(right[highest])
    return {"songs": len(bands), "right": _percent(found), "highest_track_right": _percent(plain)}


def sections(pairs: Sequence[tuple[Performance, Progression]]) -> dict[str, float]:
    """Starts on the very bar, and pairs of bars that share a name. A phrase that never returns has its own name."""
    counts: dict[str, list[tuple[int, int, int]]] = {}
    for performance, truth in pairs:
        analysis = recognise(performance)
        progression, delay = analysis.progression, melody_delay(performance, truth.melody) or 0
        lines, seconds = np.array(progression.bar_lines), analysis.clock.to_seconds(progression.bar_lines)
        right = {
            int(np.abs(seconds - performance.clock.to_seconds(start + delay)).argmin()): name
            + str(start) * (name == "Phrase")
            for name, start, *_ in truth.sections
        }
        found = {int(np.searchsorted(lines, section.start)): section.name for section in progression.sections}
        for name, marks in (("", found), ("every_eight_bars_", _every_eight_bars(progression))):
            ours, theirs = (set(side) - {0, min(side, default=0)} for side in (marks, right))
            counts.setdefault(f"{name}starts_f", []).append((len(ours & theirs), len(ours), len(theirs)))
            same, truly = (_same_name(side, len(lines) - 1) for side in (marks, right))
            counts.setdefault(f"{name}names_f", []).append(((same & truly).sum(), same.sum(), truly.sum()))
    return {name: _f_measure(rows) for name, rows in counts.items()}


def tunes_alone(songs: Sequence[LabelledSong], tunes: Sequence[Tune]) -> dict[str, float]:
    """The key of a melody by itself, on the third of the songs that its table was not fitted to."""
    labelled = _labelled(tunes)
    found, plain = [], []
    for song in songs:
        key, truth = song.main_key, labelled.get(song.name)
        if int(song.name) % 3 == 0 and key and truth and len({label.text for label in song.keys}) == 1:
            guess, last = find_tune_key(truth.melody), truth.melody[-1].pitch
            found.append((guess.tonic.pitch_class, guess.minor) == (key.tonic.pitch_class, key.minor))
            minor, major = (sum((note.pitch - last) % 12 == third for note in truth.melody) for third in (3, 4))
            plain.append((last % 12, minor > major) == (key.tonic.pitch_class, key.minor))
    return {"songs": len(found), "key": _percent(found), "last_note_key": _percent(plain)}


def _labelled(tunes: Sequence[Tune]) -> dict[str, Progression]:
    return {tune.name: tune.progression for tune in tunes if tune.source == "pop909-structure"}


def _every_eight_bars(progression: Progression) -> _Marks:
    """From the tune's first whole bar, and named by the chord that opens each."""
    lines = progression.bar_lines
    first = int(np.searchsorted(lines, progression.melody[0].start - 1)) if progression.melody else 0
    bars = progression.bars()
    chords = {bar: bars[bar].cells[0].chord for bar in range(first, len(bars), _PLAIN_BARS)}
    return {0: "Intro"} | {bar: str(chord and chord.root) for bar, chord in chords.items()}


def _same_name(marks: _Marks, bars: int) -> NDArray[np.bool_]:
    names = np.full(bars, marks[min(marks)] if marks else "", object)
    for bar, name in sorted(marks.items()):
        names[bar:] = name
    return np.triu(names[:, None] == names, 1)


def _f_measure(counts: Iterable[tuple[int, int, int]]) -> float:
    both, found, true = np.sum(list(counts), axis=0)
    return round(float(200 * both / (found + true)), 1)


def _percent(verdicts: Sequence[bool]) -> float:
    return round(100 * sum(verdicts) / len(verdicts), 1)
