"""Penalised logistic or least-squares regression on a Design, by L-BFGS with each weight scaled by its curvature."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse
from threadpoolctl import ThreadpoolController

from selfplay.regression.design import Design, Vector
from selfplay.regression.whitening import is_worth_whitening, scaled, whitened

_LOGISTIC_CURVATURE = 0.15  # a typical p·(1 - p)
_OUT_OF_STEPS = 1  # a status of SciPy's
_NEAR_ENOUGH = 0.1  # standard errors from the optimum, where rounding ends the search before the tolerance does
_THREAD_POOLS = ThreadpoolController()


@dataclass(frozen=True)
class Solution:
    weights: Vector
    steps: int
    has_converged: bool


@dataclass(frozen=True, kw_only=True)
class Solver:
    """Minimises the summed loss plus ½·penalties·v² + ½·vᵀ·coupling·v, where v is the weights less the prior.

    It stops when no component of the scaled gradient exceeds `tol`, about that many standard errors from the optimum.
    """

    is_logistic: bool
    penalties: Vector
    coupling: Any = None  # a sparse matrix
    frozen: NDArray[np.bool_] | None = None  # these keep their start
    tol: float
    max_iter: int
    whiten: bool = False  # spends a second or two to save most steps of a large fit that starts far from its optimum

    def solve(self, design: Design, start: Vector, prior: Vector) -> Solution:
        penalty_hessian = sparse.diags_array(self.penalties, format="csr")
        squares = design.squares()
        is_seen = squares > 0
        if self.coupling is not None:
            penalty_hessian = penalty_hessian + self.coupling
            is_seen |= self.coupling.diagonal() > 0
        is_frozen = np.zeros(len(start), bool) if self.frozen is None else self.frozen
        free = np.flatnonzero(is_seen & ~is_frozen)
        row_curvature = _LOGISTIC_CURVATURE if self.is_logistic else 1
        curvatures = squares[free] * row_curvature + penalty_hessian.diagonal()[free]
        weights = np.where(is_seen | is_frozen, start, prior)
        if not len(free):
            return Solution(weights, 0, True)

        def objective(point: Vector) -> tuple[float, Vector]:
            weights[free] = variables.to_weights(point)
            loss, gradient = design.loss_and_gradient(weights, self.is_logistic)
            pull = penalty_hessian @ (weights - prior)
            return loss + float(pull @ (weights - prior)) / 2, variables.gradient((gradient + pull)[free])

        options = {"maxiter": self.max_iter, "gtol": self.tol, "ftol": 1e-14, "maxcor": 20 if len(free) < 50_000 else 5}
        with _THREAD_POOLS.limit(limits=1):  # BLAS's sums depend on its number of threads.
            if self.whiten and is_worth_whitening(design.shape[0], len(free)):
                variables = whitened(design, free, row_curvature, penalty_hessian, curvatures)
            else:
                variables = scaled(curvatures)
            begin = variables.from_weights(weights[free])
            found = optimize.minimize(objective, begin, jac=True, method="L-BFGS-B", options=options)
            weights[free] = variables.to_weights(found.x)
        allowed = self.tol if found.status == _OUT_OF_STEPS else max(self.tol, _NEAR_ENOUGH)
        return Solution(weights, found.nit, bool(np.abs(found.jac).max() <= allowed))
