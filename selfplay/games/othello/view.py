"""Othello as features see it. Both colours see the board the same way up."""

from selfplay.games.othello.bitboards import legal_squares
from selfplay.games.othello.board import Board, empty_count
from selfplay.native.squares import Squares
from selfplay.rules.contract import Side, View

_MOVES_A_PHASE = 15
_PHASES = tuple(f"moves {first + 1}-{first + _MOVES_A_PHASE}" for first in range(0, 60, _MOVES_A_PHASE))


class Discs(Side):
    """One colour's discs."""

    discs: Squares  # the squares of this colour's discs
    empty: Squares  # the squares with no disc of either colour
    moves: Squares  # where this colour could play if it were to move


def describe(board: Board, seat: int, side: Discs) -> None:
    side.discs = board.own if seat == board.seat else board.other
    side.empty = ~(board.own | board.other)
    side.moves = board.legal


def detail(side: Discs) -> None:
    if not side.to_move:
        side.moves = legal_squares(side.discs, ~(side.discs | side.empty))


def phase(board: Board) -> float:
    return (60 - empty_count(board)) // _MOVES_A_PHASE


VIEW = View(side=Discs, describe=describe, detail=detail, costly=("moves",), phases=_PHASES, phase=phase)
