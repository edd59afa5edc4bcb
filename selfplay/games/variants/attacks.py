"""Where a piece can go, and which pieces attack a square."""

from selfplay.games.variants.geometry import CAPTURE
from selfplay.native.primitives import highest, inline

from .board import Board, occupied
from .tables import CELLS, DIAGONAL, KINDS, ROUTES, STRAIGHT, Bits, Tables, reach_index, single


@inline
def _slide(tables: Tables, square: int, line: int, blockers: Bits) -> Bits:
    """By obstruction difference: subtracting the nearest blocker below borrows up to the nearest one above."""
    below = tables.rays[8 * square + 2 * line]
    above = tables.rays[8 * square + 2 * line + 1]
    higher = blockers & above
    return (higher ^ higher - single(highest(blockers & below | 1))) & (below | above)


def by_routes(tables: Tables, index: int, blockers: Bits) -> Bits:
    found = Bits(0)
    for route in range(tables.first_route[index], tables.first_route[index + 1]):
        screen = tables.route_screens[route]
        if not blockers & tables.route_clear[route] and len(blockers & screen) == int(bool(screen)):
            found |= tables.route_targets[route]
    return found


@inline
def reach(tables: Tables, piece: int, mode: int, square: int, blockers: Bits) -> Bits:
    """The squares that a piece moves to or attacks, whatever is on them."""
    index = reach_index(piece, mode, square)
    ways = tables.ways[2 * piece + mode]
    found = Bits(0)
    if ways & STRAIGHT:
        found = _slide(tables, square, 0, blockers) | _slide(tables, square, 1, blockers)
    if ways & DIAGONAL:
        found |= _slide(tables, square, 2, blockers) | _slide(tables, square, 3, blockers)
    found = found & tables.slides[index] | tables.leaps[index]
    return found | by_routes(tables, index, blockers) if ways & ROUTES else found


@inline
def possible_attackers(tables: Tables, board: Board, square: int, colour: int) -> Bits:
    """The colour's pieces that would attack a square if the others stood just right."""
    first = (colour * CELLS + square) * KINDS
    found = Bits(0)
    for kind in range(tables.kinds):
        found |= tables.sources[first + kind] & board.pieces[kind]
    return found & board.colours[colour]


@inline
def attackers(tables: Tables, board: Board, square: int, colour: int, blockers: Bits) -> Bits:
    """The colour's pieces among `blockers` that attack a square, if only those stood on the board."""
    found = Bits(0)
    for origin in possible_attackers(tables, board, square, colour) & blockers:
        piece = KINDS * colour + board.squares[origin]
        index = reach_index(piece, CAPTURE, origin)
        attacked = tables.leaps[index]
        attacked |= Bits(0) if tables.between[origin * CELLS + square] & blockers else tables.slides[index]
        if tables.ways[2 * piece + CAPTURE] & ROUTES:
            attacked |= by_routes(tables, index, blockers)
        found |= (attacked >> square & 1) << origin
    return found


def is_shielded(tables: Tables, square: int, their_royals: Bits) -> bool:
    """A royal piece next to one of theirs cannot be captured, as the blast would take both."""
    return tables.blast_on_capture and bool(tables.neighbours[square] & their_royals)


def is_king_attacked(tables: Tables, board: Board, colour: int) -> bool:
    """A pseudo-royal piece is no king: a check to it is neither counted nor forbidden."""
    for square in board.of_kind(tables.king) & board.colours[colour]:
        return bool(attackers(tables, board, square, 1 - colour, occupied(board)))
    return False
