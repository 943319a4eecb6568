"""Reading chord charts: typed text, ChordPro, MusicXML, iReal Pro, lab and JAMS. Bad input raises MusicError."""

from generation.music.charts.chart import Chart
from generation.music.charts.reading import CHART_SUFFIXES, interpret_chart, read_chart, read_chart_file, split_playlist

__all__ = ["CHART_SUFFIXES", "Chart", "interpret_chart", "read_chart", "read_chart_file", "split_playlist"]
