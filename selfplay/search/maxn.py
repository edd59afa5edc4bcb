"""Max-n (Luckhardt and Irani): each seat picks the move that is best for itself, and chance averages.

It suits any number of players, with payoffs that need not add up to anything. Of equal moves a seat takes the first.
"""

import math

from selfplay.native.primitives import clear, view_as
from selfplay.rules.contract import CHANCE
from selfplay.search.context import update_pv
from selfplay.search.expected_value import HORIZON, INNER, ExpectedValueSearch, assign, depth_after
from selfplay.search.searcher import Searcher


def value_of(searcher: Searcher, ply: int, depth: int, seat: int, bar: float) -> float:
    search = view_as(ExpectedValueSearch, searcher)
    kind = search.enter(ply, depth)
    if kind != INNER:
        return _leaf(search, ply, kind, seat, bar)
    if search.frames[ply].mover == CHANCE:
        _average(search, ply, depth)
    else:
        _choose(search, ply, depth)
    return search.values_at(ply)[seat]


def _leaf(search: ExpectedValueSearch, ply: int, kind: int, seat: int, bar: float) -> float:
    """The other seats' values are worked out only if the seat that is choosing wants this leaf."""
    frame = search.frames[ply]
    values = search.values_at(ply)
    values[seat] = search.leaf_value(frame, kind, seat)
    if values[seat] > bar:
        for other in range(len(values)):
            if other != seat and kind == HORIZON:
                values[other] = search.heuristic_value(search.evaluator.evaluate_again(other))
            elif other != seat:
                values[other] = search.leaf_value(frame, kind, other)
    return values[seat]


def _choose(search: ExpectedValueSearch, ply: int, depth: int) -> None:
    frame = search.frames[ply]
    best = -math.inf
    for move in frame.moves.items[: frame.moves.count]:
        if best >= search.top or search.must_stop():
            return
        child = search.advance(ply, move)
        value = value_of(search, ply + 1, depth - 1, frame.mover, best)
        if value > best:
            best = value
            assign(search.values_at(ply), search.values_at(ply + 1))
            update_pv(frame, move, child)


def _average(search: ExpectedValueSearch, ply: int, depth: int) -> None:
    frame = search.frames[ply]
    outcomes = search.list_outcomes(ply)
    totals = search.values_at(ply)
    values = search.values_at(ply + 1)
    clear(totals)
    for at in range(len(outcomes)):
        if search.must_stop():
            return
        child = search.advance(ply, frame.moves.items[at])
        value_of(search, ply + 1, depth_after(frame, child, depth), frame.turn, -math.inf)
        for seat in range(len(totals)):
            totals[seat] += outcomes[at].probability * values[seat]
