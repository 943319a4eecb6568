"""The next-chord loss."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor

from ..encoding import BOUNDARY, END, IDEA, padded
from ..transformer import ChordTransformer, Memory
from .examples import Example

# Field by field. The idea matters most, and the others must not crowd it out of a small model.
_FIELD_WEIGHTS = (1.0, 0.5, 0.5, 0.5, 0.4)
_TEACHERS_SHARE = 0.75


def batch_loss(
    model: ChordTransformer, examples: Sequence[Example], teachers: Sequence[ChordTransformer] = ()
) -> Tensor:
    """Summed over the batch's positions. With teachers, part of what is asked is their mean opinion of the idea."""
    rows, real = padded([example.rows for example in examples])
    memory = Memory.empty([example.conditioning for example in examples])
    forecast = model.readout(model.read(rows, memory)[0])
    following = np.roll(rows[..., :END], -1, 1)
    is_chord = following[..., IDEA] != BOUNDARY
    weights = is_chord[..., None] * np.array(_FIELD_WEIGHTS, np.float32)
    weights[..., IDEA] += real & ~is_chord & np.array([[example.ends] for example in examples])
    weights[..., -1] *= np.array([[example.has_lengths] for example in examples])

    scores = model.readout.field_scores(forecast, following.reshape(-1, 1, END))[:, 0]
    if teachers:
        opinion = sum(teacher.readout(teacher.read(rows, memory)[0]).ideas.exp() for teacher in teachers)
        agreement = (opinion / len(teachers) * forecast.ideas).sum(-1)
        scores[:, IDEA] = (1 - _TEACHERS_SHARE) * scores[:, IDEA] + _TEACHERS_SHARE * agreement
    return -(scores.flatten() * model.ops.array(weights.ravel())).sum()
