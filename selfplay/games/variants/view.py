"""A variant as features see it. The board is not turned: `us.relative[square]` is the square as we see it."""

from selfplay.games.variants.geometry import CAPTURE, MOVE
from selfplay.native.primitives import lowest
from selfplay.native.squares import Squares
from selfplay.native.structs import Byte, Int8, Int32, Span, array
from selfplay.rules.contract import Side, View

from .attacks import reach
from .board import Board, occupied, toggle
from .play import flag_pieces
from .tables import CELLS, KINDS, Bits, Tables, single


class Army(Side):
    """One colour's pieces, and the squares that they attack. A *kind* is a piece's place in PIECES."""

    pieces: Bits  # all our pieces
    occupied: Bits  # the squares that hold a piece of either colour
    pawns: Bits  # our pawns, and any other pieces that promote
    king: int  # the square of the piece whose loss would end the game; -1 if there is none
    flag_pieces: Bits  # those that win by reaching the flag region
    checks_left: int  # the checks that we must still give to win; 0 if they are not counted
    by_kind: Span[Bits] = array(KINDS)  # the pieces of each kind
    hand: Span[Byte]  # by kind: how many we hold, to drop
    values: Span[Int32]  # by kind: a rough worth in hundredths of a pawn, from mobility
    kinds: Span[Int8]  # by square: the kind of piece there, of either colour
    relative: Span[Int8]  # by square: that square as we see it, from our side of the board
    flag_distance: Span[Int8]  # by square: the king's moves from there to our flag region

    attacks: Bits  # the squares that we attack
    attacks_twice: Bits  # those that two or more of our pieces attack
    attacks_by: Span[Bits] = array(KINDS)  # by kind: the squares that those pieces attack
    attacks_from: Span[Bits] = array(CELLS)  # by the square of one of our pieces: those that it attacks
    moves_from: Span[Bits] = array(CELLS)  # likewise: where it could move or capture, checks aside

    _tables: Tables

    def attacking_squares(self, kind: int, square: int) -> Bits:
        """From where one of our pieces of this kind would attack a square; exact unless it hops or is lame."""
        return reach(self._tables, KINDS * (1 - self.seat) + kind, CAPTURE, square, self.occupied)


def describe(tables: Tables, board: Board, seat: int, army: Army) -> None:
    ours = board.colours[seat]
    pawns = Bits(0)
    royals = board.royals & ours
    for kind in range(tables.kinds):
        pieces = army.by_kind[kind] = board.pieces[kind] & ours
        pawns |= pieces if tables.pawn_types[seat] >> kind & 1 else Bits(0)
    if not royals and tables.extinction_value < 0:
        for kind in Squares(tables.extinction_kinds & (1 << KINDS) - 1):
            royals = army.by_kind[kind] if len(army.by_kind[kind]) == 1 else royals
    army.pieces = ours
    army.occupied = occupied(board)
    army.pawns = pawns
    army.king = lowest(royals) if royals else -1
    army.flag_pieces = flag_pieces(tables, board, seat) if tables.flag_region[seat] else Bits(0)
    army.checks_left = board.checks_left[seat]
    army.hand = board.hands[KINDS * seat : KINDS * seat + KINDS]
    army.values = tables.values
    army.kinds = board.squares
    army.relative = tables.relative[CELLS * seat : CELLS * seat + CELLS]
    army.flag_distance = tables.flag_distance[CELLS * seat : CELLS * seat + CELLS]
    army._tables = tables


def detail(army: Army) -> None:
    """Works out the attacks once, for every group to share."""
    tables = army._tables
    once = twice = Bits(0)
    for kind in range(tables.kinds):
        piece = KINDS * army.seat + kind
        by_kind = Bits(0)
        for square in army.by_kind[kind]:
            attacks = moves = reach(tables, piece, CAPTURE, square, army.occupied)
            if tables.divergent_kinds >> kind & 1:
                moves = attacks & army.occupied | reach(tables, piece, MOVE, square, army.occupied) & ~army.occupied
            army.attacks_from[square] = attacks
            army.moves_from[square] = moves & ~army.pieces
            twice |= once & attacks
            once |= attacks
            by_kind |= attacks
        army.attacks_by[kind] = by_kind
    army.attacks = once
    army.attacks_twice = twice


def phase(tables: Tables, board: Board) -> float:
    """From 0 with the pieces of the start on the board, to 1 with only kings and pawns."""
    material = 0
    for kind in range(tables.kinds):
        is_officer = kind != tables.king and not (tables.pawn_types[0] | tables.pawn_types[1]) >> kind & 1
        material += tables.values[kind] * len(board.pieces[kind]) * is_officer
    return 1 - material * tables.phase_per_value


def remove_piece(tables: Tables, board: Board, seat: int, valued: int, nth: int) -> bool:
    kind = tables.valued_kinds[valued]
    for square in board.pieces[kind] & board.colours[seat]:
        if nth == 0:
            toggle(tables, board, seat, kind, square)
            board.castling &= ~single(square)
            return True
        nth -= 1
    return False


def view_for(tables: Tables) -> View:
    return View(
        side=Army,
        describe=lambda board, seat, army: describe(tables, board, seat, army),
        detail=detail,
        costly=("attacks", "attacks_twice", "attacks_by", "attacks_from", "moves_from"),
        slow=("pawns", "king", "seat"),
        phases=("middlegame", "endgame"),
        phase=lambda board: phase(tables, board),
        tapered=True,
    )
