import json
import math

import pytest

import selfplay
from selfplay.arena.results import GameResult, MatchResult, elo_text
from selfplay.arena.statistics import Sprt, elo_of, score_estimate


def result_of(*rounds):
    result = MatchResult(selfplay.game("chess"), ("A", "B"))
    for index, margins in enumerate(rounds):
        result.add_round([GameResult(margin, signature=index) for margin in margins])
    return result


# The published figures are from fastchess's and cutechess's tests and reports.
@pytest.mark.parametrize(
    ("counts", "elo", "error"),
    [
        ([34, 54, 63, 64, 75], 55.58, 27.65),
        ([332, 433, 498, 333, 334], -8.64, 10.33),
        ([30, 6, 18, 0, 6], -168.4, 73.37),
        ([96, 111, 136], 40.7, 30.43),
    ],
)
def test_published_elo(counts, elo, error):
    found = score_estimate(counts)
    assert elo_of(found.mean) == pytest.approx(elo, abs=0.01)
    assert (elo_of(found.high) - elo_of(found.low)) / 2 == pytest.approx(error, abs=0.01)


@pytest.mark.parametrize(
    ("counts", "bounds", "llr"),
    [
        ([223, 9863, 21279, 10037, 246], (0.5, 2.5), -3.07),
        ([871, 26175, 55983, 26678, 821], (0, 2), -4.98),
        ([21184, 40708, 21404], (0.5, 2.5), -1.57),
    ],
)
def test_published_log_likelihood_ratios(counts, bounds, llr):
    assert Sprt(*bounds).llr(counts) == pytest.approx(llr, rel=0.01)


def test_a_win_with_each_colour():
    result = result_of((1, 1))
    assert (result.wins, result.score, result.pairs) == (2, 1, [0, 0, 0, 0, 1])
    assert "Elo of A" in str(result)


@pytest.mark.parametrize("rounds", [[(1, 1), (1, 0)], [(1, 1), (1, 1)], [(0, 0), (0, 0)], [(-1, -1), (-1, -1)]])
def test_a_short_lopsided_match_claims_no_certainty(rounds):
    result = result_of(*rounds)
    assert result.elo_low < 0 < result.elo_high
    document = json.loads(json.dumps(result.to_json(), allow_nan=False))
    assert (document["elo"] is None) == math.isinf(result.elo)


def test_repeated_games_do_not_narrow_the_interval():
    once, repeated = result_of((1, 0), (0, -1)), result_of()
    for index in range(200):
        repeated.add_round([GameResult(margin, index % 2) for margin in [(1, 0), (0, -1)][index % 2]])
    assert (repeated.elo_low, repeated.elo_high) == pytest.approx((once.elo_low, once.elo_high))
    assert "only 2 of 200" in str(repeated)


def test_a_figure_that_rounds_to_zero_has_no_minus_sign():
    assert [elo_text(elo) for elo in (-0.4, -0.6, -math.inf)] == ["+0", "-1", "-∞"]
