"""Search hooks for Go: forward pruning of eye-filling moves, and move ordering."""

from selfplay.rules.contract import Hooks, Moves

from .board import PASS, Board, add_stone_moves, empty_points, is_legal, lead
from .points import (
    EDGE,
    EVERYWHERE,
    both,
    count,
    either,
    false_eyes,
    load,
    meet,
    neighbours,
    single,
    without,
)


def sensible_moves(board: Board, found: Moves) -> None:
    """Never fill one's own eye, and pass from behind only when nothing else is left: the opponent would pass and win.

    So a player who is lost runs out of moves, rather than giving up groups to put off the end.
    """
    ours = load(board.stones, board.side)
    theirs = load(board.stones, 1 - board.side)
    first = found.count
    not_eyes = either(neighbours(without(EVERYWHERE, ours)), false_eyes(theirs))
    add_stone_moves(board, both(empty_points(board), not_eyes), found)
    if found.count == first or lead(board, board.side) >= 0:
        found.add(PASS)


def promise(board: Board, move: int) -> int:
    """Contact with the enemy first; the edge, and points far from any fight, last."""
    if move == PASS:
        return 16384 if board.passes else -2000
    stone = single(move)
    contacts = count(both(neighbours(stone), load(board.stones, 1 - board.side)))
    return 600 * min(contacts, 2) - 800 * meet(stone, EDGE)


HOOKS = Hooks(
    sensible_moves=sensible_moves,
    is_legal=is_legal,
    promise=promise,
    kinds=2 * (PASS + 1),
    selective=("futility", "reductions"),
)
