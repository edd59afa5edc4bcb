import json
from pathlib import Path

import pytest

import selfplay
from tests.small_runs import without_plots  # noqa: F401

COMMAND = ("train", "kuhn", "--games", 4000, "--seed", 3, "--workers", 1)


def train(out, generations):
    return selfplay.train("kuhn", out=out, generations=generations, games=4000, seed=3, workers=1)


def test_kuhn_comes_near_its_equilibrium(tmp_path):
    run = selfplay.train("kuhn", out=tmp_path / "run", generations=3, games=100_000, workers=1)
    found = selfplay.exploit(run.model)
    assert run.curve[-1].exploitability == pytest.approx(found.exploitability)
    assert found.exploitability < 0.01
    assert found.values[0] == pytest.approx(-1 / 18, abs=0.005)


def test_a_run_that_is_resumed_or_damaged_ends_with_the_same_weights(tmp_path):
    whole = train(tmp_path / "whole", 4).model.weights
    broken = train(tmp_path / "broken", 2).path
    (broken / "generations/0002/regrets.npz").write_bytes(b"PK")
    (broken / "generations/0002/model.json").unlink()
    train(broken, 3)
    for name in ("run.json", "generations/record.json"):
        (broken / name).write_text("{")
    run = train(broken, 4)
    assert run.model.weights == whole
    assert run.games == 16_000


def test_a_match_draws_moves_as_often_as_the_strategy_says(cli):
    found = cli("match", "kuhn/learned", "kuhn/learned", "--games", 6000, "--records", "games.jsonl", "--json").json
    assert found["distinct_rounds"] == 3000
    assert -0.05 < found["margin_low"] < 0 < found["margin_high"] < 0.05
    games = [json.loads(line)["moves"] for line in Path("games.jsonl").read_text().splitlines()]
    with_a_jack = [moves[3] for moves in games if moves[1:3] == ["J", "check"]]
    assert with_a_jack.count("bet") / len(with_a_jack) == pytest.approx(1 / 3, abs=0.05)


def test_analyse_gives_the_strategy(cli):
    found = cli("analyse", "kuhn/learned", "--position", "? K bet", "--json").json
    assert found["move"] == "call"
    assert found["strategy"] == pytest.approx({"fold": 0, "call": 1}, abs=1e-3)
    assert "takes no --depth" in cli("analyse", "kuhn/learned", "--depth", 2).error


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ((*COMMAND, "--window", 3), "--window"),
        ((*COMMAND, "--target", "outcome"), "score actions"),
        (("train", "tic-tac-toe", "--target", "regret"), "read us.action"),
        (("ablate", "kuhn/learned"), "mixed strategy"),
    ],
)
def test_what_does_not_suit_a_strategy_is_refused(cli, words, cause):
    assert cause in cli(*words).error


def test_a_run_of_regrets_has_no_games_to_export(cli, tmp_path):
    assert "keeps no games" in cli("export", train(tmp_path / "run", 1).path, "--out", "games.book").error
