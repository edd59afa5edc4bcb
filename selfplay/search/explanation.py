"""Why a position has its Eval, term by term and side by side; and the position that a search's score comes from."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from selfplay.evaluation.model import Listed, Model
from selfplay.rules.compiled import new_moves
from selfplay.rules.position import Position
from selfplay.search.setup import suits_alpha_beta

_NEGLIGIBLE = 1e-12
_MOST_QUIESCENCE_NODES = 1000
_MOST_QUIESCENCE_PLIES = 16


@dataclass(frozen=True)
class TermValue:
    """What a term, with all its entries, adds to Eval: `ours` less `theirs`."""

    name: str
    value: float
    ours: float
    theirs: float  # 0 unless the game is a duel


@dataclass(frozen=True)
class Explanation:
    position: Position
    viewer: int  # the seat that it is for
    terms: list[TermValue]  # largest first; they include the multiplier
    multiplier: float

    @property
    def total(self) -> float:
        """Eval."""
        return math.fsum(term.value for term in self.terms)

    def largest(self, count: int) -> list[TermValue]:
        return largest_terms(self.terms, count)


def explain(model: Model, position: Position, viewer: int) -> Explanation:
    def own_features(seat: int) -> Listed:
        return model.listed(position.state, position.facts.turn, seat, own_only=True)

    listed = own_features(viewer)
    ours = _by_term(model, listed)
    theirs = _by_term(model, own_features(1 - viewer)) if model.game.is_duel else defaultdict(float)
    terms = [
        TermValue(name, ours[name] - theirs[name], ours[name], theirs[name])
        for name in model.layout.terms
        if ours[name] or theirs[name]
    ]
    return Explanation(position, viewer, sorted(terms, key=lambda term: -abs(term.value)), listed.multiplier)


def _by_term(model: Model, listed: Listed) -> defaultdict[str, float]:
    totals = defaultdict[str, float](float)
    for slot, part in zip(listed.slots.tolist(), (listed.counts * listed.weights * listed.multiplier).tolist()):
        totals[model.layout.term_of(slot).name] += part
    return totals


def largest_terms(terms: Iterable[TermValue], count: int) -> list[TermValue]:
    """At least `count` of those that add something, then one row for the rest, which is never the larger."""
    ranked = sorted((term for term in terms if abs(term.value) > _NEGLIGIBLE), key=lambda term: -abs(term.value))
    for shown in range(max(count, 1), len(ranked) - 1):
        rest = _merged(ranked[shown:])
        if abs(rest.value) <= abs(ranked[shown - 1].value):
            return [*ranked[:shown], rest]
    return ranked


def _merged(terms: Sequence[TermValue]) -> TermValue:
    ours = sum(term.ours for term in terms)
    theirs = sum(term.theirs for term in terms)
    return TermValue(f"{len(terms)} smaller terms", sum(term.value for term in terms), ours, theirs)


def end_of_line(model: Model, position: Position, line: Iterable[str]) -> Position:
    """The position after a search's line, and after the noisy moves that its quiescence search would go on to make."""
    for move in line:
        position = position.after(position.move_code(move))
    if not (suits_alpha_beta(model.game) and model.game.hooks.gain):
        return position
    return _Quiescence(model).search(position, -math.inf, math.inf, _MOST_QUIESCENCE_PLIES)[1]


class _Quiescence:
    """The compiled one keeps no line, so this one finds it."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.nodes_left = _MOST_QUIESCENCE_NODES

    def search(self, position: Position, alpha: float, beta: float, plies: int) -> tuple[float, Position]:
        """The score for the mover, and the position whose Eval it is."""
        self.nodes_left -= 1
        if position.result is not None:
            payoff = position.result[position.facts.turn]
            return math.copysign(math.inf, payoff) if payoff else 0.0, position
        goes_on = plies > 0 and self.nodes_left > 0
        best = -math.inf if position.facts.in_check and goes_on else self.model.evaluate(position)
        end = position
        for move in _noisy_moves(position) if goes_on else ():
            if best >= beta:
                break
            after = position.after(move)
            if after.mover == position.mover:
                score, leaf = self.search(after, max(alpha, best), beta, plies - 1)
            else:
                score, leaf = self.search(after, -beta, -max(alpha, best), plies - 1)
                score = -score
            if score > best:
                best, end = score, leaf
        return best, end


def _noisy_moves(position: Position) -> Sequence[int]:
    """Every answer to a check, or else the noisy moves that lose nothing, most gainful first."""
    if position.facts.in_check:
        return position.move_codes
    rules = position.game.rules
    found = new_moves(position.game)
    rules.noisy_moves(position.state, found)
    moves = [int(found.items[at]) for at in sorted(range(found.count), key=lambda at: -found.gains[at])]
    return [move for move in moves if rules.see_at_least(position.state, move, 0)]
