"""Our default estimator, with scikit-learn's interface.

scikit-learn's own LogisticRegression takes no fractional targets, so each row would go in twice, at 24 bytes for each
tapered feature where ours takes four; and its loss runs on one thread.
"""

import warnings
from typing import Any, Self

import numpy as np
from scipy import sparse, special
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from selfplay.evaluation.model import VALUE_LINKS
from selfplay.regression.design import Design, Vector
from selfplay.regression.solver import Solver
from selfplay.storage.errors import SelfplayError, quoted, unknown
from selfplay.storage.limits import MAX_PENALTY, MAX_WEIGHTS, real_number, whole_number


class Regression(RegressorMixin, BaseEstimator):
    """Minimises the summed loss plus ½·penalty·|w|² + ½·smoothing·|differences @ w|², with no intercept.

    For the logistic link, `y` is an expected score from 0 to 1, and `penalty` is LogisticRegression's 1 / C. It may
    also have a number for each column. `differences` has a row for each pair of weights that should be alike, as
    `Dataset.differences` does. The fit stops about `tol` standard errors from the optimum, or else warns.
    """

    def __init__(
        self,
        penalty: Any = 1.0,
        link: str = "logistic",
        tol: float = 1e-3,
        max_iter: int = 1000,
        smoothing: float = 0.0,
        differences: Any = None,
    ) -> None:
        self.penalty = penalty
        self.link = link
        self.tol = tol
        self.max_iter = max_iter
        self.smoothing = smoothing
        self.differences = differences

    def fit(
        self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        *,
        start: Vector | None = None,
        prior: Vector | None = None,
        frozen: Any = None,
        coupling: Any = None,
        whiten: bool = False,
    ) -> Self:
        """The penalties are on v = w - prior. `frozen` weights keep their `start`, and `coupling` adds ½·vᵀ·coupling·v.

        `whiten` spends a second or two to save most of the steps of a large fit that starts far from its optimum.
        """
        self.check_settings()
        design = X if isinstance(X, Design) else self._design_from(X, y)
        columns = self.n_features_in_ = design.shape[1]
        if sample_weight is not None:
            importances = _amounts("sample_weight", sample_weight, design.shape[0], "row")
            if not importances.any():
                raise SelfplayError("every sample_weight is zero, so there is nothing to learn from")
            design = design.weighted(importances)
        if self.smoothing:
            coupling = self._smoothing_matrix(columns) + (0 if coupling is None else coupling)
        solver = Solver(
            is_logistic=self.link == "logistic",
            penalties=_amounts("the penalty", self.penalty, columns, "column"),
            coupling=coupling,
            frozen=frozen,
            tol=self.tol,
            max_iter=self.max_iter,
            whiten=whiten,
        )
        prior = np.zeros(columns) if prior is None else prior
        solution = solver.solve(design, prior if start is None else start, prior)
        if not solution.has_converged:
            advice = "raise max_iter, tol or the penalty, or pass whiten=True to fit"
            warnings.warn(f"Regression did not converge in {solution.steps} steps; {advice}", ConvergenceWarning, 2)
        self.coef_ = solution.weights
        self.n_iter_ = solution.steps
        return self

    def _evals(self, X: Any) -> Any:
        check_is_fitted(self)
        return validate_data(self, X, accept_sparse="csr", reset=False) @ self.coef_

    def predict(self, X: Any) -> Any:
        """The expected score from 0 to 1 or, for the identity link, the expected target."""
        evals = self._evals(X)
        return special.expit(evals) if self.link == "logistic" else evals

    @available_if(lambda self: self.link == "logistic")
    def predict_proba(self, X: Any) -> Any:
        """The probabilities of a loss and of a win, as two columns. A draw is half of each."""
        wins = self.predict(X)
        return np.column_stack([1 - wins, wins])

    def check_settings(self) -> None:
        """Raises for a setting that no data could make right."""
        if self.link not in VALUE_LINKS:
            raise SelfplayError(unknown("link", self.link, VALUE_LINKS))
        _amounts("the penalty", self.penalty, np.size(self.penalty), "column")
        real_number("smoothing", self.smoothing, 0, MAX_PENALTY)
        real_number("tol", self.tol, 0, 1e6)
        whole_number("max_iter", self.max_iter, 1, 10**9)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _design_from(self, matrix: Any, targets: Any) -> Design:
        matrix, targets = validate_data(self, matrix, targets, accept_sparse="csr", y_numeric=True)
        if matrix.shape[1] > MAX_WEIGHTS:
            raise SelfplayError(f"the limit is {MAX_WEIGHTS:,} weights")
        if self.link == "logistic" and not 0 <= targets.min() <= targets.max() <= 1:
            raise SelfplayError('for the logistic link, targets must be from 0 to 1; link="identity" takes any')
        return Design.from_matrix(matrix, 2.0 * targets - 1 if self.link == "logistic" else targets)

    def _smoothing_matrix(self, columns: int) -> Any:
        if self.differences is None:
            raise SelfplayError("smoothing must know which weights are neighbours: pass differences=data.differences")
        differences = sparse.csr_array(check_array(self.differences, accept_sparse="csr", ensure_min_samples=0))
        if differences.shape[1] != columns:
            raise SelfplayError(f"differences has {differences.shape[1]:,} columns, and the matrix has {columns:,}")
        return (self.smoothing * (differences.T @ differences)).tocsr()


def _amounts(name: str, given: Any, count: int, each: str) -> Vector:
    """One number or `count` of them, none negative, as a vector."""
    try:
        amounts = np.asarray(given, np.float64)
    except (TypeError, ValueError):
        amounts = np.array(np.nan)
    if amounts.shape not in ((), (1,), (count,)) or not np.all((amounts >= 0) & (amounts < np.inf)):
        raise SelfplayError(f"{name} must be a finite number from 0 up, or one for each {each}, not {quoted(given)}")
    return np.full(count, amounts)
