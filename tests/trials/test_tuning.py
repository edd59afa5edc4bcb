"""SPSA finds a planted optimum, and `tune` stores constants that the search then uses."""

import numpy as np
import pytest

import selfplay
from selfplay.arena.statistics import score_of
from selfplay.trials.spsa import Spsa, tunable_constants


def test_spsa_finds_a_planted_optimum_from_noisy_games():
    def elo(constants):
        return -(((constants["futility_margin"] - 190) / 12) ** 2) - ((constants["reduction_base"] - 300) / 90) ** 2

    spsa = Spsa({"futility_margin": 90, "reduction_base": 1100, "delta_margin": 100}, seed=1)
    random = np.random.default_rng(1)
    assert elo(spsa.constants) < -140
    for _ in range(3000):
        perturbation = spsa.new_perturbation()
        wins = random.binomial(2, score_of(elo(spsa.moved_by(perturbation)) - elo(spsa.moved_by(-perturbation))))
        spsa.update(perturbation, 2 * wins - 2)
    assert elo(spsa.constants) > -8


def test_only_constants_that_a_game_reads_are_tuned():
    assert "null_move_margin" in tunable_constants(selfplay.game("chess"))
    assert "null_move_margin" not in tunable_constants(selfplay.game("tic-tac-toe"))
    assert tunable_constants(selfplay.game("backgammon")) == ["kept_moves"]


def test_tuning_stores_its_constants_and_does_not_depend_on_the_workers(cli):
    poor = selfplay.load("chess/textbook").with_search({"reverse_futility_per_ply": 20, "late_move_count": 1})
    poor.save("poor.json")
    words = ["--games", 160, "--nodes", 200, "--constants", "reverse-futility-per-ply", "--workers", 1]
    found = cli("tune", "poor.json", "--out", "tuned.json", *words, "--json").json
    tuned = selfplay.load(found["model"])
    assert found["games"] + found["match"]["games"] == 160
    assert found["elo_low"] < found["elo"] < found["elo_high"]
    assert tuned.search["reverse_futility_per_ply"] == found["constants"]["reverse_futility_per_ply"][1] > 20
    assert tuned.search["late_move_count"] == 1
    assert tuned.weights == poor.weights
    again = selfplay.tune(poor, games=160, nodes=200, constants=["reverse_futility_per_ply"], workers=2)
    assert (again.model.search, again.elo) == (tuned.search, found["elo"])


def test_training_and_fitting_keep_the_constants_of_the_model_that_they_start_from(tmp_path):
    start = selfplay.load("tic-tac-toe/textbook").with_search({"aspiration_window": 33})
    run = selfplay.train("tic-tac-toe", init=start, generations=2, games=20, out=tmp_path / "run", workers=1)
    fitted = selfplay.fit("tic-tac-toe", run.path, init=start, workers=1).model
    assert run.model.search == run.model_of(2).search == fitted.search == start.search


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"constants": "null_move_margin"}, "aspiration_window"),
        ({"minutes": 0}, "minutes"),
        ({"games": 0}, "games"),
        ({"out": "."}, "folder"),
    ],
)
def test_bad_settings_are_refused_before_any_game(settings, cause):
    with pytest.raises(selfplay.SelfplayError, match=cause):
        selfplay.tune("tic-tac-toe/textbook", **settings)
