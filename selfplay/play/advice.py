"""What the engine makes of the person's position."""

import functools
import threading
from dataclasses import dataclass

from selfplay.drawing.narration import Step, expectation, step_to
from selfplay.drawing.renderer import Renderer
from selfplay.evaluation.model import Model
from selfplay.evaluation.strategy import PROPORTIONAL
from selfplay.native.random import derive_seed
from selfplay.play.hidden import sampled
from selfplay.rules.position import Position
from selfplay.search.engine import DEFAULT_NODES, Analysis, Engine
from selfplay.search.explanation import TermValue, end_of_line, explain
from selfplay.search.limit import Limit

DEALS = 24  # over which Eval is averaged, in a game with secrets
_LIMIT = Limit(nodes=DEFAULT_NODES, movetime=500)  # however weak the opponent has been made
_SEED = 2**63 - 1  # The same in every game, so advice says nothing of the seed that decides what is hidden.
_NEAR = 0.1  # as a share of the range of results
_one_core = threading.RLock()


def search(model: Model, position: Position, limit: Limit, seed: int) -> Analysis:
    """Searches take turns, so that all of a server's games together use one core."""
    with _one_core:
        return Engine(model, seed=seed).search(position, depth=limit.depth, nodes=limit.nodes, movetime=limit.movetime)


@dataclass(frozen=True)
class Reasons:
    """Eval's terms at the end of the engine's line, and what a reader should know of them."""

    terms: list[TermValue] | None  # None if Eval plays no part
    notes: list[str]


class Advice:
    """It is given only the person's view, and works nothing out until it is asked."""

    def __init__(self, model: Model, seen: Position, seat: int) -> None:
        self.model = model
        self.seen = seen
        self.seat = seat
        self.has_secrets = model.game.observe is not None
        self._found: Analysis | None = None

    @property
    def found(self) -> Analysis:
        if self._found is None:
            with _one_core:
                self._found = self._found or search(self.model, self._deal(0), _LIMIT, _SEED)
        return self._found

    @property
    def move(self) -> int:
        return next(iter(self.strategy)) if self.strategy else self.seen.move_code(self.found.move or "")

    @functools.cached_property
    def strategy(self) -> dict[int, float]:
        """How often each move is played, the likeliest first. It is empty unless the model holds a mixed strategy."""
        shares = self.model.strategy(self._deal(0)) if self.model.link == PROPORTIONAL else {}
        return {self.seen.move_code(move): share for move, share in sorted(shares.items(), key=lambda one: -one[1])}

    def mixture(self, renderer: Renderer) -> list[tuple[str, str]]:
        return [(renderer.move_name(self.seen, move), f"{share:.0%}") for move, share in self.strategy.items()]

    @functools.cached_property
    def positions(self) -> list[Position]:
        """Those after each move of the line; none if what follows depends on a secret."""
        if self.has_secrets or self.strategy:
            return []
        return end_of_line(self.model, self.seen, self.found.line).history()[self.seen.plies + 1 :]

    def line(self, renderer: Renderer) -> list[Step]:
        first = Step(self.seen.plies, self.seat, False, renderer.move_name(self.seen, self.move))
        return [step_to(position, renderer) for position in self.positions] or [first]

    @property
    def headline(self) -> tuple[str, str]:
        """The expected result, and a caption for it."""
        found = self.found
        if not found.mate:
            caption = "your expected score" if self.model.link == "logistic" else "expected for you"
            return expectation(found.expected, self.model.link), caption
        how = f"by {abs(found.score):g}" if self.model.game.is_for_points else f"in {abs(found.mate)}"
        return f"You {'win' if found.mate > 0 else 'lose'} {how}", "with best play"

    def share(self, expected: float) -> float:
        """An expected result on a scale from 0 for the worst to 1 for the best."""
        if self.model.link == "logistic":
            return expected
        share = expected / self.model.game.max_payoff
        return (1 + share) / 2 if self.model.game.zero_sum else share

    def reasons(self) -> Reasons:
        if self.strategy:
            return Reasons(None, ["It does not search. It mixes its moves, so that an opponent cannot read them."])
        ends = (
            [self._deal(number).after(self.move) for number in range(DEALS)]
            if self.has_secrets
            else self.positions[-1:]
        )
        ends = [end for end in ends if end.result is None]
        if self.found.mate or not ends:
            return Reasons(None, ["The search has seen the end of the game, so Eval plays no part."])
        terms = _mean([explain(self.model, end, self.seat).terms for end in ends])
        notes = [f"An average over {len(ends)} guesses at what is hidden from you."] * self.has_secrets
        expected = self.model.expected(sum(term.value for term in terms))
        if abs(self.share(expected) - self.share(self.found.expected)) > _NEAR:
            notes.append("The search saw further than this line goes, so trust its figure above Eval's.")
        return Reasons(terms, notes)

    def _deal(self, number: int) -> Position:
        return sampled(self.seen, self.seat, derive_seed(_SEED, number)) if self.has_secrets else self.seen


def _mean(lists: list[list[TermValue]]) -> list[TermValue]:
    sums: dict[str, list[float]] = {}
    for term in (term for terms in lists for term in terms):
        before = sums.get(term.name, [0.0, 0.0, 0.0])
        sums[term.name] = [total + part for total, part in zip(before, (term.value, term.ours, term.theirs))]
    return [TermValue(name, *(total / len(lists) for total in totals)) for name, totals in sums.items()]
