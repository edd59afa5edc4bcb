"""A model's units do not decide how it searches."""

import math
from pathlib import Path

import pytest
from playing import random_positions

import selfplay
from selfplay.search.scale import search_scale

CENTIPAWNS = Path(__file__).parents[1] / "inputs" / "centipawns_no_scale.json"


def rescaled(model, factor, scale):
    return selfplay.Model(model.layout, model.vector * factor, model.link, scale)


def test_centipawns_with_no_scale_search_like_pawns(tmp_path):
    selfplay.load(CENTIPAWNS).save(tmp_path / "saved.json")
    model = selfplay.load(tmp_path / "saved.json")
    assert search_scale(model) == pytest.approx(174)
    assert (model.scale, model.expected(1)) == (1, pytest.approx(1 / (1 + math.exp(-1))))
    position = model.game.position("4k3/8/8/8/8/8/4P3/4K3 w - - 0 1")
    found = selfplay.Engine(model).search(position, depth=2)
    assert (model.evaluate(position), found.score) == (100, pytest.approx(100, abs=30))


@pytest.mark.parametrize(
    ("game", "factor", "scale"),
    [
        ("chess", 128, None),
        ("chess", 128, 1),
        ("chess", 1 / 64, None),
        ("checkers", 1, None),
        ("backgammon", 128, None),
    ],
)
def test_other_units_give_the_same_search(game, factor, scale):
    textbook = selfplay.load(f"{game}/textbook")
    engines = [selfplay.Engine(model) for model in (textbook, rescaled(textbook, factor, scale))]
    for position in random_positions(game, 4, seed=1, most_plies=30):
        usual, other = (engine.search(position, nodes=3000) for engine in engines)
        assert (other.move, other.depth, other.nodes) == (usual.move, usual.depth, usual.nodes)


def test_a_stated_scale_stands():
    textbook = selfplay.load("chess/textbook")
    assert search_scale(rescaled(textbook, 100, 400)) == 400
    assert search_scale(rescaled(textbook, 0.001, 1)) == 1
    assert search_scale(rescaled(textbook, 0, None)) == 1
