"""A model: a game, its feature groups, and their weights."""

import functools
import math
import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from selfplay.evaluation import evaluator
from selfplay.evaluation.carrying import carried_over
from selfplay.evaluation.layout import Layout
from selfplay.evaluation.model_format import write_model
from selfplay.evaluation.per_piece import PieceTables
from selfplay.evaluation.search_constants import checked_constants
from selfplay.evaluation.strategy import PROPORTIONAL, compiled_find_strategy
from selfplay.evaluation.weights import Weights, WeightSetter
from selfplay.rules.compiled import new_moves
from selfplay.rules.contract import Game, State
from selfplay.rules.edits import is_edit_of
from selfplay.rules.position import Position
from selfplay.storage.errors import SelfplayError, quoted, unknown
from selfplay.storage.files import PathText
from selfplay.storage.limits import MAX_WEIGHT_SIZE, real_number, whole_number

VALUE_LINKS = ("logistic", "identity")
LINKS = (*VALUE_LINKS, PROPORTIONAL)


@dataclass(frozen=True)
class Listed:
    """The features of one position that are not zero. Eval is the multiplier times the sum of count times weight."""

    slots: NDArray[np.int32]
    counts: NDArray[np.float64]
    weights: NDArray[np.float64]  # at this phase
    phase: float
    multiplier: float


class Model:
    """Eval(s) = Σ wᵢ·fᵢ(s), which `link` and `scale` turn into an expected result. A model never changes."""

    def __init__(
        self,
        layout: Layout,
        vector: NDArray[np.float64] | None = None,
        link: str = "logistic",
        scale: float | None = 1.0,
        name: str = "model",
        about: Mapping[str, Any] | None = None,
        search: Mapping[str, int] | None = None,
    ) -> None:
        self.layout = layout
        self.game = layout.game
        self.link = link
        self.name = name
        self.about = dict(about or {})  # a description, and how a learned model was made
        self.search = checked_constants(search or {})  # those of the search's constants that it sets
        self.scale = 1.0 if scale is None else real_number("the scale", scale, 1e-6, MAX_WEIGHT_SIZE)
        self.stated_scale = None if scale is None else self.scale  # If it is None, the search infers the unit.
        self.vector = np.zeros(layout.column_count) if vector is None else np.array(vector, np.float64)
        self.vector.flags.writeable = False
        if link not in LINKS:
            raise SelfplayError(unknown("link", link, LINKS))
        if self.vector.shape != (layout.column_count,) or not np.all(np.abs(self.vector) <= MAX_WEIGHT_SIZE):
            raise SelfplayError(f"the model needs {layout.column_count} finite weights, within ±{MAX_WEIGHT_SIZE:g}")
        self._scratch = threading.local()
        self._for_edits: dict[Game, Model] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self.layout, self.vector, self.link, self.stated_scale, self.name, self.about, self.search)

    def __repr__(self) -> str:
        return f"<Model {self.name}: {self.game.name} with {', '.join(self.features) or 'no features'}>"

    @property
    def features(self) -> list[str]:
        """The names of its feature groups."""
        return [group.name for group in self.layout.groups]

    @property
    def weights(self) -> dict[str, float]:
        """A copy of every weight by name, such as `squares.knight[e4]@endgame`. `with_weights` changes them."""
        return Weights(self.layout, self.vector)

    def with_weights(self, weights: Mapping[str, float | Iterable[float]]) -> "Model":
        """A new model with these weights changed. A name without `@phase` takes a number, or one for each phase."""
        vector = self.vector.copy()
        setter = WeightSetter(self.layout, vector)
        for name, value in weights.items():
            setter.set(name, value)
        return Model(self.layout, vector, self.link, self.stated_scale, self.name, search=self.search)

    @property
    def is_strategy(self) -> bool:
        """Whether Eval scores the mover's actions, for a mixed strategy, instead of positions."""
        return self.link == PROPORTIONAL

    def with_search(self, constants: Mapping[str, int]) -> "Model":
        """A new model that sets these constants of the search too. docs/search.md lists them."""
        model = Model(
            self.layout, self.vector, self.link, self.stated_scale, self.name, search={**self.search, **constants}
        )
        model._tables = self._tables
        model._piece_tables = self._piece_tables
        return model

    def evaluate(self, position: Position, seat: int | None = None) -> float:
        """Eval for a seat; by default the side to move."""
        if (model := self.for_position(position)) is not self:
            return model.evaluate(position, seat)
        turn = position.facts.turn
        seat = turn if seat is None else whole_number("the seat", seat, 0, self.game.players - 1)
        return float(evaluator.compiled_evaluate()(self._evaluator(), position.state, turn, seat)) + 0.0

    def strategy(self, position: Position) -> dict[str, float]:
        """How often a model that holds a mixed strategy makes each move. It sees only what the mover can."""
        return {position.move_text(move): share for move, share in self.move_probabilities(position).items()}

    def move_probabilities(self, position: Position) -> dict[int, float]:
        """The same by move codes."""
        if (model := self.for_position(position)) is not self:
            return model.move_probabilities(position)
        if not self.is_strategy:
            raise SelfplayError(f"{self.name} values positions for a search, and holds no mixed strategy")
        if position.mover is None or position.result is not None:
            return {}
        moves = new_moves(self.game)
        self.game.rules.moves(position.state, moves)
        shares = np.zeros(moves.count)
        compiled_find_strategy()(
            self._evaluator(), position.seen_by(position.mover).state, position.mover, moves, shares
        )
        return dict(zip(position.move_codes, shares.tolist()))

    def _evaluator(self) -> evaluator.Evaluator:
        """This thread's."""
        if not hasattr(self._scratch, "evaluator"):
            self._scratch.evaluator = self.new_evaluator()
        own: evaluator.Evaluator = self._scratch.evaluator
        return own

    def explain(self, position: Position) -> dict[str, float]:
        """What each feature adds to Eval, the largest first. Those that add nothing are left out."""
        if (model := self.for_position(position)) is not self:
            return model.explain(position)
        found = self.listed(position.state, position.facts.turn, position.facts.turn)
        parts = found.counts * found.weights * found.multiplier
        order = np.argsort(-np.abs(parts), kind="stable")
        return {self.layout.slot_name(int(found.slots[at])): float(parts[at]) for at in order if parts[at]}

    def counts(self, state: State, turn: int) -> list[dict[str, float]]:
        """For each seat, what it counts of each entry, with nothing of its opponent's taken off."""
        seats = (self.listed(state, turn, seat, own_only=True) for seat in range(self.game.players))
        return [dict(zip(map(self.layout.slot_name, one.slots.tolist()), one.counts.tolist())) for one in seats]

    def listed(self, state: State, turn: int, viewer: int, own_only: bool = False) -> Listed:
        """A position's features for one seat: less its opponent's in a duel, unless `own_only`."""
        recorder = evaluator.new_recorder(self.layout, own_only=own_only, multiplied=False)
        count = evaluator.compiled_list_features()(recorder, state, turn, viewer)
        slots = np.asarray(recorder.accumulator.touched)[:count]
        by_phase = self.vector[self.layout.columns_by_slot[slots]]
        phase = recorder.views.phase
        if self.layout.tapered:
            weights = by_phase[:, 0] + (by_phase[:, 1] - by_phase[:, 0]) * phase
        else:
            weights = by_phase[:, int(phase)]
        return Listed(slots, np.asarray(recorder.values)[:count], weights, phase, recorder.multiplier)

    def expected(self, score: float) -> float:
        """What a score is expected to bring: 0 (a loss) to 1 (a win) by the logistic link, else a payoff."""
        return (1 + math.tanh(score / self.scale / 2)) / 2 if self.link == "logistic" else score / self.scale

    def save(self, path: PathText) -> None:
        """Writes the model as JSON."""
        write_model(path, self.layout, self.vector, self.link, self.stated_scale, self.about, self.search)

    def for_position(self, position: Position) -> "Model":
        """`for_game`, for the position's game."""
        if not isinstance(position, Position):
            raise SelfplayError(f"{quoted(position)} is not a position; make one with game.position(text)")
        return self.for_game(position.game)

    def for_game(self, game: Game) -> "Model":
        """This model or, if `game` is an edit of its game's file, one with the weights that still have a place."""
        if game is self.game:
            return self
        if not is_edit_of(game, self.game):
            raise SelfplayError(f"{self.name} is a model of {self.game.name}, not of {game.name}")
        if game not in self._for_edits:
            layout, vector = carried_over(self.name, self.layout, self.vector, game)
            self._for_edits[game] = Model(
                layout, vector, self.link, self.stated_scale, self.name, self.about, self.search
            )
        return self._for_edits[game]

    def with_layout(self, layout: Layout) -> "Model":
        """The same weights among other features. A term that is new, or has changed its shape, starts at zero."""
        vector = np.zeros(layout.column_count)
        for name, placed in layout.terms.items():
            old = self.layout.terms.get(name)
            if old and old.term.shape == placed.term.shape and old.phases in (1, placed.phases):
                placed.of(vector)[:] = old.of(self.vector)
        return Model(layout, vector, self.link, self.stated_scale, self.name, search=self.search)

    @functools.cached_property
    def _tables(self) -> list[NDArray[np.float64]]:
        return evaluator.weight_tables(self.layout, self.vector)

    def new_evaluator(self) -> evaluator.Evaluator:
        return evaluator.new_evaluator(self.layout, self._tables)

    @functools.cached_property
    def _piece_tables(self) -> PieceTables | None:
        return evaluator.piece_tables_for(self.layout, self._tables)

    def new_incremental_evaluator(self) -> evaluator.Evaluator:
        """One whose `estimate` updates the per-piece groups with the move."""
        return evaluator.new_evaluator(self.layout, self._tables, self._piece_tables)
