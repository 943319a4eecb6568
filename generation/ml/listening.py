"""Following players chord by chord. Each call serves any number of them in one batch, whatever their styles.

>>> from generation.ml.weights import base_model
>>> from generation.music.charts import read_chart
>>> listener = Listener(base_model(), read_chart("Cmaj7 Am7").chords)
>>> listener.hear(read_chart("Dm7").chords[0])
>>> str(listener.ideas(6).ranked[0].chord.root)
'G'
"""

from collections import deque
from collections.abc import Callable, Sequence
from functools import cache, lru_cache, partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from generation.music.chords import Chord, merge_repeats
from generation.music.keys import Key
from generation.music.prompts import NO_PROMPT, Prompt

from .adapters import Adapter
from .config import WINDOW
from .encoding import CHORD_CLASS, Conditioning, decode_whole, encode_chord
from .ideas import StyleRun, class_probabilities, idea_probabilities, rank_ideas
from .operations import Floats, pick
from .ranking import Suggestion, divergence
from .readout import HiddenStates
from .stepping import REWINDABLE, START, Fields, LivePiece, Trail, stepper_for
from .transformer import ChordTransformer

# Chords read again when a listener starts afresh. Earlier ones are out of reach of recall and nearly of attention.
REPLAYED_CHORDS = 2 * WINDOW
_VARIANTS = 3
# A larger batch is no quicker for each player, and one player's states keep their whole batch in memory.
_LARGEST_BATCH = 32
# A step makes eighteen, and a named tuple's own constructor runs as Python.
_suggestion = partial(tuple.__new__, Suggestion)


class Idea(NamedTuple):
    """Chords of one root and third, such as G, G7 and G13, as one suggestion with their probabilities summed."""

    chord: Chord  # the likeliest of them
    probability: float
    base_probability: float  # without the style
    variants: list[Suggestion]  # the likeliest few, `chord` first


class Ideas(NamedTuple):
    ranked: list[Idea]
    novelty: float  # the style's divergence from the base here; 0 without a style


class _Moment(NamedTuple):
    trail: Trail
    batch: HiddenStates
    place: int


class Listener:
    """Follows one player, at a cost that does not grow. One thread may use it at a time.

    Styles share its cache, so they may change from call to call. After a change of key, make a new one.
    """

    def __init__(self, model: ChordTransformer, chords: Sequence[Chord] = (), prompt: Prompt = NO_PROMPT) -> None:
        self.model = model
        self.prompt = prompt
        self._conditioning = Conditioning(prompt)
        self._begin(merge_repeats(chords[-REPLAYED_CHORDS:]))

    def _begin(self, chords: list[Chord]) -> None:
        self._heard = deque(chords, REPLAYED_CHORDS)
        self._anchor = self._conditioning.anchor(chords)
        rows = [START, *(encode_chord(chord, self._anchor) for chord in chords)]
        self._piece = LivePiece(self.model, self._conditioning, rows[:-1])
        self._moments: deque[_Moment] = deque(maxlen=1 + REWINDABLE)
        self._arrive(stepper_for(self.model)([self._piece], rows[-1:]), 0)

    def _arrive(self, batch: HiddenStates, place: int) -> None:
        self._moments.append(_Moment(self._piece.trail, batch, place))
        # The last prediction is kept, since the next notes are named by the one that the ideas came from.
        self._expected: tuple[Adapter | None, Floats] | None = None

    def _take(self, chord: Chord) -> Fields:
        if not self._heard:
            self._anchor = self._conditioning.anchor([chord])
        self._heard.append(chord)
        return encode_chord(chord, self._anchor)

    def hear(self, chord: Chord) -> None:
        """A chord that sounds like the last one is no change, and is passed over."""
        hear_all([(self, chord)])

    def rewind(self, changes: int) -> None:
        """Take back the last changes. Up to `REWINDABLE` that were heard one by one cost nothing."""
        kept = list(self._heard)[: max(0, len(self._heard) - changes)]
        if changes >= len(self._moments):
            self._begin(kept)
            return
        for _ in range(changes):
            self._heard.pop()
            self._moments.pop()
        self._piece.go_back_to(self._moments[-1].trail)
        self._anchor = self._anchor if kept else self._conditioning.anchor(kept)
        self._expected = None

    def ideas(self, top: int, adapter: Adapter | None = None) -> Ideas:
        """The likeliest ideas: what pages show."""
        return _ideas([(self, adapter)], top)[0]

    def probabilities(self, chords: Sequence[Chord], adapter: Adapter | None = None) -> list[float]:
        """How likely each of these chords' root and family is to come next."""
        if self._expected is None or self._expected[0] is not adapter:
            self._expected = adapter, class_probabilities(self.model.readout(_states([self]), adapter))[0]
        classes = [encode_chord(chord, self._anchor)[CHORD_CLASS] for chord in chords]
        return self._expected[1].take(classes).tolist()


def hear_all(heard: Sequence[tuple[Listener, Chord]]) -> None:
    """Each listener hears its chord, or its chords in turn if it is given several. They must share one model."""
    batch: dict[Listener, Fields] = {}
    for listener, chord in heard:
        if listener in batch or len(batch) == _LARGEST_BATCH:
            _step(batch)
            batch = {}
        if not (listener._heard and chord.sounds_like(listener._heard[-1])):
            batch[listener] = listener._take(chord)
    if batch:
        _step(batch)


def _step(batch: dict[Listener, Fields]) -> None:
    states = stepper_for(next(iter(batch)).model)([listener._piece for listener in batch], list(batch.values()))
    for place, listener in enumerate(batch):
        listener._arrive(states, place)


def _states(listeners: Sequence[Listener]) -> HiddenStates:
    moments = [listener._moments[-1] for listener in listeners]
    first, places = moments[0].batch, [moment.place for moment in moments]
    if all(moment.batch is first for moment in moments):
        return first if places == list(range(len(first.hidden))) else first.select(np.array(places))
    parts = zip(*([part[place] for part in batch] for _, batch, place in moments), strict=True)
    return HiddenStates._make(map(np.array, parts))


def ideas_for_all(asked: Sequence[tuple[Listener, Adapter | None]], top: int) -> list[Ideas]:
    """The likeliest ideas of each listener in its own style. They must share one model."""
    if not asked:
        return []
    # Players of one style are put side by side, so that it corrects them all at once.
    order = sorted(range(len(asked)), key=lambda place: id(asked[place][1]))
    found = dict(zip(order, _ideas([asked[place] for place in order], top), strict=True))
    return [found[place] for place in range(len(asked))]


def _style_runs(adapters: Sequence[Adapter | None], states: HiddenStates) -> list[StyleRun]:
    runs, start = [], 0
    for _, alike in groupby(adapters, id):
        positions = slice(start, start + len(list(alike)))
        if adapter := adapters[start]:
            runs.append(StyleRun(adapter, positions, states.select(positions)))
        start = positions.stop
    return runs


def _ideas(asked: Sequence[tuple[Listener, Adapter | None]], top: int) -> list[Ideas]:
    listeners, adapters = zip(*asked, strict=True)
    readout = listeners[0].model.readout
    base = readout(_states(listeners))
    runs = _style_runs(adapters, base.states)
    prediction = base._replace(classes=base.classes.copy()) if runs else base
    for adapter, positions, states in runs:
        prediction.classes[positions] = adapter.classes(states, base.features[positions], base.classes[positions])
    going_on = class_probabilities(prediction)
    ranked = rank_ideas(readout, base, going_on, runs, top, _VARIANTS + 1)
    plain = pick(idea_probabilities(class_probabilities(base)), ranked.ideas) if runs else ranked.probabilities
    novelties = divergence(prediction, base).tolist() if runs else [0.0] * len(listeners)
    parts = (part.tolist() for part in (ranked.probabilities, plain, ranked.variants, ranked.variant_probabilities))
    found = []
    for (listener, adapter), expected, novelty, *its_parts in zip(asked, going_on, novelties, *parts, strict=True):
        listener._expected = adapter, expected
        spelled, last, ideas = _spellings(listener._anchor, listener.prompt.key), listener._piece.trail.last_code, []
        for probability, base_probability, codes, chances in zip(*its_parts, strict=True):
            # Repeats are merged in what the model learned from, so the last chord is never its own successor.
            dropped = codes.index(last) if last in codes else _VARIANTS
            del codes[dropped], chances[dropped]
            twins = list(map(_suggestion, zip(map(spelled, codes), chances, strict=True)))
            ideas.append(Idea(twins[0].chord, probability, base_probability, twins))
        found.append(Ideas(ideas, novelty))
    return found


@cache
def _spellings(anchor: int, key: Key | None) -> Callable[[int], Chord]:
    @lru_cache(maxsize=2048)
    def spelled(code: int) -> Chord:
        chord = decode_whole(code, anchor)
        return key.spell(chord) if key else chord

    return spelled
