"""Accuracy against labelled songs, by mir_eval's measures, weighted by duration."""

from collections.abc import Iterable, Sequence
from typing import Any

import mir_eval
import numpy as np

from generation.ml.recognition.labelled import Label

MEASURES = ("root", "majmin", "triads", "sevenths_inv")


def report_labels(report: dict[str, Any]) -> list[Label]:
    return [Label(chord["start"], chord["end"], chord["harte"]) for chord in report["chords"]]


def chord_accuracy(songs: Iterable[tuple[Sequence[Label], Sequence[Label]]]) -> dict[str, float]:
    """Percentages over (reference, estimate) pairs. A measure passes over the chords that it has no name for."""
    right, scored = dict.fromkeys(MEASURES, 0.0), dict.fromkeys(MEASURES, 0.0)
    for reference, estimate in songs:
        times = np.unique([time for label in (*reference, *estimate) for time in label[:2]])
        times = times[(times >= reference[0].start) & (times <= reference[-1].end)]
        middles = (times[:-1] + times[1:]) / 2
        lengths: dict[tuple[str, str], float] = {}
        for pair, length in zip(
            zip(_at(reference, middles), _at(estimate, middles), strict=True), np.diff(times), strict=True
        ):
            lengths[pair] = lengths.get(pair, 0.0) + length
        seconds = np.array(list(lengths.values()))
        for measure in MEASURES:
            verdicts = getattr(mir_eval.chord, measure)(*map(list, zip(*lengths, strict=True)))
            right[measure] += seconds[verdicts > 0].sum()
            scored[measure] += seconds[verdicts >= 0].sum()
    return {measure: round(float(100 * right[measure] / scored[measure]), 1) for measure in MEASURES}


def _at(labels: Sequence[Label], times: np.ndarray) -> list[str]:
    places = np.searchsorted([label.start for label in labels], times) - 1
    return [labels[n].text if n >= 0 and time < labels[n].end else "N" for n, time in zip(places, times, strict=True)]
