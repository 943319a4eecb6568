"""The best way through a table of scores, when every change has a price."""

import numpy as np
from numpy.typing import NDArray

from ..encoding import Ints


def best_path(scores: NDArray[np.floating], costs: NDArray[np.floating]) -> Ints:
    """A state for each of [T, states] scores. Changing state on entering step t costs `costs[t]`."""
    totals = np.array(scores, np.float64)
    for step in range(1, len(totals)):
        totals[step] += np.maximum(totals[step - 1], totals[step - 1].max() - costs[step])
    leaders = totals.argmax(1)
    path = leaders.copy()
    for step in range(len(totals) - 1, 0, -1):
        before = totals[step - 1]
        if before[path[step]] >= before[leaders[step - 1]] - costs[step]:
            path[step - 1] = path[step]
    return path
