"""Legal moves. Captures, and promotions to the best piece, are noisy; all others are quiet.

Most moves are known to be legal from the board's `answers` and `suspects`. The rest are tried on a copy.
"""

from selfplay.games.variants.geometry import CAPTURE, MOVE
from selfplay.native.primitives import copy, inline, local, lowest
from selfplay.native.squares import Squares
from selfplay.rules.contract import Moves

from .attacks import attackers, is_king_attacked, is_shielded, reach
from .board import (
    EN_PASSANT,
    Board,
    castling_targets,
    is_capture,
    is_castling,
    is_drop,
    make_move,
    move_pieces,
    occupied,
    origin_of,
    special_of,
    target_of,
)
from .tables import CELLS, KINDS, NO_KIND, Bits, Tables, single

_NOISY, _QUIET, _ALL = 1, 2, 3  # which moves are wanted


def _royals_after(tables: Tables, board: Board, move: int) -> Bits:
    """Where the mover's royal pieces will be."""
    ours = board.colours[board.side]
    royals = board.royals & ours
    origin = origin_of(move)
    target = target_of(move)
    if is_castling(board, move):
        target, _ = castling_targets(tables, board.side, origin, target)
    if origin in royals:
        royals = royals ^ single(origin) | single(target)
    promoted = special_of(move) - 1
    if not is_drop(move) and promoted >= 0 and tables.pseudo_royal_kinds >> promoted & 1:
        alike = board.pieces[promoted] & ours
        return royals & ~alike if len(alike) > tables.extinction_piece_count else royals | single(target)
    return royals


def is_safe(tables: Tables, board: Board, move: int) -> bool:
    """Whether a move leaves the mover's royal pieces unattacked, and gives no check that is forbidden."""
    if not board.royals and not tables.pseudo_royal_kinds:
        return True
    us = board.side
    after = local(Board)
    copy(after, board)
    move_pieces(tables, after, move)
    may_check = tables.checking and (tables.drop_checks or not is_drop(move))
    if not may_check and is_king_attacked(tables, after, 1 - us):
        return False
    ours = _royals_after(tables, board, move)
    theirs = board.royals & board.colours[1 - us]
    if ours & ~after.colours[us]:
        return False
    if theirs & ~after.colours[1 - us]:  # They have lost first.
        ours &= after.of_kind(tables.king)
    for square in ours:
        if not is_shielded(tables, square, theirs) and attackers(tables, after, square, 1 - us, occupied(after)):
            return False
    return True


@inline
def _targets(tables: Tables, board: Board, origin: int, mode: int) -> Bits:
    """Where a piece could go if checks did not matter, en passant and castling aside."""
    everyone = occupied(board)
    reached = reach(tables, KINDS * board.side + board.squares[origin], mode, origin, everyone)
    return reached & (board.colours[1 - board.side] if mode == CAPTURE else ~everyone)


def _specials(tables: Tables, board: Board, origin: int, target: int) -> Squares:
    """The ways to arrive: bit 0 for not promoting, and bit n + 1 for promoting to kind n."""
    us = board.side
    piece = KINDS * us + board.squares[origin]
    specials = int(target in tables.staying[piece])
    if target in tables.promoting[piece]:
        for kind in Squares(tables.promotions[us]):
            specials |= int(len(board.pieces[kind] & board.colours[us]) < tables.promotion_limit[kind]) << kind + 1
    return Squares(specials)


def is_noisy(tables: Tables, board: Board, move: int) -> bool:
    promotes = special_of(move) > 0 and not is_drop(move)
    return is_capture(board, move) or (promotes and special_of(move) == tables.best_promotion[board.side] + 1)


def _add_one_by_one(tables: Tables, board: Board, found: Moves, origin: int, sorts: int) -> None:
    targets = _targets(tables, board, origin, CAPTURE) if sorts & _NOISY else Bits(0)
    if not board.must_capture:
        targets |= _targets(tables, board, origin, MOVE)
    for target in targets:
        for special in _specials(tables, board, origin, target):
            move = make_move(origin, target, special)
            if sorts & (_NOISY if is_noisy(tables, board, move) else _QUIET) and is_safe(tables, board, move):
                found.add(move)


@inline
def _add_steps(found: Moves, targets: Bits, step: int) -> None:
    count = found.count  # Counting in a variable spares a store and a load for each move.
    for target in targets:
        found.items[count] = make_move(target - step, target, 0)
        count += 1
    found.count = count


@inline
def _add_from(found: Moves, origin: int, targets: Bits) -> None:
    count = found.count
    for target in targets:
        found.items[count] = make_move(origin, target, 0)
        count += 1
    found.count = count


@inline
def _forward(tables: Tables, squares: Bits, colour: int) -> Bits:
    return squares >> tables.width if colour else squares << tables.width


@inline
def _add_pawn_moves(tables: Tables, board: Board, found: Moves, pawns: Bits, wanted: Bits, sorts: int) -> None:
    us = board.side
    step = -tables.width if us else tables.width
    empty = ~occupied(board)
    left = _forward(tables, (pawns & tables.not_first_file) >> 1, us) & wanted & ~empty
    right = _forward(tables, (pawns & tables.not_last_file) << 1, us) & wanted & ~empty
    once = _forward(tables, pawns, us) & wanted & empty
    twice = _forward(tables, _forward(tables, pawns & tables.double_step_region[us], us) & empty, us) & wanted & empty
    if sorts & _NOISY:
        _add_steps(found, left, step - 1)
        _add_steps(found, right, step + 1)
    if sorts & _QUIET:
        _add_steps(found, once, step)
        _add_steps(found, twice, 2 * step)


@inline
def _unattacked(tables: Tables, board: Board, royal: int, targets: Bits) -> Bits:
    them = 1 - board.side
    blockers = occupied(board) ^ single(royal)
    for target in targets:
        if attackers(tables, board, target, them, blockers):
            targets ^= Bits(0) if is_shielded(tables, target, board.royals & board.colours[them]) else single(target)
    return targets


def _drop_illegal(tables: Tables, board: Board, found: Moves, first: int, suspects: Bits) -> None:
    kept = first
    for move in found.items[first : found.count]:
        found.items[kept] = move
        kept += origin_of(move) not in suspects or is_safe(tables, board, move)
    found.count = kept


@inline
def _add_board_moves(tables: Tables, board: Board, found: Moves, sorts: int) -> None:
    us = board.side
    ours = board.colours[us]
    everyone = occupied(board)
    royals = board.royals
    wanted = (everyone ^ ours if sorts & _NOISY else Bits(0)) | (
        tables.board & ~everyone if sorts & _QUIET else Bits(0)
    )
    tries_all = sorts == _NOISY and tables.pseudo_royal_kinds != 0  # A capture may explode, or take their last piece.
    answers = tables.board if tries_all else board.answers
    suspects = tables.board if tries_all else board.suspects
    first = found.count
    unusual = Bits(0)
    for kind in range(tables.kinds):
        piece = KINDS * us + kind
        pieces = board.pieces[kind] & ours
        unusual |= pieces & tables.unusual[piece]
        pieces &= ~unusual
        allowed = wanted & tables.staying[piece]
        if kind == tables.pawn and not pieces & royals:
            _add_pawn_moves(tables, board, found, pieces, allowed & answers, sorts)
            continue
        for origin in pieces:
            targets = reach(tables, piece, CAPTURE if sorts & _NOISY else MOVE, origin, everyone) & allowed
            if origin not in royals:
                targets &= answers
            elif targets and origin not in suspects:
                targets = _unattacked(tables, board, origin, targets)
            _add_from(found, origin, targets)
    if suspects:
        _drop_illegal(tables, board, found, first, suspects)
    for origin in unusual:
        _add_one_by_one(tables, board, found, origin, sorts)


def _may_take_en_passant(tables: Tables, board: Board, origin: int, target: int) -> bool:
    """If the piece could move there anyway, that is what the move means."""
    kind = board.squares[origin]
    if not tables.en_passant_types[board.side] >> kind & 1 or target in _targets(tables, board, origin, MOVE):
        return False
    return is_safe(tables, board, make_move(origin, target, EN_PASSANT))


def _en_passant_capturers(tables: Tables, board: Board, target: int) -> Bits:
    capturers = attackers(tables, board, target, board.side, occupied(board))
    for origin in capturers:
        capturers ^= Bits(0) if _may_take_en_passant(tables, board, origin, target) else single(origin)
    return capturers


@inline
def _is_castling_clear(tables: Tables, board: Board, king: int, rook: int) -> bool:
    king_target, rook_target = castling_targets(tables, board.side, king, rook)
    needed = tables.between[king * CELLS + king_target] | tables.between[rook * CELLS + rook_target]
    return not (needed | single(king_target) | single(rook_target)) & occupied(board) & ~(single(king) | single(rook))


def _is_castling_safe(tables: Tables, board: Board, king: int, rook: int) -> bool:
    king_target, _ = castling_targets(tables, board.side, king, rook)
    crossed = tables.between[king * CELLS + king_target]
    if king in board.royals and (board.checkers or _unattacked(tables, board, king, crossed) != crossed):
        return False
    return is_safe(tables, board, make_move(king, rook, 0))


def _castling_king(tables: Tables, board: Board) -> Bits:
    return board.castling & board.colours[board.side] & board.of_kind(tables.castling_king[board.side])


def _drop_targets(tables: Tables, board: Board, kind: int) -> Bits:
    piece = KINDS * board.side + kind
    targets = tables.drop_region[piece] & ~occupied(board) if board.hands[piece] else Bits(0)
    if kind == tables.drop_no_doubled:
        alike = board.pieces[kind] & board.colours[board.side]
        for file in tables.files[: tables.width]:
            targets &= ~file if len(file & alike) >= tables.drop_no_doubled_count else targets
    return targets


def _add_drops(tables: Tables, board: Board, found: Moves) -> None:
    first = found.count
    for kind in range(tables.kinds):
        for target in _drop_targets(tables, board, kind) & board.answers:
            found.add(make_move(target, target, kind + 1))
    suspects = board.suspects & ~occupied(board) if tables.drop_checks else tables.board
    if suspects:
        _drop_illegal(tables, board, found, first, suspects)


def _add_en_passant(tables: Tables, board: Board, found: Moves) -> None:
    for target in board.en_passant & ~occupied(board):
        for origin in _en_passant_capturers(tables, board, target):
            found.add(make_move(origin, target, EN_PASSANT))


@inline
def _add_castling_and_drops(tables: Tables, board: Board, found: Moves) -> None:
    king = _castling_king(tables, board)
    if king:
        for rook in board.castling & board.colours[board.side] ^ king:
            if _is_castling_clear(tables, board, lowest(king), rook) and _is_castling_safe(
                tables, board, lowest(king), rook
            ):
                found.add(make_move(lowest(king), rook, 0))
    if tables.piece_drops:
        _add_drops(tables, board, found)


def noisy_moves(tables: Tables, board: Board, found: Moves) -> None:
    if not board.ending:
        _add_board_moves(tables, board, found, _NOISY)
        if board.en_passant:
            _add_en_passant(tables, board, found)


def quiet_moves(tables: Tables, board: Board, found: Moves) -> None:
    if not board.ending and not board.must_capture:
        _add_board_moves(tables, board, found, _QUIET)
        _add_castling_and_drops(tables, board, found)


def legal_moves(tables: Tables, board: Board, found: Moves) -> None:
    """One pass will do if every piece but the pawn captures as it moves, and captures need no special care."""
    if board.ending or board.must_capture or not tables.has_one_pass:
        noisy_moves(tables, board, found)
        quiet_moves(tables, board, found)
        return
    _add_board_moves(tables, board, found, _ALL)
    if board.en_passant:
        _add_en_passant(tables, board, found)
    _add_castling_and_drops(tables, board, found)


def can_reach(tables: Tables, board: Board, pieces: Bits, mode: int, goal: Bits) -> bool:
    """Whether one of the mover's pieces has a legal move to the goal."""
    for origin in pieces:
        for target in _targets(tables, board, origin, mode) & goal:
            for special in _specials(tables, board, origin, target):
                if is_safe(tables, board, make_move(origin, target, special)):
                    return True
    return False


def can_capture(tables: Tables, board: Board) -> bool:
    for target in board.en_passant & ~occupied(board):
        if _en_passant_capturers(tables, board, target):
            return True
    behind = _forward(tables, board.colours[1 - board.side], 1 - board.side)
    idle_pawns = board.of_kind(tables.pawn) & ~(behind << 1 | behind >> 1)
    return can_reach(tables, board, board.colours[board.side] & ~idle_pawns, CAPTURE, tables.board)


def is_legal(tables: Tables, board: Board, move: int) -> bool:
    """Whether any 16-bit number is one of the legal moves, without listing them."""
    origin = origin_of(move)
    target = target_of(move)
    special = special_of(move)
    if board.ending or (board.must_capture and not is_capture(board, move)):
        return False
    if special == EN_PASSANT:
        return target in board.en_passant & ~occupied(board) and origin in _en_passant_capturers(tables, board, target)
    if is_drop(move):
        is_possible = (
            tables.piece_drops and special - 1 != NO_KIND and target in _drop_targets(tables, board, special - 1)
        )
    elif origin not in board.colours[board.side]:
        return False
    elif is_castling(board, move):
        has_right = origin in _castling_king(tables, board) and target in board.castling
        is_clear = special == 0 and has_right and _is_castling_clear(tables, board, origin, target)
        return is_clear and _is_castling_safe(tables, board, origin, target)
    else:
        mode = CAPTURE if is_capture(board, move) else MOVE
        is_possible = target in _targets(tables, board, origin, mode) and special in _specials(
            tables, board, origin, target
        )
    return is_possible and is_safe(tables, board, move)
