"""The chess position, and making a move on it."""

from selfplay.games.chess.bitboards import (
    DIAGONAL_LINES,
    LIGHT_SQUARES,
    RANK_1,
    STRAIGHT_LINES,
    bishop_attacks,
    king_attacks,
    knight_attacks,
    pawn_attacks,
    rook_attacks,
)
from selfplay.native.primitives import lowest
from selfplay.native.random import mix
from selfplay.native.squares import Squares, only, several
from selfplay.native.structs import Int8, Span, Table, array
from selfplay.rules.contract import State

WHITE, BLACK = 0, 1
EMPTY, PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING = range(7)

# A move is origin | target << 6 | special << 12, where `special` is one of these or the piece that a pawn becomes.
ORDINARY = 0
EN_PASSANT = PAWN
CASTLING = KING

_BACK_RANK = (ROOK, KNIGHT, BISHOP, QUEEN, KING, BISHOP, KNIGHT, ROOK)
_CORNERS = Squares(0x8100000000000081)
# Zobrist keys by colour, piece and square; 0 for an empty one.
_ZOBRIST = Table(Squares, (Squares(mix(mix(index)) if index >> 6 & 7 else 0) for index in range(2 * 8 * 64)))


class Board(State):
    pieces: Span[Squares] = array(7)  # by kind, of both colours
    colours: Span[Squares] = array(2)
    squares: Span[Int8] = array(64)  # the kind of piece on each
    side: int
    castling: Squares  # the rooks that may still castle
    en_passant: int  # where a pawn may legally capture en passant; 0 if nowhere
    halfmove_clock: int  # since the last capture or pawn move
    move_number: int
    piece_key: Squares
    pawn_key: Squares
    checkers: Squares  # the pieces that attack the mover's king


def make_move(origin: int, target: int, special: int) -> int:
    return origin | target << 6 | special << 12


def origin_of(move: int) -> int:
    return move & 63


def target_of(move: int) -> int:
    return move >> 6 & 63


def special_of(move: int) -> int:
    return move >> 12


def is_promotion(move: int) -> bool:
    return KNIGHT <= special_of(move) <= QUEEN


def occupied(board: Board) -> Squares:
    return board.colours[WHITE] | board.colours[BLACK]


def king_square(board: Board, colour: int) -> int:
    return lowest(board.pieces[KING] & board.colours[colour])


def diagonal_sliders(board: Board) -> Squares:
    return board.pieces[BISHOP] | board.pieces[QUEEN]


def straight_sliders(board: Board) -> Squares:
    return board.pieces[ROOK] | board.pieces[QUEEN]


def attackers(board: Board, square: int, colour: int, blockers: Squares) -> Squares:
    """The colour's pieces that would attack a square if `blockers` were all that stood in their way."""
    theirs = board.colours[colour]
    found = pawn_attacks(only(square), 1 - colour) & board.pieces[PAWN]
    found |= knight_attacks(square) & board.pieces[KNIGHT] | king_attacks(square) & board.pieces[KING]
    if DIAGONAL_LINES[square] & diagonal_sliders(board) & theirs:
        found |= bishop_attacks(square, blockers) & diagonal_sliders(board)
    if STRAIGHT_LINES[square] & straight_sliders(board) & theirs:
        found |= rook_attacks(square, blockers) & straight_sliders(board)
    return found & theirs


def toggle(board: Board, colour: int, piece: int, square: int) -> None:
    """Puts a piece on an empty square, or takes it off again."""
    board.pieces[piece] ^= only(square)
    board.colours[colour] ^= only(square)
    board.squares[square] ^= piece
    key = _ZOBRIST[colour << 9 | piece << 6 | square]
    board.piece_key ^= key
    board.pawn_key ^= key if piece == PAWN else Squares(0)


def find_checkers(board: Board) -> None:
    board.checkers = attackers(board, king_square(board, board.side), 1 - board.side, occupied(board))


def en_passant_capturers(board: Board, target: int) -> Squares:
    """The mover's pawns that may legally capture en passant on `target`."""
    us = board.side
    victim = only(target ^ 8)
    capturers = pawn_attacks(only(target), 1 - us) & board.pieces[PAWN] & board.colours[us]
    for origin in capturers:
        afterwards = occupied(board) ^ only(origin) ^ only(target) ^ victim
        if attackers(board, king_square(board, us), 1 - us, afterwards) & ~victim:
            capturers ^= only(origin)
    return capturers


def start(board: Board) -> None:
    for column in range(8):
        toggle(board, WHITE, _BACK_RANK[column], column)
        toggle(board, WHITE, PAWN, 8 + column)
        toggle(board, BLACK, PAWN, 48 + column)
        toggle(board, BLACK, _BACK_RANK[column], 56 + column)
    board.castling = _CORNERS
    board.move_number = 1


def play(board: Board, move: int) -> None:
    us = board.side
    origin = origin_of(move)
    target = target_of(move)
    special = special_of(move)
    piece = board.squares[origin]
    captured = board.squares[target]
    if captured:
        toggle(board, 1 - us, captured, target)
    toggle(board, us, piece, origin)
    toggle(board, us, special if is_promotion(move) else piece, target)
    if special == EN_PASSANT:
        toggle(board, 1 - us, PAWN, target ^ 8)
    elif special == CASTLING:
        toggle(board, us, ROOK, origin + 3 if target > origin else origin - 4)
        toggle(board, us, ROOK, (origin + target) >> 1)

    board.castling &= ~(RANK_1 << 56 * us if piece == KING else only(origin)) & ~only(target)
    board.halfmove_clock = 0 if captured or piece == PAWN else board.halfmove_clock + 1
    board.move_number += us
    board.side = 1 - us
    board.en_passant = 0
    if piece == PAWN and origin ^ target == 16 and en_passant_capturers(board, target ^ 8):
        board.en_passant = target ^ 8
    find_checkers(board)


def key(board: Board) -> int:
    """Equal for positions that count as the same for repetition: same pieces, mover and possible moves."""
    return _key_from(board.piece_key, board.castling, board.en_passant, board.side)


def _key_from(piece_key: Squares, castling: Squares, en_passant: int, side: int) -> int:
    return int(piece_key ^ Squares(mix(int(castling) | en_passant << 8 | side << 16)))


def key_after(board: Board, move: int) -> int:
    """Right for any ordinary move that leaves castling and en passant alone."""
    us = board.side
    origin = origin_of(move)
    target = target_of(move)
    piece = us << 9 | board.squares[origin] << 6
    pieces = board.piece_key ^ _ZOBRIST[piece | origin] ^ _ZOBRIST[piece | target]
    return _key_from(pieces ^ _ZOBRIST[(1 - us) << 9 | board.squares[target] << 6 | target], board.castling, 0, 1 - us)


def is_drawn(board: Board) -> bool:
    """By the fifty-move rule, or because no sequence of moves could mate."""
    if board.halfmove_clock >= 100:
        return True
    if board.pieces[PAWN] | straight_sliders(board):
        return False
    knights = board.pieces[KNIGHT]
    bishops = board.pieces[BISHOP]
    if knights:
        return not several(knights | bishops)
    return not bishops & LIGHT_SQUARES or not bishops & ~LIGHT_SQUARES


def payoff(board: Board, seat: int) -> float:
    """The mover has no move: mate, or stalemate."""
    if not board.checkers:
        return 0.0
    return -1.0 if seat == board.side else 1.0
