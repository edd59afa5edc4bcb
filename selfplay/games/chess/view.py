"""Chess as features see it. The board is turned so that `us` always plays up it."""

from selfplay.games.chess.bitboards import (
    FILE_A,
    FILE_H,
    bishop_attacks,
    king_attacks,
    knight_attacks,
    pawn_attacks,
    queen_attacks,
    rook_attacks,
)
from selfplay.games.chess.board import BISHOP, KING, KNIGHT, PAWN, QUEEN, ROOK, WHITE, Board, occupied, toggle
from selfplay.native.primitives import flip, lowest
from selfplay.native.squares import Squares, only
from selfplay.native.structs import Span, array
from selfplay.rules.contract import Pieces, Side, View

_FULL_PHASE = 24  # a knight or bishop counts 1, a rook 2 and a queen 4


class Army(Side):
    """One colour's pieces, and the squares that they attack."""

    pawns: Squares  # the squares of this side's pawns
    knights: Squares  # the squares of this side's knights
    bishops: Squares  # the squares of this side's bishops
    rooks: Squares  # the squares of this side's rooks
    queens: Squares  # the squares of this side's queens
    pieces: Squares  # all of this side's men, pawns and king too
    occupied: Squares  # the pieces and pawns of both colours
    king: int  # a square, not a set; `only(us.king)` is the set

    by_pawns: Squares  # the squares that its pawns attack
    by_knights: Squares  # the squares that its knights attack
    by_bishops: Squares  # the squares that its bishops attack
    by_rooks: Squares  # the squares that its rooks attack
    by_queens: Squares  # the squares that its queens attack
    by_king: Squares  # the squares that its king attacks
    attacks: Squares  # the squares that any of its pieces or pawns attacks, its own included
    attacks_twice: Squares  # those that two or more attack

    _is_reflection: bool
    _original: "Army"
    _attacks_from: Span[Squares] = array(64)

    def attacks_from(self, square: int) -> Squares:
        """What this side's knight, bishop, rook or queen on a square attacks; nothing if it has none there."""
        if square not in self.knights | self.bishops | self.rooks | self.queens:
            return Squares(0)
        return flip(self._original._attacks_from[square ^ 56]) if self._is_reflection else self._attacks_from[square]


def _relative(squares: Squares, seat: int) -> Squares:
    return flip(squares) if seat else squares


def describe(board: Board, seat: int, army: Army) -> None:
    ours = board.colours[seat]
    army.pawns = _relative(board.pieces[PAWN] & ours, seat)
    army.knights = _relative(board.pieces[KNIGHT] & ours, seat)
    army.bishops = _relative(board.pieces[BISHOP] & ours, seat)
    army.rooks = _relative(board.pieces[ROOK] & ours, seat)
    army.queens = _relative(board.pieces[QUEEN] & ours, seat)
    army.pieces = _relative(ours, seat)
    army.occupied = _relative(occupied(board), seat)
    army.king = lowest(_relative(board.pieces[KING] & ours, seat))


def _note_attacks(army: Army, square: int, attacks: Squares) -> Squares:
    army._attacks_from[square] = attacks
    army.attacks_twice |= army.attacks & attacks
    army.attacks |= attacks
    return attacks


def detail(army: Army) -> None:
    """Works out the attacks once, for every group to share."""
    army.by_pawns = pawn_attacks(army.pawns, WHITE)
    army.by_king = king_attacks(army.king)
    by_two_pawns = (army.pawns << 7) & (army.pawns << 9) & ~(FILE_A | FILE_H)
    army.attacks = army.by_pawns | army.by_king
    army.attacks_twice = by_two_pawns | army.by_pawns & army.by_king
    army.by_knights = army.by_bishops = army.by_rooks = army.by_queens = Squares(0)
    for square in army.knights:
        army.by_knights |= _note_attacks(army, square, knight_attacks(square))
    for square in army.bishops:
        army.by_bishops |= _note_attacks(army, square, bishop_attacks(square, army.occupied))
    for square in army.rooks:
        army.by_rooks |= _note_attacks(army, square, rook_attacks(square, army.occupied))
    for square in army.queens:
        army.by_queens |= _note_attacks(army, square, queen_attacks(square, army.occupied))


def reflect(army: Army, seen: Army) -> None:
    seen.pawns = flip(army.pawns)
    seen.knights = flip(army.knights)
    seen.bishops = flip(army.bishops)
    seen.rooks = flip(army.rooks)
    seen.queens = flip(army.queens)
    seen.king = army.king ^ 56
    seen.pieces = flip(army.pieces)
    seen.occupied = flip(army.occupied)
    seen.by_pawns = flip(army.by_pawns)
    seen.by_knights = flip(army.by_knights)
    seen.by_bishops = flip(army.by_bishops)
    seen.by_rooks = flip(army.by_rooks)
    seen.by_queens = flip(army.by_queens)
    seen.by_king = flip(army.by_king)
    seen.attacks = flip(army.attacks)
    seen.attacks_twice = flip(army.attacks_twice)
    seen._is_reflection = True
    seen._original = army


def phase(board: Board) -> float:
    """From 0 with all the pieces on the board to 1 with only kings and pawns."""
    minors = len(board.pieces[KNIGHT] | board.pieces[BISHOP])
    material = minors + 2 * len(board.pieces[ROOK]) + 4 * len(board.pieces[QUEEN])
    return max(_FULL_PHASE - material, 0) * (1 / _FULL_PHASE)


def remove_piece(board: Board, seat: int, kind: int, nth: int) -> bool:
    for square in board.pieces[PAWN + kind] & board.colours[seat]:
        if nth == 0:
            toggle(board, seat, PAWN + kind, square)
            board.castling &= ~only(square)
            return True
        nth -= 1
    return False


VIEW = View(
    side=Army,
    describe=describe,
    detail=detail,
    costly=("by_pawns", "by_knights", "by_bishops", "by_rooks", "by_queens", "by_king", "attacks", "attacks_twice"),
    reflect=reflect,
    slow=("pawns", "king"),
    pieces=("pawns", "knights", "bishops", "rooks", "queens"),
    anchor="king",
    phases=("middlegame", "endgame"),
    phase=phase,
    tapered=True,
)
PIECES = Pieces(names=("pawn", "knight", "bishop", "rook", "queen"), remove=remove_piece)
