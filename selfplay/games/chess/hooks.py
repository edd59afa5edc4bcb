"""What chess tells the search: which moves are noisy, static exchange evaluation, and when a null move is safe."""

from selfplay.games.chess.bitboards import bishop_attacks, king_attacks, knight_attacks, pawn_attacks, rook_attacks
from selfplay.games.chess.board import (
    BLACK,
    EN_PASSANT,
    KING,
    KNIGHT,
    ORDINARY,
    PAWN,
    QUEEN,
    ROOK,
    WHITE,
    Board,
    diagonal_sliders,
    is_promotion,
    key,
    key_after,
    make_move,
    occupied,
    origin_of,
    special_of,
    straight_sliders,
    target_of,
)
from selfplay.games.chess.movegen import is_legal, noisy_moves, quiet_moves
from selfplay.native.primitives import lowest
from selfplay.native.squares import Squares, only
from selfplay.native.structs import Table
from selfplay.rules.contract import Hooks

# These only order and prune moves. They never enter Eval, and are the same for every model.
_SEE_VALUES = Table(int, (0, 100, 300, 300, 500, 900, 0))
_PAWN_THREAT = 10_000  # on the scale of history
_ODD_NUMBER = Squares(0xD6E8FEB86659FD93)


def gain(board: Board, move: int) -> int:
    victim = board.squares[target_of(move)]
    if special_of(move) == ORDINARY:
        return victim
    if special_of(move) == QUEEN:
        return min(QUEEN + victim, 7)
    return 1 if special_of(move) == EN_PASSANT else 0


def kind(board: Board, move: int) -> int:
    """The colour, the piece and where it goes."""
    return (6 * board.side + board.squares[origin_of(move)] - PAWN) * 64 + target_of(move)


def promise(board: Board, move: int) -> int:
    """A piece should leave a square that a pawn attacks, and not go to one."""
    attacked = pawn_attacks(board.pieces[PAWN] & board.colours[1 - board.side], 1 - board.side)
    escapes = int(origin_of(move) in attacked) - (target_of(move) in attacked)
    return _PAWN_THREAT * escapes * (origin_of(move) not in board.pieces[PAWN])


def piece_structure(board: Board, among: Squares) -> int:
    """A hash of where some pieces stand, pawns aside."""
    pieces = among & occupied(board) & ~board.pieces[PAWN]
    return int(pieces * _ODD_NUMBER + (pieces & (board.pieces[KNIGHT] | board.pieces[ROOK])))


def can_return(board: Board, earlier: Board) -> bool:
    moved = board.colours[board.side] ^ earlier.colours[board.side]
    if board.colours[1 - board.side] != earlier.colours[1 - board.side] or len(moved) != 2:
        return False
    move = make_move(lowest(moved & board.colours[board.side]), lowest(moved & ~board.colours[board.side]), ORDINARY)
    return key_after(board, move) == key(earlier) and is_legal(board, move)


def _slider_attackers(board: Board, square: int, blockers: Squares) -> Squares:
    diagonal = bishop_attacks(square, blockers) & diagonal_sliders(board)
    return diagonal | rook_attacks(square, blockers) & straight_sliders(board)


def _leaper_attackers(board: Board, square: int) -> Squares:
    pawns = pawn_attacks(only(square), BLACK) & board.colours[WHITE]
    pawns |= pawn_attacks(only(square), WHITE) & board.colours[BLACK]
    leapers = knight_attacks(square) & board.pieces[KNIGHT] | king_attacks(square) & board.pieces[KING]
    return pawns & board.pieces[PAWN] | leapers


def see_at_least(board: Board, move: int, least: int) -> bool:
    """Static exchange evaluation: each side may stop, or recapture with its cheapest piece. Pins are ignored."""
    if special_of(move) != ORDINARY and not is_promotion(move):
        return least <= (_SEE_VALUES[PAWN] if special_of(move) == EN_PASSANT else 0)
    target = target_of(move)
    # `margin` is how far the side that has just captured is above its goal, should it lose the capturing piece.
    mover = board.squares[origin_of(move)]
    arrives = special_of(move) if is_promotion(move) else mover
    margin = _SEE_VALUES[board.squares[target]] + _SEE_VALUES[arrives] - _SEE_VALUES[mover] - least
    if margin < 0:
        return False
    margin -= _SEE_VALUES[arrives]
    remaining = occupied(board) ^ only(origin_of(move))
    last = board.side
    while margin < 0:
        threats = (_leaper_attackers(board, target) | _slider_attackers(board, target, remaining)) & remaining
        replies = threats & board.colours[1 - last]
        if not replies:
            break
        piece = PAWN
        while not replies & board.pieces[piece]:
            piece += 1
        if piece == KING and threats & board.colours[last]:
            break
        remaining ^= only(lowest(replies & board.pieces[piece]))
        margin = -margin - 1 - _SEE_VALUES[piece]
        last = 1 - last
    return last == board.side


def allows_null_move(board: Board) -> bool:
    """With only king and pawns, zugzwang is too likely."""
    return bool(board.colours[board.side] & ~(board.pieces[PAWN] | board.pieces[KING]))


def null_move(board: Board) -> None:
    board.side = 1 - board.side
    board.en_passant = 0
    board.halfmove_clock = 0


HOOKS = Hooks(
    gain=gain,
    noisy_moves=noisy_moves,
    quiet_moves=quiet_moves,
    is_legal=is_legal,
    see_at_least=see_at_least,
    key_after=key_after,
    in_check=lambda board: bool(board.checkers),
    allows_null_move=allows_null_move,
    null_move=null_move,
    kind=kind,
    kinds=2 * 6 * 64,
    butterfly_bits=12,  # the origin and the target
    draw_warning_plies=80,
    promise=promise,
    can_return=can_return,
    structure=lambda board: int(board.pawn_key),
    more_structures=(
        lambda board: piece_structure(board, board.colours[WHITE]),
        lambda board: piece_structure(board, board.colours[BLACK]),
        lambda board: piece_structure(board, ~straight_sliders(board)),
    ),
    selective=("null_move", "futility", "late_moves", "reductions", "exchanges", "extensions", "correction", "probcut"),
)
