"""The rules of Go: area scoring, positional superko and no suicide. Two passes in a row end the game.

Every stone on the board at the end counts as alive. A move is a point's number, or PASS.
"""

from selfplay.native.random import mix
from selfplay.native.structs import Span, array
from selfplay.rules.contract import Moves, State

from . import KOMI
from .points import (
    EVERYWHERE,
    NOWHERE,
    SIZE,
    WORDS,
    Points,
    Word,
    any_of,
    both,
    count,
    either,
    first_of,
    flood,
    hash_stones,
    load,
    meet,
    neighbours,
    single,
    store,
    without,
)

BLACK, WHITE = 0, 1
PASS = NO_POINT = SIZE
REMEMBERED = 256  # boards, for superko; a power of two


class Board(State):
    stones: Span[Word] = array(2 * WORDS)  # two sets of points: Black's, then White's
    # Where each colour has lost a stone. A stone played anywhere else makes a board that is surely new.
    captures: Span[Word] = array(2 * WORDS)
    side: int
    passes: int  # in a row
    ko: int  # the point where a ko was just taken, or NO_POINT. Superko forbids it anyway; this only enters the key.
    komi: float
    hash: int  # of the stones
    boards_seen: int
    seen: Span[int] = array(REMEMBERED)  # their hashes, in a ring


def empty_points(board: Board) -> Points:
    return without(EVERYWHERE, either(load(board.stones, BLACK), load(board.stones, WHITE)))


def hash_of(ours: Points, theirs: Points, side: int) -> int:
    black, white = (ours, theirs) if side == BLACK else (theirs, ours)
    return hash_stones(black, white)


def remember(board: Board, board_hash: int) -> None:
    board.seen[board.boards_seen & REMEMBERED - 1] = board_hash
    board.boards_seen += 1


def _was_seen(board: Board, board_hash: int) -> bool:
    times = 0
    for seen in board.seen[: min(board.boards_seen, REMEMBERED)]:
        times += seen == board_hash
    return times > 0


def start(board: Board) -> None:
    board.ko = NO_POINT
    board.komi = KOMI
    board.hash = hash_of(NOWHERE, NOWHERE, BLACK)
    remember(board, board.hash)


def chain_without_liberties(stone: Points, stones: Points, empty: Points) -> Points:
    """A stone's chain if it has no liberty, and otherwise nothing."""
    chain = fresh = stone
    while any_of(fresh):
        around = neighbours(fresh)
        if meet(around, empty):
            return NOWHERE
        fresh = without(both(around, stones), chain)
        chain = either(chain, fresh)
    return chain


def captured_by(board: Board, stone: Points) -> Points:
    theirs = load(board.stones, 1 - board.side)
    empty = without(empty_points(board), stone)
    captured = NOWHERE
    touched = without(both(neighbours(stone), theirs), neighbours(empty))
    while any_of(touched):
        enemy = single(first_of(touched))
        captured = either(captured, chain_without_liberties(enemy, theirs, empty))
        touched = without(touched, either(enemy, captured))
    return captured


def is_suicide(board: Board, stone: Points, captured: Points) -> bool:
    empty = without(empty_points(board), stone)
    return not any_of(captured) and any_of(chain_without_liberties(stone, load(board.stones, board.side), empty))


def hash_after(board: Board, stone: Points, captured: Points) -> int:
    ours, theirs = load(board.stones, board.side), load(board.stones, 1 - board.side)
    return hash_of(either(ours, stone), without(theirs, captured), board.side)


def repeats(board: Board, stone: Points, captured: Points) -> bool:
    return meet(stone, load(board.captures, board.side)) and _was_seen(board, hash_after(board, stone, captured))


def is_legal(board: Board, move: int) -> bool:
    if move >= PASS:
        return move == PASS
    stone = single(move)
    if not meet(stone, empty_points(board)):
        return False
    captured = captured_by(board, stone)
    return not is_suicide(board, stone, captured) and not repeats(board, stone, captured)


def add_stone_moves(board: Board, candidates: Points, found: Moves) -> None:
    """Adds the legal moves among some empty points."""
    surely_legal = without(neighbours(empty_points(board)), load(board.captures, board.side))
    while any_of(candidates):
        point = first_of(candidates)
        if meet(single(point), surely_legal) or is_legal(board, point):
            found.add(point)
        candidates = without(candidates, single(point))


def legal_moves(board: Board, found: Moves) -> None:
    add_stone_moves(board, empty_points(board), found)
    found.add(PASS)


def takes_ko(board: Board, stone: Points, captured: Points) -> bool:
    """Whether the stone captures one stone, and could at once be taken back in the same way."""
    return count(captured) == 1 and not any_of(without(neighbours(stone), load(board.stones, 1 - board.side)))


def _place(board: Board, stone: Points) -> None:
    us = board.side
    them = 1 - board.side
    captured = captured_by(board, stone)
    board.ko = first_of(captured) if takes_ko(board, stone, captured) else NO_POINT
    board.hash = hash_after(board, stone, captured)
    remember(board, board.hash)
    store(board.stones, us, either(load(board.stones, us), stone))
    store(board.stones, them, without(load(board.stones, them), captured))
    store(board.captures, them, either(load(board.captures, them), captured))


def play(board: Board, move: int) -> None:
    if move == PASS:
        board.passes = board.passes + 1
        board.ko = NO_POINT
    else:
        board.passes = 0
        _place(board, single(move))
    board.side = 1 - board.side


def lead(board: Board, seat: int) -> float:
    """By how many points the seat would win if the game ended now."""
    empty = empty_points(board)
    # An empty region that both colours reach counts for both, which is the same as for neither.
    black = count(flood(load(board.stones, BLACK), empty)) - count(flood(load(board.stones, WHITE), empty)) - board.komi
    return black if seat == BLACK else -black


def payoff(board: Board, seat: int) -> float:
    points = lead(board, seat)
    return (points > 0) - (points < 0)


def key(board: Board) -> int:
    return board.hash ^ mix(board.ko << 3 | board.passes << 1 | board.side)
