import random

import chess
import pytest
from hypothesis import given
from hypothesis import strategies as st
from playing import random_positions

import selfplay
from selfplay.rules.compiled import new_moves
from selfplay.rules.perft import perft

CHESS = selfplay.game("chess")


@pytest.mark.parametrize(
    ("fen", "depth", "count"),
    [
        (chess.STARTING_FEN, 5, 4_865_609),
        ("r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1", 4, 4_085_603),
        ("3k4/3p4/8/K1P4r/8/8/8/8 b - - 0 1", 6, 1_134_888),
        ("8/8/4k3/8/2p5/8/B2P2K1/8 w - - 0 1", 6, 1_015_133),
        ("R6R/3Q4/1Q4Q1/4Q3/2Q4Q/Q4Q2/pp1Q4/kBNN1KB1 w - - 0 1", 1, 218),
    ],
)
def test_published_perft_counts(fen, depth, count):
    assert perft(CHESS.position(fen), depth) == count


def oracle_result(board):
    if board.is_checkmate():
        return (-1, 1) if board.turn else (1, -1)
    drawn = board.is_stalemate() or board.is_insufficient_material() or board.is_fifty_moves() or board.is_repetition(3)
    return (0, 0) if drawn else None


@pytest.mark.parametrize("seed", range(15))
def test_random_games_agree_with_python_chess(seed):
    chooser, board, position = random.Random(seed), chess.Board(), CHESS.position()
    while position.result is None:
        assert oracle_result(board) is None
        assert str(position) == board.fen()
        assert CHESS.position(board.fen()) == position  # The running hash equals one worked out afresh.
        assert sorted(position.moves()) == sorted(move.uci() for move in board.legal_moves)
        move = chooser.choice(sorted(position.moves()))
        position = position.play(move)
        board.push_uci(move)
    assert position.result == oracle_result(board)
    assert position.moves() == []


def test_is_legal_accepts_exactly_the_generated_moves():
    tricky = ["r3k2r/8/8/8/8/8/6p1/R3K2R w KQkq - 0 1", "4k3/1P6/8/3pP3/8/8/8/R3K2R w KQ d6 0 2"]
    for position in [*random_positions("chess", 4, seed=1), *map(CHESS.position, tricky)]:
        ours = [square for square in range(64) if position.state.squares[square]]
        tried = (origin | rest << 6 for origin in ours for rest in range(512))
        assert {move for move in tried if CHESS.rules.is_legal(position.state, move)} == set(position.move_codes)


def test_noisy_moves_are_the_captures_and_queen_promotions():
    for position in random_positions("chess", 30, seed=2):
        board, found = chess.Board(str(position)), new_moves(CHESS)
        CHESS.rules.noisy_moves(position.state, found)
        noisy = [m for m in board.legal_moves if (m.promotion == chess.QUEEN if m.promotion else board.is_capture(m))]
        assert {position.move_text(move) for move in found.items[: found.count]} == {move.uci() for move in noisy}
        assert all(found.gains[: found.count] > 0)


@pytest.mark.parametrize(
    ("fen", "move", "value"),
    [
        ("4k3/8/8/3p4/8/8/8/3RK3 w - - 0 1", "d1d5", 100),
        ("4k3/8/4p3/3p4/8/8/8/3RK3 w - - 0 1", "d1d5", -400),
        ("3rk3/8/8/3p4/8/8/3R4/3RK3 w - - 0 1", "d2d5", 100),
        ("8/8/4k3/3p4/8/8/3R4/3RK3 w - - 0 1", "d2d5", 100),
        ("4k3/8/2n5/8/8/5N2/8/4K3 w - - 0 1", "f3d4", -300),
    ],
)
def test_exchanges(fen, move, value):
    position = CHESS.position(fen)
    code = position.move_code(move)
    assert CHESS.rules.see_at_least(position.state, code, value)
    assert not CHESS.rules.see_at_least(position.state, code, value + 1)


def test_mate_outranks_the_fifty_move_draw():
    position = CHESS.position("7k/8/6K1/8/8/8/8/R7 w - - 99 90")
    assert position.play("a1a8").result == (1, -1)
    assert position.play("a1a7").result == (0, 0)
    found = selfplay.Engine("chess/textbook").search(position, depth=3)
    assert (found.move, found.mate) == ("a1a8", 1)


@pytest.mark.parametrize(("rook", "result"), [("k3r3", (0, 0)), ("k6r", None)])
def test_en_passant_matters_for_repetition_only_if_it_is_legal(rook, result):
    moves = ["d7d5", *["h1g3", "a8b8", "g3h1", "b8a8"] * 2]
    assert CHESS.position(f"{rook}/3p4/8/4P3/8/8/8/4K2N b - - 0 1").play_all(moves).result == result


@pytest.mark.parametrize(
    ("fen", "cause"),
    [
        ("", "eight ranks"),
        ("4k3/8/8/8/8/8/8/4K4 w - - 0 1", "eight ranks"),
        ("4k3/8/8/8/8/8/8/4K3 x - - 0 1", "w or b"),
        ("8/8/8/8/8/8/8/4K3 w - - 0 1", "one king"),
        ("4k2P/8/8/8/8/8/8/4K3 w - - 0 1", "first or last rank"),
        ("4k3/8/8/8/8/8/8/4K3 w K - 0 1", "castling right"),
        ("4k3/8/8/8/8/8/8/4K3 w - e6 0 1", "en passant"),
        ("4k3/4R3/8/8/8/8/8/4K3 w - - 0 1", "not to move is in check"),
        ("B6b/8/8/8/2K5/5k2/8/b6B b - - 0 1", "this check"),
        ("7k/8/8/8/8/QQQ5/PPPPPPPP/4K3 b - - 0 1", "more pieces"),
        ("4k3/8/8/8/8/8/8/4K3 w - - -5 1", "counters"),
    ],
)
def test_a_bad_fen_is_refused_with_its_cause(fen, cause):
    with pytest.raises(selfplay.SelfplayError, match=cause):
        CHESS.position(fen)


@given(st.text(max_size=12))
def test_any_text_is_a_legal_move_or_is_refused(text):
    start = CHESS.position()
    try:
        assert start.play(text) in [start.play(move) for move in start.moves()]
    except selfplay.SelfplayError as error:
        assert "illegal move" in str(error)
