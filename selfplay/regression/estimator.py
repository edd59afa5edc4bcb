"""Our default estimator: logistic or least-squares regression on packed rows, with scikit-learn's interface.

scikit-learn's own LogisticRegression takes no fractional targets, so each row would go in twice, at 24 bytes for each
tapered feature where ours takes four; and its loss runs on one thread.
"""

from typing import Any, Self

import numpy as np
from scipy import optimize, sparse, special
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_array, check_is_fitted, check_X_y
from threadpoolctl import ThreadpoolController

from selfplay.evaluation.model import LINKS
from selfplay.regression.design import Design, Vector
from selfplay.regression.whitening import is_worth_whitening, scaled, whitened
from selfplay.storage.errors import SelfplayError, unknown
from selfplay.storage.limits import MAX_WEIGHTS

_LOGISTIC_CURVATURE = 0.15  # a typical p·(1 - p)
_THREAD_POOLS = ThreadpoolController()


class Regression(RegressorMixin, BaseEstimator):
    """Minimises the summed loss plus ½·penalty·|w - prior|², by L-BFGS with each weight scaled by its curvature.

    For the logistic link, `y` is an expected score from 0 to 1, and `penalty` is LogisticRegression's 1 / C. There is
    no intercept. It stops when no component of the scaled gradient exceeds `tol`, about that many standard
    errors from the optimum.
    """

    def __init__(self, penalty: Any = 1.0, link: str = "logistic", tol: float = 1e-3, max_iter: int = 1000) -> None:
        self.penalty = penalty
        self.link = link
        self.tol = tol
        self.max_iter = max_iter

    def fit(
        self,
        X: Any,
        y: Any = None,
        *,
        start: Vector | None = None,
        prior: Vector | None = None,
        frozen: Any = None,
        coupling: Any = None,
        whiten: bool = False,
    ) -> Self:
        """`frozen` weights keep their `start`, and a sparse `coupling` adds ½·vᵀ·coupling·v for v = w - prior.

        `whiten` spends a second or two to save most of the steps of a large fit that starts far from its optimum.
        """
        design = X if isinstance(X, Design) else self._design_from(X, y)
        columns = design.shape[1]
        is_logistic = self.link == "logistic"
        prior = np.zeros(columns) if prior is None else prior
        start = prior if start is None else start
        penalty_hessian = sparse.diags_array(np.broadcast_to(self.penalty, columns).astype(float), format="csr")
        penalty_hessian = penalty_hessian if coupling is None else penalty_hessian + coupling
        squares = design.squares()
        is_seen = (squares > 0) | (False if coupling is None else coupling.diagonal() > 0)
        is_frozen = np.zeros(columns, bool) if frozen is None else frozen
        free = np.flatnonzero(is_seen & ~is_frozen)
        row_curvature = _LOGISTIC_CURVATURE if is_logistic else 1
        curvatures = squares[free] * row_curvature + penalty_hessian.diagonal()[free]
        weights = np.where(is_seen | is_frozen, start, prior)

        def objective(point: Vector) -> tuple[float, Vector]:
            weights[free] = variables.to_weights(point)
            loss, gradient = design.loss_and_gradient(weights, is_logistic)
            pull = penalty_hessian @ (weights - prior)
            return loss + float(pull @ (weights - prior)) / 2, variables.gradient((gradient + pull)[free])

        self.n_iter_ = 0
        if len(free):
            options = {
                "maxiter": self.max_iter,
                "gtol": self.tol,
                "ftol": 1e-14,
                "maxcor": 20 if len(free) < 50_000 else 5,
            }
            with _THREAD_POOLS.limit(limits=1):  # BLAS's sums depend on its number of threads.
                if whiten and is_worth_whitening(design.shape[0], len(free)):
                    variables = whitened(design, free, row_curvature, penalty_hessian, curvatures)
                else:
                    variables = scaled(curvatures)
                begin = variables.from_weights(weights[free])
                found = optimize.minimize(objective, begin, jac=True, method="L-BFGS-B", options=options)
                weights[free] = variables.to_weights(found.x)
                self.n_iter_ = found.nit
        self.coef_ = weights
        self.n_features_in_ = columns
        return self

    def predict(self, X: Any) -> Any:
        check_is_fitted(self)
        evals = check_array(X, accept_sparse="csr") @ self.coef_
        return special.expit(evals) if self.link == "logistic" else evals

    def _design_from(self, matrix: Any, targets: Any) -> Design:
        matrix, targets = check_X_y(matrix, targets, accept_sparse="csr", y_numeric=True)
        if self.link not in LINKS:
            raise SelfplayError(unknown("link", self.link, LINKS))
        if matrix.shape[1] > MAX_WEIGHTS:
            raise SelfplayError(f"the limit is {MAX_WEIGHTS:,} weights")
        if self.link == "logistic" and not 0 <= targets.min() <= targets.max() <= 1:
            raise SelfplayError("for the logistic link, targets must be from 0 to 1")
        return Design.from_matrix(matrix, 2.0 * targets - 1 if self.link == "logistic" else targets)
