"""Finding a song's sections from what repeats in it, where its tune breathes, and where its texture changes."""

from itertools import pairwise
from string import ascii_uppercase

import numpy as np
from numpy.typing import NDArray

from generation.music.progression import Progression

Array = NDArray[np.float64]

FEWEST_BARS, MOST_BARS = 16, 600
LONGEST = 16  # bars of one section
_STEPS = 8  # at which a bar is sampled
_CHORD_SHARE = 0.5  # of two bars' likeness; the rest is the tune's
_PAIR = 9  # bars
_UNSUNG = ("Intro", "Interlude")
_SAME = 0.6  # the likeness from which two sections get one letter

# What each piece of evidence adds to a section's score. `train_recogniser --tables` fits these.
_AT_A_START = np.array([0.4, 0.4, 1.9, 0.8, 1.3, 0.2, 0.1, -0.2, 0.0, -0.9, -0.3, 0.6, 0.4])
_WITHIN = np.array([-0.8, 1.6, 0.2, -1.8])
_BY_LENGTH = np.array([0.0, -9.0, -2.7, -2.1, -1.1, -1.1, -0.7, -0.3, 0.8, 0.9, 1.2, 1.4, 2.0, 2.3, 2.7, 3.0, 3.8])


def find_sections(progression: Progression, texture: Array) -> list[tuple[float, str]]:
    """The beat and name of each. A loop has none, and nor has a piece in which nothing comes back.

    `texture` has a row for each bar, which says how busy each part or register is.
    """
    if not FEWEST_BARS <= len(texture) <= MOST_BARS:
        return []
    likeness, sung = bar_likeness(progression)
    starts, within = section_evidence(likeness, sung, texture)
    edges = best_edges((starts @ _AT_A_START)[:, None] + within @ _WITHIN + _BY_LENGTH)
    names = _names(list(pairwise(edges)), likeness, sung)
    sections: list[tuple[int, str]] = []
    for (start, end), name in zip(pairwise(edges), names, strict=True):
        # A short phrase that is sung twice is one section, and so is all that lies between two sung ones.
        if not (sections and name == sections[-1][1] and (name in _UNSUNG or end - sections[-1][0] <= _PAIR)):
            sections.append((start, name))
    if sections[-1][1] == "Interlude":
        sections[-1] = (sections[-1][0], "Outro")
    if len({name for _, name in sections}) in (1, len(sections)):
        return []
    return [(progression.bar_lines[bar], name) for bar, name in sections]


def bar_likeness(progression: Progression) -> tuple[Array, Array]:
    """How alike each two bars are, each in its own key, and at which of each bar's steps the tune has a new note."""
    lines = np.array(progression.bar_lines)
    times = lines[:-1, None] + np.diff(lines)[:, None] * (np.arange(_STEPS) + 0.6) / _STEPS
    homes = np.array([[7 * key.sharps if (key := progression.key_at(line)) else 0] for line in lines[:-1]])

    def agreement(values: NDArray[np.int64]) -> Array:
        marks = (values[..., None] == np.unique(values)).reshape(len(values), -1).astype(np.float32)
        return (marks @ marks.T / _STEPS).astype(np.float64)

    chords = [(c.root.pitch_class, c.has_minor_third) if c else (0, 2) for c, _ in progression.spans]
    root, kind = np.array(chords)[np.searchsorted(progression.starts[1:-1], times)].transpose(2, 0, 1)
    harmony = agreement((root - homes) % 12 * (kind < 2) + 12 * kind)
    if not progression.melody:
        return harmony, np.zeros(times.shape)
    start, beats, pitch = np.array(progression.melody).T
    note = np.searchsorted(start, times) - 1
    sounding = (note >= 0) & (times < (start + beats)[note] + 1)
    tune = agreement(np.where(sounding, (pitch[note].astype(int) - homes) % 12, 12))
    sung = np.diff(note.ravel(), prepend=-1).reshape(note.shape) > 0
    share = _CHORD_SHARE if progression.chords else 0
    return share * harmony + (1 - share) * tune, sung.astype(float)


def section_evidence(likeness: Array, sung: Array, texture: Array) -> tuple[Array, Array]:
    """For a section that starts on each bar; and for one of each length from there."""
    count = len(likeness)
    bars = np.arange(count)
    totals = np.zeros((count + 2 * LONGEST + 1,) * 2)  # along the diagonals
    padded = np.pad(likeness, LONGEST)
    for row in range(len(padded)):
        totals[row + 1, 1:] = totals[row, :-1] + padded[row]
    apart = np.abs(bars[:, None] - bars)

    def alike(offset: int, length: int) -> Array:
        """For each two bars, the mean likeness of the `length` bars that start `offset` after them."""
        early, late = (slice(LONGEST + at, LONGEST + at + count) for at in (offset, offset + length))
        return (totals[late, late] - totals[early, early]) / length

    def shifted(values: Array, by: int) -> Array:
        return np.pad(values, [(4, 4)] + [(0, 0)] * (values.ndim - 1))[4 + by : 4 + by + count]

    def change(values: Array, reach: int) -> Array:
        difference = sum(shifted(values, by) - shifted(values, -1 - by) for by in range(reach))
        size = np.abs(difference).reshape(count, -1).sum(axis=1)
        return np.minimum(size / (size.mean() + 1e-6), 4)

    far, busy = apart >= 4, np.minimum(sung.sum(axis=1), 3) / 3
    starts = [
        *(((alike(0, 4) - alike(-back, back)) * far).max(axis=1) for back in (1, 2, 4)),
        *(((alike(-4, 4) - alike(0, ahead)) * far).max(axis=1) for ahead in (1, 4)),
        *(change(texture, reach) for reach in (1, 2, 4)),
        change(busy, 2),
        *(shifted(sung[:, half].mean(axis=1), by) for by in (-1, 0) for half in (slice(0, 5), slice(5, None))),
    ]
    within = np.zeros((count, LONGEST + 1, 4))
    heard = np.r_[0, np.cumsum(np.pad(busy, (0, LONGEST)))]
    for length in range(1, LONGEST + 1):
        again = (alike(0, length) * (apart >= length)).max(axis=1)
        half = alike(0, max(length // 2, 1))[bars, np.minimum(bars + length // 2, count - 1)] * (length >= 8)
        share = (heard[bars + length] - heard[bars]) / length
        within[:, length] = np.column_stack([again, again**3, half, share * (1 - share)]) * length / 4
    starts_alike = np.maximum(alike(0, 4) * far - 0.5, 0) ** 2
    starts_here = np.column_stack(starts)
    # A passage that comes again starts a section in both places or in neither.
    shared = (starts_here + 8 * starts_alike @ starts_here) / (1 + 8 * starts_alike.sum(axis=1, keepdims=True))
    return (starts_here + shared) / 2, within


def best_edges(scores: Array) -> list[int]:
    """`scores[bar, length]` is for a section. Gives the bars on which the best run of them starts, and the end."""
    count = len(scores)
    best, previous = np.zeros(count + 1), [0] * (count + 1)
    for end in range(1, count + 1):
        starts = np.arange(max(end - LONGEST, 0), end)
        options = best[starts] + scores[starts, end - starts]
        best[end], previous[end] = options.max(), int(starts[options.argmax()])
    edges = [count]
    while edges[-1]:
        edges.append(previous[edges[-1]])
    return edges[::-1]


def _names(parts: list[tuple[int, int]], likeness: Array, sung: Array) -> list[str]:
    """Letters, but for where the tune is silent."""

    def alike(one: tuple[int, int], other: tuple[int, int]) -> float:
        shared = likeness[slice(*one), slice(*other)].diagonal()
        return float(shared.mean() * (len(shared) / max(one[1] - one[0], other[1] - other[0])) ** 0.25)

    families: list[list[tuple[int, int]]] = []
    names = []
    for part in parts:
        if sung.any() and sung[slice(*part)].any(axis=1).mean() <= 0.5 * sung.any(axis=1).mean():
            names.append(_UNSUNG[bool(families)])
            continue
        shares = [max(alike(part, member) for member in family) for family in families]
        if len(families) < len(ascii_uppercase) and max(shares, default=0) < _SAME:
            shares.append(1)
            families.append([])
        families[int(np.argmax(shares))].append(part)
        names.append(ascii_uppercase[int(np.argmax(shares))])
    return names
