"""Any file that a musician keeps chords in, to its analysis."""

from pathlib import Path, PurePath

from generation.ml.recognition.recogniser import recognise
from generation.music.analysis import Analysis
from generation.music.charts import read_chart_file
from generation.music.charts.limits import MAX_FILE_BYTES
from generation.music.errors import MusicError
from generation.music.midi.events import check_midi_size, looks_like_midi
from generation.music.midi.lines import NO_MELODY, TOP_LINE
from generation.music.midi.performance import read_midi
from generation.music.recordings import refuse_recording

MIDI_SUFFIXES = (".mid", ".midi", ".kar", ".rmi", ".smf")


def is_midi(data: bytes, filename: str) -> bool:
    """By its content, or by its name, so that a broken MIDI file is refused as one."""
    return looks_like_midi(data) or PurePath(filename).suffix.lower() in MIDI_SUFFIXES


def check_file(opening: bytes, size: int, midi: bool) -> None:
    refuse_recording(opening)
    check_size(size, midi)


def check_size(size: int, midi: bool) -> None:
    if midi:
        check_midi_size(size)
    elif size > MAX_FILE_BYTES:
        raise MusicError(
            f"The file is not MIDI, and is larger than the limit of {MAX_FILE_BYTES // 10**6} MB for a chart."
        )


def analyze_file(
    data: bytes, filename: str, left_out: frozenset[int] = frozenset(), melody_from: int | None = None
) -> Analysis:
    midi = is_midi(data, filename)
    check_file(data, len(data), midi)
    if midi:
        return recognise(read_midi(data), left_out, melody_from)
    return Analysis.of_chart(read_chart_file(filename, data))


def analyze_path(path: Path, melody_from: int | None = None) -> Analysis:
    with path.open("rb") as file:
        return analyze_file(file.read(MAX_FILE_BYTES + 1), path.name, melody_from=melody_from)


def analyze_melody(path: Path) -> Analysis:
    """For a file that is said to hold a melody: where no part is like a tune, its top line is taken for one."""
    analysis = analyze_path(path)
    if analysis.melody_from == NO_MELODY:
        analysis = analyze_path(path, TOP_LINE)
    if not analysis.progression.melody:
        raise MusicError("The file has chords but no melody. Use a MIDI file, or MusicXML with notes.")
    return analysis
