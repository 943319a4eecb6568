"""The model's last layer and its heads, which predict a chord's fields in turn. Styles adapt this part alone.

Nothing that is cached between steps passes through here, so one reading serves the base and every style.
Shapes: N positions, K candidate chords at each, T earlier chords, D width.
"""

from collections.abc import Mapping, Sequence
from types import ModuleType
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import operations
from .adapters import Adapter
from .config import CLASS_RECALLS, DETAIL_RECALLS, DETAIL_WIDTH, EXPANSION
from .encoding import (
    BASS,
    BOUNDARY,
    CHORD_CLASS,
    CLASS_COUNT,
    FAMILY_COUNT,
    FIELD_SIZES,
    FRAME,
    LENGTH,
    SEEN_FROM,
    TENSIONS,
    VALID,
    Ints,
)
from .operations import Array, Floats

CHORD_FIELDS = (TENSIONS, FRAME, BASS)
# The detail table's rows: a class seen from the root, the scale and each kind of anchor; then each field.
_FIELD_ROWS = 5 * CLASS_COUNT + np.cumsum([0, *(FIELD_SIZES[field] for field in CHORD_FIELDS)])
_TENSIONS_MASK = np.where(VALID.any(-1), 0, -1e4).astype(np.float32)
_FRAME_MASK = np.where(VALID, 0, -1e4).astype(np.float32)


def readout_shapes(width: int) -> dict[str, tuple[int, ...]]:
    # Classes seen from the current root, the scale and the anchor; the recall gates; the start of the details.
    heads = {"head": (width, 3 * CLASS_COUNT + CLASS_RECALLS + DETAIL_WIDTH)}
    # A field has one more output than values: the gate on what is recalled.
    heads |= {f"field{field}": (DETAIL_WIDTH, size + 1) for field, size in FIELD_SIZES.items()}
    shapes: dict[str, tuple[int, ...]] = {
        "last.up": (width, EXPANSION * width),
        "last.down": (EXPANSION * width, width),
        **heads,
    }
    return (
        shapes
        | {f"{name}.bias": shape[1:] for name, shape in heads.items()}
        | {"details": (int(_FIELD_ROWS[-1]), DETAIL_WIDTH)}
    )


class HiddenStates(NamedTuple):
    """All that the readout needs to predict the chord after each of N positions."""

    hidden: Array  # [N, D]
    embedded: Array  # [N, D] the input, which shows a style the last few chords plainly
    recalled: Array  # [N, CLASS_RECALLS, CLASS_COUNT] log counts
    detail_weights: Array  # [N, DETAIL_RECALLS, T]
    frames: Ints  # [N, 3] current root, likeliest scale, mode
    earlier: NDArray[np.uint8]  # [N, T, fields]
    ahead: Ints  # [N] how many of the last `earlier` rows come after this position, when several were read at once

    def select(self, positions: Ints | slice) -> "HiddenStates":
        return HiddenStates._make(part[positions] for part in self)

    @classmethod
    def join(cls, chunks: Sequence["HiddenStates"], ops: ModuleType = operations) -> "HiddenStates":
        reach = max(states.earlier.shape[1] for states in chunks)
        widened = []
        for states in chunks:
            missing = reach - states.earlier.shape[1]
            nothing = ops.array(np.zeros((len(states.hidden), DETAIL_RECALLS, missing), np.float32))
            widened.append(
                states._replace(
                    detail_weights=ops.concatenate([nothing, states.detail_weights], 2),
                    earlier=np.pad(states.earlier, ((0, 0), (missing, 0), (0, 0))),
                )
            )
        *floats, frames, earlier, ahead = zip(*widened, strict=True)
        return cls._make([*map(ops.concatenate, floats), *map(np.concatenate, (frames, earlier, ahead))])


class Prediction(NamedTuple):
    """The base's or a style's view of hidden states."""

    states: HiddenStates
    classes: Array  # [N, CLASS_COUNT] log probabilities, the end of the piece last
    detail: Array  # [N, DETAIL_WIDTH]
    adapter: Adapter | None

    def select(self, positions: Ints | slice) -> "Prediction":
        return Prediction(self.states.select(positions), self.classes[positions], self.detail[positions], self.adapter)

    def going_on(self) -> Floats:
        """[N, BOUNDARY] log probabilities of the classes, given that the piece does not end here."""
        return operations.log_softmax(self.classes[:, :BOUNDARY])


class Readout(NamedTuple):
    weights: Mapping[str, Array]
    ops: ModuleType

    def __call__(self, states: HiddenStates, adapter: Adapter | None = None) -> Prediction:
        prediction = self.before_offers(states, adapter)
        if adapter is None:
            return prediction
        return prediction._replace(classes=adapter.offered(prediction.classes, self.offers(states, adapter)))

    def offers(self, states: HiddenStates, adapter: Adapter) -> Array:
        """[N, CLASS_COUNT] log odds that the style puts each class on offer."""
        return self.ops.pick(adapter.offers(self.ops.normalise(states.embedded)), SEEN_FROM[states.frames[:, 0]])

    def before_offers(self, states: HiddenStates, adapter: Adapter | None) -> Prediction:
        ops, weights = self.ops, self.weights
        normal = ops.normalise(states.hidden)
        inner = normal @ weights["last.up"]
        if adapter:
            inner = inner + adapter.change("last.up", ops.concatenate([normal, ops.normalise(states.embedded)], -1))
        inner = ops.relu(inner)
        x = ops.normalise(states.hidden + inner @ weights["last.down"])
        heads = x @ weights["head"] + weights["head.bias"]
        if adapter:
            heads = heads + adapter.change("head", ops.concatenate([x, inner], -1))
        views = np.concatenate([SEEN_FROM[states.frames[:, 0]], SEEN_FROM[states.frames[:, 1]] + CLASS_COUNT], 1)
        turned = ops.pick(heads, views)
        gates = heads[:, None, 3 * CLASS_COUNT : 3 * CLASS_COUNT + CLASS_RECALLS] + 0.5
        logits = (
            turned[:, :CLASS_COUNT]
            + turned[:, CLASS_COUNT:]
            + heads[:, 2 * CLASS_COUNT : 3 * CLASS_COUNT]
            + (gates @ states.recalled)[:, 0]
        )
        return Prediction(states, ops.log_softmax(logits), heads[:, -DETAIL_WIDTH:], adapter)

    def next_field(self, prediction: Prediction, known: Ints) -> Array:
        """[N, K, values] log probabilities of the field after the [N, K, fields] that are known."""
        ops, weights, states = self.ops, self.weights, prediction.states
        count, candidates, field = known.shape
        chord_class = known[..., CHORD_CLASS]
        rows = np.empty((count, candidates, 2 + field), np.int64)
        rows[..., :2] = SEEN_FROM[states.frames[:, None, :2], known[..., :1]] + (0, CLASS_COUNT)
        rows[..., 2] = chord_class + (2 + states.frames[:, 2:]) * CLASS_COUNT
        rows[..., 3:] = known[..., 1:] + _FIELD_ROWS[: field - 1]
        embedded = ops.sum_rows(weights["details"], rows.reshape(count * candidates, -1))
        state = ops.relu(embedded.reshape(count, candidates, -1) + prediction.detail[:, None]).reshape(-1, DETAIL_WIDTH)
        output = state @ weights[f"field{field}"] + weights[f"field{field}.bias"]
        if prediction.adapter:
            output = output + prediction.adapter.change(f"field{field}", state)

        # Tones are recalled from the chords that agree so far; a length, from any chord.
        agree = np.ones((count, candidates, states.earlier.shape[1]), np.float32)
        for done in range(field if field != LENGTH else 0):
            agree *= states.earlier[:, None, :, done] == known[..., done, None]
        recalled = (states.detail_weights[:, None, int(field == LENGTH)] * ops.array(agree)).reshape(len(state), -1)
        counts = ops.tally(recalled, states.earlier[..., field].repeat(candidates, 0), FIELD_SIZES[field])
        logits = output[:, :-1] + (output[:, -1:] + 1) * ops.log1p(counts)
        if field == TENSIONS:
            logits = logits + ops.array(_TENSIONS_MASK[chord_class.ravel() % FAMILY_COUNT])
        elif field == FRAME:
            logits = logits + ops.array(_FRAME_MASK[chord_class.ravel() % FAMILY_COUNT, known[..., TENSIONS].ravel()])
        return ops.log_softmax(logits).reshape(count, candidates, -1)

    def field_scores(self, prediction: Prediction, chords: Ints) -> Array:
        """[N, K, fields] log probability of each field of [N, K, fields] chords, given the fields before it."""
        scores = [self.ops.pick(prediction.classes, chords[..., CHORD_CLASS]).reshape(-1, 1)]
        for field in range(TENSIONS, chords.shape[-1]):
            choices = self.next_field(prediction, chords[..., :field]).reshape(-1, FIELD_SIZES[field])
            scores.append(self.ops.pick(choices, chords[..., field].reshape(-1, 1)))
        return self.ops.concatenate(scores, 1).reshape(chords.shape)
