"""A game between a person and the engine, whether in a terminal or on a page."""

import secrets
from collections.abc import Iterable

import numpy as np

from selfplay.drawing.narration import Step, status, step_to
from selfplay.drawing.renderers import renderer_of
from selfplay.evaluation.model import Model
from selfplay.native.random import derive_seed
from selfplay.play.advice import Advice, search
from selfplay.play.hidden import completed, known_seats
from selfplay.rules.position import Position
from selfplay.search.limit import Limit
from selfplay.storage.errors import SelfplayError
from selfplay.storage.limits import MAX_SEED, whole_number

_OPPONENT = 2**40  # sets the opponent's seeds apart from those of the dice


class HumanGame:
    """Chance moves by itself, so it is always someone's turn or the end. Show the person `seen`, never the position.

    The seed decides all that is hidden: the deal, the dice and the opponent's choices. Advice never uses it.
    """

    def __init__(
        self,
        model: Model,
        limit: Limit,
        text: str | None,
        seat: int | None,
        seed: int | None,
        moves: Iterable[str] | None = None,
    ) -> None:
        """Starts from the position in `text`, with whatever it leaves hidden dealt at random.

        With no `seat`, the person takes the one whose view the text is, or else the first to move. To resume a game,
        give its `moves` too.
        """
        self.game = model.game
        self.model = model
        self.limit = limit
        self.seed = secrets.randbits(62) if seed is None else whole_number("the seed", seed, 0, MAX_SEED)
        start = renderer_of(self.game, seat).read_position(text) if text else self.game.position()
        if text and self.game.observe and self.game.read_position:
            known = known_seats(start)
            start = completed(start, known, self.seed)
            seat = known[0] if seat is None and len(known) == 1 else seat
        self.seat = self._after_chance(start).facts.turn if seat is None else seat
        self.renderer = renderer_of(self.game, self.seat)
        self.first = start.history()[0]
        self.steps: list[Step] = []
        self._go_to(start if moves is None else self.first.play_all(moves))

    def face(self, model: Model, limit: Limit) -> None:
        """Changes the opponent, and leaves the game as it is."""
        self.model = model
        self.limit = limit
        self._advice = Advice(model, self.seen, self.seat)

    @property
    def moves(self) -> list[str]:
        """Every move and outcome of chance so far, the hidden ones included."""
        return [one.parent.move_text(one.last_move) for one in self._position.history() if one.parent]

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
    def last_own_ply(self) -> int | None:
        """The ply of the person's latest move."""
        return next((one.ply for one in reversed(self.steps) if one.seat == self.seat and not one.is_chance), None)

    def play(self, move: int) -> None:
        """Makes one of `seen.move_codes` for the person."""
        self.check_persons_turn()
        self._go_to(self._position.after(move))

    def reply(self) -> None:
        """Makes one move for the engine, if it has the turn."""
        if not self.is_over and not self.is_persons_turn:
            seed = derive_seed(self.seed, _OPPONENT, self._position.plies)
            self._go_to(self._position.play(search(self.model, self._position, self.limit, seed).move or ""))

    def undo(self) -> None:
        """Takes back the person's last move, and all that followed."""
        ply = self.last_own_ply
        if ply is None:
            raise SelfplayError("there is no move of yours to take back")
        del self.steps[ply:]
        self._go_to(self._position.history()[ply])

    def advice(self) -> Advice:
        self.check_persons_turn()
        return self._advice

    def check_persons_turn(self) -> None:
        if not self.is_persons_turn:
            raise SelfplayError("the game is over" if self.is_over else "it is not your turn")

    def _go_to(self, position: Position) -> None:
        self._position = self._after_chance(position)
        self.seen = self._position.seen_by(self.seat)
        self._advice = Advice(self.model, self.seen, self.seat)
        untold = self._position.history()[len(self.steps) + 1 :]
        self.steps += [step_to(after, self.renderer, self.seat) for after in untold]

    def _after_chance(self, position: Position) -> Position:
        """The dice depend on the seed and the ply alone, so taking a move back does not throw them again."""
        for _ in range(self.game.max_plies):
            if position.mover is not None or position.result is not None:
                return position
            shares = np.array([self.game.rules.probability(position.state, move) for move in position.move_codes])
            dice = np.random.default_rng(derive_seed(self.seed, position.plies))
            position = position.after(position.move_codes[dice.choice(len(shares), p=shares / shares.sum())])
        raise SelfplayError(f"chance has moved {self.game.max_plies:,} times, and no player has had a turn")
