import random

import numpy as np
import pytest

from selfplay.evaluation.groups import built_in_groups, load_groups
from selfplay.evaluation.layout import Layout
from selfplay.evaluation.model import Model
from selfplay.evaluation.model_file import load_model
from selfplay.rules.loader import load_game
from selfplay.rules.perft import perft
from selfplay.storage.errors import SelfplayError
from tests.oracles.othello import PUBLISHED, compare_game

OTHELLO = load_game("othello")
START = "-" * 27 + "OX------XO" + "-" * 27 + " X"


def after_random_moves(count, seed):
    chooser, position = random.Random(seed), OTHELLO.position()
    for _ in range(count):
        position = position.play(chooser.choice(position.moves()))
    return position


def test_move_counts_are_the_published_ones():
    assert tuple(perft(OTHELLO.position(), depth) for depth in range(1, 11)) == PUBLISHED["othello"]


def test_random_games_agree_with_openspiel():
    assert sum(compare_game(OTHELLO, seed) for seed in range(30)) > 0, "no game had a pass"


def test_the_start():
    assert str(OTHELLO.position()) == START
    assert sorted(OTHELLO.position().moves()) == ["c4", "d3", "e6", "f5"]


def test_a_player_without_a_move_must_pass():
    position = OTHELLO.position("XO" + "-" * 62 + " O")
    assert position.moves() == ["pass"]
    assert position.play("PA").moves() == ["c1"]


def test_the_winner_gets_the_empty_squares():
    assert OTHELLO.position("XO" + "-" * 62 + " X").play("c1").result == (64, -64)
    assert OTHELLO.position("X-O-O" + "-" * 59 + " X").result == (-62, 62)
    assert OTHELLO.position("X-O" + "-" * 61 + " X").result == (0, 0)


@pytest.mark.parametrize(
    "text",
    [
        START.lower(),
        START.replace("-", ".").replace("X", "*"),
        START.replace("X", "B").replace("O", "W") + ";",
        START[:64] + " Black",
        "\ufeff" + "\r\n".join(START[at : at + 8] for at in range(0, 66, 8)),
    ],
)
def test_other_ways_to_write_a_position(text):
    assert OTHELLO.position(text) == OTHELLO.position()


@pytest.mark.parametrize("text", ["", START[:64], START[1:], "-" + START, START[:65] + "-", "Z" + START[1:]])
def test_bad_positions_are_refused(text):
    with pytest.raises(SelfplayError, match="64 of X"):
        OTHELLO.position(text)


def test_the_textbook_model_is_the_standard_table():
    quarter = np.array([[100, -25, 10, 5], [-25, -25, 1, 1], [10, 1, 5, 2], [5, 1, 2, 1]]) / 100
    weights, model = np.pad(quarter, (0, 4), "symmetric").ravel(), load_model("othello/textbook")
    for seed in range(10):
        position = after_random_moves(5 * seed + 8, seed)
        squares, mover = str(position).split()
        signs = [0 if mark == "-" else 1 if mark == mover else -1 for mark in squares]
        assert model.evaluate(position) == pytest.approx(weights @ signs)


@pytest.mark.parametrize("seed", range(4))
def test_eval_is_the_same_for_all_eight_images_and_either_colour(seed):
    layout = Layout(OTHELLO, load_groups(OTHELLO, built_in_groups(OTHELLO)))
    model = Model(layout, np.random.default_rng(seed).normal(size=layout.column_count))
    position = after_random_moves(14 * seed + 9, seed)
    text = str(position)
    images = ["".join(text[square] for square in image) + text[64:] for image in OTHELLO.grid.symmetries()]
    for image in (*images, text.translate(str.maketrans("XO", "OX"))):
        assert model.evaluate(OTHELLO.position(image)) == pytest.approx(model.evaluate(position))
    assert sum(model.explain(position).values()) == pytest.approx(model.evaluate(position))
