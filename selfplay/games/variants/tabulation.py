"""Fills in the tables of a variant."""

import functools
import itertools
import operator
from collections.abc import Callable, Iterable
from typing import Any

from selfplay.games.variants import geometry
from selfplay.games.variants.geometry import CAPTURE, LINES, MOVE, Reach, bits, ray, reach_of, squares_in
from selfplay.games.variants.variant import ANY_PIECE, BLACK, WHITE, Names, Variant, ranks
from selfplay.native.structs import Table
from selfplay.rules.grid import Grid

from .board import Board
from .fen import count_of
from .tables import CELLS, DIAGONAL, KINDS, NO_KIND, ROUTES, STRAIGHT, Bits, Tables, reach_index

_COLOURS = (WHITE, BLACK)
_NEVER = 2**30
Fields = dict[str, Any]


def tables_for(variant: Variant, start: Board) -> Tables:
    same = "checking drop_checks must_capture blast_on_capture piece_drops captures_to_hand demotes checkmate_value "
    same += "drop_no_doubled_count stalemate_value stalemate_piece_count check_counting extinction_piece_count "
    same += "extinction_opponent_piece_count extinction_claim flag_piece_count flag_move"
    return Tables(
        start=start,
        **{name: getattr(variant, name) for name in same.split()},
        **_board(variant.grid),
        **_kinds(variant, start),
        **_reaches(variant),
        **_pawn_rules(variant),
        **_castling_and_drops(variant),
        **_endings(variant, start),
    )


def _padded(values: Iterable[int], length: int) -> list[int]:
    return list(itertools.islice(itertools.chain(values, itertools.repeat(0)), length))


def _by_piece(variant: Variant, value: Callable[[int, int], int]) -> list[int]:
    kinds = range(len(variant.pieces))
    return [each for colour in _COLOURS for each in _padded((value(colour, kind) for kind in kinds), KINDS)]


def _by_colour_and_square(grid: Grid, value: Callable[[int, int], int]) -> list[int]:
    return [value(colour, square) if square < grid.size else 0 for colour in _COLOURS for square in range(CELLS)]


def _kind_sets(variant: Variant, by_colour: Iterable[Names]) -> list[int]:
    return [bits(variant.kinds(*names)) for names in by_colour]


@functools.cache
def _board(grid: Grid) -> Fields:
    squares = range(grid.size)
    width = grid.width
    rays = [[ray(grid, square, s * right, s * up) for right, up in LINES for s in (-1, 1)] for square in squares]
    between = geometry.between(grid)
    return {
        "width": width,
        "size": grid.size,
        "board": bits(squares),
        "not_first_file": bits(square for square in squares if square % width),
        "not_last_file": bits(square for square in squares if (square + 1) % width),
        "light_squares": bits(square for square in squares if sum(divmod(square, width)) % 2),
        "rays": _padded((bits(line) for lines in rays for line in lines), 8 * CELLS),
        "neighbours": _padded((bits(line[0] for line in lines if line) for lines in rays), CELLS),
        "files": _padded((bits(squares[square % width :: width]) for square in squares), CELLS),
        "relative": _by_colour_and_square(
            grid,
            lambda colour, square: (grid.height - 1 - square // width) * width + square % width if colour else square,
        ),
        "between": [between.get((origin, target), 0) for origin in range(CELLS) for target in range(CELLS)],
    }


def valued_kinds(variant: Variant, start: Board) -> list[int]:
    """The kinds that can be on the board, apart from those whose loss would at once end the game."""
    promotions = variant.kinds(*itertools.chain(*variant.promotion_piece_types))
    decisive = variant.kinds(*set(variant.extinction_piece_types) - {ANY_PIECE}) * (
        variant.extinction_value is not None
    )

    def is_valued(kind: int) -> bool:
        most = max(count_of(start, kind, c) + start.hands[KINDS * c + kind] for c in _COLOURS)
        is_royal = kind == variant.kind("king") or (kind in decisive and most <= variant.extinction_piece_count + 1)
        return not is_royal and (most > 0 or kind in promotions)

    return list(filter(is_valued, range(len(variant.pieces))))


def _kinds(variant: Variant, start: Board) -> Fields:
    values = [geometry.rough_value(variant, kind) for kind in range(len(variant.pieces))]
    pawn_types = _kind_sets(variant, ((*names, "pawn") for names in variant.promotion_pawn_types))
    divergent = {kind for kind, piece in enumerate(variant.pieces) if any(s.moves != s.captures for s in piece.steps)}
    no_officers = pawn_types[WHITE] | pawn_types[BLACK] | bits(variant.kinds("king"))
    officers = sum(value * count_of(start, kind) for kind, value in enumerate(values) if not no_officers >> kind & 1)
    return {
        "kinds": len(variant.pieces),
        "pawn": variant.kind("pawn"),
        "king": variant.kind("king"),
        "values": _padded(values, KINDS),
        "pawn_types": pawn_types,
        "divergent_kinds": bits(divergent),
        "has_one_pass": divergent <= {variant.kind("pawn")} and not variant.pseudo_royal_kinds,
        "valued_kinds": _padded(valued_kinds(variant, start), KINDS),
        "phase_per_value": 1 / max(officers, 1),
        "best_promotion": [
            max(variant.kinds(*names), key=values.__getitem__, default=NO_KIND)
            for names in variant.promotion_piece_types
        ],
    }


def _reaches(variant: Variant) -> Fields:
    reaches = [Reach()] * reach_index(2 * KINDS, 0, 0)
    sources = [0] * (2 * CELLS * KINDS)
    initial_steps = [0] * (2 * KINDS * CELLS)
    ways = [0] * (4 * KINDS)
    grid = variant.grid
    straight = [functools.reduce(operator.or_, _board(grid)["rays"][8 * at : 8 * at + 4]) for at in range(grid.size)]
    for colour, kind, square in itertools.product(_COLOURS, range(len(variant.pieces)), range(grid.size)):
        piece = KINDS * colour + kind
        for mode in (MOVE, CAPTURE):
            reach = reaches[reach_index(piece, mode, square)] = reach_of(variant, colour, kind, mode, square)
            slides = STRAIGHT * bool(reach.slides & straight[square]) | DIAGONAL * bool(
                reach.slides & ~straight[square]
            )
            ways[2 * piece + mode] |= slides | ROUTES * bool(reach.routes)
        for target in squares_in(reaches[reach_index(piece, CAPTURE, square)].targets):
            sources[(colour * CELLS + target) * KINDS + kind] |= 1 << square
        usual = geometry.usual_reach_of(variant, colour, kind, MOVE, square)
        initial_steps[piece * CELLS + square] = reaches[reach_index(piece, MOVE, square)].targets & ~usual.targets
    routes = [route for reach in reaches for route in reach.routes]
    return {
        "ways": ways,
        "sources": sources,
        "initial_steps": initial_steps,
        "leaps": [reach.leaps for reach in reaches],
        "slides": [reach.slides for reach in reaches],
        "first_route": [0, *itertools.accumulate(len(reach.routes) for reach in reaches)],
        "route_targets": Table(Bits, [1 << route.target for route in routes]).values,
        "route_clear": Table(Bits, [route.clear for route in routes]).values,
        "route_screens": Table(Bits, [route.screen for route in routes]).values,
    }


def _mobile(variant: Variant, colour: int, kind: int) -> int:
    """The squares on which the piece may be left: with immobilityIllegal, those that it could move on from."""
    squares = range(variant.grid.size)
    if not variant.immobility_illegal:
        return bits(squares)
    return bits(square for square in squares if geometry.usual_reach_of(variant, colour, kind, MOVE, square).targets)


def _irreversible(variant: Variant) -> list[int]:
    """A move by one of nMoveRuleTypes counts only if the piece could not move straight back."""
    squares = range(variant.grid.size)
    targets = [0] * (2 * KINDS * CELLS)
    for colour in _COLOURS:
        for kind in variant.kinds("pawn", *variant.n_move_rule_types[colour]):
            first = (KINDS * colour + kind) * CELLS
            targets[first : first + len(squares)] = [bits(squares)] * len(squares)
            for target in squares:
                for origin in squares_in(geometry.usual_reach_of(variant, colour, kind, MOVE, target).targets):
                    targets[first + origin] ^= 1 << target
    return targets


def _pawn_rules(variant: Variant) -> Fields:
    def promoting(colour: int, kind: int) -> int:
        promotes = kind in variant.kinds("pawn", *variant.promotion_pawn_types[colour])
        return variant.squares(variant.promotion_region[colour]) if promotes else 0

    def staying(colour: int, kind: int) -> int:
        return _mobile(variant, colour, kind) & ~(promoting(colour, kind) * variant.mandatory_pawn_promotion)

    def unusual(colour: int, kind: int) -> int:
        zone = promoting(colour, kind)
        starts = itertools.product((MOVE, CAPTURE), range(variant.grid.size) if zone else ())
        near = bits(square for mode, square in starts if reach_of(variant, colour, kind, mode, square).targets & zone)
        return near | variant.squares(variant.triple_step_region[colour]) * (kind == variant.kind("pawn"))

    limits = dict(variant.promotion_limit)
    return {
        "promoting": _by_piece(variant, promoting),
        "staying": _by_piece(variant, staying),
        "unusual": _by_piece(variant, unusual),
        "promotions": _kind_sets(variant, variant.promotion_piece_types),
        "promotion_limit": _padded((limits.get(piece.name) or _NEVER for piece in variant.pieces), KINDS),
        "double_step_region": [variant.squares(region) * variant.double_step for region in variant.double_step_region],
        "en_passant_region": [variant.squares(region) for region in variant.en_passant_region],
        "en_passant_types": _kind_sets(variant, ((*names, "pawn") for names in variant.en_passant_types)),
        "irreversible": _irreversible(variant),
    }


def _castling_and_drops(variant: Variant) -> Fields:
    def drop_region(colour: int, kind: int) -> int:
        region = variant.drop_region[colour]
        if kind == variant.kind("pawn") and not variant.promotion_zone_pawn_drops:
            region -= variant.promotion_region[colour]
        if kind == variant.kind("pawn") and not variant.first_rank_pawn_drops:
            region -= ranks(variant.own_rank(colour, 0))
        return variant.squares(region) & _mobile(variant, colour, kind)

    firsts = [variant.own_rank(colour, variant.castling_rank) * variant.grid.width for colour in _COLOURS]
    files = (variant.castling_queenside_file, variant.castling_kingside_file)
    return {
        "castling_king": [variant.kind(*names) for names in variant.castling_king_piece],
        "castling_targets": [min(max(first + file, 0), variant.grid.size - 1) for first in firsts for file in files],
        "drop_region": _by_piece(variant, drop_region),
        "drop_no_doubled": variant.kind(*variant.drop_no_doubled),
        "demoted_kind": [max(variant.kind("pawn", *names), 0) for names in variant.promotion_pawn_types],
    }


def _endings(variant: Variant, start: Board) -> Fields:
    width = variant.grid.width
    flags = [variant.squares(region) for region in variant.flag_region]

    def flag_distance(colour: int, square: int) -> int:
        rank, file = divmod(square, width)
        return min(
            (max(abs(at // width - rank), abs(at % width - file)) for at in squares_in(flags[colour])), default=0
        )

    named = set(variant.extinction_piece_types)
    extinction_kinds = bits(variant.kinds(*named - {ANY_PIECE})) | (ANY_PIECE in named) << KINDS
    king = variant.kind("king")
    has_kings = king >= 0 and variant.pieces[king].betza == "K" and count_of(start, king) == 2
    other_wins = variant.extinction_value is not None or variant.has_flag or variant.stalemate_value
    has_dead_positions = has_kings and not other_wins and not variant.piece_drops and not variant.captures_to_hand
    return {
        "drawing_plies": 2 * variant.n_move_rule or _NEVER,
        "has_dead_positions": has_dead_positions and min(width, variant.grid.height) >= 4,
        "knight": NO_KIND if variant.check_counting else variant.kind("knight"),
        "bishop": NO_KIND if variant.check_counting else variant.kind("bishop"),
        "has_goals": variant.ends_by_extinction or variant.has_flag or variant.check_counting,
        "extinction_kinds": extinction_kinds * variant.ends_by_extinction,
        "extinction_value": variant.extinction_value or 0,
        "pseudo_royal_kinds": bits(variant.pseudo_royal_kinds),
        "flag_region": flags,
        "flag_kind": [NO_KIND if ANY_PIECE in names else variant.kind(*names) for names in variant.flag_piece],
        "flag_distance": _by_colour_and_square(variant.grid, flag_distance),
    }
