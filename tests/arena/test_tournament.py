import json

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import selfplay
from selfplay.arena.players import Player
from selfplay.arena.results import GameResult, MatchResult
from selfplay.arena.statistics import score_of
from selfplay.arena.tournament import Standings
from selfplay.search.limit import Limit

PLAYERS = ("tic-tac-toe/zero", "random", "tic-tac-toe/learned")


def simulated(elos, rounds, random):
    """A tournament in which a third of the games between equals are drawn."""
    matches = {}
    for one, other in zip(*np.triu_indices(len(elos), 1)):
        score = score_of(elos[one] - elos[other])
        draws = 4 / 3 * score * (1 - score)
        margins = random.choice([1, 0, -1], (rounds, 2), p=[score - draws / 2, draws, 1 - score - draws / 2])
        result = matches[one, other] = MatchResult(selfplay.game("tic-tac-toe"), ("", ""))
        for index, pair in enumerate(margins.tolist()):
            result.add_round([GameResult(margin, index) for margin in pair])
    return Standings([Player(str(elo), Limit()) for elo in elos], matches)


def test_ratings_agree_with_logistic_regression():
    standings = simulated([0, 150, -100, 300], 400, np.random.default_rng(1))
    rows = [np.eye(4)[one, 1:] - np.eye(4)[other, 1:] for one, other in standings.matches]
    scores = np.array([result.score for result in standings.matches.values()])
    oracle = LogisticRegression(C=np.inf, fit_intercept=False, tol=1e-9)
    oracle.fit(rows * 2, [1] * 6 + [0] * 6, np.concatenate([scores, 1 - scores]))
    assert [one.elo for one in standings.players[1:]] == pytest.approx(oracle.coef_[0] * 400 / np.log(10), abs=3)


def test_intervals_hold_the_true_rating_about_nineteen_times_in_twenty():
    random = np.random.default_rng(2)
    found = [one for _ in range(40) for one in simulated([0, 100, 350], 30, random).players[1:]]
    assert 0.88 <= np.mean([one.elo_low <= int(one.name) <= one.elo_high for one in found]) < 1


def test_a_clean_sweep_has_a_finite_rating_and_a_warning():
    standings = simulated([0, 5000], 10, np.random.default_rng(3))
    assert 200 < standings.players[1].elo_low < standings.players[1].elo < standings.players[1].elo_high < 5000
    assert "won every game" in standings.warnings[0]


def test_the_command_and_its_twin_agree_with_a_match(cli, tmp_path):
    limit = ("--games", 40, "--depth", 1, "--workers", 1)
    found = cli("tournament", *PLAYERS, *limit, "--plot", "t.svg", "--records", "t.jsonl", "--json").json
    assert found == json.loads(json.dumps(selfplay.tournament(*PLAYERS, games=40, depth=1, workers=1).to_json()))
    zero, random, learned = found["players"]
    assert (zero["name"], zero["elo"], zero["games"], found["limit"]) == (PLAYERS[0], 0, 80, "depth 1")
    assert random["elo"] < 0 < learned["elo_low"] < learned["elo"] < learned["elo_high"]
    assert found["scores"][0][2] == cli("match", PLAYERS[0], PLAYERS[2], *limit, "--json").json["score"]
    assert len((tmp_path / "t.jsonl").read_text().splitlines()) == 120
    assert (tmp_path / "t.svg").stat().st_size > 1000


def test_one_model_can_play_at_several_limits(cli):
    text = cli("tournament", PLAYERS[0], PLAYERS[0], "--games", 20, "--depth", 1, "--own", "2:depth=4").out
    assert text.index(" 1  tic-tac-toe/zero (depth 4)") < text.index(" 2  tic-tac-toe/zero (depth 1)")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["random"], "from 2 to 64"),
        ([*PLAYERS, "chess/zero"], "same game"),
        ([*PLAYERS, "--own", "4:depth=1"], "from 1 to 3"),
        ([*PLAYERS, "--plot", "t.txt"], ".png"),
    ],
)
def test_a_mistaken_tournament_is_refused(cli, words, message):
    assert message in cli("tournament", *words).error
