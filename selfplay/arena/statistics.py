"""Elo, its interval, and the sequential test.

The unit is the *round*: one opening played with each seating. With two seats its score has five possible values, so
these are the pentanomial statistics, which do not mistake a lopsided opening for evidence.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from selfplay.evaluation.elo import ELO_A_LOGIT
from selfplay.storage.errors import SelfplayError
from selfplay.storage.limits import real_number

Z_95 = 1.959963984540054
_ERROR_RATE = 0.05  # of the sequential test, both ways
_NEARLY_ONE = 1 - 1e-15
_UNSEEN = 1e-3  # the count given to an outcome that has not occurred, so that it stays possible


def elo_of(score: float) -> float:
    """Logistic Elo; infinite for a score of 0 or 1."""
    if not 0 < score < 1:
        return math.copysign(math.inf, score - 0.5)
    return ELO_A_LOGIT * math.log(score / (1 - score)) + 0.0


def score_of(elo: float) -> float:
    return 1 / (1 + math.exp(-elo / ELO_A_LOGIT))


@dataclass(frozen=True)
class Estimate:
    mean: float
    low: float
    high: float


def estimate(
    values: Sequence[float], counts: Sequence[float], least: float, most: float, rounds: float | None = None
) -> Estimate:
    """The mean of values that occurred so many times, with its 95% interval, as if from `rounds` independent ones.

    The normal interval is widened, where it must be, to allow for outcomes that happened never to occur: after n
    rounds, an outcome with a probability of 1 - 0.025^(1/n) could still have been missed.
    """
    total = sum(counts)
    rounds = rounds or total
    mean = sum(value * count for value, count in zip(values, counts)) / total
    variance = sum((value - mean) ** 2 * count for value, count in zip(values, counts)) / total
    reach = Z_95 * math.sqrt(variance / rounds)
    unseen = 1 - 0.025 ** (1 / rounds)
    low = mean - max(reach, unseen * (mean - least))
    high = mean + max(reach, unseen * (most - mean))
    return Estimate(mean, max(low, least), min(high, most))


def round_scores(counts: Sequence[float]) -> list[float]:
    """The scores, evenly spaced from 0 to 1, that these counts are of."""
    return [index / (len(counts) - 1) for index in range(len(counts))]


def score_estimate(counts: Sequence[float], rounds: float | None = None) -> Estimate:
    return estimate(round_scores(counts), counts, 0, 1, rounds)


def _likelihood(counts: Sequence[float], score: float) -> float:
    """The log-likelihood of the likeliest distribution with this mean, less a part that the mean does not affect.

    Its probabilities are the observed ones over 1 + θ·(value - mean), for the θ at which they sum to 1.
    """
    from scipy.optimize import brentq  # It is slow to import, and only a sequential test needs it.

    gaps = [value - score for value in round_scores(counts)]

    def gradient(theta: float) -> float:
        return sum(count * gap / (1 + theta * gap) for count, gap in zip(counts, gaps))

    theta = brentq(gradient, -_NEARLY_ONE / gaps[-1], -_NEARLY_ONE / gaps[0])
    return -sum(count * math.log1p(theta * gap) for count, gap in zip(counts, gaps))


@dataclass(frozen=True)
class Sprt:
    """A sequential test of whether the Elo difference is `elo1` rather than `elo0`."""

    elo0: float
    elo1: float
    BOUND = math.log((1 - _ERROR_RATE) / _ERROR_RATE)

    def __post_init__(self) -> None:
        if real_number("ELO0", self.elo0, -1000, 1000) >= real_number("ELO1", self.elo1, -1000, 1000):
            raise SelfplayError(f"the SPRT's first Elo must be below its second, not {self.elo0:g} and {self.elo1:g}")

    def llr(self, counts: Sequence[float]) -> float:
        """The log-likelihood ratio."""
        possible = [count or _UNSEEN for count in counts]
        return _likelihood(possible, score_of(self.elo1)) - _likelihood(possible, score_of(self.elo0))

    def verdict(self, counts: Sequence[float]) -> str:
        llr = self.llr(counts)
        return "better" if llr >= self.BOUND else "worse" if llr <= -self.BOUND else "open"
