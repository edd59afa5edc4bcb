"""From rows to a model: the penalties that suit a layout, and our estimator or any of scikit-learn's."""

import functools
import math
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn import base, linear_model
from sklearn.exceptions import ConvergenceWarning

from selfplay.evaluation.layout import Layout, Placed
from selfplay.evaluation.model import Model
from selfplay.regression.design import Design, Vector
from selfplay.regression.estimator import Regression
from selfplay.storage.errors import SelfplayError, quoted, unknown

# A single count, such as material, is penalised less than a table's entries, so that it takes what they have in common.
_PENALTY_ON_COUNTS = 0.05
_SMOOTHING_ACROSS_PHASES = 0.3
_DECIMALS = 4  # of a logit or a point, which keeps the file short and loses nothing that a match can see

_ESTIMATORS = {
    # The default tolerance leaves rare features unlearned.
    "logistic": lambda penalty: linear_model.LogisticRegression(C=1 / max(penalty, 1e-9), tol=1e-7, max_iter=300),
    "ridge": lambda penalty: linear_model.Ridge(alpha=penalty),
    "lasso": lambda penalty: linear_model.Lasso(alpha=1e-4 * penalty / 3, max_iter=300),
}


def choose_estimator(given: Any, penalty: float) -> Any:
    """None for ours; otherwise a fresh copy of a scikit-learn estimator, named or given, without an intercept."""
    if given is None:
        return None
    if isinstance(given, str):
        if given.lower() not in _ESTIMATORS:
            raise SelfplayError(unknown("estimator", given, _ESTIMATORS))
        given = _ESTIMATORS[given.lower()](penalty)
    if not isinstance(given, base.BaseEstimator):
        raise SelfplayError(f"the estimator must be a linear one from scikit-learn, not {quoted(given)}")
    estimator = base.clone(given)
    return estimator.set_params(fit_intercept=False) if "fit_intercept" in estimator.get_params() else estimator


def link_for(estimator: Any, default: str) -> str:
    if estimator is None:
        return default
    if isinstance(estimator, Regression):
        return estimator.link
    return "logistic" if base.is_classifier(estimator) else "identity"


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


@dataclass(frozen=True, kw_only=True)
class Fitter:
    """Fits models of one layout, link and scale. The penalties pull towards `prior`, which frozen weights keep."""

    prior: Model
    penalty: float
    smoothing: float = 0.0
    freeze: tuple[str, ...] = ()
    estimator: Any = None  # from `choose_estimator`
    tol: float = 1e-3
    max_iter: int = 1000
    incremental: bool = False  # whether the penalties pull towards each fit's `start` instead
    whiten: bool = False  # for one long fit, rather than a generation's few steps

    def __post_init__(self) -> None:
        if self._frozen.any() and self.estimator is not None:
            raise SelfplayError("weights can be frozen only with the default estimator")

    @functools.cached_property
    def _frozen(self) -> NDArray[np.bool_]:
        return frozen_columns(self.prior.layout, self.freeze)

    @functools.cached_property
    def penalties(self) -> Vector:
        penalties = np.full(self.prior.layout.column_count, float(self.penalty))
        for placed in self.prior.layout.terms.values():
            penalties[placed.columns] *= placed.term.penalty * (1 if placed.term.axes else _PENALTY_ON_COUNTS)
        return penalties

    @functools.cached_property
    def coupling(self) -> Any:
        """Penalises differences between weights that should be alike: neighbours, mirror images and phases."""
        if not self.smoothing or not self.prior.layout.terms:
            return None
        differences = [part for placed in self.prior.layout.terms.values() for part in self._differences(placed)]
        if not differences:
            return None
        stacked = sparse.vstack(differences, format="csr")
        return (self.smoothing * (stacked.T @ stacked)).tocsr()

    def _differences(self, placed: Placed) -> Iterable[Any]:
        size = self.prior.layout.column_count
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

    def fit(self, design: Design, start: Model | None = None) -> Model:
        """`start` is where the search for the optimum begins."""
        prior = (self.incremental and start) or self.prior
        scale = self.prior.scale
        if design.shape[0] == 0 or design.shape[1] == 0:
            return start or prior
        if self.estimator is None:
            regression = Regression(self.penalties, prior.link, self.tol, self.max_iter)
            begin = (start or prior).vector / scale
            towards = prior.vector / scale
            weights = regression.fit(
                design, start=begin, prior=towards, frozen=self._frozen, coupling=self.coupling, whiten=self.whiten
            ).coef_
        else:
            weights = _fit_with(base.clone(self.estimator), design, prior.link)
        rounded = np.round(weights * scale, _DECIMALS - min(round(math.log10(scale)), _DECIMALS))
        is_unmoved = self._frozen | (weights == prior.vector / scale)
        return Model(prior.layout, np.where(is_unmoved, prior.vector, rounded), prior.link, scale, prior.name)


def _fit_with(estimator: Any, design: Design, link: str) -> Vector:
    matrix = design.matrix()
    targets = design.targets.astype(np.float64)
    targets = (1 + targets) / 2 if link == "logistic" else targets
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # The next generation goes on from here.
        if base.is_classifier(estimator):  # It takes no fractions, so each row goes in as a win and as a loss.
            labels = np.repeat([1, 0], len(targets))
            estimator.fit(
                sparse.vstack([matrix, matrix], format="csr"), labels, sample_weight=np.r_[targets, 1 - targets]
            )
        else:
            estimator.fit(matrix, targets)
    if np.size(getattr(estimator, "coef_", ())) != design.shape[1]:
        raise SelfplayError(f"the estimator must be linear, with a coef_ for each feature; {quoted(estimator)} is not")
    return np.asarray(estimator.coef_, np.float64).ravel()


def mean_loss(model: Model, design: Design) -> float | None:
    """For each row; None if there are none."""
    if 0 in design.shape:
        return None
    return design.loss_and_gradient(model.vector / model.scale, model.link == "logistic")[0] / design.shape[0]
