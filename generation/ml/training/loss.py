"""The next-chord loss."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor

from ..encoding import BOUNDARY, END, IDEA, padded
from ..transformer import ChordTransformer, Memory
from .examples import Example

# Field by field. The idea matters most, and the others must not crowd it out of a small model.
_FIELD_WEIGHTS = (1.0, 0.5, 0.5, 0.5, 0.4)


def batch_loss(model: ChordTransformer, examples: Sequence[Example]) -> Tensor:
    """Summed over the batch's positions."""
    rows, real = padded([example.rows for example in examples])
    outlook, _ = model.read(rows, Memory.empty([example.conditioning for example in examples]))
    following = np.roll(rows[..., :END], -1, 1)
    is_chord = following[..., IDEA] != BOUNDARY
    weights = is_chord[..., None] * np.array(_FIELD_WEIGHTS, np.float32)
    weights[..., IDEA] += real & ~is_chord & np.array([[example.ends] for example in examples])
    weights[..., -1] *= np.array([[example.conditioning.timed] for example in examples])

    scores = model.readout.field_scores(model.readout(outlook), following.reshape(-1, 1, END))
    return -(scores.flatten() * model.ops.array(weights.ravel())).sum()
