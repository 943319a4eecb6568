"""The model's last layer and its heads, which predict a chord's fields in turn.

A style only corrects what comes out of here, so one reading and one readout serve the base and every style.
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
_CLASSES = np.arange(CLASS_COUNT)
_ROOT, _SCALE, _MODE = np.indices((12, 12, 3)).reshape(3, -1)
_FRAME_PLACES = np.array([12 * 3, 3, 1])
# For each frame of root, scale and mode: a class's three rows of that table, and its three places among the heads.
_VIEWS = np.stack(
    [SEEN_FROM[_ROOT], SEEN_FROM[_SCALE] + CLASS_COUNT, np.tile(_CLASSES + 2 * CLASS_COUNT, (len(_MODE), 1))], 1
)
_CLASS_ROWS = (_VIEWS.swapaxes(1, 2) + _MODE[:, None, None] * (0, 0, CLASS_COUNT)).astype(np.int16)
_VIEWS = _VIEWS.reshape(len(_MODE), -1).astype(np.int16)
# By class, and by family and tensions: the values that would leave the family are ruled out.
_TENSIONS_MASK = np.where(VALID.any(-1), 0, -1e4).astype(np.float32)[_CLASSES % FAMILY_COUNT]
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
    features: Array  # [N, D] what the heads read
    adapter: Adapter | None = None

    def select(self, positions: Ints | slice) -> "Prediction":
        classes, detail, features = self.classes[positions], self.detail[positions], self.features[positions]
        return Prediction(self.states.select(positions), classes, detail, features, self.adapter)

    def going_on(self) -> Floats:
        """[N, BOUNDARY] log probabilities of the classes, given that the piece does not end here."""
        return operations.log_softmax(self.classes[:, :BOUNDARY])


class PartChords(NamedTuple):
    """Candidates of which the first fields are known."""

    known: Ints  # [N, K, fields]
    inner: Array  # [N, K, DETAIL_WIDTH]
    agree: NDArray[np.bool_]  # [N, K, T] the earlier chords that have the same fields

    def chosen(self, candidates: Ints) -> "PartChords":
        """[N, any] places among all N * K candidates, each at its own position."""
        return PartChords._make([part.reshape(-1, part.shape[-1]).take(candidates, 0) for part in self])


class Readout(NamedTuple):
    weights: Mapping[str, Array]
    ops: ModuleType

    def __call__(self, states: HiddenStates, adapter: Adapter | None = None) -> Prediction:
        return self.styled(self._base(states), adapter)

    def styled(self, base: Prediction, adapter: Adapter | None) -> Prediction:
        """A style's view, from the base's."""
        if adapter is None:
            return base
        return base._replace(classes=adapter.classes(base.states, base.features, base.classes), adapter=adapter)

    def _base(self, states: HiddenStates) -> Prediction:
        ops, weights = self.ops, self.weights
        inner = ops.relu(ops.normalise(states.hidden) @ weights["last.up"])
        x = ops.normalise(states.hidden + inner @ weights["last.down"])
        heads = x @ weights["head"] + weights["head.bias"]
        turned = ops.pick(heads, _VIEWS.take(states.frames.dot(_FRAME_PLACES), 0)).reshape(-1, 3, CLASS_COUNT)
        gates = heads[:, None, 3 * CLASS_COUNT : 3 * CLASS_COUNT + CLASS_RECALLS] + 0.5
        logits = turned.sum(1) + (gates @ states.recalled)[:, 0]
        return Prediction(states, ops.log_softmax(logits), heads[:, -DETAIL_WIDTH:], x)

    def begin(self, prediction: Prediction, classes: Ints) -> PartChords:
        """[N, K] classes as chords whose other fields are still to come."""
        ops, states = self.ops, prediction.states
        rows = _CLASS_ROWS[states.frames.dot(_FRAME_PLACES)[:, None], classes].reshape(classes.size, -1)
        inner = ops.sum_rows(self.weights["details"], rows).reshape(*classes.shape, -1) + prediction.detail[:, None]
        agree = states.earlier[:, None, :, CHORD_CLASS] == classes.astype(np.uint8)[..., None]
        return PartChords(classes[..., None], inner, agree)

    def extend(self, prediction: Prediction, chords: PartChords, values: Ints) -> PartChords:
        """With [N, K] values for the next field."""
        field, values = chords.known.shape[-1], values[..., None]
        embedded = self.ops.rows(self.weights["details"], values[..., 0] + _FIELD_ROWS[field - 1])
        agree = chords.agree & (prediction.states.earlier[:, None, :, field] == values.astype(np.uint8))
        return PartChords(np.concatenate((chords.known, values), -1), chords.inner + embedded, agree)

    def field_logits(self, prediction: Prediction, chords: PartChords) -> Array:
        """[N * K, values] for the next field."""
        ops, weights, states, known = self.ops, self.weights, prediction.states, chords.known
        field = known.shape[-1]
        state = ops.relu(chords.inner).reshape(-1, DETAIL_WIDTH)
        output = state @ weights[f"field{field}"] + weights[f"field{field}.bias"]

        # Tones are recalled from the chords that agree so far; a length, from any chord.
        agree = np.ones_like(chords.agree) if field == LENGTH else chords.agree
        recalled = states.detail_weights[:, None, int(field == LENGTH)] * ops.array(agree)
        counts = ops.tally(recalled, states.earlier[:, None, :, field], FIELD_SIZES[field])
        logits = output[:, :-1] + (output[:, -1:] + 1) * ops.log1p(counts)
        if field == TENSIONS:
            logits = logits + ops.array(_TENSIONS_MASK.take(known.ravel(), 0))
        elif field == FRAME:
            logits = logits + ops.array(
                _FRAME_MASK[known[..., CHORD_CLASS].ravel() % FAMILY_COUNT, known[..., TENSIONS].ravel()]
            )
        return prediction.adapter.field(states, known, logits) if prediction.adapter else logits

    def next_field(self, prediction: Prediction, known: Ints) -> Array:
        """[N, K, values] log probabilities of the field after the [N, K, fields] that are known."""
        chords = self.begin(prediction, known[..., CHORD_CLASS])
        for field in range(TENSIONS, known.shape[-1]):
            chords = self.extend(prediction, chords, known[..., field])
        return self.ops.log_softmax(self.field_logits(prediction, chords)).reshape(*known.shape[:2], -1)

    def field_scores(self, prediction: Prediction, chords: Ints) -> Array:
        """[N, K, fields] log probability of each field of [N, K, fields] chords, given the fields before it."""
        ops, classes = self.ops, chords[..., CHORD_CLASS]
        scores, part = [ops.pick(prediction.classes, classes).reshape(-1, 1)], self.begin(prediction, classes)
        for field in range(TENSIONS, chords.shape[-1]):
            if field > TENSIONS:
                part = self.extend(prediction, part, chords[..., field - 1])
            choices = ops.log_softmax(self.field_logits(prediction, part))
            scores.append(ops.pick(choices, chords[..., field].reshape(-1, 1)))
        return ops.concatenate(scores, 1).reshape(chords.shape)
