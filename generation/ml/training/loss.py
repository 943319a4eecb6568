"""The next-chord loss."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor

from ..encoding import BOUNDARY, CHORD_CLASS, END, padded
from ..transformer import ChordTransformer, KVCache
from .examples import Example

# Field by field. The class matters most, and the others must not crowd it out of a small model.
_FIELD_WEIGHTS = (1.0, 0.5, 0.5, 0.5, 0.4)
_TEACHERS_SHARE = 0.75


def batch_loss(
    model: ChordTransformer, examples: Sequence[Example], teachers: Sequence[ChordTransformer] = ()
) -> Tensor:
    """Summed over the batch's positions. With teachers, part of what is asked is their mean opinion of the class."""
    rows, real = padded([example.rows for example in examples])
    kv_cache = KVCache.empty([example.conditioning for example in examples])
    prediction = model.readout(model.read(rows, kv_cache)[0])
    following = np.roll(rows[..., :END], -1, 1)
    is_chord = following[..., CHORD_CLASS] != BOUNDARY
    weights = is_chord[..., None] * np.array(_FIELD_WEIGHTS, np.float32)
    weights[..., CHORD_CLASS] += real & ~is_chord & np.array([[example.ends] for example in examples])
    weights[..., -1] *= np.array([[example.has_lengths] for example in examples])

    scores = model.readout.field_scores(prediction, following.reshape(-1, 1, END))[:, 0]
    if teachers:
        opinion = sum(teacher.readout(teacher.read(rows, kv_cache)[0]).classes.exp() for teacher in teachers)
        agreement = (opinion / len(teachers) * prediction.classes).sum(-1)
        scores[:, CHORD_CLASS] = (1 - _TEACHERS_SHARE) * scores[:, CHORD_CLASS] + _TEACHERS_SHARE * agreement
    return -(scores.flatten() * model.ops.array(weights.ravel())).sum()
