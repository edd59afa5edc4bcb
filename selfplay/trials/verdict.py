"""The stopping rule of a trial: one sequential test for a gain, and one for a loss.

A single test of 0 against +10 Elo would call a useless idea "worse". With two, equals end as "open", and are called
better, or worse, about one time in twenty at most, however often the result is looked at.
"""

import math
from dataclasses import dataclass

from selfplay.arena.results import MatchResult
from selfplay.arena.statistics import Z_95, Sprt

ROUNDS_BETWEEN_LOOKS = 20
_ELO_A_DEVIATION = 800 / math.log(10)  # between equals, in games that are never drawn


@dataclass(frozen=True)
class Evidence:
    """The log-likelihood ratios of a gain, and of a loss, of `resolution` Elo, each against no difference."""

    games: int
    resolution: float
    gain: float
    loss: float

    @classmethod
    def of(cls, result: MatchResult, resolution: float) -> "Evidence":
        if not result.game.is_duel:
            return cls(result.games, resolution, *_by_margin(result, resolution))
        counts = [count * result.distinct_rounds / sum(result.pairs) for count in result.pairs]
        return cls(result.games, resolution, Sprt(0, resolution).llr(counts), -Sprt(-resolution, 0).llr(counts))

    def __str__(self) -> str:
        return (
            f"The log-likelihood ratio is {self.gain:+.2f} for a gain of {self.resolution:g} Elo and {self.loss:+.2f} "
            f"for such a loss; {Sprt.BOUND:+.2f} shows either, and {-Sprt.BOUND:+.2f} rules it out."
        )

    @property
    def verdict(self) -> str:
        return "better" if self.gain >= Sprt.BOUND else "worse" if self.loss >= Sprt.BOUND else "open"

    @property
    def rules_out_both(self) -> bool:
        return max(self.gain, self.loss) <= -Sprt.BOUND

    @property
    def is_final(self) -> bool:
        return self.verdict != "open" or self.rules_out_both

    @property
    def games_needed(self) -> int:
        """About how many more would end the test if the score stayed as it is; if it has ended open, a finer one."""
        if self.verdict != "open":
            return 0
        # The two ratios add up to minus the variance of either, and a walk with no drift needs BOUND² of variance.
        at_worst = Sprt.BOUND**2 * self.games / max(-(self.gain + self.loss), 1e-3)
        if self.rules_out_both:
            return _roughly(4 * at_worst)  # at half the resolution
        leading = max(abs(max(self.gain, self.loss)), 1e-9)
        return _roughly(min(self.games * (Sprt.BOUND / leading - 1), at_worst))


def _by_margin(result: MatchResult, resolution: float) -> tuple[float, float]:
    """Among several players, equals need not beat the mean half of the time, but their mean margin is 0."""
    error = (result.margin_high - result.margin_low) / (2 * Z_95)
    expected = resolution / _ELO_A_DEVIATION * math.sqrt(result.distinct_rounds * result.game.team_count)
    found = result.margin / error if error else 0.0
    return expected * (found - expected / 2), expected * (-found - expected / 2)


def _roughly(games: float) -> int:
    """Rounded up to two figures."""
    step: int = 10 ** max(len(str(int(games))) - 2, 1)
    return max(math.ceil(games / step), 1) * step
