"""The model as one brief uses it: its prompt, palette, temperature and style. N is the number of candidates."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from generation.music.keys import KEYS, Key

from ..adapters import Adapter, is_styles_own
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
from ..ranking import divergence
from ..readout import HiddenStates, Prediction
from ..sampling import draw, draw_details
from ..transformer import ChordTransformer
from .palette import BARRED, Palette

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
    leanings: Floats | float = 0.0  # a genre's and a mood's, on each class
    style_leads: bool = False  # the style chooses the chords and their colours, and the palette has no say

    @property
    def key(self) -> Key:
        return self.conditioning.prompt.key or KEYS[0]

    @property
    def plain_harmony(self) -> bool:
        """Whether a ii-V would be out of place."""
        prompt = self.conditioning.prompt
        return prompt.complexity != "high" and prompt.genre in ("pop", "rock", "country", "folk")

    @property
    def temperature(self) -> float:
        return 0.65 + 0.7 * self.adventure

    @property
    def urging(self) -> float:
        """A style offers a taught passage and seldom forces it, so it is urged until it has been heard."""
        return 1.5 + 5 * (self.adapter.strength - 1) if self.adapter else 0.0

    def class_biases(self) -> Floats:
        straying = 1.6 * (self.adventure - 0.5) * self.palette.chromatic
        return np.asarray(self.palette.classes * (not self.style_leads) + straying + self.leanings, np.float32)

    def cues(self, states: HiddenStates) -> tuple[Mask, Mask]:
        """[N, classes] those that would start one of the style's taught passages, and those that go on with one."""
        if self.adapter:
            return self.adapter.passage_classes(states)
        nothing = np.zeros((len(states.frames), BOUNDARY), bool)
        return nothing, nothing

    def prediction(self, states: HiddenStates) -> tuple[Prediction, Mask, Mask]:
        """What to draw from, the [N, classes] that are the style's own, and the [N] positions where it speaks."""
        base = self.model.readout(states)
        if self.adapter is None:
            return base, np.zeros((len(base.classes), BOUNDARY), bool), np.zeros(len(base.classes), bool)
        styled = self.model.readout.styled(base, self.adapter)
        speaks = np.ones(len(base.classes), bool)
        if self.threshold:
            # A taught passage always gets through.
            speaks = (divergence(styled, base) >= self.threshold) | np.logical_or(*self.cues(states)).any(1)
        classes = np.asarray(np.where(speaks[:, None], styled.classes, base.classes))
        own = is_styles_own(np.exp(classes[:, :BOUNDARY]), np.exp(base.classes[:, :BOUNDARY]))
        return styled._replace(classes=classes), own, speaks

    def lengths(self, prediction: Prediction, chords: Ints) -> Floats:
        """[N, MAX_LENGTH] log probabilities for [N, fields] chords."""
        asked = prediction._replace(adapter=None) if self.threshold else prediction
        return np.asarray(self.model.readout.next_field(asked, chords[:, None])[:, 0])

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
