"""Changes of variables that make a fit's loss round, so that L-BFGS needs few steps. None moves the optimum."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import linalg

from selfplay.regression.design import Design, Vector

_SAMPLE_ROWS = 20_000
_SAMPLE_CHUNKS = 24
# Past these, the matrix costs more than the steps that it saves.
_LEAST_ROWS = 50_000
_MOST_COLUMNS = 5000
_DAMPING = 1e-7  # keeps the factoring sound when features repeat each other and have no penalty


@dataclass(frozen=True)
class Variables:
    from_weights: Callable[[Vector], Vector]
    to_weights: Callable[[Vector], Vector]
    gradient: Callable[[Vector], Vector]  # from those of the weights


def scaled(curvatures: Vector) -> Variables:
    """Each weight by itself."""
    scales = 1 / np.sqrt(curvatures)
    return Variables(lambda weights: weights / scales, lambda point: point * scales, lambda gradient: gradient * scales)


def is_worth_whitening(rows: int, columns: int) -> bool:
    return rows >= _LEAST_ROWS and columns <= _MOST_COLUMNS


def whitened(
    design: Design, free: NDArray[Any], row_curvature: float, penalty_hessian: Any, curvatures: Vector
) -> Variables:
    """Allows for overlapping features too, such as material and squares, by the Hessian of a sample of the rows."""
    products, rows = design.sampled_products(_SAMPLE_ROWS, _SAMPLE_CHUNKS)
    hessian = products[free][:, free].toarray() * (row_curvature * design.shape[0] / rows)
    hessian += penalty_hessian[free][:, free].toarray()
    np.fill_diagonal(hessian, np.maximum(hessian.diagonal(), curvatures) * (1 + _DAMPING))  # for the rare features
    factor = linalg.cholesky(hessian, overwrite_a=True)
    return Variables(
        lambda weights: factor @ weights,
        lambda point: linalg.solve_triangular(factor, point, check_finite=False),
        lambda gradient: linalg.solve_triangular(factor, gradient, trans="T", check_finite=False),
    )
