"""Groups that are a sum over the pieces, which the search updates with the move instead of counting them again.

Such a group's one definition is run on boards that hold a single piece, to make a table of what each piece is worth
on each square, for each square of either seat's anchor (the king, in chess). All such groups of a model share one
table. An entry holds both phases' values in one integer, so the sums are exact and do not depend on the path taken.
"""

import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from selfplay.evaluation.groups import CacheEntry, Group, GroupWeights
from selfplay.evaluation.terms import Features
from selfplay.evaluation.views import Views, compiled_fill_views, new_views, view_of
from selfplay.native.build import Native, build
from selfplay.native.primitives import clear, view_as, words_of
from selfplay.native.squares import Squares, only
from selfplay.native.structs import Block, Span, Struct, array, bytes_of, fields_of
from selfplay.rules.compiled import Facts
from selfplay.rules.contract import Game
from selfplay.rules.random_positions import States, position_from
from selfplay.storage.errors import SelfplayError

_SQUARES = 64
_PLANES = 3  # bitboards, which spell each square's kind of piece in binary
_VALUE_BITS = 21  # so that a board's worth of values adds up within 32 bits
_TOLERANCE = 1e-3  # of a check with weights of about 1


class PerPieceFeatures(Features):
    def __add__(self, other: Features) -> Features:
        if other.terms and not isinstance(other, PerPieceFeatures):
            raise SelfplayError("functions with and without @per_piece belong in separate files")
        return PerPieceFeatures(**vars(super().__add__(other)))

    def __radd__(self, other: Features) -> Features:
        return self + other


def per_piece(declared: Features) -> Features:
    """Goes above `@features`, to claim that the function is a sum over single pieces. The search is then faster.

    What a piece counts may depend on its square, and on either side's anchor (in chess, the king), but not on both.
    """
    if not isinstance(declared, Features) or not declared.terms:
        raise SelfplayError("@per_piece goes on the line above @features(...)")
    return PerPieceFeatures(**vars(declared))


class Scorer(GroupWeights):
    score: Callable[[Views, int, GroupWeights], float]


class PieceSums(Struct):
    """The sum for the position that was last evaluated. Each thread needs its own."""

    update: Callable[[Views, "PieceSums"], float]  # gives the groups' part of Eval, for the first seat
    by_piece: Span[int]  # [anchor's seat][anchor's square][piece's seat][kind, from 1][square]
    by_anchors: Span[int]  # [first seat's anchor][second's], with no other piece on the board
    unit: float
    anchors: int  # as an index into `by_anchors`; -1 at first
    total: int
    planes: Span[Squares] = array(2 * _PLANES)


@dataclass(frozen=True)
class PieceTables:
    by_piece: NDArray[np.int64]
    by_anchors: NDArray[np.int64]
    unit: float

    def new_sums(self, game: Game) -> PieceSums:
        return PieceSums(update=_compiled(game)["update"], anchors=-1, **vars(self))


def is_per_piece(group: Group) -> bool:
    return isinstance(group.declared, PerPieceFeatures)


def _kind_on(square: int, ones: Squares, twos: Squares, fours: Squares) -> int:
    return (square in ones) + 2 * (square in twos) + 4 * (square in fours)


def _word_of(game: Game, field: str) -> int:
    return fields_of(view_of(game).side)[field].offset // 8


def _update_function(game: Game) -> Callable[[Views, PieceSums], float]:
    view = view_of(game)
    side = view.side
    piece_words = tuple(_word_of(game, name) for name in view.pieces)
    anchor_word = _word_of(game, view.anchor or "seat")  # Without an anchor, any constant will do.
    seat_size = (len(piece_words) + 1) * _SQUARES

    def update(views: Views, sums: PieceSums) -> float:
        first = words_of(view_as(side, views.seats[0].us))[anchor_word] & _SQUARES - 1
        second = words_of(view_as(side, views.seats[1].us))[anchor_word] & _SQUARES - 1
        if sums.anchors != first * _SQUARES + second:
            sums.anchors = first * _SQUARES + second
            sums.total = sums.by_anchors[sums.anchors]
            clear(sums.planes)
        total = sums.total
        for seat in range(2):
            words = words_of(view_as(side, views.seats[seat].us))
            ones = twos = fours = Squares(0)
            for kind in range(1, len(piece_words) + 1):
                pieces = Squares(words[piece_words[kind - 1]])
                ones |= pieces if kind & 1 else Squares(0)
                twos |= pieces if kind & 2 else Squares(0)
                fours |= pieces if kind & 4 else Squares(0)
            planes = sums.planes[_PLANES * seat :]
            by_first = sums.by_piece[(2 * first + seat) * seat_size :]
            by_second = sums.by_piece[(2 * (_SQUARES + second) + seat) * seat_size :]
            for square in ones ^ planes[0] | twos ^ planes[1] | fours ^ planes[2]:
                old = _kind_on(square, planes[0], planes[1], planes[2]) * _SQUARES + square
                new = _kind_on(square, ones, twos, fours) * _SQUARES + square
                total += by_first[new] + by_second[new] - by_first[old] - by_second[old]
            planes[0], planes[1], planes[2] = ones, twos, fours
        sums.total = total
        early = total << 32 >> 32
        late = total - early >> 32
        return (early + (late - early) * views.phase) * sums.unit

    return update


def _tabulate_function(game: Game) -> Callable[..., None]:
    view = view_of(game)
    side = view.side
    reflect = view.reflect or (lambda side, seen: None)
    piece_words = tuple(_word_of(game, name) for name in view.pieces)
    anchor_word = _word_of(game, view.anchor or "seat")
    has_anchor = view.anchor is not None
    squares = min(game.grid.size, _SQUARES) if game.grid else _SQUARES

    def put(views: Views, seat: int, word: int, value: int) -> None:
        us = view_as(side, views.seats[seat].us)
        words_of(us)[word] = value
        reflect(us, view_as(side, views.seats[1 - seat].them))

    def score(views: Views, scorers: Span[Scorer]) -> float:
        total = 0.0
        for scorer in scorers:
            total += scorer.score(views, 0, scorer)
        return total

    def add_pieces(views: Views, scorers: Span[Scorer], values: Span[float], empty: float) -> None:
        for seat in range(2):
            for kind in range(len(piece_words)):
                for square in range(squares):
                    put(views, seat, piece_words[kind], int(only(square)))
                    values[(seat * (len(piece_words) + 1) + kind + 1) * _SQUARES + square] = (
                        score(views, scorers) - empty
                    )
                put(views, seat, piece_words[kind], 0)

    def tabulate(views: Views, scorers: Span[Scorer], by_piece: Span[float], by_anchors: Span[float]) -> None:
        """Each seat's anchor goes to every square while the other's stays on square 0."""
        size = len(by_piece) // (2 * _SQUARES)
        for first in range(_SQUARES):
            for second in range(_SQUARES):
                put(views, 0, anchor_word, min(first, squares - 1) if has_anchor else 0)
                put(views, 1, anchor_word, min(second, squares - 1) if has_anchor else 1)
                empty = by_anchors[first * _SQUARES + second] = score(views, scorers)
                if second == 0:
                    add_pieces(views, scorers, by_piece[first * size :], empty)
                if first == 0:
                    add_pieces(views, scorers, by_piece[(_SQUARES + second) * size :], empty)

    return tabulate


@functools.cache
def _compiled(game: Game) -> dict[str, Native]:
    return build(f"the piece tables of {game.name}", _update_function(game), _tabulate_function(game))


def new_scorers(groups: Sequence[Group], weights: Sequence[NDArray[np.float64]], cache_entries: int) -> Block[Scorer]:
    scorers = Block(Scorer, len(groups))
    for scorer, group, table in zip(scorers, groups, weights):
        scorer.score = group.score
        scorer.weights = table
        scorer.cache = Block(CacheEntry, cache_entries if group.is_cached else 1)
    return scorers


def piece_tables(groups: Sequence[Group], weights: Sequence[NDArray[np.float64]]) -> PieceTables:
    game = groups[0].game
    view = view_of(game)
    scorers = new_scorers(groups, weights, 1)
    views = new_views(game, wants_detail=False)
    by_piece = np.zeros((2, 2, _SQUARES, 2 * (len(view.pieces) + 1) * _SQUARES))
    by_anchors = np.zeros((2, _SQUARES * _SQUARES))
    for phase in range(2):
        views.phase = phase if view.tapered else 0
        _compiled(game)["tabulate"](views, scorers, by_piece[phase].ravel(), by_anchors[phase])
    by_piece[:, 1] -= by_piece[:, 1, :1].copy()  # The first anchor's table has that part already.
    largest = max(by_piece.max(), -by_piece.min(), np.abs(by_anchors).max())
    unit = math.ldexp(1, max(math.frexp(largest)[1] - _VALUE_BITS, -1000))

    def packed(values: NDArray[np.float64]) -> NDArray[np.int64]:
        early, late = np.rint(values.reshape(2, -1) / unit).astype(np.int64)
        pairs: NDArray[np.int64] = early + (late << 32)
        return pairs

    return PieceTables(packed(by_piece), packed(by_anchors), unit)


def verify_per_piece(group: Group, states: States) -> None:
    """Raises unless, in these positions and with random weights, the updated sum is the group's own."""
    game = group.game
    view = view_of(game)
    path: Any = getattr(group.source or game.source, "path", group.name)
    if not (view.pieces and game.is_duel and (view.tapered or len(view.phases) == 1)):
        cause = "@per_piece needs two opponents, and a view that lists its pieces and is tapered or has one phase"
        raise SelfplayError(cause, path)
    weights = [np.random.default_rng(0).normal(size=group.slot_count * len(view.phases))]
    try:
        sums = piece_tables([group], weights).new_sums(game)
    except SelfplayError as error:
        cause = f"{error.cause}; a @per_piece function is run with any one piece on any square"
        raise SelfplayError(cause, error.path or path, error.line) from None
    scorer = new_scorers([group], weights, 1)[0]
    views = new_views(game, group.wants_detail)
    state = game.state()
    facts = Facts()
    for row in states:
        bytes_of(state)[:] = row
        game.rules.inspect(state, facts)
        compiled_fill_views(game)(state, facts.turn, views)
        if abs(sums.update(views, sums) - group.score(views, 0, scorer)) > _TOLERANCE + 256 * sums.unit:
            where = f" in the position {position_from(game, row)}" if game.write_position else ""
            anchor = f" and one side's {view.anchor}" if view.anchor else ""
            cause = f"it is marked @per_piece, but is no sum over single pieces{where}"
            raise SelfplayError(f"{cause}; what a piece counts may depend only on its square{anchor}", path)
