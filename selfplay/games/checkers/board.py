"""The rules of English checkers, on the dark squares of a chessboard: a1 is 0, b1 is 1 and h8 is 63.

Black starts at the top and moves first. A move is its origin (bits 0 to 5), its target (6 to 11) and, for a capture,
its path: a 1, then two bits for the direction of each jump, the last jump lowest.
"""

from selfplay.native.random import mix
from selfplay.native.squares import Squares, only
from selfplay.native.structs import Span, Table, array
from selfplay.rules.contract import Moves, State

BLACK, WHITE = 0, 1
# A diagonal shift that runs off the side of the board lands on a light square, so this is the only mask needed.
DARK = Squares(0xAA55AA55AA55AA55)
CROWNING_ROWS = Table(Squares, (DARK & 0xFF, DARK & 0xFF << 56))
STEPS = Table(int, (-9, -7, 7, 9))  # by direction; Black's men use the first two, and White's the others
MOST_PIECES = 12
DRAWING_PLIES = 80
_NO_JUMPS = 1  # the path before the first jump


class Board(State):
    pieces: Span[Squares] = array(2)  # Black's men and kings, then White's
    kings: Squares
    jumpers: Squares  # the mover's pieces that can capture
    side: int
    halfmove_clock: int  # since a capture, or a move by a man


def origin_of(move: int) -> int:
    return move & 63


def target_of(move: int) -> int:
    return move >> 6 & 63


def path_of(move: int) -> int:
    """0 for a move that captures nothing."""
    return move >> 12


def shifted(squares: Squares, step: int) -> Squares:
    """The dark squares one diagonal step away: 7 or 9 up the board, and -7 or -9 down it."""
    return (squares << step if step > 0 else squares >> -step) & DARK


def empty_squares(board: Board) -> Squares:
    return DARK & ~(board.pieces[BLACK] | board.pieces[WHITE])


def _able_to_go(board: Board, direction: int) -> Squares:
    ours = board.pieces[board.side]
    return ours if direction >> 1 == board.side else ours & board.kings


def _behind(squares: Squares, direction: int) -> Squares:
    """The squares from which a step in this direction reaches one of `squares`."""
    return shifted(squares, -STEPS[direction])


def find_jumpers(board: Board) -> None:
    theirs = board.pieces[1 - board.side]
    empty = empty_squares(board)
    jumpers = Squares(0)
    for direction in range(4):
        jumpers |= _able_to_go(board, direction) & _behind(theirs & _behind(empty, direction), direction)
    board.jumpers = jumpers


def start(board: Board) -> None:
    board.pieces[BLACK] = DARK >> 40 << 40
    board.pieces[WHITE] = DARK & 0xFFFFFF


def add_steps(board: Board, pieces: Squares, targets: Squares, found: Moves) -> None:
    """Adds the plain moves that take one of `pieces` to one of `targets`."""
    for direction in range(4):
        for origin in pieces & _able_to_go(board, direction) & _behind(targets & empty_squares(board), direction):
            found.add(origin | origin + STEPS[direction] << 6)


def _add_jumps(board: Board, move: int, victims: Squares, found: Moves) -> None:
    """Adds every way to finish a capture that has got as far as `move`. A man that reaches the last row stops there."""
    origin = origin_of(move)
    here = target_of(move)
    is_finished = True
    empty = empty_squares(board) | only(origin)
    for direction in range(4):
        step = STEPS[direction]
        victim = shifted(only(here), step) & victims
        if origin in _able_to_go(board, direction) and shifted(victim, step) & empty:
            longer = origin | here + 2 * step << 6 | (path_of(move) << 2 | direction) << 12
            _add_jumps(board, longer, victims ^ victim, found)
            is_finished = False
    if is_finished:
        found.add(move)


def add_captures(board: Board, found: Moves) -> None:
    for origin in board.jumpers:
        _add_jumps(board, origin | origin << 6 | _NO_JUMPS << 12, board.pieces[1 - board.side], found)


def legal_moves(board: Board, found: Moves) -> None:
    if board.jumpers:
        add_captures(board, found)
    else:
        add_steps(board, DARK, DARK, found)


def captured_by(move: int) -> Squares:
    captured = Squares(0)
    here = target_of(move)
    path = path_of(move)
    while path > _NO_JUMPS:
        captured |= only(here - STEPS[path & 3])
        here -= 2 * STEPS[path & 3]
        path >>= 2
    return captured


def play(board: Board, move: int) -> None:
    origin = only(origin_of(move))
    target = only(target_of(move))
    captured = captured_by(move)
    is_king = bool(origin & board.kings)
    board.pieces[board.side] ^= origin ^ target  # A king's jumps may end where they began.
    board.pieces[1 - board.side] ^= captured
    board.kings = board.kings & ~(origin | captured) | (target if is_king else target & CROWNING_ROWS[board.side])
    board.halfmove_clock = board.halfmove_clock + 1 if is_king and not captured else 0
    board.side = 1 - board.side
    find_jumpers(board)


def has_no_move(board: Board) -> bool:
    movable = board.jumpers
    for direction in range(4):
        movable |= _able_to_go(board, direction) & _behind(empty_squares(board), direction)
    return not movable


def payoff(board: Board, seat: int) -> float:
    """The side that cannot move has lost."""
    return -1 if seat == board.side else 1


def key(board: Board) -> int:
    return mix(mix(mix(int(board.pieces[BLACK]) + board.side) ^ int(board.pieces[WHITE])) ^ int(board.kings))
