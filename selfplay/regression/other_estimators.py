"""scikit-learn's linear estimators, in place of ours."""

import warnings
from typing import Any

import numpy as np
from scipy import sparse, special
from sklearn import base, linear_model

from selfplay.regression.design import Vector
from selfplay.regression.estimator import Regression
from selfplay.storage.errors import SelfplayError, quoted, unknown

_BY_NAME = {
    # The default tolerance leaves rare features unlearned.
    "logistic": lambda penalty: linear_model.LogisticRegression(C=1 / max(penalty, 1e-9), tol=1e-7, max_iter=300),
    "ridge": lambda penalty: linear_model.Ridge(alpha=penalty),
    "lasso": lambda penalty: linear_model.Lasso(alpha=1e-4 * penalty / 3, max_iter=300),
}
_TRIAL_SHAPE = (200, 8)


def choose_estimator(given: Any, penalty: float) -> Any:
    """None for ours; otherwise a fresh copy of a scikit-learn estimator, named or given, without an intercept."""
    if given is None:
        return None
    if isinstance(given, str):
        if given.lower() not in _BY_NAME:
            raise SelfplayError(unknown("estimator", given, _BY_NAME))
        return _BY_NAME[given.lower()](penalty).set_params(fit_intercept=False)
    if not isinstance(given, base.BaseEstimator):
        raise SelfplayError(f"the estimator must be a linear one from scikit-learn, not {quoted(given)}")
    estimator = _without_intercept(given)
    if isinstance(estimator, Regression):
        estimator.check_settings()
    else:
        check_usable(estimator)
    return estimator


def _without_intercept(given: Any) -> Any:
    estimator = base.clone(given)
    return estimator.set_params(fit_intercept=False) if "fit_intercept" in estimator.get_params() else estimator


def link_for(estimator: Any, default: str) -> str:
    if estimator is None:
        return default
    if isinstance(estimator, Regression):
        return estimator.link
    return "logistic" if base.is_classifier(estimator) else "identity"


def check_usable(estimator: Any) -> None:
    """Tries a copy on a small problem of our kind. It must take it, and predict what a Model of its weights would."""
    random = np.random.default_rng(0)
    matrix = sparse.csr_array(random.integers(-1, 2, _TRIAL_SHAPE).astype(np.float64))
    targets = np.tanh(matrix @ random.normal(size=matrix.shape[1]))
    trial = base.clone(estimator)
    try:
        with warnings.catch_warnings(action="ignore"):
            _fit(trial, matrix, (1 + targets) / 2 if base.is_classifier(trial) else targets)
    except Exception as error:  # Each estimator has its own way to refuse.
        cause = f"it must be linear, and take a sparse matrix with weighted rows or signed targets ({error})"
        raise SelfplayError(f"cannot use {quoted(estimator)}: {cause}") from None
    coefficients_of(trial, matrix, intercept=0.0)


def coefficients_of(fitted: Any, matrix: Any, intercept: float) -> Vector:
    """Raises unless its predictions for these rows follow from its coefficients and the intercept, by its link."""
    found: Any = getattr(fitted, "coef_", ())
    weights = np.asarray(found.toarray() if sparse.issparse(found) else found, np.float64).ravel()
    if len(weights) != matrix.shape[1]:
        raise SelfplayError(f"the estimator must be linear, with a coef_ for each feature; {quoted(fitted)} is not")
    evals = matrix @ weights + intercept
    if link_for(fitted, "") == "identity":
        is_understood = np.allclose(np.ravel(fitted.predict(matrix)), evals, atol=1e-4)
    else:
        has_probabilities = hasattr(fitted, "predict_proba")
        is_understood = has_probabilities and np.allclose(fitted.predict_proba(matrix)[:, 1], special.expit(evals))
    if not is_understood:
        wanted = "the sum of weights times features or, for a classifier's predict_proba, the logistic function of it"
        raise SelfplayError(f"cannot use {quoted(fitted)}: what it predicts must be {wanted}")
    return weights


def fit_with(estimator: Any, matrix: Any, targets: Vector) -> Vector:
    """The coefficients of a fitted copy."""
    fitted = _fit(base.clone(estimator), matrix, targets)
    return coefficients_of(fitted, matrix[:1], intercept=0.0)


def _fit(estimator: Any, matrix: Any, targets: Vector) -> Any:
    if base.is_classifier(estimator):  # It takes no fractions, so each row goes in as a win and as a loss.
        twice = sparse.vstack([matrix, matrix], format="csr")
        return estimator.fit(twice, np.repeat([1, 0], len(targets)), sample_weight=np.r_[targets, 1 - targets])
    return estimator.fit(matrix, targets)
