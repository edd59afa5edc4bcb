"""Held-out loss: how well a fit predicts games that it has not seen."""

import numpy as np
from numpy.typing import NDArray

_STRETCHES = 200


def held_out_stretches(games: NDArray[np.int64], one_in: int) -> NDArray[np.int64]:
    """For each row, the number of its held-out stretch of the data, or -1 if it is to be learned from.

    Stretches are whole games or, in a file of lines, long runs of lines, since neighbours may come from one game.
    With a single game nothing is held out.
    """
    distinct, ranks = np.unique(games, return_inverse=True)
    count = min(len(distinct), _STRETCHES)
    stretches = ranks * count // max(len(distinct), 1)
    is_held_out = ((count - 1 - stretches) % one_in == 0) & (count > 1)
    return np.where(is_held_out, stretches, -1)


def mean_and_error(values: NDArray[np.float64], clusters: NDArray[np.int64]) -> tuple[float, float | None]:
    """The mean, and its standard error if rows of one cluster may be alike. One cluster gives no error."""
    numbers = np.unique(clusters, return_inverse=True)[1]
    mean = float(values.mean())
    sums = np.bincount(numbers, values - mean)
    if len(sums) < 2:
        return mean, None
    return mean, float(np.sqrt(sums @ sums * len(sums) / (len(sums) - 1))) / len(values)
