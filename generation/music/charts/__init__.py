"""Reading chord charts: typed text, ChordPro, MusicXML, iReal Pro, lab and JAMS. Bad input raises MusicError."""

from generation.music.charts.budgets import PASTE, TYPED, UPLOAD, Budget, OverBudgetError
from generation.music.charts.chart import Chart
from generation.music.charts.reading import (
    CHART_SUFFIXES,
    chart_text,
    interpret_chart,
    read_chart,
    read_chart_file,
    report_lines,
    split_playlist,
)
from generation.music.charts.text_line import LineReport

__all__ = [
    "CHART_SUFFIXES",
    "PASTE",
    "TYPED",
    "UPLOAD",
    "Budget",
    "Chart",
    "LineReport",
    "OverBudgetError",
    "chart_text",
    "interpret_chart",
    "read_chart",
    "read_chart_file",
    "report_lines",
    "split_playlist",
]
