"""Eval in compiled code: the sum of each group's score, or the list of features behind it."""

import functools
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from selfplay.evaluation.accumulators import Record
from selfplay.evaluation.groups import Group
from selfplay.evaluation.layout import Layout
from selfplay.evaluation.per_piece import (
    PieceSums,
    PieceTables,
    Scorer,
    is_per_piece,
    new_scorers,
    piece_tables,
    verify_per_piece,
)
from selfplay.evaluation.views import Views, compiled_fill_views, new_views
from selfplay.native.build import lazily_built
from selfplay.native.structs import Block, Span, Struct
from selfplay.rules.contract import State
from selfplay.rules.random_positions import random_states

_CACHE_ENTRIES = 2**13
_FEWEST_TABULATED_SLOTS = 32  # With fewer, counting afresh is faster.
_VERIFIED_POSITIONS = 3000
MOST_FEATURES = 2**16  # that one position may have


class Multiplier(Struct):
    factor: Callable[[Views], float]


def _least_factor(multipliers: Span[Multiplier], views: Views) -> float:
    least = 1.0
    for multiplier in multipliers:
        least = min(least, multiplier.factor(views))
    return least


def _new_multipliers(layout: Layout) -> Block[Multiplier]:
    groups = [group for group in layout.groups if group.declared.multipliers]
    multipliers = Block(Multiplier, len(groups))
    for multiplier, group in zip(multipliers, groups):
        multiplier.factor = group.multiplier
    return multipliers


class Evaluator(Struct):
    """It has scratch space, so each thread needs its own."""

    fill_views: Callable[[State, int, Views], None]
    views: Views
    scorers: Span[Scorer]
    multipliers: Span[Multiplier]
    has_piece_sums: bool
    piece_sums: PieceSums
    other_scorers: Span[Scorer]  # of the groups that are not in `piece_sums`

    def evaluate(self, state: State, turn: int, viewer: int) -> float:
        """Eval for the seat `viewer`."""
        if len(self.scorers) == 0:
            return 0.0
        self.fill_views(state, turn, self.views)
        return self.evaluate_again(viewer)

    def evaluate_again(self, viewer: int) -> float:
        """Eval of the same position for another seat."""
        return self._total(0.0, self.scorers, viewer)

    def estimate(self, state: State, turn: int) -> float:
        """Eval for the seat whose turn it is, but for rounding. It is fastest just after a similar position's."""
        if not self.has_piece_sums:
            return self.evaluate(state, turn, turn)
        self.fill_views(state, turn, self.views)
        by_pieces = self.piece_sums.update(self.views, self.piece_sums)
        return self._total(by_pieces * (1 - 2 * turn), self.other_scorers, turn)

    def _total(self, total: float, scorers: Span[Scorer], viewer: int) -> float:
        for scorer in scorers:
            total += scorer.score(self.views, viewer, scorer)
        return total * _least_factor(self.multipliers, self.views)


def weight_tables(layout: Layout, weights: NDArray[np.float64]) -> list[NDArray[np.float64]]:
    """Each group's weights in the order that its compiled code reads them. Threads may share them."""
    by_slot = weights[layout.columns_by_slot]
    parts = np.split(by_slot, np.cumsum([group.slot_count for group in layout.groups]))[:-1]
    return [np.ascontiguousarray(part if layout.tapered else part.T).ravel() for part in parts]


def piece_tables_for(layout: Layout, tables: list[NDArray[np.float64]]) -> PieceTables | None:
    """Of the per-piece groups, if they are large enough to gain by it."""
    chosen = {group: table for group, table in zip(layout.groups, tables) if is_per_piece(group)}
    for group in chosen:
        if group.source or not layout.game.is_built_in:
            _verify_once(group)
    if sum(group.slot_count for group in chosen) < _FEWEST_TABULATED_SLOTS:
        return None
    return piece_tables(list(chosen), list(chosen.values()))


@functools.cache
def _verify_once(group: Group) -> None:
    verify_per_piece(group, random_states(group.game, _VERIFIED_POSITIONS))


def new_evaluator(layout: Layout, tables: list[NDArray[np.float64]], pieces: PieceTables | None = None) -> Evaluator:
    evaluator = Evaluator(
        fill_views=compiled_fill_views(layout.game),
        views=_views_for(layout),
        scorers=new_scorers(layout.groups, tables, _CACHE_ENTRIES),
        multipliers=_new_multipliers(layout),
    )
    if pieces:
        others = {
            group: table for group, table in zip(layout.groups, tables) if group.terms and not is_per_piece(group)
        }
        evaluator.other_scorers = new_scorers(list(others), list(others.values()), _CACHE_ENTRIES)
        evaluator.piece_sums = pieces.new_sums(layout.game)
        evaluator.has_piece_sums = True
    return evaluator


def _views_for(layout: Layout) -> Views:
    return new_views(layout.game, any(group.wants_detail for group in layout.groups))


class _GroupRecorder(Struct):
    record: Callable[[Views, int, Record], None]
    first_slot: int


class Recorder(Struct):
    """Lists a position's features. Each thread needs its own."""

    fill_views: Callable[[State, int, Views], None]
    views: Views
    groups: Span[_GroupRecorder]
    accumulator: Record
    values: Span[float]
    multipliers: Span[Multiplier]
    is_multiplied: bool  # whether the values include the multiplier, as the regression needs
    multiplier: float

    def list_features(self, state: State, turn: int, viewer: int) -> int:
        """Leaves the slots that are not zero in `accumulator.touched`, with their `values`; gives their number."""
        self.fill_views(state, turn, self.views)
        accumulator = self.accumulator
        accumulator.count = 0
        for group in self.groups:
            accumulator.first_slot = group.first_slot
            group.record(self.views, viewer, accumulator)
        self.multiplier = _least_factor(self.multipliers, self.views)
        factor = self.multiplier if self.is_multiplied else 1.0
        kept = 0
        for slot in accumulator.touched[: accumulator.count]:
            accumulator.touched[kept] = slot
            self.values[kept] = accumulator.totals[slot] * factor
            kept += self.values[kept] != 0
            accumulator.totals[slot] = 0.0
        return kept


def new_recorder(layout: Layout, own_only: bool = False, multiplied: bool = True) -> Recorder:
    groups = Block(_GroupRecorder, len(layout.groups))
    first_slot = 0
    for recorder, group in zip(groups, layout.groups):
        recorder.record = group.record
        recorder.first_slot = first_slot
        first_slot += group.slot_count
    return Recorder(
        fill_views=compiled_fill_views(layout.game),
        views=_views_for(layout),
        groups=groups,
        accumulator=Record(
            totals=np.zeros(layout.slot_count), touched=np.zeros(MOST_FEATURES, np.int32), own_only=own_only
        ),
        values=np.zeros(MOST_FEATURES),
        multipliers=_new_multipliers(layout),
        is_multiplied=multiplied,
    )


def _evaluate(evaluator: Evaluator, state: State, turn: int, viewer: int) -> float:
    return evaluator.evaluate(state, turn, viewer)


def _list_features(recorder: Recorder, state: State, turn: int, viewer: int) -> int:
    return recorder.list_features(state, turn, viewer)


compiled_evaluate = lazily_built("Eval", _evaluate)
compiled_list_features = lazily_built("Eval's terms", _list_features)
