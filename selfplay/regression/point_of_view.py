"""Tells whether a file's results were read from the wrong side: the first player's for the mover's, or the reverse.

The two readings differ in the sign of every result where the second player is to move. Features count for the mover, so
they can predict only the right reading.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from selfplay.regression.design import Vector

_FEWEST_ROWS = 5  # with each side to move
_MOST_COLUMNS = 30
_ROWS_A_COLUMN = 10
_LEAST_GAIN = 0.02  # of the results' variance
_LEAST_ERRORS = 2.5


def other_view_fits_better(matrix: Any, targets: Vector, turns: NDArray[np.int32]) -> bool:
    """By the leave-one-out errors of a small least-squares fit to each reading."""
    seats = np.eye(2)[turns]
    if seats.sum(axis=0).min() < _FEWEST_ROWS:
        return False
    means = np.linalg.pinv(seats)  # Each seat's mean is taken out, or the first player's advantage would count.
    targets = targets - seats @ (means @ targets)
    lengths = np.sqrt((matrix * matrix).sum(axis=0)) + 1e-9
    strengths = np.abs(matrix.T @ (seats * targets[:, None])).sum(axis=1) / lengths  # the same for both readings
    chosen = np.argsort(-strengths, kind="stable")[: min(len(targets) // _ROWS_A_COLUMN, _MOST_COLUMNS)]
    rows = matrix[:, chosen].toarray() / lengths[chosen]
    rows -= seats @ (means @ rows)
    spread = np.linalg.solve(rows.T @ rows + 0.01 * np.eye(len(chosen)), rows.T)
    leverages = np.sum(rows * spread.T, axis=1)
    given, other = (
        ((view - rows @ (spread @ view)) / (1 - leverages)) ** 2 for view in (targets, targets * (1 - 2 * turns))
    )
    gains = given - other
    return bool(gains.mean() > max(_LEAST_GAIN * targets.var(), _LEAST_ERRORS * gains.std() / np.sqrt(len(gains))))
