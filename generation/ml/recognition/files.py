"""Any file that a musician keeps chords in, to its analysis."""

from pathlib import Path, PurePath

from generation.ml.recognition.recogniser import recognise
from generation.music.analysis import Analysis
from generation.music.charts import read_chart_file
from generation.music.charts.limits import MAX_FILE_BYTES
from generation.music.errors import MusicError
from generation.music.midi.events import check_midi_size, looks_like_midi
from generation.music.midi.performance import read_midi

_MIDI_SUFFIXES = (".mid", ".midi", ".kar", ".rmi", ".smf")


def is_midi(data: bytes, filename: str) -> bool:
    """By its content, or by its name, so that a broken MIDI file is refused as one."""
    return looks_like_midi(data) or PurePath(filename).suffix.lower() in _MIDI_SUFFIXES


def check_size(size: int, midi: bool) -> None:
    if midi:
        check_midi_size(size)
    elif size > MAX_FILE_BYTES:
        raise MusicError(
            f"The file is not MIDI, and is larger than the limit of {MAX_FILE_BYTES // 10**6} MB for a chart."
        )


def analyze_file(data: bytes, filename: str, left_out: frozenset[int] = frozenset()) -> Analysis:
    midi = is_midi(data, filename)
    check_size(len(data), midi)
    return recognise(read_midi(data), left_out) if midi else Analysis.of_progression(*read_chart_file(filename, data))


def analyze_path(path: Path) -> Analysis:
    with path.open("rb") as file:
        return analyze_file(file.read(MAX_FILE_BYTES + 1), path.name)
