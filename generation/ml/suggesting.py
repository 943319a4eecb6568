"""What comes next: ranked chords after a progression, for commands and pages."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from generation.music.chords import Chord, merge_repeats
from generation.music.keys import Key
from generation.music.prompts import NO_PROMPT, Prompt

from .adapters import Adapter
from .encoding import Conditioning, Ints, decode_chord, encode, encode_chord
from .features import WINDOW
from .operations import Floats
from .ranking import best, likeliest
from .readout import HiddenStates, Prediction
from .transformer import ChordTransformer, KVCache

# Chords read again when a listener starts afresh. Earlier ones are out of reach of recall and nearly of attention.
REPLAYED_CHORDS = 2 * WINDOW
_VARIANTS = 3
_POSITIONS_AT_ONCE = 64


class Suggestion(NamedTuple):
    chord: Chord
    probability: float


class Idea(NamedTuple):
    """Near-twins such as G7, G9 and G13 as one suggestion, with their probabilities summed."""

    chord: Chord  # the likeliest of them
    probability: float
    base_probability: float  # without the style
    variants: list[Suggestion]  # the likeliest few, `chord` first


class Ideas(NamedTuple):
    ranked: list[Idea]
    novelty: float  # the style's divergence from the base here; 0 without a style


def divergence(one: Prediction, other: Prediction) -> Floats:
    """[N] KL(one ‖ other) in nats, over the ideas for the next chord."""
    ours, theirs = one.going_on(), other.going_on()
    return np.maximum(np.vecdot(np.exp(ours), ours - theirs), 0)


def read_chords(model: ChordTransformer, chords: Sequence[Chord], conditioning: Conditioning) -> HiddenStates:
    """The hidden states before the first chord and after each."""
    rows = encode(chords, conditioning.anchor(chords))
    return model.read(rows[None], KVCache.empty([conditioning]))[0]


def _suggestions(rows: Ints, scores: Floats, anchor: int, key: Key | None, last: Chord | None) -> list[Suggestion]:
    """Repeats are merged in what the model learned from, so the last chord is never its own successor."""
    ranked = zip((decode_chord(row, anchor) for row in rows.tolist()), np.exp(scores).tolist(), strict=True)
    return [Suggestion(key.spell(chord) if key else chord, p) for chord, p in ranked if not chord.sounds_like(last)]


def suggest(
    model: ChordTransformer,
    chords: Sequence[Chord],
    top: int,
    *,
    prompt: Prompt = NO_PROMPT,
    adapter: Adapter | None = None,
    each: bool = False,
    backwards: bool = False,
) -> list[list[Suggestion]]:
    """The likeliest whole chords after the last chord or, with `each`, after every chord.

    `backwards` asks what comes before instead: the chords are then read from the last to the first.
    """
    chords = chords[::-1] if backwards else chords
    merged = merge_repeats(chords)
    conditioning = Conditioning(prompt, backwards=backwards, excerpt=backwards)
    states = read_chords(model, merged, conditioning)
    anchor, lists = conditioning.anchor(merged), []
    for start in range(1 if each else len(merged), len(merged) + 1, _POSITIONS_AT_ONCE):
        prediction = model.readout(states.select(slice(start, start + _POSITIONS_AT_ONCE)), adapter)
        for place, (rows, scores) in enumerate(zip(*likeliest(model.readout, prediction, top + 1), strict=True), start):
            lists.append(_suggestions(rows, scores, anchor, prompt.key, merged[place - 1] if place else None)[:top])
    if not each:
        return lists
    changes = [not chord.sounds_like(before) for before, chord in zip([None, *chords], chords, strict=False)]
    return [lists[place - 1] for place in np.cumsum(changes)]


class Listener:
    """Follows one player chord by chord, at a cost that does not grow. One thread may use it at a time.

    Styles share its cache, so they may change from call to call. After an undo or a change of key, make a new one.
    """

    def __init__(self, model: ChordTransformer, chords: Sequence[Chord] = (), prompt: Prompt = NO_PROMPT) -> None:
        self.model = model
        self.prompt = prompt
        self._begin(merge_repeats(chords[-REPLAYED_CHORDS:]))

    def _begin(self, chords: list[Chord]) -> None:
        conditioning = Conditioning(self.prompt)
        self._anchor = conditioning.anchor(chords)
        self._last = chords[-1] if chords else None
        self._kv_cache = KVCache.empty([conditioning])
        self._read(encode(chords, self._anchor))

    def _read(self, rows: Ints) -> None:
        states, self._kv_cache = self.model.read(rows[None], self._kv_cache)
        # Indexing by a list copies, which lets go of the other positions.
        self._states = states if len(rows) == 1 else states.select(np.array([-1]))
        self._latest: Prediction | None = None

    def _prediction(self, adapter: Adapter | None) -> Prediction:
        """The last one is kept, since the next notes are named by the prediction that the ideas came from."""
        if self._latest is None or self._latest.adapter is not adapter:
            self._latest = self.model.readout(self._states, adapter)
        return self._latest

    def hear(self, chord: Chord) -> None:
        if self._last is None:
            self._begin([chord])
        elif not chord.sounds_like(self._last):
            self._last = chord
            self._read(np.array([[*encode_chord(chord, self._anchor), 0, 0]]))

    def chords(self, top: int, adapter: Adapter | None = None) -> list[Suggestion]:
        """The likeliest whole chords."""
        rows, scores = likeliest(self.model.readout, self._prediction(adapter), top + 1)
        return _suggestions(rows[0], scores[0], self._anchor, self.prompt.key, self._last)[:top]

    def ideas(self, top: int, adapter: Adapter | None = None) -> Ideas:
        """The likeliest ideas: what pages show."""
        readout = self.model.readout
        base, prediction = self._prediction(None), self._prediction(adapter)
        (scores,), (ideas,) = best(prediction.going_on(), top)
        variants = likeliest(readout, prediction.select(np.zeros(top, np.int64)), _VARIANTS + 1, ideas)
        chances = np.exp(scores).tolist(), np.exp(base.going_on()[0, ideas]).tolist()
        ranked = []
        for rows, row_scores, probability, base_probability in zip(*variants, *chances, strict=True):
            twins = _suggestions(rows, row_scores, self._anchor, self.prompt.key, self._last)[:_VARIANTS]
            ranked.append(Idea(twins[0].chord, probability, base_probability, twins))
        return Ideas(ranked, divergence(prediction, base).item() if adapter else 0.0)

    def probabilities(self, chords: Sequence[Chord], adapter: Adapter | None = None) -> list[float]:
        """How likely each of these chords' ideas is to come next."""
        ideas = [encode_chord(chord, self._anchor)[0] for chord in chords]
        return np.exp(self._prediction(adapter).going_on()[0, ideas]).tolist()
