import random

import pytest

from selfplay.rules.loader import load_game
from selfplay.search.engine import Engine, Session
from selfplay.search.limit import Limit

OTHELLO = load_game("othello")
# The first test position of the Fédération Française d'Othello: g8 wins by 18, and h1 by 12.
FFO_1 = OTHELLO.position("--XXXXX--OOOXX-O-OOOXXOX-OXOXOXXOXXXOXXX--XOXOXX-XXXOOO--OOOOO-- X")

# Take a coin from either end of a row. An odd coin earns another turn.
COINS = """
ROW = (4, 7, 2, 9, 6, 1, 8, 3, 10, 2, 5, 12)

class Row(State):
    taken = array(2)  # from each end
    lead: int
    turn: int

def left(row):
    return len(ROW) - row.taken[0] - row.taken[1]

def moves(row, found):
    for end in range(min(left(row), 2)):
        found.add(end)

def play(row, end):
    coin = ROW[len(ROW) - 1 - row.taken[1] if end else row.taken[0]]
    row.taken[end] += 1
    row.lead += -coin if row.turn else coin
    row.turn ^= 1 - coin % 2

GAME = Game(state=Row, max_moves=2, max_plies=12, max_payoff=50, mover=lambda row: row.turn, moves=moves, play=play,
            payoff=lambda row, seat: (-row.lead if seat else row.lead) / 2, hooks=Hooks(moves_left=left))
"""


def ending_with(empties, seed):
    chooser, position = random.Random(seed), OTHELLO.position()
    while str(position).count("-") > empties:
        position = position.play(chooser.choice(position.moves()))
    return position


def minimax(position):
    """The first seat's payoff."""
    if position.result is not None:
        return position.result[0]
    return (min if position.mover else max)(minimax(position.after(move)) for move in position.move_codes)


@pytest.fixture(scope="module")
def engine():
    return Engine("othello/textbook", hash_mb=1)


def test_a_published_ending(engine):
    analysis = engine.search(FFO_1, depth=7)
    assert (analysis.move, analysis.score, analysis.depth) == ("g8", 18, 7)


def test_scores_are_those_of_a_plain_search_and_the_line_reaches_them(engine):
    for seed in range(60):
        position = ending_with(3 + seed % 10, seed)
        analysis = engine.search(position, depth=6)
        assert analysis.score == engine.search(position, depth=30, plain=True).score, position
        assert position.play_all(analysis.line).result[position.mover] == analysis.score, position


def test_the_plain_search_and_the_switch_leave_it_out(engine):
    assert engine.search(FFO_1, depth=7, plain=True).mate is None
    assert Engine("othello/textbook", hash_mb=1, without=["endgame"]).search(FFO_1, depth=7).mate is None


def test_a_node_limit_is_hard_and_leaves_a_legal_move(engine):
    for nodes in range(2000, 40_000, 3000):
        analysis = engine.search(FFO_1, nodes=nodes)
        assert analysis.nodes <= nodes
        assert analysis.move in FFO_1.moves()
        assert analysis.mate is None or analysis.score == 18


def test_only_the_allowed_moves_are_searched(engine):
    session = Session(engine.model, 1)
    analysis = session.think(FFO_1, Limit(depth=20), allowed=[FFO_1.move_code("h1"), FFO_1.move_code("g2")])
    assert (analysis.move, analysis.score) == ("h1", 12)
    assert session.think(FFO_1, Limit(depth=20)).score == 18


def test_a_users_game_with_extra_turns_and_half_points(tmp_path):
    (path := tmp_path / "coins.py").write_text(COINS)
    engine, position = Engine(f"{path}/zero", hash_mb=1), load_game(path).position("0")
    for move in "0110":
        position = position.play(move)
        assert engine.search(position, depth=5).score == minimax(position) * (1 - 2 * position.mover)
