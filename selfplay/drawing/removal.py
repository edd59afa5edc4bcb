"""Takes a piece off a grid, to learn what depends on it."""

import functools
import itertools
from typing import Any

from selfplay.native.build import Native, build
from selfplay.native.primitives import view_as
from selfplay.native.structs import bytes_of, fields_of, from_bytes
from selfplay.rules.contract import Game, State
from selfplay.rules.position import Position
from selfplay.storage.errors import SelfplayError


def copy_of_state(position: Position) -> Any:
    return from_bytes(position.game.state, bytes_of(position.state))


def without_piece(position: Position, cell: int) -> Position | None:
    """Uses the game's `pieces.remove`, or else the state's `cells`. None if the cell stays as it was."""
    game = position.game
    assert game.cells is not None
    if not game.cells(position.state)[cell]:
        return None
    try:
        state = _removed(position, cell) if game.pieces else _zeroed(position, cell)
        return None if state is None or game.cells(state)[cell] else Position(game, state)
    except SelfplayError:  # A user's rules need not bear a position that play cannot reach.
        return None


def _zeroed(position: Position, cell: int) -> Any:
    field = fields_of(position.game.state).get("cells")
    if field is None or position.game.grid is None or field.length != position.game.grid.size:
        return None
    state = copy_of_state(position)
    state.cells[cell] = 0
    return state


def _removed(position: Position, cell: int) -> Any:
    game = position.game
    assert game.pieces is not None and game.cells is not None
    for seat, kind in itertools.product(range(game.players), range(len(game.pieces.names))):
        for nth in itertools.count():
            state = copy_of_state(position)
            if not _compiled_remove(game)(state, seat, kind, nth):
                break
            if not game.cells(state)[cell]:
                return state
    return None


@functools.cache
def _compiled_remove(game: Game) -> Native:
    assert game.pieces is not None
    own = game.state
    remove = game.pieces.remove

    def remove_piece(state: State, seat: int, kind: int, nth: int) -> bool:
        return remove(view_as(own, state), seat, kind, nth)

    return build(f"the pieces of {game.name}", remove_piece, checked=True)["remove_piece"]
