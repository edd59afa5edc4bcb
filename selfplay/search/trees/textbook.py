"""The searches as a textbook gives them, in plain Python. The compiled searches are tested against these.

A value is what the leaf is worth to Max. The `trace` only takes notes.
"""

from math import inf

from selfplay.search.trees.trace import UNBOUNDED, Bounds, Trace
from selfplay.search.trees.tree import MAX, Node


def minimax(node: Node, trace: Trace) -> float:
    trace.enter(node)
    if node.is_leaf:
        return trace.leave(node, node.payoffs[MAX])
    best = max if node.player == MAX else min
    return trace.leave(node, best([minimax(child, trace) for child in node.children]))


def expectiminimax(node: Node, trace: Trace) -> float:
    trace.enter(node)
    if node.is_leaf:
        return trace.leave(node, node.payoffs[MAX])
    if node.is_chance:
        return trace.leave(node, sum([child.probability * expectiminimax(child, trace) for child in node.children]))
    best = max if node.player == MAX else min
    return trace.leave(node, best([expectiminimax(child, trace) for child in node.children]))


def maxn(node: Node, trace: Trace) -> tuple[float, ...]:
    """Here a value has a payoff for each player."""
    trace.enter(node)
    if node.is_leaf:
        return trace.leave(node, node.payoffs)
    values = [maxn(child, trace) for child in node.children]
    if node.is_chance:
        weighted = [[child.probability * payoff for payoff in value] for child, value in zip(node.children, values)]
        return trace.leave(node, tuple(sum(payoffs) for payoffs in zip(*weighted)))
    return trace.leave(node, max(values, key=lambda value: value[node.player]))


def alphabeta(node: Node, alpha: float, beta: float, trace: Trace, bounds: Bounds = UNBOUNDED) -> float:
    """Max is already sure of `alpha` elsewhere, and Min of `beta`. A value outside them is only a bound."""
    trace.enter(node, (alpha, beta))
    if node.is_leaf:
        return trace.leave(node, node.payoffs[MAX])
    if node.is_chance:
        return trace.leave(node, star1(node, alpha, beta, trace, bounds))
    value = -inf if node.player == MAX else inf
    for child in node.children:
        if node.player == MAX:
            value = max(value, alphabeta(child, alpha, beta, trace, bounds))
            alpha = max(alpha, value)
        else:
            value = min(value, alphabeta(child, alpha, beta, trace, bounds))
            beta = min(beta, value)
        trace.narrow(node, (alpha, beta))
        if alpha >= beta:
            break
    return trace.leave(node, value)


def star1(node: Node, alpha: float, beta: float, trace: Trace, bounds: Bounds) -> float:
    """Alpha-beta at a chance node. It can prune only because every leaf lies within `bounds`."""
    lowest, highest = bounds
    total = 0.0
    probability_left = 1.0
    for child in node.children:
        if child.probability == 0:
            continue
        probability_left -= child.probability
        least = total + probability_left * lowest  # that the other outcomes can add up to
        most = total + probability_left * highest
        too_low = (alpha - most) / child.probability
        too_high = (beta - least) / child.probability
        value = alphabeta(child, max(too_low, lowest), min(too_high, highest), trace, bounds)
        if value <= too_low:
            return min(most + child.probability * value, alpha)
        if value >= too_high:
            return max(least + child.probability * value, beta)
        total += child.probability * value
    return total
