"""A variant's position, its moves, and what a move does to the pieces.

A move is origin | target << SQUARE_BITS | special << 2 * SQUARE_BITS, where `special` is 0, EN_PASSANT, or one more
than the kind that is promoted to or dropped. A drop's origin is its target. Castling's target is the rook.
"""

from selfplay.games.variants.variant import BLACK, WHITE
from selfplay.native.primitives import inline
from selfplay.native.random import mix
from selfplay.native.squares import Squares
from selfplay.native.structs import Byte, Int8, Int32, Span, Table, array
from selfplay.rules.contract import State

from .tables import CELLS, KINDS, NO_KIND, SQUARE_BITS, Bits, Tables, single

EN_PASSANT = KINDS + 1
KEYS = Table(Squares, (Squares(mix(mix(index))) for index in range(2 * KINDS * CELLS)))  # [piece][square]


class Board(State):
    pieces: Span[Bits] = array(KINDS)  # by kind, of both colours
    colours: Span[Bits] = array(2)
    promoted: Bits  # kept only where a capture demotes them
    castling: Bits  # the kings and rooks that may still castle
    en_passant: Bits  # as FEN lists them
    squares: Span[Int8] = array(CELLS)  # the kind of piece on each; 0 if it is empty
    hands: Span[Byte] = array(2 * KINDS)  # by piece
    checks_left: Span[Int8] = array(2)  # that each colour must give to win
    side: Int8
    en_passant_victim: Int8
    halfmove_clock: Int32
    move_number: Int32

    # The rest follows from the fields above.
    ending: Int8  # GOING_ON, or the goal that has been reached
    result: Int8  # for the side to move, if one has
    must_capture: bool  # whether a capture is forced now
    piece_key: Squares
    pawn_key: Squares
    royals: Bits  # the pieces of both colours that must be kept out of check
    checkers: Bits  # the pieces that attack one of the mover's
    answers: Bits  # the squares on which a piece that is not royal would end every check
    suspects: Bits  # the pieces, such as pinned ones, whose moves may be illegal even so

    def of_kind(self, kind: int) -> Bits:
        return Bits(0) if kind == NO_KIND else self.pieces[kind]


def make_move(origin: int, target: int, special: int) -> int:
    return origin | target << SQUARE_BITS | special << 2 * SQUARE_BITS


def origin_of(move: int) -> int:
    return move & CELLS - 1


def target_of(move: int) -> int:
    return move >> SQUARE_BITS & CELLS - 1


def special_of(move: int) -> int:
    return move >> 2 * SQUARE_BITS


def is_drop(move: int) -> bool:
    return origin_of(move) == target_of(move)


def is_castling(board: Board, move: int) -> bool:
    return target_of(move) in board.colours[board.side]


def is_capture(board: Board, move: int) -> bool:
    return target_of(move) in board.colours[1 - board.side] or special_of(move) == EN_PASSANT


def arriving_kind(board: Board, move: int) -> int:
    special = special_of(move)
    return special - 1 if 0 < special < EN_PASSANT else board.squares[origin_of(move)]


def occupied(board: Board) -> Bits:
    return board.colours[WHITE] | board.colours[BLACK]


def castling_targets(tables: Tables, colour: int, king: int, rook: int) -> tuple[int, int]:
    """Where the king and the rook end."""
    target = int(tables.castling_targets[2 * colour + (rook > king)])
    return target, target - 1 if rook > king else target + 1


def blast_of(tables: Tables, board: Board, square: int) -> Bits:
    """The pieces next to a capture that explode with it."""
    return tables.neighbours[square] & occupied(board) & ~board.of_kind(tables.pawn)


@inline
def toggle(tables: Tables, board: Board, colour: int, kind: int, square: int) -> None:
    """Puts a piece on an empty square, or takes it off again."""
    board.pieces[kind] ^= single(square)
    board.colours[colour] ^= single(square)
    board.squares[square] ^= kind
    key = KEYS[(KINDS * colour + kind) * CELLS + square]
    board.piece_key ^= key
    board.pawn_key ^= key if kind == tables.pawn else Squares(0)


def hand_key(piece: int, count: int) -> Squares:
    return Squares(mix(piece << 8 | count)) if count else Squares(0)


def _add_to_hand(board: Board, piece: int, count: int) -> None:
    held = board.hands[piece]
    board.piece_key ^= hand_key(piece, held) ^ hand_key(piece, held + count)
    board.hands[piece] = held + count


def _capture(tables: Tables, board: Board, colour: int, square: int) -> None:
    kind = board.squares[square]
    toggle(tables, board, colour, kind, square)
    if tables.captures_to_hand:
        _add_to_hand(
            board, KINDS * (1 - colour) + (tables.demoted_kind[colour] if square in board.promoted else kind), 1
        )
        board.promoted &= ~single(square)


def _castle(tables: Tables, board: Board, king: int, rook: int) -> None:
    us = board.side
    king_kind = board.squares[king]
    rook_kind = board.squares[rook]
    king_target, rook_target = castling_targets(tables, us, king, rook)
    toggle(tables, board, us, king_kind, king)
    toggle(tables, board, us, rook_kind, rook)
    toggle(tables, board, us, king_kind, king_target)
    toggle(tables, board, us, rook_kind, rook_target)


@inline
def move_pieces(tables: Tables, board: Board, move: int) -> None:
    """Changes the pieces and the hands, and nothing else."""
    us = board.side
    origin = origin_of(move)
    target = target_of(move)
    kind = board.squares[origin]
    arrives = arriving_kind(board, move)
    if is_castling(board, move):
        _castle(tables, board, origin, target)
        return
    captures = is_capture(board, move)
    if captures:
        _capture(tables, board, 1 - us, board.en_passant_victim if special_of(move) == EN_PASSANT else target)
    if origin == target:
        _add_to_hand(board, KINDS * us + arrives, -1)
    else:
        toggle(tables, board, us, kind, origin)
        if tables.demotes and (origin in board.promoted or 0 < special_of(move) < EN_PASSANT):
            board.promoted = board.promoted & ~single(origin) | single(target)
    toggle(tables, board, us, arrives, target)
    if captures and tables.blast_on_capture:
        for square in blast_of(tables, board, target) | single(target):
            _capture(tables, board, int(square in board.colours[BLACK]), square)
