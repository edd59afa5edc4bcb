"""`selfplay balance`: its statistics on planted values, and its findings in games whose truth is known."""

import itertools
import json
import random
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit

import selfplay
from selfplay.arena.statistics import Estimate
from selfplay.trials import balance, piece_tests
from selfplay.workers.pool import Workers


def test_intervals_cover_planted_values_when_a_games_positions_are_alike():
    chance = np.random.default_rng(0)
    planted = np.array([0.5, 1.5])
    covered = 0
    for _ in range(60):
        leads = chance.integers(-1, 2, (300, 2)).astype(float)
        scores = (chance.random(300) < expit(leads @ planted)).astype(float)
        games = np.repeat(np.arange(300), 5)
        values = piece_tests.PieceValues(
            ("pawn", "knight"), *piece_tests._regress(leads[games], scores[games], games), 300
        )
        knight = values.estimates(in_first_piece=True)["knight"]
        covered += knight.low <= 3 <= knight.high
    assert 53 <= covered <= 59


def test_a_value_below_nothing_stays_negative():
    values = piece_tests.PieceValues(("pawn", "rook"), np.array([-0.5, -1.0]), 1e-4 * np.eye(2), 100)
    assert [each.mean for each in values.estimates(in_first_piece=True).values()] == [-1, -2]


def test_handicaps_are_mostly_near_to_fair_and_try_every_piece():
    values = 0.6 * np.array([1, 3, 3, 5, 9])
    chance = random.Random(0)
    trials = [piece_tests._nearly_fair_removals(np.array([[8, 2, 2, 2, 1]] * 2), values, chance) for _ in range(300)]
    handicaps = [sum((2 * seat - 1) * values[kind] for seat, kind in removed) for removed in trials]
    assert np.mean(np.abs(handicaps) <= 1.5) > 0.85
    assert {each for removed in trials for each in removed} == {(seat, kind) for seat in (0, 1) for kind in range(5)}


@pytest.mark.parametrize("name", ["chess", "no-castling"])
def test_every_piece_can_be_taken_from_the_start_position(name):
    game = selfplay.game(name)
    openings = itertools.islice(piece_tests._handicaps(game, 0.6 * np.array([1, 3, 3, 5, 9]), 0, 0), 60)
    starts = [opening.position(game).state for opening in openings]
    assert np.array([piece_tests._leads(game, start) for start in starts]).any(axis=0).all()


def test_a_first_move_dominates_only_beyond_chance():
    def scores(best):
        return {"a": Estimate(best, best - 0.05, best + 0.05), "b": Estimate(0.5, 0.45, 0.55)}

    assert "a dominates" in balance._dominant_move(scores(0.7))
    assert balance._dominant_move(scores(0.56)) is None


def test_a_forced_win_is_flagged_and_pieces_are_valued(tmp_path):
    (tmp_path / "a.ini").write_text("[near:kingofthehill]\nflagRegionWhite = e2 e3\n")
    model = selfplay.load(f"{tmp_path}/a.ini:near/textbook")
    assert balance._forced_result(model, 0).startswith("White has a forced win in at most 2 moves")
    found = balance.measure_balance("x", selfplay.load("no-castling/textbook"), 0, 256, 0, Workers(1), lambda *_: None)
    for values in (found.valued.values, found.removal):
        elo = values.estimates(in_first_piece=False)
        assert elo["queen"].low > 0 and elo["pawn"].mean < elo["rook"].mean < elo["queen"].mean


def test_two_games_side_by_side(cli):
    Path("<b>.py").write_text((Path(__file__).parents[2] / "examples" / "connect_four.py").read_text())
    found = cli("balance", "tic-tac-toe", "<b>.py", "--minutes", 0.02, "--out", "both", "--workers", 1, "--json").json
    small, large = found["games"]
    assert (small["name"], large["name"], small["piece_values"]) == ("tic-tac-toe", "<b>.py", {})
    assert selfplay.load(small["model"]).game.name == "tic-tac-toe"
    assert 5 <= small["plies"] <= 9 < large["plies"] and 5 <= small["branching"] <= 7
    assert small["first_player_score"] >= 0.5 and small["endings"].keys() and len(small["levels"]) == 3
    assert {each["figure"]: each["real"] for each in found["differences"]}["plies"]
    assert json.loads(Path("both/balance.json").read_text())["games"] == found["games"]
    page = Path("both/report.html").read_text()
    assert "&lt;b&gt;.py" in page and "<b>.py" not in page
    assert "given twice" in cli("balance", "3check", "three-check").error
