"""Eval in compiled code: the sum of each group's score, or the list of features behind it."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from selfplay.evaluation.accumulators import Record
from selfplay.evaluation.groups import CacheEntry, GroupWeights
from selfplay.evaluation.layout import Layout
from selfplay.evaluation.views import Views, compiled_fill_views, new_views
from selfplay.native.build import lazily_built
from selfplay.native.structs import Block, Span, Struct
from selfplay.rules.contract import State

_CACHE_ENTRIES = 2**14
MOST_FEATURES = 2**16  # that one position may have


class Scorer(GroupWeights):
    score: Callable[[Views, int, GroupWeights], float]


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

    def evaluate(self, state: State, turn: int, viewer: int) -> float:
        """Eval for the seat `viewer`."""
        if len(self.scorers) == 0:
            return 0.0
        self.fill_views(state, turn, self.views)
        return self.evaluate_again(viewer)

    def evaluate_again(self, viewer: int) -> float:
        """Eval of the same position for another seat."""
        total = 0.0
        for scorer in self.scorers:
            total += scorer.score(self.views, viewer, scorer)
        return total * _least_factor(self.multipliers, self.views)


def weight_tables(layout: Layout, weights: NDArray[np.float64]) -> list[NDArray[np.float64]]:
    """Each group's weights in the order that its compiled code reads them. Threads may share them."""
    by_slot = weights[layout.columns_by_slot]
    parts = np.split(by_slot, np.cumsum([group.slot_count for group in layout.groups]))[:-1]
    return [np.ascontiguousarray(part if layout.tapered else part.T).ravel() for part in parts]


def new_evaluator(layout: Layout, tables: list[NDArray[np.float64]]) -> Evaluator:
    scorers = Block(Scorer, len(layout.groups))
    for scorer, group, table in zip(scorers, layout.groups, tables):
        scorer.score = group.score
        scorer.weights = table
        scorer.cache = Block(CacheEntry, _CACHE_ENTRIES if group.is_cached else 1)
    return Evaluator(
        fill_views=compiled_fill_views(layout.game),
        views=_views_for(layout),
        scorers=scorers,
        multipliers=_new_multipliers(layout),
    )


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
