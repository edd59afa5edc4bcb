"""What a piece is really worth to a model.

Raw material weights mislead, as squares and mobility absorb part of a piece's value. A piece's *effective* value is
how much Eval falls when it is taken off the board, on average over real positions.
"""

import functools
from collections.abc import Callable

from selfplay.evaluation.evaluator import Evaluator
from selfplay.evaluation.model import Model
from selfplay.evaluation.units import Unit, unit_of
from selfplay.native.build import Native, build
from selfplay.native.primitives import copy, local, struct_at
from selfplay.native.structs import Byte, Int32, Span, size_of
from selfplay.regression.rows import Samples
from selfplay.rules.contract import Game, State
from selfplay.storage.errors import SelfplayError
from selfplay.training.self_play import SelfPlay
from selfplay.training.targets import Sampling, samples_from

_MOST_POSITIONS = 2000
_GAMES = 40


def _measure_function(game: Game) -> Callable[..., float]:
    assert game.pieces is not None
    own = game.state
    remove = game.pieces.remove
    state_bytes = size_of(game.state)
    seats = game.players

    def measure(evaluator: Evaluator, states: Span[Byte], turns: Span[Int32], kind: int) -> float:
        total = 0.0
        count = 0
        without: State = local(own)
        for index in range(len(turns)):
            state = struct_at(own, states, index * state_bytes)
            seat = index % seats
            nth = 0
            before = evaluator.evaluate(state, turns[index], seat)
            copy(without, state)
            while remove(without, seat, kind, nth):
                total += before - evaluator.evaluate(without, turns[index], seat)
                count += 1
                nth += 1
                copy(without, state)
        return total / max(count, 1)

    return measure


@functools.cache
def compiled_measure(game: Game) -> Native:
    return build(f"the piece values of {game.name}", _measure_function(game), checked=not game.is_built_in)["measure"]


def piece_values(model: Model, samples: Samples) -> dict[str, float]:
    """In the model's units; empty for a game without pieces."""
    if model.game.pieces is None:
        return {}
    spread = samples.where(slice(None, None, len(samples) // _MOST_POSITIONS + 1))
    measure = compiled_measure(model.game)
    evaluator = model.new_evaluator()
    names = model.game.pieces.names
    return {name: measure(evaluator, spread.states.ravel(), spread.turns, kind) for kind, name in enumerate(names)}


def in_units_of_first(values: dict[str, float]) -> dict[str, float]:
    """Such as pawns. Signs stay, so antichess's pawn is -1. Unchanged if the first piece is worth nothing."""
    unit = abs(next(iter(values.values()), 0.0))
    return {name: value / unit for name, value in values.items()} if unit > 1e-9 else values


def unit_text(relative: dict[str, float]) -> str:
    """What `in_units_of_first` has made the unit of these values."""
    name, value = next(iter(relative.items()), ("", 0.0))
    return f"{name} = {value:.0f}" if abs(value) == 1 else "as Eval"


def values_in_own_games(model: Model) -> dict[str, float]:
    """Over the positions of a few quick games that the model plays against itself."""
    game = model.game
    if game.pieces is None:
        return {}
    played = SelfPlay.quick(game).play(model, _GAMES)
    return piece_values(model, samples_from(game, played, Sampling(1.0, True, game.recipe.positions_per_game), seed=0))


def shown_unit(model: Model, centipawns: bool) -> Unit:
    """The model's own, or one in which the game's first piece has an effective value of 100."""
    if not centipawns:
        return unit_of(model)
    if model.game.pieces is None:
        raise SelfplayError(f"{model.game.name} has no pieces to measure centipawns by")
    name, value = next(iter(values_in_own_games(model).items()))
    if not value > 0:
        raise SelfplayError(f"a {name} is worth {value:.3g} to {model.name}, so it cannot be the unit")
    return Unit("centipawns", f"a {name} is worth 100 on average, with all that it brings", 100 / value, decimals=0)
