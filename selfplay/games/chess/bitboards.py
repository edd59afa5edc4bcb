"""The chessboard's geometry. Square 0 is a1, 7 is h1 and 63 is h8."""

from collections.abc import Iterable

from selfplay.native.machine import has_fast_pext
from selfplay.native.primitives import deposit_bits, extract_bits, flip
from selfplay.native.squares import Squares, only
from selfplay.native.structs import Byte, Table

FILE_A, FILE_H = Squares(0x0101010101010101), Squares(0x8080808080808080)
RANK_1, RANK_8 = Squares(0xFF), Squares(0xFF << 56)
# The set of b1, a2 and their like. On the turned board that Black sees, these are the dark squares.
LIGHT_SQUARES = Squares(0x55AA55AA55AA55AA)
EVERYWHERE = Squares(-1)

_STRAIGHT = ((1, 0), (-1, 0), (0, 1), (0, -1))
_DIAGONAL = ((1, 1), (-1, -1), (1, -1), (-1, 1))
_KNIGHT = ((1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2))


def rank(square: int) -> int:
    """From 0, the first rank, to 7."""
    return square >> 3


def file(square: int) -> int:
    """From 0, the a-file, to 7."""
    return square & 7


def _ray(square: int, step: tuple[int, int], most: int = 7) -> list[int]:
    places = ((file(square) + step[0] * n, rank(square) + step[1] * n) for n in range(1, most + 1))
    return [8 * y + x for x, y in places if 0 <= x < 8 and 0 <= y < 8]


def _as_set(squares: Iterable[int]) -> Squares:
    return Squares(sum(1 << square for square in squares))


def _reach_table(steps: tuple[tuple[int, int], ...], most: int) -> Table[Squares]:
    return Table(Squares, (_as_set(to for step in steps for to in _ray(at, step, most)) for at in range(64)))


def _pair_tables() -> tuple[Table[Squares], Table[Squares]]:
    between = [0] * 64 * 64
    beyond = [0] * 64 * 64
    for origin in range(64):
        for step in _STRAIGHT + _DIAGONAL:
            ray = _ray(origin, step)
            for passed, target in enumerate(ray):
                between[64 * origin + target] = int(_as_set(ray[:passed]))
                beyond[64 * origin + target] = int(_as_set(ray))
    return Table(Squares, map(Squares, between)), Table(Squares, map(Squares, beyond))


def _first_rank_attacks(origin: int, occupancy: int) -> int:
    above = occupancy & -2 << origin | 128
    below = occupancy & (1 << origin) - 1 | 1
    return 2 * (above & -above) - (1 << below.bit_length() - 1) & ~(1 << origin)


def _lines(steps: tuple[tuple[int, int], ...]) -> tuple[Table[Squares], Table[int]]:
    """The whole line through each square, and the square's place on it from the lowest."""
    lines = [line | only(square) for square, line in enumerate(_reach_table(steps, 7))]
    return Table(Squares, lines), Table(Byte, (len(line & only(square) - 1) for square, line in enumerate(lines)))


_KNIGHT_ATTACKS = _reach_table(_KNIGHT, 1)
_KING_ATTACKS = _reach_table(_STRAIGHT + _DIAGONAL, 1)
_FILES, _ = _lines(_STRAIGHT[2:])
_RISING, _RISING_PLACES = _lines(_DIAGONAL[:2])
_FALLING, _FALLING_PLACES = _lines(_DIAGONAL[2:])
STRAIGHT_LINES, DIAGONAL_LINES = _reach_table(_STRAIGHT, 7), _reach_table(_DIAGONAL, 7)
_LINE_ATTACKS = Table(Byte, (_first_rank_attacks(origin, occupancy) for origin in range(8) for occupancy in range(256)))
_BETWEEN, _RAYS = _pair_tables()


def between(origin: int, target: int) -> Squares:
    """The squares strictly between two on one line; none if they share no line."""
    return _BETWEEN[64 * origin + target]


def ray_through(origin: int, target: int) -> Squares:
    """The squares from just beside `origin`, through `target`, to the edge."""
    return _RAYS[64 * origin + target]


def _hyperbola(square: int, occupied: Squares, line: Squares, place: int) -> Squares:
    """Hyperbola quintessence, for a line with one square a rank: a subtraction borrows up to the first blocker."""
    others = line ^ only(square)
    blockers = occupied & others
    return ((blockers - only(square)) ^ flip(flip(blockers) - only(square ^ 56))) & others


def _by_pext(square: int, occupied: Squares, line: Squares, place: int) -> Squares:
    """Packs the line as if it were the first rank, with the square at `place`, and looks the attacks up."""
    return deposit_bits(Squares(_LINE_ATTACKS[256 * place + int(extract_bits(occupied, line))]), line)


_slide = _by_pext if has_fast_pext() else _hyperbola


def bishop_attacks(square: int, occupied: Squares) -> Squares:
    """What a bishop on the square attacks, up to and including the first occupied square each way."""
    rising = _slide(square, occupied, _RISING[square], _RISING_PLACES[square])
    return rising | _slide(square, occupied, _FALLING[square], _FALLING_PLACES[square])


def rook_attacks(square: int, occupied: Squares) -> Squares:
    """What a rook on the square attacks, up to and including the first occupied square each way."""
    along_rank = Squares(_LINE_ATTACKS[256 * file(square) + int(occupied >> (square & 56) & 255)]) << (square & 56)
    return _slide(square, occupied, _FILES[square], rank(square)) | along_rank


def queen_attacks(square: int, occupied: Squares) -> Squares:
    """What a queen on the square attacks, up to and including the first occupied square each way."""
    return bishop_attacks(square, occupied) | rook_attacks(square, occupied)


def knight_attacks(square: int) -> Squares:
    """The squares a knight's move away."""
    return _KNIGHT_ATTACKS[square]


def king_attacks(square: int) -> Squares:
    """The squares that touch this one."""
    return _KING_ATTACKS[square]


def beside(squares: Squares) -> Squares:
    """The squares one step left or right."""
    return (squares & ~FILE_A) >> 1 | (squares & ~FILE_H) << 1


def forward(squares: Squares, colour: int) -> Squares:
    """One step in the direction that the colour's pawns move."""
    return squares >> 8 if colour else squares << 8


def pawn_attacks(pawns: Squares, colour: int) -> Squares:
    return forward(beside(pawns), colour)
