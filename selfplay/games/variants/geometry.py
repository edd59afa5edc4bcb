"""Where a variant's pieces can go from each square, as bitboards in plain Python integers.

Squares are numbered along the ranks from a1, so that any board of up to 64 squares fits one word.
"""

import functools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from selfplay.games.variants.betza import UNLIMITED, Step
from selfplay.games.variants.variant import WHITE, Variant
from selfplay.rules.grid import Grid

MOVE, CAPTURE = 0, 1  # the two modes of a piece
LINES = ((1, 0), (0, 1), (1, 1), (-1, 1))  # two straight, then two diagonal; squares' numbers rise along each
_SHARE_EMPTY = 0.7  # of a board in the middle game


def bits(squares: Iterable[int]) -> int:
    return sum({1 << square for square in squares})


def squares_in(bitboard: int) -> Iterator[int]:
    while bitboard:
        yield (bitboard & -bitboard).bit_length() - 1
        bitboard &= bitboard - 1


@functools.lru_cache(2**16)
def _ray(width: int, height: int, square: int, right: int, up: int) -> tuple[int, ...]:
    file = square % width + right
    rank = square // width + up
    if not (0 <= file < width and 0 <= rank < height):
        return ()
    return (rank * width + file, *_ray(width, height, rank * width + file, right, up))


def ray(grid: Grid, square: int, right: int, up: int) -> tuple[int, ...]:
    """The squares that repeating a step reaches, in order."""
    return _ray(grid.width, grid.height, square, right, up)


@functools.cache
def between(grid: Grid) -> dict[tuple[int, int], int]:
    """The squares strictly between each two that share a rank, file or diagonal."""
    found = {}
    for origin in range(grid.size):
        for right, up in LINES:
            passed = 0
            for target in ray(grid, origin, right, up):
                found[origin, target] = found[target, origin] = passed
                passed |= 1 << target
    return found


@dataclass(frozen=True)
class Route:
    """A way to one square that is neither a leap nor a slide: that of a hopper, a lame leaper or a nightrider."""

    target: int
    clear: int  # must be empty
    screen: int = 0  # unless it is 0, must hold exactly one piece


@dataclass
class Reach:
    """Where a piece can go from one square in one mode."""

    leaps: int = 0
    slides: int = 0  # along ranks, files and diagonals, if nothing is in the way
    routes: list[Route] = field(default_factory=list)

    @property
    def targets(self) -> int:
        return self.leaps | self.slides | bits(route.target for route in self.routes)

    def is_open(self, grid: Grid, origin: int, target: int, occupied: int) -> bool:
        """Whether the target is reached, among these pieces."""
        if self.leaps >> target & 1 or (self.slides >> target & 1 and not between(grid)[origin, target] & occupied):
            return True
        routes = (route for route in self.routes if route.target == target and not route.clear & occupied)
        return any((route.screen & occupied).bit_count() == bool(route.screen) for route in routes)


def reach_of(variant: Variant, colour: int, kind: int, mode: int, square: int) -> Reach:
    """With the initial moves that are allowed from this square."""
    piece = variant.pieces[kind]
    place = (square % variant.grid.width, square // variant.grid.width)
    is_initial = variant.double_step and place in variant.double_step_region[colour]
    steps = [step for step in piece.steps if is_initial or not step.is_initial]
    if piece.name == "pawn":
        lengths = [2] * is_initial + [3] * (place in variant.triple_step_region[colour])
        steps += [Step(0, length, True, False, 1, False, True, True) for length in lengths]
    return _reach(variant.grid, tuple(steps), colour, mode, square)


def usual_reach_of(variant: Variant, colour: int, kind: int, mode: int, square: int) -> Reach:
    """Without them."""
    steps = tuple(step for step in variant.pieces[kind].steps if not step.is_initial)
    return _reach(variant.grid, steps, colour, mode, square)


@functools.lru_cache(2**14)
def _reach(grid: Grid, steps: tuple[Step, ...], colour: int, mode: int, square: int) -> Reach:
    reach = Reach()
    sign = 1 if colour == WHITE else -1
    for step in steps:
        if step.captures if mode == CAPTURE else step.moves:
            _add_step(reach, grid, square, step, sign * step.right, sign * step.up)
    return reach


def _add_step(reach: Reach, grid: Grid, square: int, step: Step, right: int, up: int) -> None:
    line = ray(grid, square, right, up)
    if step.hops:
        for at in range(1, len(line)):
            first = max(at - step.most, 0)
            reach.routes.append(Route(line[at], bits(line[:first]), bits(line[first:at])))
    elif step.is_lame:
        reach.routes += [Route(target, _lame_path(grid, square, right, up)) for target in line[:1]]
    elif step.most == 1:
        reach.leaps |= bits(line[:1])
    elif max(abs(right), abs(up)) == 1:
        reach.slides |= bits(line[: step.most])
    else:
        reach.routes += [Route(target, bits(line[:at])) for at, target in enumerate(line[: step.most])]


def _lame_path(grid: Grid, square: int, right: int, up: int) -> int:
    """It goes straight first, and then diagonally, as xiangqi's horse does."""
    passed = []
    while max(abs(right), abs(up)) > 1:
        across = (right > 0) - (right < 0) if abs(right) >= abs(up) else 0
        along = (up > 0) - (up < 0) if abs(up) >= abs(right) else 0
        square += along * grid.width + across
        right -= across
        up -= along
        passed.append(square)
    return bits(passed)


def rough_value(variant: Variant, kind: int) -> int:
    """In hundredths of a pawn, from mobility, with captures counting twice. It orders moves, and never enters Eval."""
    grid = variant.grid
    total = 0.0
    for step in variant.pieces[kind].steps:
        share = 0 if step.is_initial else (step.moves + 2 * step.captures) / 3
        share *= 0.5 if step.hops else _SHARE_EMPTY if step.is_lame else 1
        for square in range(grid.size):
            length = min(len(ray(grid, square, step.right, step.up)), UNLIMITED if step.hops else step.most)
            total += share * (1 - _SHARE_EMPTY**length) / (1 - _SHARE_EMPTY)
    return 100 * max(round(0.6 * total / grid.size), 1)


def most_moves(variant: Variant) -> int:
    """A bound on the legal moves of any position: along each step, one piece at most can reach a given square."""
    size = variant.grid.size
    ways = {(step.right, step.up, step.most > 1, step.hops) for piece in variant.pieces for step in piece.steps}
    pawn_ways = {
        step
        for names in variant.promotion_pawn_types
        for kind in variant.kinds(*names)
        for step in variant.pieces[kind].steps
    }
    zone = max(variant.squares(region).bit_count() for region in variant.promotion_region)
    choices = max(len(variant.kinds(*names)) for names in variant.promotion_piece_types)
    arrivals = len(ways) + 2  # with double and triple steps
    drops = len(variant.pieces) * variant.piece_drops
    specials = 2 + variant.grid.width + arrivals * max(variant.grid.width, variant.grid.height)  # castling, en passant
    return size * (arrivals + drops) + zone * (len(pawn_ways) + 2) * choices + specials
