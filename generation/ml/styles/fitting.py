"""The one kind of learning that styles do: a softmax's loss, with a normal prior that holds it near the base model.

The problem is convex, so there is no step at which to stop, and the more music there is, the less the prior counts.
"""

from collections import deque
from collections.abc import Callable

import numpy as np

from ..operations import Floats, log_softmax

# The loss at some parameters, and its gradient.
Objective = Callable[[Floats], tuple[float, Floats]]
_REMEMBERED_STEPS = 6
_SETTLED = 1e-4


def cross_entropy(logits: Floats, wanted: Floats, weights: Floats) -> tuple[float, Floats]:
    """The weighted sum over [N, values] logits and wanted probabilities, and its gradient by the logits."""
    scores = log_softmax(logits)
    return -float(np.vecdot(wanted, scores) @ weights), (np.exp(scores) - wanted) * weights[:, None]


def one_hot(values: np.ndarray, size: int) -> Floats:
    return np.eye(size, dtype=np.float32)[values]


def fit(
    objective: Objective, spreads: Floats, steps: int, watch: Callable[[float], None] = lambda loss: None
) -> Floats:
    """The likeliest parameters, where `spreads` is each one's standard deviation under the prior. This is L-BFGS."""

    def posterior(point: Floats) -> tuple[float, Floats]:
        loss, gradient = objective(point.reshape(spreads.shape) * spreads)
        return loss + float(point @ point) / 2, (gradient * spreads).ravel() + point

    point = np.zeros(spreads.size, np.float32)
    loss, gradient = posterior(point)
    history: deque[tuple[Floats, Floats, float]] = deque(maxlen=_REMEMBERED_STEPS)
    for _ in range(steps):
        watch(loss)
        move = _direction(gradient, history)
        if -float(move @ gradient) < _SETTLED:
            break
        while (trial := posterior(point + move))[0] > loss + 1e-4 * float(move @ gradient) + _SETTLED * abs(loss):
            move /= 3
        turn = trial[1] - gradient
        if (curvature := float(move @ turn)) > 0:
            history.append((move, turn, curvature))
        point, (loss, gradient) = point + move, trial
    return point.reshape(spreads.shape) * spreads


def _direction(gradient: Floats, history: deque[tuple[Floats, Floats, float]]) -> Floats:
    if not history:
        return -gradient / max(1.0, float(np.linalg.norm(gradient)))
    direction, pulls = -gradient, []
    for move, turn, curvature in reversed(history):
        pulls.append(float(move @ direction) / curvature)
        direction -= pulls[-1] * turn
    _, turn, curvature = history[-1]
    direction *= curvature / float(turn @ turn)
    for (move, turn, curvature), pull in zip(history, reversed(pulls), strict=True):
        direction += (pull - float(turn @ direction) / curvature) * move
    return direction
