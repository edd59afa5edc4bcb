"""Positions from random games, for trying out code on."""

import numpy as np
from numpy.typing import NDArray

from selfplay.native.build import lazily_built
from selfplay.native.primitives import local, struct_at
from selfplay.native.random import Random
from selfplay.native.structs import Byte, Span, from_bytes, size_of
from selfplay.rules.compiled import Facts, Rules, new_moves
from selfplay.rules.contract import Game, Moves, State
from selfplay.rules.position import Position

States = NDArray[np.uint8]  # a row of a State's bytes for each position


def _fill(rules: Rules, moves: Moves, states: Span[Byte], seed: int) -> None:
    random = local(Random)
    facts = local(Facts)
    size = rules.state_bytes
    random.seed(seed)
    plies = rules.max_plies
    for at in range(0, len(states), size):
        state = struct_at(State, states, at)
        if plies < rules.max_plies and moves.count:
            rules.advance(struct_at(State, states, at - size), moves.items[random.below(moves.count)], state, facts)
            rules.moves(state, moves)
            plies += 1
        if plies >= rules.max_plies or facts.is_drawn or not moves.count:
            rules.start(state)
            rules.moves(state, moves)
            plies = 0


_compiled_fill = lazily_built("random games", _fill)


def random_states(game: Game, count: int, seed: int = 0) -> States:
    """Every position of one random game after another, but for the endings."""
    states = np.zeros((count, size_of(game.state)), np.uint8)
    _compiled_fill()(game.rules, new_moves(game), states.ravel(), seed)
    return states


def position_from(game: Game, row: States) -> Position:
    return Position(game, from_bytes(game.state, row))
