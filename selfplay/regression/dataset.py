"""A regression problem for any tool, and the way from that tool's coefficients back to a model."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from selfplay.evaluation.model import Model
from selfplay.regression.design import Design
from selfplay.regression.fitting import neighbour_differences
from selfplay.regression.other_estimators import coefficients_of, link_for
from selfplay.rules.contract import Game
from selfplay.rules.position import Position
from selfplay.rules.random_positions import States, position_from
from selfplay.storage.errors import SelfplayError, quoted

_log = logging.getLogger("selfplay")
_ROWS_CHECKED = 100


class Positions(Sequence[Position]):
    """Each is made when it is asked for. A slice, a mask or an array of indices gives more of the same."""

    def __init__(self, game: Game, states: States) -> None:
        self._game = game
        self._states = states

    def __len__(self) -> int:
        return len(self._states)

    @overload
    def __getitem__(self, index: int) -> Position: ...
    @overload
    def __getitem__(self, index: slice | NDArray[Any]) -> "Positions": ...
    def __getitem__(self, index: Any) -> "Position | Positions":
        chosen = self._states[index]
        return position_from(self._game, chosen) if chosen.ndim == 1 else Positions(self._game, chosen)

    def __repr__(self) -> str:
        return f"<{len(self):,} positions of {self._game.name}>"


@dataclass(frozen=True)
class Dataset:
    """The mover's expected score is `expit(matrix @ weights / scale)`."""

    matrix: Any  # a SciPy CSR array with a row for each quiet position, as its mover sees it
    targets: NDArray[np.float64]  # the mover's result: from 0 to 1 or, from a run that learns points, in points
    games: NDArray[np.int64]  # equal for the rows of one game, to split by
    names: list[str]  # of the columns, as in `Model.weights`
    positions: Sequence[Position] = ()  # of the rows
    differences: Any = None  # a sparse row for each pair of weights that smoothing ties
    zero_model: Model | None = None  # with the columns' features, and no weights

    @classmethod
    def of(cls, zero: Model, design: Design, states: States) -> "Dataset":
        targets = design.targets.astype(np.float64)
        targets = (1 + targets) / 2 if zero.link == "logistic" else targets
        layout = zero.layout
        positions = Positions(zero.game, states)
        differences = neighbour_differences(layout)
        return cls(design.matrix(), targets, design.games, layout.column_names(), positions, differences, zero)

    def model(self, fitted: Any) -> Model:
        """The model of a linear estimator that was fitted to this data, or of a coefficient for each column."""
        if self.zero_model is None:
            raise SelfplayError("only a dataset from selfplay.dataset knows its features")
        fitted = getattr(fitted, "best_estimator_", fitted)
        if not hasattr(fitted, "fit"):
            return Model(self.zero_model.layout, self._vector(fitted), self.zero_model.link)
        intercept = float(np.ravel(getattr(fitted, "intercept_", 0.0))[0])
        weights = coefficients_of(fitted, self.matrix[:_ROWS_CHECKED], intercept)
        link = link_for(fitted, self.zero_model.link)
        # Least squares on scores from 0 to 1 has an intercept of a half, and half the slope of payoffs from -1 to 1.
        is_halved = (link, self.zero_model.link) == ("identity", "logistic")
        if abs(intercept - 0.5 * is_halved) > 0.05:
            _log.warning("a model has no intercept, so the estimator's, %.3g, is taken as %g", intercept, is_halved / 2)
        return Model(self.zero_model.layout, weights, link, 0.5 if is_halved else 1.0)

    def _vector(self, coefficients: Any) -> NDArray[np.float64]:
        try:
            return np.asarray(coefficients, np.float64).reshape(len(self.names))
        except (TypeError, ValueError):
            wanted = f"a fitted estimator or {len(self.names):,} coefficients, one for each column"
            raise SelfplayError(f"a model needs {wanted}, not {quoted(coefficients)}") from None
