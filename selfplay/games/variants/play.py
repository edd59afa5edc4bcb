"""Making a move, and how a game ends."""

from selfplay.games.variants.geometry import CAPTURE, MOVE
from selfplay.games.variants.variant import BLACK, WHITE
from selfplay.native.primitives import copy, inline, view_as
from selfplay.native.random import mix
from selfplay.native.squares import Squares

from .attacks import by_routes, is_king_attacked, is_shielded, possible_attackers
from .board import Board, is_capture, move_pieces, occupied, origin_of, special_of, target_of
from .movegen import can_capture, can_reach
from .tables import CELLS, KINDS, NO_KIND, ROUTES, Bits, Tables, reach_index, single

GOING_ON, BY_EXTINCTION, BY_FLAG, BY_CHECKS = range(4)
# Playing this only works out the fields that follow from the others. It saves a second build for reading FEN.
SET_UP = 0
_LONGEST_REPETITION = 200  # plies


def _find_royals(tables: Tables, board: Board) -> Bits:
    royals = board.of_kind(tables.king)
    for kind in Squares(tables.pseudo_royal_kinds):
        for colour in board.colours:
            alike = board.pieces[kind] & colour
            royals |= alike if len(alike) <= tables.extinction_piece_count + 1 else Bits(0)
    return royals


@inline
def _find_threats(tables: Tables, board: Board, royal: int) -> None:
    """Notes the checks to one of the mover's royal pieces, and the pieces that are pinned to it."""
    them = 1 - board.side
    everyone = occupied(board)
    for origin in possible_attackers(tables, board, royal, them):
        piece = KINDS * them + board.squares[origin]
        index = reach_index(piece, CAPTURE, origin)
        line = tables.between[origin * CELLS + royal]
        blockers = line & everyone
        if tables.ways[2 * piece + CAPTURE] & ROUTES:  # Any move might give a hopper its screen.
            board.suspects = tables.board
            slides = Bits(0) if blockers else tables.slides[index]
            if royal in by_routes(tables, index, everyone) | tables.leaps[index] | slides:
                board.checkers |= single(origin)
        elif royal in tables.leaps[index] or not blockers:
            board.checkers |= single(origin)
            board.answers &= single(origin) if royal in tables.leaps[index] else single(origin) | line
        elif not blockers & blockers - 1:
            board.suspects |= blockers & board.colours[board.side]


def _count(board: Board, colour: int, kind: int) -> int:
    """On the board and in hand. The kind KINDS stands for all."""
    if kind < KINDS:
        return len(board.pieces[kind] & board.colours[colour]) + board.hands[KINDS * colour + kind]
    total = len(board.colours[colour])
    for held in board.hands[KINDS * colour : KINDS * colour + KINDS]:
        total += held
    return total


def _is_extinct(tables: Tables, board: Board, colour: int) -> bool:
    """With extinctionClaim, the side to move gets a move in which to do the same to the other."""
    needed = tables.extinction_opponent_piece_count + (tables.extinction_claim and colour == board.side)
    for kind in Squares(tables.extinction_kinds):
        if _count(board, colour, kind) <= tables.extinction_piece_count and _count(board, 1 - colour, kind) >= needed:
            return True
    return False


def flag_pieces(tables: Tables, board: Board, colour: int) -> Bits:
    kind = tables.flag_kind[colour]
    return board.colours[colour] & (tables.board if kind == NO_KIND else board.pieces[kind])


def _has_flag(tables: Tables, board: Board, colour: int) -> bool:
    return len(flag_pieces(tables, board, colour) & tables.flag_region[colour]) >= max(tables.flag_piece_count, 1)


def _may_answer_flag(tables: Tables, board: Board) -> bool:
    """With flagMove there is one more move, but a king gets it only if it is Black's and can reach its own flag."""
    us = board.side
    if not tables.flag_move or tables.king == NO_KIND or tables.flag_kind[us] != tables.king:
        return tables.flag_move
    king = flag_pieces(tables, board, us)
    goal = tables.flag_region[us]
    if us == WHITE or board.checkers:
        return False
    return can_reach(tables, board, king, MOVE, goal) or can_reach(tables, board, king, CAPTURE, goal)


def _goal_reached(tables: Tables, board: Board) -> tuple[int, int]:
    """The ending, and the result for the side to move."""
    us = board.side
    if _is_extinct(tables, board, 1 - us):
        return BY_EXTINCTION, -tables.extinction_value
    if _is_extinct(tables, board, us):
        return BY_EXTINCTION, tables.extinction_value
    if tables.flag_move and _has_flag(tables, board, us):
        return BY_FLAG, 0 if us == WHITE and _has_flag(tables, board, BLACK) else 1
    if _has_flag(tables, board, 1 - us) and not _may_answer_flag(tables, board):
        return BY_FLAG, -1
    if tables.check_counting and board.checks_left[1 - us] <= 0:
        return BY_CHECKS, -1
    return GOING_ON, 0


def settle(tables: Tables, board: Board, counts_check: bool) -> None:
    """Works out checks, pins, and whether the game has ended."""
    us = board.side
    board.royals = _find_royals(tables, board)
    ours = board.royals & board.colours[us]
    board.checkers = Bits(0)
    board.answers = tables.board
    board.suspects = tables.board if not tables.checking else ours if ours & ours - 1 else Bits(0)
    for royal in ours:
        if not is_shielded(tables, royal, board.royals ^ ours):
            _find_threats(tables, board, royal)
    if tables.has_goals:
        if counts_check and tables.check_counting and board.checkers and is_king_attacked(tables, board, us):
            board.checks_left[1 - us] -= 1
        board.ending, board.result = _goal_reached(tables, board)
    if tables.must_capture:
        board.must_capture = can_capture(tables, board)


def keep_castling_rights(tables: Tables, board: Board, rights: Bits) -> None:
    """A colour keeps its rights among these only if they include its king and a rook."""
    for colour in range(2):
        own = rights & board.colours[colour]
        if not own & board.of_kind(tables.castling_king[colour]) or not own & own - 1:
            rights ^= own
    board.castling = rights


def _allow_en_passant(tables: Tables, board: Board, origin: int, target: int) -> None:
    """After a pawn's double step, FEN lists the square only if it might be taken; after another piece's, always."""
    them = 1 - board.side
    passed = tables.between[origin * CELLS + target]
    if board.squares[target] != tables.pawn:
        passed |= single(target)
    elif tables.en_passant_types[them] == 1 << tables.pawn:
        for square in passed:
            if not possible_attackers(tables, board, square, them) & board.pieces[tables.pawn]:
                passed ^= single(square)
    board.en_passant = passed & tables.en_passant_region[them]
    board.en_passant_victim = target if board.en_passant else 0


@inline
def _make(tables: Tables, board: Board, move: int) -> None:
    us = board.side
    origin = origin_of(move)
    target = target_of(move)
    kind = board.squares[origin]
    start = (KINDS * us + kind) * CELLS + origin
    captures = is_capture(board, move)
    resets = captures or special_of(move) > 0 or target in tables.irreversible[start]
    move_pieces(tables, board, move)
    board.halfmove_clock = 0 if resets else board.halfmove_clock + 1
    board.en_passant = Bits(0)
    board.en_passant_victim = 0
    if target in tables.initial_steps[start] and not captures and not special_of(move):
        _allow_en_passant(tables, board, origin, target)
    rights = board.castling & occupied(board) & ~(single(origin) | single(target))
    if rights != board.castling:
        keep_castling_rights(tables, board, rights)
    board.move_number += us
    board.side = 1 - us


def play(tables: Tables, board: Board, move: int) -> None:
    if move != SET_UP:
        _make(tables, board, move)
    settle(tables, board, move != SET_UP)


def start(tables: Tables, board: Board) -> None:
    copy(board, view_as(Board, tables.start))
    settle(tables, board, False)


def _folded(squares: Bits) -> int:
    return int(squares) + 3 * int(squares >> CELLS // 2)


def key_with(board: Board, piece_key: Squares, en_passant: Bits, side: int) -> int:
    rest = side + 2 * board.checks_left[WHITE] + 512 * board.checks_left[BLACK]
    return int(piece_key) ^ mix(_folded(board.castling) + 5 * _folded(en_passant) + 0x9E3779B97F4A7 * rest)


def key(board: Board) -> int:
    return key_with(board, board.piece_key, board.en_passant, board.side)


def reversible_plies(tables: Tables, board: Board) -> int:
    """Where captured pieces come back, no move is irreversible."""
    return _LONGEST_REPETITION if tables.captures_to_hand else min(board.halfmove_clock, _LONGEST_REPETITION)


def is_dead(tables: Tables, board: Board) -> bool:
    """Whether kings are left with only a knight, or only bishops on one colour, where those cannot win."""
    rest = occupied(board) & ~board.of_kind(tables.king)
    knights = board.of_kind(tables.knight)
    if not tables.has_dead_positions or rest != knights | board.of_kind(tables.bishop):
        return False
    return len(rest) == 1 if knights else not rest & tables.light_squares or not rest & ~tables.light_squares


def is_drawn(tables: Tables, board: Board) -> bool:
    return board.halfmove_clock >= tables.drawing_plies or is_dead(tables, board)


def payoff(tables: Tables, board: Board, seat: int) -> float:
    """A goal has been reached, or the mover has no move."""
    us = board.side
    if board.ending:
        result = board.result
    elif board.checkers and (tables.king != NO_KIND or not tables.stalemate_piece_count):
        result = tables.checkmate_value
    elif tables.stalemate_piece_count:
        shortfall = len(board.colours[1 - us]) - len(board.colours[us])
        result = tables.stalemate_value * (int(shortfall > 0) - int(shortfall < 0))
    else:
        result = tables.stalemate_value
    return result if seat == us else -result
