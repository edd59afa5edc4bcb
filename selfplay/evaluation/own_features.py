"""The feature groups that come with a user's game: those in its file and, for a board game, default patterns."""

import functools
from collections.abc import Callable
from typing import Any

from selfplay.evaluation.patterns import patterns
from selfplay.evaluation.terms import Features
from selfplay.rules.board_game import EMPTY, PATTERNS, checked_piece
from selfplay.rules.contract import Game
from selfplay.rules.grid import Grid

_MOST_WEIGHTS_A_TERM = 300_000
# Each term takes the first of its sizes that fits the board and that budget. Small shapes learn from a few games,
# and large ones go on learning.
_LINES = {"line": (4, 3, 2), "long_line": (6, 5)}
_TITLES = {
    "cell": "Where the pieces stand",
    "line": "Pieces along short lines",
    "long_line": "Pieces along long lines",
    "block": "Pieces in small blocks",
}
_BLOCKS = ((4, 2), (3, 2), (2, 2))


@functools.cache
def own_features(game: Game) -> dict[str, Features]:
    own = {name: group for name, group in game.own_features.items() if isinstance(group, Features)}
    if game.grid and game.piece and PATTERNS not in own:
        return {PATTERNS: _default_patterns(game, game.grid, checked_piece(game.piece, game.marks))} | own
    return own


def _default_patterns(game: Game, grid: Grid, piece: Callable[[Any, int], int]) -> Features:
    """Each seat has its own weights, as the seats may play in different directions, or one may gain by going last."""
    choices = {"cell": [grid.blocks(1, 1)]}
    choices |= {name: [grid.lines(length) for length in lengths] for name, lengths in _LINES.items()}
    choices["block"] = [grid.blocks(width, height) + grid.blocks(height, width) for width, height in _BLOCKS]
    fitting = {name: [shapes for shapes in sizes if _fits(game, grid, shapes)] for name, sizes in choices.items()}
    return patterns(
        grid,
        lambda us, them, cell: piece(us.state, cell),
        {name: sizes[0] for name, sizes in fitting.items() if sizes},
        letters=EMPTY + game.marks,
        seats=[game.seat_name(seat) for seat in range(game.players)],
        titles={name: _TITLES[name] for name, sizes in fitting.items() if sizes},
    )


def _fits(game: Game, grid: Grid, shapes: list[list[int]]) -> bool:
    if not shapes or len(shapes[0]) == 1:
        return bool(shapes)
    weights: int = game.players * len(shapes) * (1 + len(game.marks)) ** len(shapes[0])
    return weights <= _MOST_WEIGHTS_A_TERM * len(grid.symmetries())
