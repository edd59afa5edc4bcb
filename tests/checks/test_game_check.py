import dataclasses

import pytest

from selfplay.checks.game_check import check_game
from selfplay.rules.contract import Game
from selfplay.rules.grid import Grid
from selfplay.rules.loader import built_in_games, load_game
from selfplay.rules.position import Position
from selfplay.storage.errors import SelfplayError
from tests.oracles.othello import CONNECT_FOUR

# Three seats each roll a hidden die, then stay or fold. `fault` picks a bug, so that all share one compilation.
DICE = """
class Table(State):
    fault: int
    ply: int
    dice = array(3)
    stays = array(3)

def mover(table):
    if table.ply == 4 and table.fault == 1:
        return 3
    return CHANCE if table.ply < 3 else table.ply % 3

def moves(table, found):
    if table.ply == 5 and table.fault == 2:
        return
    for move in range(4 if table.ply < 3 else 2):
        found.add(move)
    if table.ply == 4 and table.fault == 3:
        found.add(1)
    if table.ply == 4 and table.fault == 4:
        found.add(-1)
    if table.fault == 5:
        table.stays[0] += 1
    if table.fault == 6 and table.ply >= 3 and table.dice[(table.ply + 1) % 3] == 4:
        found.add(2)

def play(table, move):
    if table.ply < 3:
        table.dice[table.ply] = move + 1
    else:
        table.stays[table.ply - 3 + (table.fault == 7)] = move  # the bad index
    table.ply += 1

def observe(table, seat):
    for other in range(3):
        table.dice[other] *= other == seat
    if table.fault == 8:
        table.dice[seat] //= 2

def sample(table, seat, random):
    for other in range(3):
        if other != seat or table.fault == 9:
            table.dice[other] = 1 + random.below(4)

@features(die=COUNT)
def own_die(us, them, f):
    f.die += us.state.dice[us.seat]
    us.state.stays[0] += us.state.fault == 12

GAME = Game(state=Table, players=3, max_moves=4, max_plies=6, max_payoff=4, mover=mover, moves=moves, play=play,
            is_over=lambda table: table.ply == 6, odds=lambda table, move: 0.2 if table.fault == 10 else 0.25,
            payoff=lambda table, seat: table.stays[seat] * table.dice[seat] * (1 + (table.fault == 11)),
            observe=observe, sample=sample)
"""
BAD_INDEX_LINE = DICE[: DICE.index("the bad index")].count("\n") + 1


@pytest.fixture(scope="module")
def dice(tmp_path_factory):
    (path := tmp_path_factory.mktemp("game") / "dice.py").write_text(DICE)
    return load_game(path)


@pytest.mark.parametrize("name", [*built_in_games(), "connect_four.py", "pig.py", "battleships.py"])
def test_every_game_keeps_the_contract(name, monkeypatch):
    monkeypatch.chdir(CONNECT_FOUR.parent)
    assert check_game(load_game(name), plies=600)[-1] == "the search finds a legal move"


def test_chance_and_hidden_information_are_checked(dice):
    passed = "\n".join(check_game(dice, plies=300))
    assert all(word in passed for word in ("probabilities", "`observe`", "`sample`", "own_die"))


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (1, r"mover is not one of its seats\nIt shows after the moves: \d \d \d \d$"),
        (2, r"sees every ending.*\nIt shows after the moves: \d \d \d \d \d$"),
        (3, r"different numbers.*\[0, 1, 1\]"),
        (4, "there is a move -1"),
        (5, "`moves` changed it\nIt shows in the starting position"),
        (6, "other moves in a sample"),
        (
            7,
            rf"dice.py, line {BAD_INDEX_LINE}: .*index 3 .* length of 3\nIt shows after the moves: \d( \d){{5}}$",
        ),
        (8, "observing twice"),
        (9, "can tell a sample from the real position"),
        (10, "they add up to 0.8"),
        (11, "max_payoff is 4"),
        (12, "the features .* the state has changed"),
    ],
)
def test_a_fault_is_named_with_its_moves(dice, monkeypatch, fault, message):
    def start(game, text=None):
        return Position(game, game.state(fault=fault)).play_all((text or "").split())

    monkeypatch.setattr(Game, "position", start)
    with pytest.raises(SelfplayError, match=message):
        check_game(dice, plies=300)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"max_moves": 6}, "there are 7 moves, and max_moves is 6"),
        ({"max_plies": 5}, "none of .* random games did within max_plies"),
        ({"move_text": lambda board, move: "drop"}, "each move has a text of its own"),
        ({"write_position": lambda board: "-" * 42 + " X"}, "written and read back"),
        ({"grid": Grid(6, 7, symmetry="mirror")}, "symmetry .* no counterpart"),
        ({"payoff": lambda board, seat: 1}, "add up to zero"),
        ({"key": lambda board: 0}, "same key"),
    ],
)
def test_a_false_declaration_is_found(changes, message):
    with pytest.raises(SelfplayError, match=message):
        check_game(dataclasses.replace(load_game(CONNECT_FOUR), **changes), plies=300)
