"""Weights by name: whatever is saved loads, and no edit is lost in silence."""

import copy
import json
import pickle
import shutil

import pytest
from playing import random_model

import selfplay

LABELS = ["under 1.5", "over 1.5", "[0, 1)", "(1, 2]", "St. Ives", "K", "k", "", " a ", "é@endgame", "a.b[c]", '"']
ODD = f"""
@features(one=tapered(table({LABELS})), two=table({LABELS}, {LABELS}), plain=COUNT)
def odd(us, them, f):
    f.plain += 1
"""


@pytest.mark.parametrize("name", ["odd.py", "odd v1.5 [new].py"])
def test_any_label_is_saved_and_loaded(tmp_path, name, monkeypatch):
    monkeypatch.setattr("selfplay.evaluation.groups.try_out", lambda *given: None)  # Nothing need be compiled.
    (tmp_path / name).write_text(ODD, encoding="utf-8")
    model = random_model("chess", features=[tmp_path / name])
    model.save(tmp_path / "model.json")
    assert selfplay.load(tmp_path / "model.json").weights == model.weights
    assert len(model.weights) == len(model.vector)
    assert selfplay.Model(model.layout).with_weights(model.weights).weights == model.weights


def test_saving_again_keeps_the_tables_that_a_copy_needs(tmp_path):
    first, second, third = (random_model("othello", seed, "patterns") for seed in range(3))
    first.save(tmp_path / "model.json")
    shutil.copy(tmp_path / "model.json", tmp_path / "backup.json")
    second.save(tmp_path / "model.json")
    third.save(tmp_path / "model.json")
    assert (selfplay.load(tmp_path / "backup.json").vector == first.vector).all()
    assert len(list(tmp_path.glob("*.tables"))) == 2


def test_an_edit_that_would_be_lost_raises():
    model = selfplay.load("chess/textbook")
    with pytest.raises(selfplay.SelfplayError, match="with_weights"):
        model.weights["material.queen@endgame"] = 0
    with pytest.raises(selfplay.SelfplayError, match="with_weights"):
        model.weights["material.queen@endgame"] *= 2


def test_a_copy_that_is_kept_is_an_ordinary_dict(monkeypatch):
    warnings = []
    monkeypatch.setattr("selfplay.evaluation.weights._log.warning", lambda *given: warnings.append(given))
    model = selfplay.load("chess/textbook")
    weights = model.weights
    assert json.loads(json.dumps(weights)) == pickle.loads(pickle.dumps(weights)) == copy.deepcopy(weights) == weights
    for name in weights:
        weights[name] *= 100
    weights.update({"mine": 1})
    assert (weights["material.queen@endgame"], model.weights["material.queen@endgame"]) == (900, 9)
    assert len(warnings) == 1


def test_with_weights_makes_a_new_model():
    model = selfplay.load("chess/textbook")
    changed = model.with_weights({"material.queen": 0, "material.pawn": [1, 2], "Material.Rook@Endgame": 6})
    position = model.game.position("4k3/8/8/8/8/8/8/3QK3 w - - 0 1")
    assert (model.evaluate(position), changed.evaluate(position)) == (9, 0)
    assert [changed.weights[f"material.{name}@endgame"] for name in ("pawn", "rook")] == [2, 6]
    assert changed.weights["material.rook@middlegame"] == 5


def test_othellos_squares_answer_to_their_mirror_images(cli):
    assert "squares.disc[b1]" in cli("show", "othello/textbook", "--term", "squares.disc[a2]").out
    model = selfplay.load("othello/textbook")
    changed = model.with_weights({"squares.disc[a2]": 7, "squares.disc[H7]": 7})
    phase = model.layout.phases[0]
    assert changed.weights[f"squares.disc[b1]@{phase}"] == changed.weights[f"squares.disc[g8]@{phase}"] == 7
    with pytest.raises(selfplay.SelfplayError, match=r"'squares.disc\[a2\]' is the same weight"):
        model.with_weights({"squares.disc[a2]": 7, "squares.disc[b1]": 8})
    with pytest.raises(KeyError):
        model.weights["squares.disc[j9]"]
