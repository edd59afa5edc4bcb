"""A game file that is edited after a model or a run was made with it."""

import shutil
from pathlib import Path

import pytest

import selfplay
from selfplay.rules.edits import have_same_rules
from selfplay.storage import sources
from selfplay.storage.sources import Source

GAME = """
class Board(State):
    cells: Span[Int8] = array(9)
    turn: int

def moves(board, found):
    for cell in range(9 * (board.cells[0] == 0)):
        for step in (1, 3):
            if cell >= step and board.cells[cell] == board.turn + 1 and board.cells[cell - step] == 0:
                found.add(9 * cell + cell - step)

def start(board):
    board.cells[8] = 1
    board.cells[7] = 2

def play(board, move):
    board.cells[move % 9] = board.turn + 1
    board.cells[move // 9] = 0
    board.turn = 1 - board.turn

@features(row=table(["low", "mid.", "top"]), tempo=COUNT)
def race(us, them, f):
    f.tempo += us.to_move
    for cell in range(9):
        f.row[cell // 3] += us.state.cells[cell] == us.seat + 1

GAME = Game(
    state=Board, grid=Grid(3, 3, from_to=True), max_moves=4, max_plies=20, seat_names=("St. A", "B [2]"),
    start=start, mover=lambda board: board.turn, moves=moves, play=play,
    payoff=lambda board, seat: -1 if seat == board.turn else 1,
    recipe=Recipe(features=("race",)),
    textbook={"race.row[low]": 200, "race.row[mid.]": 100, "scale": 100},
)
"""


def edit(old, new):
    """As a later command would find it. The edits keep each line's number, so little is compiled again."""
    assert old in GAME
    Path("race.py").write_text(GAME.replace(old, new))
    sources._named.clear()


@pytest.fixture
def run(cli):
    Path("race.py").write_text(GAME)
    return selfplay.train("race.py", generations=1, games=20, workers=1, out="run")


def test_from_to_moves_and_a_textbook_from_the_file(cli, run):
    start = selfplay.game("race.py").position()
    assert start.moves() == ["c3c2"]
    assert start.play("C3-c2") == start.play("c3c2")
    assert selfplay.load("race.py/textbook").evaluate(start.play("c3c2")) == -100
    assert "race/textbook" in Path("run/run.json").read_text()
    edit('"race.row[low]"', '"race.rows[low]"')
    assert "race.py: in the textbook weights: unknown term 'race.rows'" in cli("check", "race.py").error


def test_after_a_changed_comment_everything_goes_on(cli, run):
    edit("class Board(State):", "class Board(State):  # edited")
    played = cli("match", "run", "race.py/zero", "--games", 2, "--depth", 2, "--workers", 1)
    assert played.code == 0 and "now works with race.py: all its weights carry over" in played.err
    assert cli("fit", "race.py", "run", "--out", "refit.json").code == 0
    assert cli("train", "race.py", "--generations", 2, "--games", 20, "--out", "run", "--json").json["generations"] == 2


def test_weights_follow_their_names(cli, run):
    old = run.model
    edit('["low", "mid.", "top"]', '["mid.", "low", "high"]')
    game = selfplay.game("race.py")
    new = selfplay.load("run")
    assert new.game is game
    assert new.weights == old.for_game(game).weights
    assert [new.weights[f"race.row[{row}]"] for row in ("low", "high")] == [old.weights["race.row[low]"], 0]
    assert old.evaluate(game.position().play("c3c2")) == new.evaluate(game.position().play("c3c2"))
    assert selfplay.Engine(old).search(game.position(), depth=1).move == "c3c2"


def test_stored_games_need_the_same_rules(cli, run):
    edit("max_plies=20", "max_plies=21")
    assert "other rules" in cli("fit", "race.py", "run", "--out", "refit.json").error
    again = ("--generations", 2, "--games", 20, "--workers", 1, "--out", "run")
    assert "name the run's own copy in run" in cli("train", "race.py", *again).error
    assert cli("train", "run/race.py", *again, "--json").json["generations"] == 2
    assert selfplay.Run("run").model_of(1).game.max_plies == 20


def test_an_edit_runs_only_once_it_is_named(cli, run):
    Path("alone").mkdir()
    shutil.copy("run/model.json", "alone")
    edit(", tempo=COUNT)\ndef race(us, them, f):\n    f.tempo += us.to_move", ")\ndef race(us, them, f):\n    pass")
    Path("race.py").write_text(Path("race.py").read_text() + "open('ran', 'w').close()\n")
    assert cli("show", "run").code == 0
    assert "--trust" in cli("show", "alone/model.json").error
    assert not Path("ran").exists()
    shown = cli("show", "alone/model.json", "--trust", "race.py", "--json")
    assert "weights of race.tempo have no place" in shown.err
    assert shown.json["weights"]["race.row[low]"] == run.model_of(1).weights["race.row[low]"]


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        ("def start(board):\n", 'def start(board):\n    """Sets up."""\n\n', True),
        ("f.tempo += us.to_move", "f.tempo += helper(us)\n\ndef helper(us):\n    pass", True),
        ('"scale": 100', '"scale": 50', True),
        ("board.cells[7] = 2", "board.cells[6] = 2", False),
        ("-1 if seat", "0 if seat", False),
        ("array(9)", "array(10)", False),
    ],
)
def test_what_counts_as_the_same_rules(old, new, is_same):
    assert old in GAME
    assert have_same_rules(*(Source("race.py", text, "") for text in (GAME, GAME.replace(old, new)))) == is_same


def test_a_symmetry_is_checked_although_it_moves_the_start(cli):
    edit("Grid(3, 3, from_to=True)", "Grid(3, 3, 'half-turn', from_to=True)")
    assert "no counterpart for the same seat" in cli("check", "race.py").error
