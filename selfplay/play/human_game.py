"""A game between a person and the engine, whether in a terminal or on a page."""

import secrets
from collections import Counter
from dataclasses import dataclass

import numpy as np

from selfplay.drawing.narration import Step, expectation, largest_terms, line_names, status, step_to
from selfplay.drawing.renderers import renderer_of
from selfplay.evaluation.model import Model
from selfplay.native.random import Random, derive_seed
from selfplay.native.structs import bytes_of, from_bytes
from selfplay.rules.position import Position
from selfplay.search.engine import DEFAULT_NODES, Analysis, Engine
from selfplay.search.limit import Limit
from selfplay.storage.errors import SelfplayError

_ADVICE = Limit(nodes=DEFAULT_NODES, movetime=500)  # for hints, however weak the opponent has been made
_DEALS = 24
_TERMS = 7


@dataclass(frozen=True)
class Outlook:
    """What the engine makes of the person's position."""

    headline: str
    caption: str
    share: float  # from 0 for the worst result to 1 for the best
    move: int
    line: list[str]
    nodes: int
    terms: list[tuple[str, float]]


class HumanGame:
    """Chance moves by itself, so it is always someone's turn or the end. Show the person `seen`, never the position."""

    def __init__(self, model: Model, limit: Limit, text: str | None, seat: int | None, seed: int | None) -> None:
        """Starts from the position in `text`. If that is only one seat's view, the rest is dealt at random.

        With no `seat`, the person takes that seat, or else the first to move.
        """
        self.game = model.game
        self.seed = secrets.randbits(62) if seed is None else seed
        self.face(model, limit)
        self._position = self.game.position(text or None)
        if text and (viewer := _sole_viewer(self._position)) is not None:
            self._position = _sampled(self._position, viewer, self.seed)
            seat = viewer if seat is None else seat
        self.seat = self._after_chance(self._position).facts.turn if seat is None else seat
        self.renderer = renderer_of(self.game, self.seat)
        self.steps: list[Step] = []
        self._go_to(self._position)

    def face(self, model: Model, limit: Limit) -> None:
        """Changes the opponent, and leaves the game as it is."""
        self._engine = Engine(model, seed=self.seed)
        self._limit = limit
        self._outlook: Outlook | None = None

    @property
    def seen(self) -> Position:
        return self._position.seen_by(self.seat)

    @property
    def is_over(self) -> bool:
        return self._position.result is not None

    @property
    def is_persons_turn(self) -> bool:
        return not self.is_over and self._position.mover == self.seat

    @property
    def status(self) -> str:
        return status(self._position, self.renderer, self.seat)

    @property
    def can_undo(self) -> bool:
        return any(self._is_persons(step) for step in self.steps)

    def play(self, move: int) -> None:
        """Makes one of `seen.move_codes` for the person."""
        self.check_persons_turn()
        self._go_to(self._position.after(move))

    def reply(self) -> None:
        """Makes one move for the engine, if it has the turn."""
        if not self.is_over and not self.is_persons_turn:
            self._go_to(self._position.play(self._search(self._limit).move or ""))

    def undo(self) -> None:
        """Takes back the person's last move, and all that followed."""
        if not self.can_undo:
            raise SelfplayError("there is no move of yours to take back")
        ply = max(step.ply for step in self.steps if self._is_persons(step))
        del self.steps[ply:]
        self._go_to(self._position.history()[ply])

    def outlook(self) -> Outlook:
        """It rests only on what the person can see."""
        self.check_persons_turn()
        if self._outlook is None:
            found = self._search(_ADVICE)
            model = self._engine.model
            terms = largest_terms(self._explanation(), _TERMS)
            move = self.seen.move_code(found.move or "")
            line = line_names(self.seen, found.line, self.renderer)
            self._outlook = Outlook(*_in_words(found, model), _share(found, model), move, line, found.nodes, terms)
        return self._outlook

    def check_persons_turn(self) -> None:
        if not self.is_persons_turn:
            raise SelfplayError("the game is over" if self.is_over else "it is not your turn")

    def _is_persons(self, step: Step) -> bool:
        return step.seat == self.seat and not step.is_chance

    def _search(self, limit: Limit) -> Analysis:
        return self._engine.search(self._position, depth=limit.depth, nodes=limit.nodes, movetime=limit.movetime)

    def _go_to(self, position: Position) -> None:
        self._position = self._after_chance(position)
        self._outlook = None
        untold = self._position.history()[len(self.steps) + 1 :]
        self.steps += [step_to(after, self.renderer, self.seat) for after in untold]

    def _after_chance(self, position: Position) -> Position:
        """The dice depend on the seed and the ply alone, so taking a move back does not throw them again."""
        for _ in range(self.game.max_plies):
            if position.mover is not None or position.result is not None:
                return position
            probability = np.array([self.game.rules.probability(position.state, move) for move in position.move_codes])
            dice = np.random.default_rng(derive_seed(self.seed, position.plies))
            position = position.after(
                position.move_codes[dice.choice(len(probability), p=probability / probability.sum())]
            )
        raise SelfplayError(f"chance has moved {self.game.max_plies:,} times, and no player has had a turn")

    def _explanation(self) -> dict[str, float]:
        """Eval's terms would give hidden cards away, so they are averaged over the deals that remain possible."""
        seen = self.seen
        total = Counter[str]()
        deals = [_sampled(seen, self.seat, number) for number in range(_DEALS)] if self.game.observe else [seen]
        for deal in deals:
            total.update(self._engine.model.explain(deal))
        return {name: value / len(deals) for name, value in total.items()}


def _sole_viewer(position: Position) -> int | None:
    """The seat from which the position hides nothing, in a game that has secrets."""
    seats = range(position.game.players) if position.game.observe else ()
    return next((seat for seat in seats if position.seen_by(seat) == position), None)


def _sampled(seen: Position, seat: int, seed: int) -> Position:
    state = from_bytes(seen.game.state, bytes_of(seen.state))
    seen.game.rules.sample(state, seat, Random(position=derive_seed(seed)))
    return Position(seen.game, state)


def _in_words(found: Analysis, model: Model) -> tuple[str, str]:
    if not found.mate:
        caption = "your expected score" if model.link == "logistic" else "expected for you"
        return expectation(found.expected, model.link), caption
    how = f"by {abs(found.score):g}" if model.game.is_for_points else f"in {abs(found.mate)}"
    return f"You {'win' if found.mate > 0 else 'lose'} {how}", "with best play"


def _share(found: Analysis, model: Model) -> float:
    if model.link == "logistic":
        return found.expected
    share = found.expected / model.game.max_payoff
    return (1 + share) / 2 if model.game.zero_sum else share
