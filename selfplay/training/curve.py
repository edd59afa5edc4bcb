"""The learning curve: every generation's Elo, fitted jointly to all the run's matches.

Few games can be spared for one generation, so the fit expects strength to change smoothly with the logarithm of the
games played. That prior is an integrated random walk, which is to say a smoothing spline. Many games outweigh it.
"""

import dataclasses
from collections.abc import Sequence

import numpy as np

from selfplay.arena.ratings import BradleyTerry, Numbers
from selfplay.arena.statistics import Z_95
from selfplay.search.limit import Limit
from selfplay.training.run import Generation, RunFolder

# The prior's standard deviations, in Elo. Time is e-folds of games, slowed ever more, as learning is.
_START = 600
_SLOPE = 500
_BEND = 300  # of the slope, in a unit of time
_LUCK = 15  # of one generation, about the smooth curve
_MOST_KNOTS = 40  # Generations between two knots are interpolated.

# A baseline is outclassed if it has scored at most so much in at least so many of its latest games. Zero weights are
# given up sooner than a textbook model, as nobody will ask for a match against them.
_OUTCLASSED_TEXTBOOK = 0.01, 100
_OUTCLASSED_ZERO = 0.07, 16


def rating_limit(run: RunFolder) -> Limit:
    """That of the run's matches. A run that does not record it was rated at its first limit of self-play."""
    if run.generations and run.generations[0].match_limit:
        return Limit(**run.generations[0].match_limit)  # type: ignore[arg-type]
    depth = run.settings.get("depth")
    return Limit(depth=depth) if depth else Limit(soft_nodes=run.settings.get("first_nodes"))


def baseline_name(run: RunFolder) -> str:
    """What stands at 0 Elo."""
    is_first = _is_zero(run) and run.generations and run.generations[0].elo == run.generations[0].elo_error == 0
    return "generation 1" if is_first else run.baseline


def _is_zero(run: RunFolder) -> bool:
    return run.baseline.endswith("/zero")


def is_baseline_outclassed(run: RunFolder, generations: Sequence[Generation]) -> bool:
    most_score, fewest_games = _OUTCLASSED_ZERO if _is_zero(run) else _OUTCLASSED_TEXTBOOK
    games = points = 0.0
    for one in reversed(generations):
        if one.opponent == 0:
            games += one.match_games
            points += one.match_games * (1 - one.score)
        if games >= fewest_games:
            return points <= most_score * games
    return False


def rated_jointly(run: RunFolder, generations: Sequence[Generation]) -> list[Generation]:
    """These generations of the run, with their Elo. Those that an earlier release rated keep theirs."""
    e_folds = np.log(np.cumsum([one.games for one in generations]) / generations[0].games)
    basis, prior = _spline(2 * np.log1p(e_folds / 2))
    evidence = BradleyTerry(
        design=basis[1:] - basis[[one.opponent for one in generations]],
        scores=np.array([one.score for one in generations]),
        games=np.array([one.effective_games or one.match_games for one in generations], float),
        precision=np.linalg.inv(prior).astype(np.float64),
    )
    knots, covariance = evidence.fit()

    def measured_from(origin: int) -> tuple[Numbers, Numbers]:
        leads = basis[1:] - basis[origin]
        return leads @ knots, Z_95 * np.sqrt(np.sum(leads @ covariance * leads, axis=1))

    elo, error = measured_from(0)
    may_move_origin = _is_zero(run) and len(generations) > 1 and generations[0].match_limit
    if may_move_origin and is_baseline_outclassed(run, generations) and measured_from(1)[1][-1] < error[-1]:
        elo, error = measured_from(1)
    return [
        dataclasses.replace(one, elo=float(elo[at]), elo_error=float(error[at])) if one.match_limit else one
        for at, one in enumerate(generations)
    ]


def _spline(times: Numbers) -> tuple[Numbers, Numbers]:
    """The baseline's and each generation's rating as a row of weights on the knots, and the knots' prior covariance."""
    wanted = np.linspace(0, times[-1], _MOST_KNOTS)
    knots = times if len(times) <= _MOST_KNOTS else times[np.unique(np.searchsorted(times, wanted))]
    weights = np.array([np.interp(times, knots, unit) for unit in np.eye(len(knots))]).T
    earlier = np.minimum.outer(knots, knots)
    later = np.maximum.outer(knots, knots)
    bends = earlier**2 * (3 * later - earlier) / 6
    prior = _START**2 + _SLOPE**2 * earlier * later + _BEND**2 * bends + _LUCK**2 * np.eye(len(knots))
    return np.vstack([np.zeros(len(knots)), weights]), prior
