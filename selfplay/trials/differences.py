"""Which differences between games are real."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from scipy.stats import norm

from selfplay.arena.statistics import Z_95, Estimate
from selfplay.trials.balance import GameBalance, standard_error

_ERROR_RATE = 0.05  # of calling any difference real when none is


@dataclass(frozen=True)
class Difference:
    figure: str  # a key of `Level.figures`, "deeper_search_score", or a piece's name
    first: str
    second: str
    change: Estimate  # the second game's figure less the first's, with its own 95% interval
    is_real: bool


def _pairs(first: GameBalance, second: GameBalance) -> Iterator[tuple[str, Estimate, Estimate]]:
    for name, figure in first.strongest.figures.items():
        yield name, figure, second.strongest.figures[name]
    if first.strongest.over_previous and second.strongest.over_previous:
        yield "deeper_search_score", first.strongest.deeper_score, second.strongest.deeper_score
    theirs = second.piece_values if first.piece_unit == second.piece_unit else {}
    for name, value in first.piece_values.items():
        if name in theirs and name != first.piece_unit:
            yield name, value, theirs[name]


def differences(games: Sequence[GameBalance]) -> list[Difference]:
    """Between each two games. Holm's method allows for the number of comparisons."""
    tests = []
    for first, second in itertools.combinations(games, 2):
        for figure, one, other in _pairs(first, second):
            change = other.mean - one.mean
            error = math.hypot(standard_error(one), standard_error(other))
            p_value = 2 * norm.sf(abs(change) / error) if error else float(change == 0)
            tests.append(
                (
                    p_value,
                    figure,
                    first.name,
                    second.name,
                    Estimate(change, change - Z_95 * error, change + Z_95 * error),
                )
            )
    ascending = enumerate(sorted(test[0] for test in tests))
    first_kept = next((p_value for rank, p_value in ascending if p_value > _ERROR_RATE / (len(tests) - rank)), math.inf)
    return [
        Difference(figure, one, other, change, bool(p_value < first_kept))
        for p_value, figure, one, other, change in tests
    ]
