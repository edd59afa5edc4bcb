"""From rows to a model: the penalties that suit a layout, and our estimator or any of scikit-learn's."""

import functools
import logging
import math
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning

from selfplay.evaluation.layout import Layout, Placed
from selfplay.evaluation.model import Model
from selfplay.regression.design import Design, Vector
from selfplay.regression.estimator import Regression
from selfplay.regression.other_estimators import fit_with
from selfplay.regression.solver import Solver
from selfplay.storage.errors import SelfplayError

_log = logging.getLogger("selfplay")

# A single count, such as material, is penalised less than a table's entries, so that it takes what they have in common.
_PENALTY_ON_COUNTS = 0.05
_SMOOTHING_ACROSS_PHASES = 0.3
_DECIMALS = 4  # of a logit or a point, which keeps the file short and loses nothing that a match can see


def frozen_columns(layout: Layout, patterns: Iterable[str]) -> NDArray[np.bool_]:
    """The weights of each group, term or entry that is named; `*` stands for any text."""
    frozen = np.zeros(layout.column_count, bool)
    for pattern in patterns:
        if "[" in pattern:
            placed, entry = layout.find(pattern)
            placed.of(frozen)[entry] = True
            continue
        try:
            found = layout.matching(pattern)
        except SelfplayError as error:
            raise SelfplayError(f"cannot freeze the {error}") from None
        for placed in found:
            frozen[placed.columns] = True
    return frozen


def neighbour_differences(layout: Layout) -> Any:
    """A sparse matrix with a row for each pair of weights that should be alike: neighbours, mirror images, phases."""
    parts = [part for placed in layout.terms.values() for part in _differences(placed, layout.column_count)]
    return sparse.vstack(parts or [sparse.csr_array((0, layout.column_count))], format="csr")


def _differences(placed: Placed, size: int) -> Iterable[Any]:
    columns = np.arange(placed.columns.start, placed.columns.stop).reshape(*placed.term.shape, placed.phases)
    ties = [(axis.alike, 1.0) for axis in placed.term.axes]
    phases = [(phase, phase + 1) for phase in range(placed.phases - 1)]
    ties += [(tuple(phases), _SMOOTHING_ACROSS_PHASES)] if placed.term.axes else []
    for axis, (pairs, strength) in enumerate(ties):
        if pairs:
            first, second = (columns.take(side, axis).ravel() for side in zip(*pairs))
            rows = np.tile(np.arange(len(first)), 2)
            values = np.repeat([1.0, -1.0], len(first)) * math.sqrt(strength * placed.term.penalty)
            yield sparse.csr_array((values, (rows, np.concatenate([first, second]))), shape=(len(first), size))


@dataclass(frozen=True, kw_only=True)
class Fitter:
    """Fits models of one layout, link and scale. The penalties pull towards `prior`, which frozen weights keep."""

    prior: Model
    penalty: float
    group_penalties: Mapping[str, float] = field(default_factory=dict)  # in place of `penalty`, by the group's name
    smoothing: float = 0.0
    freeze: tuple[str, ...] = ()
    estimator: Any = None  # from `choose_estimator`
    tol: float = 1e-3
    max_iter: int = 1000
    incremental: bool = False  # whether the penalties pull towards each fit's `start` instead
    whiten: bool = False  # for one long fit, rather than a generation's few steps
    must_converge: bool = False  # whether it is worth a warning if it does not
    keeps_unseen: bool = False  # whether a weight that no row has keeps its prior, rather than follow its neighbours

    def __post_init__(self) -> None:
        if self.prior.is_strategy:
            raise SelfplayError("a mixed strategy is not fitted to results; only `train` learns one, from regrets")
        if self._frozen.any() and self.estimator is not None:
            raise SelfplayError("weights can be frozen only with the default estimator")

    @functools.cached_property
    def _frozen(self) -> NDArray[np.bool_]:
        return frozen_columns(self.prior.layout, self.freeze)

    @functools.cached_property
    def penalties(self) -> Vector:
        penalties = np.zeros(self.prior.layout.column_count)
        for placed in self.prior.layout.terms.values():
            share = placed.term.penalty * (1 if placed.term.axes else _PENALTY_ON_COUNTS)
            penalties[placed.columns] = share * self.group_penalties.get(placed.name.rpartition(".")[0], self.penalty)
        return penalties

    @functools.cached_property
    def coupling(self) -> Any:
        """The Hessian of the smoothing penalty, or None if there is none."""
        differences = neighbour_differences(self.prior.layout) if self.smoothing else None
        if differences is None or differences.shape[0] == 0:
            return None
        return (self.smoothing * (differences.T @ differences)).tocsr()

    def fit(self, design: Design, start: Model | None = None) -> Model:
        """`start` is where the search for the optimum begins."""
        prior = (self.incremental and start) or self.prior
        scale = self.prior.scale
        if design.shape[0] == 0 or design.shape[1] == 0:
            return start or prior
        towards = prior.vector / scale
        if self.estimator is None:
            weights, has_converged = self._solve(design, (start or prior).vector / scale, towards)
        else:
            weights, has_converged = self._fit_with_estimator(design)
        if self.must_converge and not has_converged:
            _log.warning("the fit did not converge, so its weights are not the best; a larger penalty would help")
        if self.keeps_unseen:
            weights = np.where(design.squares() > 0, weights, towards)
        rounded = np.round(weights * scale, _DECIMALS - min(round(math.log10(scale)), _DECIMALS))
        is_unmoved = self._frozen | (weights == towards)
        vector = np.where(is_unmoved, prior.vector, rounded)
        return Model(prior.layout, vector, prior.link, scale, prior.name, search=prior.search)

    def _solve(self, design: Design, start: Vector, prior: Vector) -> tuple[Vector, bool]:
        solver = Solver(
            is_logistic=self.prior.link == "logistic",
            penalties=self.penalties,
            coupling=self.coupling,
            frozen=self._frozen,
            tol=self.tol,
            max_iter=self.max_iter,
            whiten=self.whiten,
        )
        solution = solver.solve(design, start, prior)
        return solution.weights, solution.has_converged

    def _fit_with_estimator(self, design: Design) -> tuple[Vector, bool]:
        """It takes only the rows that count, each once."""
        matrix = design.matrix()
        targets = design.targets.astype(np.float64)
        targets = (1 + targets) / 2 if self.prior.link == "logistic" else targets
        if design.importances is not None:
            matrix, targets = matrix[design.importances > 0], targets[design.importances > 0]
        estimator = self.estimator
        if isinstance(estimator, Regression) and estimator.differences is None:
            estimator = clone(estimator).set_params(differences=neighbour_differences(self.prior.layout))
        with warnings.catch_warnings(record=True, action="always", category=ConvergenceWarning) as caught:
            weights = fit_with(estimator, matrix, targets)
        return weights, not any(issubclass(warning.category, ConvergenceWarning) for warning in caught)


def mean_loss(model: Model, design: Design) -> float | None:
    """For each row; None if there are none."""
    if 0 in design.shape:
        return None
    return design.loss_and_gradient(model.vector / model.scale, model.link == "logistic")[0] / design.shape[0]


def row_losses(model: Model, design: Design) -> Vector:
    return design.losses(model.vector / model.scale, model.link == "logistic")


def loss_name(link: str) -> str:
    return "cross-entropy in nats" if link == "logistic" else "half the squared error"
