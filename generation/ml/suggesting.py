"""What comes next: ranked chords after a progression, for commands and pages."""

from collections.abc import Sequence

import numpy as np

from generation.music.chords import Chord, merge_repeats
from generation.music.keys import Key
from generation.music.prompts import NO_PROMPT, Prompt

from .adapters import Adapter
from .encoding import Conditioning, Ints, decode_chord, encode
from .operations import Floats
from .ranking import Suggestion, likeliest
from .readout import HiddenStates
from .transformer import ChordTransformer, KVCache

_POSITIONS_AT_ONCE = 64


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

    >>> from generation.ml.weights import base_model
    >>> (ranked,) = suggest(base_model(), [Chord.plain(4, "hdim7")], top=3)
    >>> str(ranked[0].chord.root), ranked[0].chord.family
    ('A', '7')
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
