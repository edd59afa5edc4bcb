import dataclasses

import numpy as np
import pytest

from selfplay.evaluation.groups import built_in_groups, load_groups
from selfplay.evaluation.layout import Layout
from selfplay.evaluation.model import Model
from selfplay.evaluation.model_file import load_model
from selfplay.rules.board_game import with_board_defaults
from selfplay.rules.grid import Grid
from selfplay.rules.loader import load_game
from selfplay.rules.perft import perft
from selfplay.storage.errors import SelfplayError
from tests.oracles.othello import CONNECT_FOUR, PUBLISHED, compare_game

FOUR = load_game(CONNECT_FOUR)
TEXT = CONNECT_FOUR.read_text()
LAST = "    payoff=payoff,\n"


@pytest.fixture
def edited(tmp_path):
    """Loads Connect Four with one piece of its text replaced."""

    def load(old, new):
        assert old in TEXT
        (path := tmp_path / CONNECT_FOUR.name).write_text(TEXT.replace(old, new))
        return load_game(path)

    return load


def random_model(game):
    layout = Layout(game, load_groups(game, game.recipe.features))
    return Model(layout, np.random.default_rng(0).normal(size=layout.column_count))


def test_connect_four_has_the_published_counts_and_agrees_with_openspiel():
    assert tuple(perft(FOUR.position(), depth) for depth in range(1, 9)) == PUBLISHED["connect-four"][:8]
    assert sum(compare_game(FOUR, seed) for seed in range(40)) == 0


def test_the_grid_gives_notation_and_a_drawing():
    position = FOUR.position().play_all(["d1", "D2", "a1"])
    assert str(position) == "X--X---" + "---O---" + "-" * 28 + " O"
    assert position.diagram().splitlines()[-3:] == [" 2 . . . O . . .", " 1 X . . X . . .", "   a b c d e f g"]
    assert FOUR.position("x..x.../...o.../" + "." * 28 + " o") == position


@pytest.mark.parametrize("text", ["", "-" * 42, "-" * 41 + " X", "Q" + "-" * 41 + " X", "-" * 42 + " -"])
def test_bad_positions_are_refused(text):
    with pytest.raises(SelfplayError, match="must be 42 of '-XO'"):
        FOUR.position(text)


def test_a_state_with_more_than_a_board_is_written_as_its_moves(edited):
    game = edited("    turn: int", "    turn: int\n    spare: int")
    assert str(game.position("d1 d2").play("a1")) == "d1 d2 a1"


def test_default_patterns_respect_the_symmetry_and_survive_saving(tmp_path):
    model = random_model(load_game(CONNECT_FOUR))  # Naming the file lets the saved model run it.
    model.save(tmp_path / "model.json")
    left, right, other = (FOUR.position().play_all(line.split()) for line in ("a1 b1 b2", "g1 f1 f2", "a1 b1 a2"))
    assert model.evaluate(left) == pytest.approx(load_model(tmp_path / "model.json").evaluate(right))
    assert model.evaluate(left) != pytest.approx(model.evaluate(other))


def test_a_file_needs_no_imports_and_may_carry_features(edited):
    own = "@features(disc=COUNT)\ndef centre(us, them, f):\n    f.disc += us.state.cells[3] == us.seat + 1\n"
    game = edited("from selfplay.vocabulary import Game, Grid, Int8, Moves, Span, State, array\n", own)
    assert built_in_groups(game) == list(game.recipe.features) == ["patterns", "centre"]
    model = Model(Layout(game, load_groups(game, "centre")), [2.0])
    assert model.explain(game.position().play("d1")) == {"centre.disc": -2}


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("GAME = Game(", "GAME = dict(", "must make one game"),
        ("    max_moves=WIDTH,\n", "", "line .* missing .* 'max_moves'"),
        ("max_moves=WIDTH", "max_moves=0", "line .* max_moves must be a whole number from 1"),
        ("max_plies=CELLS", "max_plies='many'", "max_plies must be of type int, not 'many'"),
        ("play=play", "play=is_over", r"play must be a function of 2 arguments, not is_over\(board"),
        ("mover=lambda board: board.turn", "mover=0", "mover must be a function of 1 argument, .* not 0"),
        ("    return int(has_won", "    int(has_won", r"payoff\(\) can end without one"),
        ("state=Board", "state=Board()", "state must be of type type"),
        ("class Board(State)", "class Board", "subclass of State"),
        (" = array(CELLS)", "", r"Board.cells must be a number, or be given a length"),
        ("    turn: int", "    turn: 'int'", "__future__"),
        ("    turn: int", "    turn: list", "'turn' must be an int"),
        ("array(CELLS)", "array(40)", r"the grid has 42 cells"),
        ("grid=GRID", "grid=(7, 6)", "grid must be of type Grid"),
        ('"mirror"', '"mirrored"', "unknown symmetry"),
        ('"mirror"', '"square"', "7 by 6 cannot"),
        (LAST, LAST + "observe=play,", "must give sample too"),
        (LAST, LAST + "seat_names=('Red',),", "2 different names"),
        (LAST, LAST + "marks='XX',", "different letters"),
        (LAST, LAST + "players=3, hooks=Hooks(moves_left=is_over),", "only for two opponents"),
        (LAST, LAST + "recipe=Recipe(features='patterns'),", "features must be of type tuple"),
        (LAST, LAST + "view=View(side=Board, describe=lambda a, b, c: 0),", "subclass of Side"),
    ],
)
def test_a_wrong_declaration_is_refused_by_file_and_cause(edited, old, new, cause):
    with pytest.raises(SelfplayError, match=f"connect_four.py.*{cause}"):
        edited(old, new)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (
            "read_position=lambda text: text, write_position=lambda board: '',",
            "read_position must give a Board, not '1'",
        ),
        ("read_position=lambda text: {}[text], write_position=lambda board: '',", r"line \d+: KeyError"),
    ],
)
def test_what_a_users_reader_gives_is_checked(edited, given, cause):
    with pytest.raises(SelfplayError, match=cause):
        edited(LAST, LAST + given).position("1")


def test_no_piece_may_stand_on_a_cut_corner():
    grid = Grid(7, 6, hexagonal=True, cut_corners=1)
    game = with_board_defaults(
        dataclasses.replace(FOUR, grid=grid, piece=None, read_position=None, write_position=None)
    )
    with pytest.raises(SelfplayError, match="a1 is off the board"):
        game.position("X" + "-" * 41 + " O")
