"""What a feature may use, against python-chess."""

from pathlib import Path

import chess
import numpy as np
import pytest
from playing import random_model, random_positions

import selfplay
from selfplay.vocabulary import chess as words
from tests.evaluation.test_model import design_of

FEATURES = """
@features(pin=SQUARES, by_pawn=COUNT, on_pawn=COUNT, by_queen=COUNT, knight=HALF_BOARD, late=COUNT)
def mine(us, them, f):
    for square in pinned(us, them):
        f.pin[square] += 1
    for square in us.knights:
        f.knight[half_square(square)] += 1
    for square in us.queens:
        f.by_queen += len(queen_attacks(square, us.occupied))
    f.by_pawn += len(pawn_attacks(us.pawns) & them.pieces)
    f.on_pawn += len(pawn_attacks(them.pawns, True) & us.pieces)
    f.late += phase(us, them)

@multiplier
def drawish(us, them):
    return 0.25 if len(us.pawns) < 5 else 0.5 if not us.queens else 1
"""


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    (path := tmp_path_factory.mktemp("features") / "mine.py").write_text(FEATURES)
    return random_model("chess", features=["material", path])


def attacked_by_pawns(board, colour):
    attacked = {to for at in board.pieces(chess.PAWN, colour) for to in board.attacks(at)}
    return sum(board.color_at(at) == (not colour) for at in attacked)


def test_pins_attacks_and_the_phase(model):
    pins = 0
    for position in random_positions("chess", 80, seed=5):
        board = chess.Board(str(position))
        for side, counts in zip((board, board.mirror()), model.counts(position.state, position.mover)):
            own = [at for at in chess.SQUARES if side.color_at(at) == chess.WHITE]
            pinned = {f"mine.pin[{chess.square_name(at)}]" for at in own if side.is_pinned(chess.WHITE, at)}
            assert {name for name in counts if name.startswith("mine.pin")} == pinned
            assert counts.get("mine.by_pawn", 0) == attacked_by_pawns(side, chess.WHITE)
            assert counts.get("mine.on_pawn", 0) == attacked_by_pawns(side, chess.BLACK)
            queens = side.pieces(chess.QUEEN, chess.WHITE)
            assert counts.get("mine.by_queen", 0) == sum(len(side.attacks(at)) for at in queens)
            assert counts.get("mine.late", 0) == pytest.approx(model.listed(position.state, 0, 0).phase)
            pins += len(pinned)
    assert pins > 3


def test_a_half_board_answers_to_either_side(model):
    start = selfplay.game("chess").position()
    assert model.counts(start.state, 0)[0]["mine.knight[b1]"] == 2
    for square, name in enumerate(chess.SQUARE_NAMES):
        assert model.layout.find(f"mine.knight[{name}]")[1] == words.half_square(square)


def test_the_smallest_multiplier_scales_eval_for_search_regression_and_explanation(model):
    positions = random_positions("chess", 40, seed=6, most_plies=200)
    factors = []
    for position in positions:
        board = chess.Board(str(position))
        few_pawns = any(len(board.pieces(chess.PAWN, colour)) < 5 for colour in chess.COLORS)
        no_queen = any(not board.pieces(chess.QUEEN, colour) for colour in chess.COLORS)
        factors.append(0.25 if few_pawns else 0.5 if no_queen else 1)
    plain = [model.listed(position.state, position.mover, position.mover) for position in positions]
    expected = pytest.approx(np.array([one.counts @ one.weights for one in plain]) * factors, abs=1e-5)
    assert set(factors) == {0.25, 0.5, 1}
    assert [model.evaluate(position) for position in positions] == expected
    assert [sum(model.explain(position).values()) for position in positions] == expected
    assert design_of(model, positions).matrix() @ model.vector == expected


def test_a_multiplier_out_of_range_is_refused(cli):
    Path("twice.py").write_text("@multiplier\ndef twice(us, them):\n    return 2\n")
    assert "twice.py: a multiplier in twice gave a factor that is not from 0 to 1" in cli("check", "twice.py").error
