"""What a term is worth, by held-out loss and by a trial."""

import re
from pathlib import Path

import numpy as np
import pytest
from playing import random_model

import selfplay
from selfplay.regression.validation import mean_and_error

MOVERS = Path(__file__).parents[1] / "inputs" / "mover_results.csv"


def test_each_terms_rise_is_that_of_a_fit_without_its_columns(cli):
    found = cli("ablate", "chess/textbook", MOVERS, "--results", "mover", "--json").json
    data = selfplay.dataset("chess", MOVERS, features="material", results="mover")
    is_held_out = np.arange(len(data.targets))[::-1] % 4 == 0

    def losses(term):
        matrix = data.matrix[:, [not name.startswith(f"{term}@") for name in data.names]]
        fitted = selfplay.Regression(penalty=0.1).fit(matrix[~is_held_out], data.targets[~is_held_out])
        chances = fitted.predict_proba(matrix)
        return -(np.log(chances) * np.column_stack([1 - data.targets, data.targets])).sum(axis=1)[is_held_out]

    assert len(found["terms"]) == 5
    for term in found["terms"]:
        rises = losses(term["name"]) - losses(None)
        expected = [rises.mean(), rises.std(ddof=1) / np.sqrt(len(rises))]
        assert [term["rise"], term["error"]] == pytest.approx(expected, abs=3e-3)


def test_copies_within_a_game_do_not_shrink_the_error():
    values = np.random.default_rng(0).normal(size=50)
    error = mean_and_error(np.repeat(values, 9), np.repeat(np.arange(50), 9))[1]
    assert error == pytest.approx(values.std(ddof=1) / np.sqrt(50))


def test_material_helps_in_new_games(cli):
    assert re.search(r"\nmaterial +10 .* helps\n", cli("ablate", "chess/textbook", "--games", 60, "--by-group").out)


def test_a_trial_drops_one_term_at_fixed_nodes(tmp_path):
    found = selfplay.trial(base="chess/textbook", drop="queen", games=100, nodes=50, resolution=150, out=tmp_path)
    assert [found.model.weights[f"material.{piece}@endgame"] > 0 for piece in ("rook", "queen")] == [True, False]
    assert found.conclusion.startswith("Dropping material.queen loses about")
    assert "at equal nodes" in found.conclusion
    assert found.held_out.candidate > found.held_out.control
    assert {weight.name.partition("@")[0] for weight in found.weights} == {"material.queen"}


def test_an_edited_groups_new_terms_come_first(tmp_path):
    old = "@features(count=table(10))\ndef mine(us, them, f):\n    f.count[len(us.marks)] += 1\n"
    (tmp_path / "mine.py").write_text(old)
    base = selfplay.Model(random_model("tic-tac-toe", features=[tmp_path / "mine.py"]).layout)
    (tmp_path / "mine.py").write_text(old.replace("(10)", "(10), centre=COUNT") + "    f.centre += 4 in us.marks\n")
    found = selfplay.trial(tmp_path / "mine.py", base=base, games=50, nodes=20, minutes=0.002, out=tmp_path / "trial")
    assert [(weight.name, weight.is_new) for weight in found.weights[:1]] == [("mine.centre", True)]
    assert not any(weight.is_new for weight in found.weights[1:])
    assert len(found.weights) > 1
