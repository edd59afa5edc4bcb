"""A fixed search whose node count fingerprints the engine: a change that should not alter play leaves it alone."""

from dataclasses import dataclass

from selfplay.evaluation.model import Model
from selfplay.native.random import derive_seed
from selfplay.rules.position import Position
from selfplay.search.engine import Engine

_POSITIONS = 16
_PLIES_BETWEEN = 6
_NODES_TO_CHOOSE = 1000


@dataclass(frozen=True)
class Bench:
    positions: int
    nodes: int
    seconds: float


def bench_positions(model: Model) -> list[Position]:
    """From the model's own games, so that it serves every game. The first moves of each are random."""
    engine = Engine(model, hash_mb=1)
    found = list[Position]()
    games = 0
    position = model.game.position()
    while len(found) < _POSITIONS:
        if position.result is not None or position.plies >= min(model.game.max_plies, 100):
            position = model.game.position()
            games += 1
        moves = position.moves()
        if position.mover is None or position.plies < 2:
            position = position.play(moves[derive_seed(games, position.plies) % len(moves)])
        else:
            position = position.play(engine.search(position, nodes=_NODES_TO_CHOOSE).move or "")
        is_playable = position.result is None and position.mover is not None
        if is_playable and ((position.plies + games) % _PLIES_BETWEEN == 0 or games > _POSITIONS):
            found.append(position)
        elif games > 100 * _POSITIONS:
            break
    return found


def bench(model: Model, depth: int | None) -> Bench:
    """By default to depth 13 in a game with a selective search, and otherwise for 200,000 nodes in each position."""
    engine = Engine(model)
    depth = depth or (13 if "reductions" in model.game.hooks.selective else None)
    found = [engine.search(position, depth=depth) for position in bench_positions(model)]
    return Bench(len(found), sum(one.nodes for one in found), sum(one.seconds for one in found))
