"""A game's parameters."""

import pickle
import shutil
from pathlib import Path

import pytest

import selfplay
from tests.oracles.go import compare_game

FOUR = Path(__file__).parents[2] / "examples" / "connect_four.py"


def test_a_file_takes_other_constants_and_a_model_keeps_them(cli):
    shutil.copy(FOUR, "four.py")
    game = selfplay.game("four.py:WIDTH=8, line=5")
    four_in_a_row = game.position().play_all(["a1", "a2", "b1", "b2", "c1", "c2", "d1", "d2"])
    assert len(four_in_a_row.moves()) == 8 and four_in_a_row.play("e1").result == (1, -1)
    selfplay.load("four.py:line=5,width=8/zero").save("model.json")
    assert selfplay.load("model.json").game is game is pickle.loads(pickle.dumps(game))
    assert game.name == "connect-four:line=5,width=8" and selfplay.game("four.py").grid.width == 7
    with pytest.raises(selfplay.SelfplayError, match=r"model of connect-four:line=5,width=8, not of connect-four$"):
        selfplay.load("model.json").for_game(selfplay.game("four.py"))


@pytest.mark.parametrize(
    ("game", "cause"),
    [
        (f"{FOUR}:depth=3", "unknown parameter 'depth'; choose from width, height, line"),
        (f"{FOUR}:width=wide", "must be a whole number"),
        (f"{FOUR}:width=0", "a grid's width"),
        ("go:13", "must be NAME=VALUE"),
        ("go:size=20", "from 7 to 19"),
        ("go:size=9,size=13", "given twice"),
        ("go:width=9", "choose from komi, size"),
        ("othello:size=6", "othello has no parameters"),
        ("atomic:gating=true", "gating: this option is not supported"),
    ],
)
def test_a_bad_parameter_is_refused(cli, game, cause):
    assert cause in " ".join(cli("perft", game, "--depth", 1).error.split())


def test_go_with_its_usual_parameters_is_go():
    assert selfplay.game("go:size=9,komi=7.5") is selfplay.game("go")


def test_a_larger_go_board_agrees_with_open_spiel_and_is_stored(tmp_path):
    assert compare_game(0, size=13)["positions"] > 100
    model = selfplay.load("go:size=13/textbook")
    model.save(tmp_path / "model.json")
    assert selfplay.load(tmp_path / "model.json").game is model.game
    position = model.game.position().play_all(["n13", "a1"])
    assert str(position) == "12X/" + "13/" * 11 + "O12 X" and str(model.game.position(str(position))) == str(position)
