"""Standard errors of fitted weights, with the game as the unit.

Positions of one game share its result, so counting them as independent would make the errors several times too small.
This is the cluster-robust "sandwich" H⁻¹·(Σ s·sᵀ)·H⁻¹, where H is the curvature of the penalised loss and s is one
game's gradient. In a large model, it allows for only the other weights most entangled with those asked about.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse, special

from selfplay.evaluation.model import Model
from selfplay.regression.design import Design, Vector
from selfplay.regression.fitting import Fitter

Columns = NDArray[np.int64]

_MOST_ASKED = 400
_MOST_OTHERS = 800
_ROWS_AT_ONCE = 4096


def most_alike(matrix: Any, asked: Columns, others: Columns, count: int) -> Columns:
    """Those of the other columns that point most nearly the same way as one of those asked about."""
    lengths: Vector = np.sqrt((matrix * matrix).sum(axis=0))
    asked = asked[lengths[asked] > 0]
    others = np.asarray(others[lengths[others] > 0], np.int64)
    if len(others) <= count or not len(asked):
        return others[:count]
    unit = matrix @ sparse.diags_array(1 / np.where(lengths > 0, lengths, 1))
    cosines = abs(unit[:, asked].T @ unit[:, others]).max(axis=0).toarray().ravel()
    return np.sort(others[np.argsort(-cosines, kind="stable")[:count]])


def standard_errors(fitter: Fitter, model: Model, parts: Sequence[Design], asked: Columns) -> dict[int, float]:
    """By column, in the model's units, for the commonest of those asked about. No game may lie in two parts."""
    squares = sum((part.squares() for part in parts), np.zeros(len(model.vector)))
    seen = asked[squares[asked] > 0]
    asked = np.sort(seen[np.argsort(-squares[seen], kind="stable")[:_MOST_ASKED]])
    if not len(asked):
        return {}
    others = np.setdiff1d(np.flatnonzero(squares), asked)
    if len(others) > _MOST_OTHERS:
        others = most_alike(parts[-1].matrix(), asked, others, _MOST_OTHERS)
    columns = np.concatenate([asked, others])

    curvature = np.diag(fitter.penalties[columns] + 1e-9)
    spread = np.zeros((len(columns), len(columns)))
    if fitter.coupling is not None:
        curvature += fitter.coupling[columns][:, columns].toarray()
    for part in parts:
        _add_part(model, part, columns, curvature, spread)
    influence = linalg.cho_solve(linalg.cho_factor(curvature), np.eye(len(columns), len(asked)))
    variances = np.sum(influence * (spread @ influence), axis=0)
    return dict(zip(asked.tolist(), (np.sqrt(variances.clip(0)) * model.scale).tolist()))


def _add_part(model: Model, part: Design, columns: Columns, curvature: Vector, spread: Vector) -> None:
    whole = part.matrix()
    targets = part.targets.astype(np.float64)
    predictions = whole @ (model.vector / model.scale)
    matrix = whole[:, columns]
    curvatures = np.ones(len(targets))
    if model.link == "logistic":
        predictions = special.expit(predictions)
        targets = (1 + targets) / 2
        curvatures = predictions * (1 - predictions)
    for first in range(0, len(targets), _ROWS_AT_ONCE):
        rows = matrix[first : first + _ROWS_AT_ONCE].toarray()
        rows *= np.sqrt(curvatures[first : first + _ROWS_AT_ONCE, None])
        curvature += rows.T @ rows
    games = np.unique(part.games, return_inverse=True)[1]
    gradients = (sparse.csr_array((predictions - targets, (games, np.arange(len(games))))) @ matrix).toarray()
    spread += gradients.T @ gradients
