"""Expectiminimax for two players or two teams, as negamax, with Ballard's Star1 and Star2 pruning at chance nodes.

A value is for the seat whose turn it is. It is exact if it lies strictly between alpha and beta. One of at most
alpha is an upper bound, and one of at least beta a lower bound. After a stop, it means nothing.

Between teams, a value is the result of the team at the root, which the other is taken to hold down. That is exact if
their payoffs have a constant sum, as tricks do.
"""

import math

from selfplay.native.primitives import view_as
from selfplay.native.random import mix
from selfplay.native.structs import Span
from selfplay.rules.contract import CHANCE
from selfplay.search.context import update_pv
from selfplay.search.expected_value import INNER, ExpectedValueSearch, Outcome, depth_after
from selfplay.search.move_lists import rank_of, sort_by_rank, try_first
from selfplay.search.searcher import Searcher


def value_of(searcher: Searcher, ply: int, depth: int, seat: int, bar: float) -> float:
    search = view_as(ExpectedValueSearch, searcher)
    value = _value_for(search, seat, ply, depth, bar, math.inf, False)
    values = search.values_at(ply)
    for other in range(len(values)):
        values[other] = value if search.are_partners(seat, other) else -value if search.is_zero_sum else math.nan
    return value


def _value_for(
    search: ExpectedValueSearch, seat: int, ply: int, depth: int, alpha: float, beta: float, probes: bool
) -> float:
    """The value and the window are the seat's. A probe tries one move only, which gives its mover a lower bound."""
    if search.are_partners(search.frames[ply].turn, seat):
        return _value(search, ply, depth, alpha, beta, probes)
    return -_value(search, ply, depth, -beta, -alpha, probes)


def _value(search: ExpectedValueSearch, ply: int, depth: int, alpha: float, beta: float, probes: bool) -> float:
    frame = search.frames[ply]
    kind = search.enter(ply, depth)
    if kind != INNER:
        viewer = frame.turn if search.is_zero_sum else search.frames[0].turn
        value = search.leaf_value(frame, kind, viewer)
        return value if search.are_partners(viewer, frame.turn) else -value
    if frame.mover == CHANCE:
        return _average(search, ply, depth, alpha, beta)
    return _best(search, ply, depth, alpha, beta, probes)


def _best(search: ExpectedValueSearch, ply: int, depth: int, alpha: float, beta: float, probes: bool) -> float:
    frame = search.frames[ply]
    reply = mix(search.frames[ply - 1].played_kind * len(search.frames) + ply) & len(search.replies) - 1
    if depth > 1 and frame.moves.count > 1:
        _order_by_eval(search, ply)
    else:
        try_first(frame.moves, search.replies[reply])
    best = -math.inf
    for move in frame.moves.items[: 1 if probes else frame.moves.count]:
        if search.must_stop():
            break
        child = search.advance(ply, move)
        frame.played_kind = move
        value = _value_for(search, frame.turn, ply + 1, depth - 1, max(alpha, best), beta, False)
        if value > best:
            best = value
            update_pv(frame, move, child)
            if best >= min(beta, search.top):
                break
    if frame.pv_length and not probes:
        search.replies[reply] = frame.pv[0]
    return best


def _order_by_eval(search: ExpectedValueSearch, ply: int) -> None:
    frame = search.frames[ply]
    met_horizon = search.met_horizon
    for at in range(frame.moves.count):
        if search.must_stop():
            return
        search.advance(ply, frame.moves.items[at])
        frame.moves.ranks[at] = rank_of(search, _value_for(search, frame.turn, ply + 1, 0, -math.inf, math.inf, False))
    search.met_horizon = met_horizon
    sort_by_rank(search, frame.moves)


def _average(search: ExpectedValueSearch, ply: int, depth: int, alpha: float, beta: float) -> float:
    """Star1: stops once the outcomes still to come could not bring the average into the window."""
    frame = search.frames[ply]
    outcomes = search.list_outcomes(ply)
    if not search.techniques.star1:
        alpha, beta = -math.inf, math.inf
    least = -search.top
    most = search.top
    total = 0.0
    if search.techniques.star2:
        least, most = _probe(search, ply, depth, alpha, beta, outcomes)
    for at in range(len(outcomes)):
        outcome = outcomes[at]
        if most <= alpha or least >= beta:
            return most if most <= alpha else least
        if outcome.probability == 0 or search.must_stop():
            continue
        least, most = least - outcome.probability * outcome.least, most - outcome.probability * outcome.most
        low, high = (alpha - most) / outcome.probability, (beta - least) / outcome.probability
        child = search.advance(ply, frame.moves.items[at])
        frame.played_kind = frame.moves.items[at]
        value = _value_for(search, frame.turn, ply + 1, depth_after(frame, child, depth), low, high, False)
        least, most = least + outcome.probability * value, most + outcome.probability * value
        if not low < value < high:
            return min(most, alpha) if value <= low else max(least, beta)
        total += outcome.probability * value
    return total


def _probe(
    search: ExpectedValueSearch, ply: int, depth: int, alpha: float, beta: float, outcomes: Span[Outcome]
) -> tuple[float, float]:
    """Star2: tries one move after each outcome. Gives the least and the most that the average can then be."""
    frame = search.frames[ply]
    least = -search.top
    most = search.top
    if alpha <= least and beta >= most:
        return least, most
    for at in range(len(outcomes)):
        outcome = outcomes[at]
        if most <= alpha or least >= beta or search.must_stop():
            break
        child = search.advance(ply, frame.moves.items[at])
        frame.played_kind = frame.moves.items[at]
        if child.mover == CHANCE or outcome.probability == 0:
            continue
        if search.are_partners(child.turn, frame.turn) and beta < search.top:
            enough = (beta - least) / outcome.probability - search.top
            outcome.least = _value_for(search, frame.turn, ply + 1, depth, -math.inf, enough, True)
            least += outcome.probability * (outcome.least + search.top)
        elif not search.are_partners(child.turn, frame.turn) and alpha > -search.top:
            enough = (alpha - most) / outcome.probability + search.top
            outcome.most = _value_for(search, frame.turn, ply + 1, depth, enough, math.inf, True)
            most += outcome.probability * (outcome.most - search.top)
    return least, most
