import json
from bisect import bisect_right
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError, CommandParser

from generation.management.base import ChordsiteCommand, describe
from generation.ml.recognition.files import analyze_path
from generation.music.analysis import DOUBTFUL, Analysis
from generation.music.errors import MusicError
from generation.music.names import chord_names
from generation.music.progression import BEAT_TOLERANCE

_BARS_A_LINE = 4
_TUNE_ALONE = "This is a tune with no chords. “chordsite harmonize” finds some for it."


class Command(ChordsiteCommand):
    help = "Find the key, bars and chords of MIDI files and charts. A bad file does not stop the others."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("files", nargs="+", metavar="FILE")
        parser.add_argument("--json", action="store_true", dest="as_json", help="print a line of JSON for each file")

    def handle(self, *, files: list[str], as_json: bool, **_: Any) -> None:
        failures = []
        for file in files:
            try:
                analysis = analyze_path(Path(file))
            except (MusicError, OSError) as error:
                cause = describe(error).removeprefix(f"{Path(file)}: ")
                failures.append(f"{file}: {cause}")
                if as_json:
                    self.stdout.write(json.dumps({"file": file, "error": cause}))
                elif len(files) > 1:
                    self.stdout.write(f"{failures[-1]}\n\n")
            else:
                if not analysis.progression.chords and analysis.progression.melody:
                    analysis = replace(analysis, notices=(*analysis.notices, _TUNE_ALONE))
                self.stdout.write(json.dumps({"file": file} | analysis.report()) if as_json else _chart(file, analysis))
        if failures:
            more = f" ({len(failures) - 1} more could not be read either)" if len(failures) > 1 else ""
            raise CommandError(failures[0] + more)


def _chart(file: str, analysis: Analysis) -> str:
    """Symbols over numerals, with a question mark on each doubtful chord."""
    progression = analysis.progression
    names = chord_names(progression)
    for name, span, confidence in zip(names, progression.spans, analysis.confidence, strict=True):
        name["symbol"] += "?" if span.chord and confidence < DOUBTFUL else ""
    bars = []
    for bar in progression.bars():
        cells = [names[cell.span_index] for cell in bar.cells]
        widths = [max(len(cell["symbol"]), len(cell["numeral"])) for cell in cells]
        bars.append(
            [
                " ".join(cell[row].ljust(width) for cell, width in zip(cells, widths, strict=True))
                for row in ("symbol", "numeral")
            ]
        )
    lines = [f"{file}: {analysis.key}, {progression.meter}, {progression.tempo:.0f} bpm", *analysis.notices]
    lines += [f"{key} from {analysis.clock.to_seconds(beat):.1f} s" for beat, key in progression.key_changes]
    if progression.sections:
        starts = [
            bisect_right(progression.bar_lines, section.start + BEAT_TOLERANCE) for section in progression.sections
        ]
        lines.append(", ".join(f"{s.name} from bar {bar}" for s, bar in zip(progression.sections, starts, strict=True)))
    if not progression.chords:
        return "\n".join(lines) + "\n\n"
    columns = [max((len(bar[0]) for bar in bars[n::_BARS_A_LINE]), default=0) for n in range(_BARS_A_LINE)]
    for first in range(0, len(bars), _BARS_A_LINE):
        shown = list(zip(bars[first : first + _BARS_A_LINE], columns, strict=False))
        lines.append(f"{first + 1:>4} | " + " | ".join(bar[0].ljust(width) for bar, width in shown) + " |")
        lines.append((" " * 7 + "   ".join(bar[1].ljust(width) for bar, width in shown)).rstrip())
    return "\n".join(lines) + "\n\n"
