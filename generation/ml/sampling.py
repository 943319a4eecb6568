"""Drawing chords at random from the model's forecasts."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from generation.music.chords import Chord, merge_repeats
from generation.music.prompts import NO_PROMPT, Prompt

from .adapters import Adapter
from .encoding import COLUMNS, LENGTH, Conditioning, Ints, decode_chord, encode
from .operations import Floats
from .ranking import divergence
from .readout import CHORD_FIELDS, HiddenStates, Prediction, Readout
from .transformer import ChordTransformer, KVCache

# Choices under this share of the likeliest are never drawn: the far tail is mostly errors in the corpus.
_FLOOR = 0.01


def draw(scores: Floats, temperature: float, rng: Generator) -> Ints:
    """One index for each row of [N, values] log probabilities."""
    weights = np.exp((scores - scores.max(-1, keepdims=True)) / temperature)
    totals = (weights * (weights >= _FLOOR)).cumsum(-1)
    return (totals > rng.random((len(totals), 1)) * totals[:, -1:]).argmax(-1)


def draw_details(readout: Readout, prediction: Prediction, classes: Ints, temperature: float, rng: Generator) -> Ints:
    """[N, fields] whole chords for [N] classes."""
    chords = classes[:, None]
    for _ in CHORD_FIELDS:
        drawn = draw(readout.next_field(prediction, chords[:, None])[:, 0], temperature, rng)
        chords = np.concatenate([chords, drawn[:, None]], 1)
    return chords


def draw_jointly(
    readout: Readout,
    states: HiddenStates,
    adapter: Adapter | None,
    threshold: float,
    temperature: float,
    rng: Generator,
) -> tuple[Ints, NDArray[np.bool_]]:
    """[N, fields] chords, each the style's at a passage's cue or where it diverges past the threshold, and which."""

    def drawn(prediction: Prediction) -> Ints:
        return draw_details(readout, prediction, draw(prediction.going_on(), temperature, rng), temperature, rng)

    base = readout(states)
    if adapter is None:
        return drawn(base), np.zeros(len(base.classes), bool)
    styled = readout.styled(base, adapter)
    from_style = (divergence(styled, base) >= threshold) | np.any(adapter.passage_classes(states), (0, 2))
    return np.where(from_style[:, None], drawn(styled), drawn(base)), from_style


def untimed_rows(chords: Ints) -> Ints:
    """[N, fields] chords as one new row for each of N pieces."""
    rows = np.zeros((len(chords), 1, COLUMNS), np.int64)
    rows[:, 0, :LENGTH] = chords
    return rows


def read_last(model: ChordTransformer, rows: Ints, kv_cache: KVCache) -> tuple[HiddenStates, KVCache]:
    """Read [B, Q, COLUMNS] rows and keep only each piece's last hidden states."""
    states, kv_cache = model.read(rows, kv_cache)
    new = rows.shape[1]
    return states.select(slice(new - 1, None, new)), kv_cache


def sample_rows(
    model: ChordTransformer,
    beginnings: Ints,
    conditionings: Sequence[Conditioning],
    count: int,
    rng: Generator,
    *,
    adapter: Adapter | None = None,
    threshold: float = 0.0,
    temperature: float = 1.0,
) -> Ints:
    """[B, T, COLUMNS] beginnings, each with `count` more chords and no lengths."""
    parts, kv_cache = [beginnings], KVCache.empty(conditionings)
    for _ in range(count):
        states, kv_cache = read_last(model, parts[-1], kv_cache)
        parts.append(untimed_rows(draw_jointly(model.readout, states, adapter, threshold, temperature, rng)[0]))
    return np.concatenate(parts, 1)


def sample_progressions(
    model: ChordTransformer,
    count: int,
    length: int,
    seed: int,
    adapter: Adapter | None = None,
    threshold: float = 0.0,
    prompts: Sequence[Prompt] = (NO_PROMPT,),
) -> list[list[Chord]]:
    """`count` progressions from nothing, of at most `length` chords and with no lengths, taking the prompts in turn."""
    conditionings = [Conditioning(prompts[index % len(prompts)]) for index in range(count)]
    beginnings, rng = encode([], 0)[None].repeat(count, 0), np.random.default_rng(seed)
    sampled = sample_rows(model, beginnings, conditionings, length, rng, adapter=adapter, threshold=threshold)
    return [
        merge_repeats(decode_chord(row, conditioning.anchor([])) for row in rows[1:])
        for rows, conditioning in zip(sampled.tolist(), conditionings, strict=True)
    ]


def sample_lead_ins(
    model: ChordTransformer, target: Sequence[Chord], length: int, count: int, seed: int, prompt: Prompt = NO_PROMPT
) -> list[list[Chord]]:
    """`count` ways of arriving at the target, each of at most `length` chords, in playing order.

    >>> from generation.ml.weights import base_model
    >>> [len(chords) for chords in sample_lead_ins(base_model(), [Chord.plain(0, "maj7")], length=1, count=3, seed=0)]
    [1, 1, 1]
    """
    reversed_target = merge_repeats(target)[::-1]
    conditioning = Conditioning(prompt, backwards=True, excerpt=True)
    anchor = conditioning.anchor(reversed_target)
    beginnings = encode(reversed_target, anchor)[None].repeat(count, 0)
    sampled = sample_rows(model, beginnings, [conditioning] * count, length, np.random.default_rng(seed))
    lead_ins = []
    for rows in sampled[:, len(reversed_target) :]:
        chords = merge_repeats(decode_chord(row, anchor) for row in rows)[:0:-1]
        lead_ins.append([prompt.key.spell(chord) for chord in chords] if prompt.key else chords)
    return lead_ins
