"""The model as one brief uses it: its prompt, palette, temperature and style. N is the number of candidates."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from ..adapters import Adapter
from ..encoding import (
    BASS,
    BOUNDARY,
    CHORD_CLASS,
    FRAME,
    LENGTH,
    TENSIONS,
    Conditioning,
    Ints,
)
from ..operations import Floats
from ..readout import HiddenStates, Prediction
from ..sampling import draw, draw_details
from ..suggesting import divergence
from ..transformer import ChordTransformer
from .palette import BARRED, Palette

# A chord is the style's own where the style makes it this many nats likelier.
STYLE_LIFT = 1.0
# A blues stands on its roots, but the few in the corpus cannot teach the model so.
_BLUES_INVERSION = -4.0

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class Writer:
    model: ChordTransformer
    conditioning: Conditioning
    palette: Palette
    rng: Generator
    adventure: float = 0.5
    adapter: Adapter | None = None
    threshold: float | None = None

    @property
    def temperature(self) -> float:
        return 0.65 + 0.7 * self.adventure

    @property
    def urging(self) -> float:
        """A style offers its chords and seldom forces them, so in a passage they are urged until one is heard."""
        return 1.5 + 5 * (self.adapter.strength - 1) if self.adapter else 0.0

    def class_biases(self) -> Floats:
        return np.asarray(self.palette.classes + 1.6 * (self.adventure - 0.5) * self.palette.chromatic, np.float32)

    def prediction(self, states: HiddenStates) -> tuple[Prediction, Mask, Mask]:
        """What to draw from, the [N, classes] that are the style's own, and the [N] positions where it speaks."""
        base = self.model.readout(states)
        if self.adapter is None:
            return base, np.zeros((len(base.classes), BOUNDARY), bool), np.zeros(len(base.classes), bool)
        styled = self.model.readout(states, self.adapter)
        speaks = divergence(styled, base) >= (self.threshold or 0)
        classes = np.where(speaks[:, None], styled.classes, base.classes)
        return styled._replace(classes=classes), (classes - base.classes)[:, :BOUNDARY] > STYLE_LIFT, speaks

    def chords(self, prediction: Prediction, classes: Ints, own: Mask, previous: Ints, temperature: float) -> Ints:
        """[N, fields] whole chords for [N] classes. Those that are the style's `own` are not bound by the palette."""
        readout, palette = self.model.readout, self.palette
        plain = prediction._replace(adapter=None)
        chords = np.zeros((len(classes), 1, LENGTH), np.int64)
        chord = chords[:, 0]
        chord[:, CHORD_CLASS] = classes
        scores = readout.next_field(plain, chords[..., :TENSIONS])[:, 0] + palette.tensions[classes]
        chord[:, TENSIONS] = draw(scores, temperature, self.rng)
        chord[:, FRAME] = palette.frames[classes, chord[:, TENSIONS]]
        scores = readout.next_field(plain, chords[..., :BASS])[:, 0] + palette.basses[classes]
        if self.conditioning.prompt.genre == "blues":
            scores[:, 1:] += _BLUES_INVERSION
        # A chord that follows itself must at least move its bass.
        repeats = np.flatnonzero((chord[:, :BASS] == previous[:, :BASS]).all(1))
        scores[repeats, previous[repeats, BASS]] += BARRED / 2
        chord[:, BASS] = draw(scores, temperature, self.rng)
        if own.any():
            chord[own] = draw_details(
                readout, prediction.select(np.flatnonzero(own)), classes[own], temperature, self.rng
            )
        return chord
