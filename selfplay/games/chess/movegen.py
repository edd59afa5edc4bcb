"""Legal chess moves. Captures and promotions to a queen are noisy; all others are quiet."""

from selfplay.games.chess.bitboards import (
    DIAGONAL_LINES,
    EVERYWHERE,
    FILE_A,
    FILE_H,
    RANK_1,
    RANK_8,
    STRAIGHT_LINES,
    between,
    bishop_attacks,
    forward,
    king_attacks,
    knight_attacks,
    pawn_attacks,
    ray_through,
    rook_attacks,
)
from selfplay.games.chess.board import (
    BISHOP,
    CASTLING,
    EN_PASSANT,
    KING,
    KNIGHT,
    ORDINARY,
    PAWN,
    QUEEN,
    ROOK,
    Board,
    attackers,
    diagonal_sliders,
    en_passant_capturers,
    is_promotion,
    king_square,
    make_move,
    occupied,
    origin_of,
    special_of,
    straight_sliders,
    target_of,
)
from selfplay.native.primitives import inline, lowest
from selfplay.native.squares import Squares, only, several
from selfplay.rules.contract import Moves

_LAST_RANKS = RANK_1 | RANK_8


def _pinned(board: Board, king: int) -> Squares:
    """The mover's pieces that stand alone between their king and a slider."""
    pinners = DIAGONAL_LINES[king] & diagonal_sliders(board) | STRAIGHT_LINES[king] & straight_sliders(board)
    pinned = Squares(0)
    for pinner in pinners & board.colours[1 - board.side]:
        blockers = between(king, pinner) & occupied(board)
        pinned |= Squares(0) if several(blockers) else blockers
    return pinned & board.colours[board.side]


def _check_mask(board: Board, king: int) -> Squares:
    """Where a piece other than the king may go."""
    if not board.checkers:
        return EVERYWHERE
    return Squares(0) if several(board.checkers) else board.checkers | between(king, lowest(board.checkers))


def _pawn_pushes(board: Board, pawns: Squares) -> tuple[Squares, Squares]:
    """The targets of single and of double steps."""
    us = board.side
    empty = ~occupied(board)
    single = forward(pawns, us) & empty
    third_rank = RANK_1 << (40 if us else 16)
    return single, forward(single & third_rank, us) & empty


def _add_pawn_steps(found: Moves, targets: Squares, step: int, special: int) -> None:
    for target in targets:
        found.add(make_move(target - step, target, special))


def _add_promotions(found: Moves, targets: Squares, step: int, noisy: bool) -> None:
    for piece in range(QUEEN if noisy else KNIGHT, QUEEN + 1 if noisy else QUEEN):
        _add_pawn_steps(found, targets, step, piece)


@inline
def _add_pawn_moves(board: Board, found: Moves, pawns: Squares, allowed: Squares, noisy: bool) -> None:
    us = board.side
    step = -8 if us else 8
    victims = board.colours[1 - us] & allowed
    single, double = _pawn_pushes(board, pawns)
    left = forward((pawns & ~FILE_A) >> 1, us) & victims
    right = forward((pawns & ~FILE_H) << 1, us) & victims
    if (single | left | right) & _LAST_RANKS:
        _add_promotions(found, single & allowed & _LAST_RANKS, step, noisy)
        _add_promotions(found, left & _LAST_RANKS, step - 1, noisy)
        _add_promotions(found, right & _LAST_RANKS, step + 1, noisy)
    if noisy:
        _add_pawn_steps(found, left & ~_LAST_RANKS, step - 1, ORDINARY)
        _add_pawn_steps(found, right & ~_LAST_RANKS, step + 1, ORDINARY)
    else:
        _add_pawn_steps(found, single & allowed & ~_LAST_RANKS, step, ORDINARY)
        _add_pawn_steps(found, double & allowed, 2 * step, ORDINARY)


def _add_all(found: Moves, origin: int, targets: Squares) -> None:
    for target in targets:
        found.add(make_move(origin, target, ORDINARY))


def _is_safe_for_king(board: Board, king: int, target: int) -> bool:
    return not attackers(board, target, 1 - board.side, occupied(board) ^ only(king))


def _castling_target(board: Board, king: int, rook: int) -> int:
    """Where the king goes by castling with a rook that has the right; -1 if it may not now."""
    step = 1 if rook > king else -1
    if board.checkers or between(king, rook) & occupied(board):
        return -1
    is_safe = _is_safe_for_king(board, king, king + step) and _is_safe_for_king(board, king, king + 2 * step)
    return king + 2 * step if is_safe else -1


@inline
def _add_moves(board: Board, found: Moves, noisy: bool) -> None:
    ours = board.colours[board.side]
    occupancy = occupied(board)
    king = king_square(board, board.side)
    pinned = _pinned(board, king)
    allowed = _check_mask(board, king)
    wanted = occupancy ^ ours if noisy else ~occupancy

    pawns = board.pieces[PAWN] & ours
    _add_pawn_moves(board, found, pawns & ~pinned, allowed, noisy)
    for origin in pawns & pinned:
        _add_pawn_moves(board, found, only(origin), allowed & ray_through(king, origin), noisy)
    for origin in board.pieces[KNIGHT] & ours & ~pinned:
        _add_all(found, origin, knight_attacks(origin) & wanted & allowed)
    for origin in diagonal_sliders(board) & ours:
        free = ray_through(king, origin) if origin in pinned else EVERYWHERE
        _add_all(found, origin, bishop_attacks(origin, occupancy) & wanted & allowed & free)
    for origin in straight_sliders(board) & ours:
        free = ray_through(king, origin) if origin in pinned else EVERYWHERE
        _add_all(found, origin, rook_attacks(origin, occupancy) & wanted & allowed & free)
    for target in king_attacks(king) & wanted:
        if _is_safe_for_king(board, king, target):
            found.add(make_move(king, target, ORDINARY))


def noisy_moves(board: Board, found: Moves) -> None:
    _add_moves(board, found, True)
    if board.en_passant:
        for origin in en_passant_capturers(board, board.en_passant):
            found.add(make_move(origin, board.en_passant, EN_PASSANT))


def quiet_moves(board: Board, found: Moves) -> None:
    _add_moves(board, found, False)
    king = king_square(board, board.side)
    for rook in board.castling & board.colours[board.side]:
        target = _castling_target(board, king, rook)
        if target >= 0:
            found.add(make_move(king, target, CASTLING))


def legal_moves(board: Board, found: Moves) -> None:
    noisy_moves(board, found)
    quiet_moves(board, found)


def _pseudo_legal_targets(board: Board, origin: int) -> Squares:
    """Where the mover's piece could go if its king did not matter, en passant and castling aside."""
    piece = board.squares[origin]
    occupancy = occupied(board)
    if piece == PAWN:
        single, double = _pawn_pushes(board, only(origin))
        return single | double | pawn_attacks(only(origin), board.side) & occupancy
    if piece == KNIGHT:
        return knight_attacks(origin)
    if piece == KING:
        return king_attacks(origin)
    diagonal = bishop_attacks(origin, occupancy) if piece != ROOK else Squares(0)
    return diagonal | (rook_attacks(origin, occupancy) if piece != BISHOP else Squares(0))


def is_legal(board: Board, move: int) -> bool:
    """Whether any 16-bit number is one of the legal moves, without listing them."""
    origin = origin_of(move)
    target = target_of(move)
    special = special_of(move)
    ours = board.colours[board.side]
    king = king_square(board, board.side)
    if origin not in ours or target in ours or special > CASTLING:
        return False
    if special == CASTLING:
        rook = (king & 56) + (7 if target > king else 0)
        return origin == king and rook in board.castling & ours and _castling_target(board, king, rook) == target
    if special == EN_PASSANT:
        return 0 < target == board.en_passant and origin in en_passant_capturers(board, target)
    must_promote = board.squares[origin] == PAWN and target in _LAST_RANKS
    if is_promotion(move) != must_promote or target not in _pseudo_legal_targets(board, origin):
        return False
    if origin == king:
        return _is_safe_for_king(board, king, target)
    afterwards = occupied(board) ^ only(origin) | only(target)
    return not attackers(board, king, 1 - board.side, afterwards) & ~only(target)
