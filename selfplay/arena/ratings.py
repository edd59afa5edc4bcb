"""Joint ratings by the Bradley-Terry model: a lead of d Elo expects the score that `score_of(d)` gives."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from selfplay.arena.statistics import Z_95, Estimate
from selfplay.evaluation.elo import ELO_A_LOGIT

Numbers = NDArray[np.float64]


@dataclass(frozen=True)
class BradleyTerry:
    """The evidence of some matches about some ratings."""

    design: Numbers  # [match, rating]: the first player's lead is this row times the ratings
    scores: Numbers  # [match], the first player's
    games: Numbers  # [match]: as many independent games, each won or lost, as would tell as much
    precision: Numbers  # [rating, rating], of a normal prior around 0, in Elo

    def fit(self) -> tuple[Numbers, Numbers]:
        """The likeliest ratings in Elo, and their covariance."""
        logits, _ = self._optimum(np.zeros(len(self.precision)), np.ones(len(self.precision), bool))
        return ELO_A_LOGIT * logits, ELO_A_LOGIT**2 * np.linalg.inv(self._loss(logits)[2])

    def estimates(self) -> list[Estimate]:
        """Each rating with its 95% profile likelihood interval, which is rightly lopsided after one-sided matches."""
        ratings, covariance = self.fit()
        errors = Z_95 * np.sqrt(np.diag(covariance))
        return [
            Estimate(float(rating), self._bound(ratings, index, -error), self._bound(ratings, index, error))
            for index, (rating, error) in enumerate(zip(ratings, errors))
        ]

    def _bound(self, ratings: Numbers, index: int, step: float) -> float:
        from scipy.optimize import brentq  # It is slow to import.

        logits = ratings / ELO_A_LOGIT
        is_free = np.arange(len(logits)) != index
        most = self._loss(logits)[0] + Z_95**2 / 2

        def excess(elo: float) -> float:
            return self._optimum(np.where(is_free, logits, elo / ELO_A_LOGIT), is_free)[1] - most

        while excess(ratings[index] + step) < 0:
            step *= 2
        return float(brentq(excess, ratings[index], ratings[index] + step, xtol=0.01))

    def _loss(self, logits: Numbers) -> tuple[float, Numbers, Numbers]:
        """The negative log-posterior, its gradient and its Hessian."""
        leads = self.design @ logits
        expected = (1 + np.tanh(leads / 2)) / 2
        precision = ELO_A_LOGIT**2 * self.precision
        loss = self.games @ (np.logaddexp(0, leads) - self.scores * leads) + logits @ precision @ logits / 2
        gradient = self.design.T @ (self.games * (expected - self.scores)) + precision @ logits
        return (
            float(loss),
            gradient,
            (self.design.T * (self.games * expected * (1 - expected))) @ self.design + precision,
        )

    def _optimum(self, start: Numbers, is_free: NDArray[np.bool_]) -> tuple[Numbers, float]:
        """The best logits that differ from `start` only where they are free, and their loss."""
        from scipy.optimize import minimize

        logits = start.copy()

        def loss_and_gradient(free: Numbers) -> tuple[float, Numbers]:
            logits[is_free] = free
            loss, gradient, _ = self._loss(logits)
            return loss, gradient[is_free]

        def hessian(free: Numbers) -> Numbers:
            logits[is_free] = free
            return self._loss(logits)[2][np.ix_(is_free, is_free)]

        if is_free.any():
            logits[is_free] = minimize(
                loss_and_gradient, start[is_free], jac=True, hess=hessian, method="trust-exact"
            ).x
        return logits, self._loss(logits)[0]
