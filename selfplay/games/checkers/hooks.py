"""Search hooks for checkers. A forced capture plays the part of a check: Eval means little until it is made."""

from selfplay.games.checkers.board import (
    CROWNING_ROWS,
    DARK,
    Board,
    add_captures,
    add_steps,
    captured_by,
    origin_of,
    target_of,
)
from selfplay.rules.contract import Hooks, Moves


def gain(board: Board, move: int) -> int:
    """Captures and crownings are noisy."""
    crowns = target_of(move) in CROWNING_ROWS[board.side] and origin_of(move) not in board.kings
    return min(len(captured_by(move)) + crowns, 7)


def noisy_moves(board: Board, found: Moves) -> None:
    if board.jumpers:
        add_captures(board, found)
    else:
        add_steps(board, ~board.kings, CROWNING_ROWS[board.side], found)


def quiet_moves(board: Board, found: Moves) -> None:
    if not board.jumpers:
        add_steps(board, ~board.kings, ~CROWNING_ROWS[board.side], found)
        add_steps(board, board.kings, DARK, found)


def kind(board: Board, move: int) -> int:
    """The colour, where the piece goes, and from which way it comes."""
    origin, target = origin_of(move), target_of(move)
    return board.side << 7 | target >> 1 << 2 | (target > origin) << 1 | (target & 7 > origin & 7)


# There is no null move: in checkers it is often a loss to have to move.
HOOKS = Hooks(
    gain=gain,
    noisy_moves=noisy_moves,
    quiet_moves=quiet_moves,
    in_check=lambda board: bool(board.jumpers),
    kind=kind,
    butterfly_bits=12,
    draw_warning_plies=80,
    selective=("futility", "reductions", "extensions"),
)
