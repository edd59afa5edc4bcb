"""What expectiminimax and max-n have in common. Their values are expected results, since chance averages them.

A value is on the scale of `Searcher.expected`: from -1 to 1 by the logistic link, else in points. A player's move uses
up a ply of depth. An outcome of chance uses one only if chance moves again, so that a long deal has a horizon too.
"""

import math
from collections.abc import Callable

from selfplay.native.structs import Span, Struct
from selfplay.rules.compiled import Facts, times_seen
from selfplay.rules.contract import CHANCE
from selfplay.search.scores import MAX_PLY
from selfplay.search.searcher import Frame, Searcher, as_result
from selfplay.storage.errors import SelfplayError

# Eval is held this far inside the range of results, so that a real win is worth more than any Eval.
ALMOST = 1 - 1e-9
_CERTAIN = 1 - 1e-12  # leaves room for rounding in a sum over outcomes
_PROBABILITY_TOLERANCE = 1e-6

INNER, HORIZON, FINISHED, DRAWN = range(4)  # the kinds of node


class Outcome(Struct):
    """An outcome of chance, and what is known so far of its value."""

    probability: float
    least: float
    most: float


class ExpectedValueSearch(Searcher):
    # (searcher, ply, depth, seat, bar): the value of frames[ply] for a seat. If that is more than `bar` it is exact,
    # and `values_at(ply)` holds every seat's. Otherwise it is only known to be no more than `bar`.
    value_of: Callable[[Searcher, int, int, int, float], float]
    teams: Span[int]  # by seat
    is_zero_sum: bool
    has_sensible_moves: bool
    top: float  # the highest possible value; the lowest is its negative
    values: Span[float]  # [ply][seat]
    outcomes: Span[Outcome]  # [ply][outcome]
    replies: Span[int]  # the move that was last best after a given move or roll; a power of two of them
    met_horizon: bool  # If not, a deeper search would find nothing new.

    def values_at(self, ply: int) -> Span[float]:
        return self.values[ply * self.rules.players : (ply + 1) * self.rules.players]

    def enter(self, ply: int, depth: int) -> int:
        """The kind of node that a frame holds. An INNER one gets its list of moves."""
        frame = self.frames[ply]
        frame.pv_length = 0
        if frame.is_over:
            return FINISHED
        is_leaf = (depth <= 0 and not (self.techniques.extensions and frame.in_check)) or ply >= MAX_PLY
        if not is_leaf or not self.rules.sees_endings:
            self._list_moves(frame)
            if frame.moves.count == 0:
                return FINISHED
        if ply > 0 and (frame.is_drawn or self._is_repetition(frame, ply)):
            return DRAWN
        self.met_horizon |= is_leaf
        return HORIZON if is_leaf else INNER

    def _list_moves(self, frame: Frame) -> None:
        if self.plain or frame.mover == CHANCE or not self.has_sensible_moves:
            self.rules.moves(frame.state, frame.moves)
        else:
            frame.moves.count = 0
            self.rules.noisy_moves(frame.state, frame.moves)
            self.rules.sensible_moves(frame.state, frame.moves)

    def are_partners(self, seat: int, other: int) -> bool:
        """A seat is its own partner."""
        return self.teams[seat] == self.teams[other]

    def _is_repetition(self, frame: Frame, ply: int) -> bool:
        repetitions = self.rules.repetitions
        return repetitions > 0 and times_seen(self.keys, self.earlier_keys + ply, frame.reversible_plies) >= repetitions

    def leaf_value(self, frame: Frame, kind: int, seat: int) -> float:
        if kind == HORIZON:
            return self.heuristic_value(self.evaluator.evaluate(frame.state, frame.turn, seat))
        result = 0.0 if kind == DRAWN else as_result(self.rules.payoff(frame.state, seat), self.is_logistic)
        if not abs(result) <= self.top:
            raise SelfplayError("a payoff is beyond the game's max_payoff")
        return result

    def heuristic_value(self, evaluation: float) -> float:
        """The value that an Eval stands for."""
        return min(max(-self.top * ALMOST, self.expectation(evaluation)), self.top * ALMOST)

    def list_outcomes(self, ply: int) -> Span[Outcome]:
        """The probability of each move of a chance node, with nothing yet known of its value."""
        frame = self.frames[ply]
        first = ply * (len(self.outcomes) // len(self.frames))
        outcomes = self.outcomes[first : first + frame.moves.count]
        total = 0.0
        for at in range(len(outcomes)):
            outcome = outcomes[at]
            outcome.probability = self.rules.probability(frame.state, frame.moves.items[at])
            outcome.least = -self.top
            outcome.most = self.top
            total += outcome.probability if outcome.probability >= 0 else math.inf
        if not abs(total - 1) <= _PROBABILITY_TOLERANCE:
            raise SelfplayError(
                "the game's probabilities must be at least 0, and add up to 1 over the outcomes of chance"
            )
        return outcomes

    def publish(self, values: Span[float]) -> None:
        """Makes these values the search's answer, with the score that the mover's stands for."""
        for seat in range(len(values)):
            self.expected[seat] = values[seat]
        result = values[self.frames[0].turn]
        if self.is_logistic:
            result = min(max(-_CERTAIN, result), _CERTAIN)
            result = math.log1p(result) - math.log1p(-result)
        self.score = self.scale * result

    def is_settled(self) -> bool:
        """Whether every line was followed to its end, or the result is surely the best or the worst."""
        return not self.met_horizon or abs(self.expected[self.frames[0].turn]) >= self.top * _CERTAIN


def depth_after(frame: Facts, child: Facts, depth: int) -> int:
    return depth if frame.mover == CHANCE and child.mover != CHANCE else depth - 1


def assign(target: Span[float], source: Span[float]) -> None:
    for at in range(len(target)):
        target[at] = source[at]
