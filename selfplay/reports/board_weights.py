"""Finds the weights that belong on the game's own board."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from selfplay.drawing.grid import GridRenderer
from selfplay.drawing.renderer import DrawnRenderer
from selfplay.drawing.renderers import renderer_of
from selfplay.evaluation.layout import Placed
from selfplay.evaluation.model import Model
from selfplay.evaluation.shapes import Configurations

BLANK = "#d9d6cd"  # for a place of which nothing was learned
_GOOD = np.array([33, 102, 172])
_BAD = np.array([178, 24, 43])
_OWNERS = {"x": "own piece", "o": "enemy piece"}  # the letters of a built-in game's patterns
_NEUTRAL = np.array([247, 247, 245])


@dataclass(frozen=True)
class BoardWeights:
    term: str
    detail: str  # such as the phase
    renderer: DrawnRenderer
    weights: dict[str, float]  # for the renderer's places, but for those of which nothing was learned
    reach: float  # the size of weight that gets the full colour, the same for all of a term's boards


def shade(weight: float, reach: float) -> tuple[str, str]:
    """Blue for good and red for bad, and a colour for text on it."""
    share = min(abs(weight) / reach, 1.0) if reach else 0.0
    red, green, blue = np.rint(_NEUTRAL + share * ((_GOOD if weight > 0 else _BAD) - _NEUTRAL)).astype(int).tolist()
    return f"#{red:02x}{green:02x}{blue:02x}", "#ffffff" if share > 0.6 else "#22252a"


def board_weights(model: Model, is_seen: NDArray[np.bool_] | None = None) -> list[BoardWeights]:
    """Each term that has a weight for each place, at each phase. Failing that, what each first move is worth.

    A place is left out if its slot is not among those seen, or if its weight is still exactly zero.
    """
    boards = [board for placed in model.layout.terms.values() for board in term_boards(model, placed, is_seen)]
    return boards or _first_moves(model)


def term_boards(model: Model, placed: Placed, is_seen: NDArray[np.bool_] | None = None) -> list[BoardWeights]:
    """A term's weights on the board, for each row and phase; none if it has no weight for each place."""
    axes = placed.term.axes
    grid = axes[-1].grid if axes else None
    renderer = GridRenderer(model.game, grid=grid) if grid and grid != model.game.grid else renderer_of(model.game)
    if not axes or len(axes) > 2 or not isinstance(renderer, DrawnRenderer) or not renderer.places():
        return []
    is_known = placed.of(model.vector) != 0
    if is_seen is not None:
        is_known &= is_seen[placed.first_slot : placed.first_slot + placed.term.size, None]
    tables = np.where(is_known, placed.of(model.vector), np.nan).reshape(-1, len(axes[-1].labels), placed.phases)
    to_move = " to move" if axes[-1].patterns else ""
    found = [
        ([axes[0].labels[row] + to_move] * (len(axes) > 1) + [what, phase * (placed.phases > 1)], weights)
        for row, table in enumerate(tables)
        for phase, column in zip(model.layout.phases, table.T)
        for what, weights in _by_place(axes[-1].labels, column, renderer)
    ]
    reach = max((abs(weight) for _, weights in found for weight in weights.values()), default=0.0)
    return [BoardWeights(placed.name, ", ".join(filter(None, words)), renderer, one, reach) for words, one in found]


def _by_place(
    labels: Sequence[str], column: NDArray[np.float64], renderer: DrawnRenderer
) -> Iterator[tuple[str, dict[str, float]]]:
    named: dict[str, dict[str, float]] = {}
    if isinstance(labels, Configurations):
        named = _single_cells(labels, column)
    elif len(labels) <= 2 * len(renderer.places()):
        named = {"": dict(zip(labels, column.tolist()))}
    for what, weights in named.items():
        weights = _mirrored(weights, renderer) if isinstance(renderer, GridRenderer) else weights
        if all(place in weights for place in renderer.places()):
            yield what, {place: weights[place] for place in renderer.places() if not math.isnan(weights[place])}


def _single_cells(patterns: Configurations, column: NDArray[np.float64]) -> dict[str, dict[str, float]]:
    """For patterns of one cell: what each kind of piece adds, beyond what the empty cell does."""
    if len(patterns.shapes[0].cells) > 1:
        return {}
    firsts = {patterns.grid.names[shape.cells[0]]: at for shape, at in zip(patterns.shapes, patterns.first_entries)}
    return {
        _OWNERS.get(letter, f"a piece {letter}"): {
            name: float(column[at + kind] - np.nan_to_num(column[at])) for name, at in firsts.items()
        }
        for kind, letter in enumerate(patterns.letters[1:], 1)
    }


def _mirrored(weights: dict[str, float], renderer: GridRenderer) -> dict[str, float]:
    """A cell that has no weight shares that of its mirror image."""
    names = renderer.grid.names
    images = {
        names[symmetry[cell]]: weights[name]
        for symmetry in renderer.grid.symmetries()
        for cell, name in enumerate(names)
        if name in weights
    }
    return images | weights


def _first_moves(model: Model) -> list[BoardWeights]:
    """Eval after each first move, if the first move may go on any cell."""
    renderer = renderer_of(model.game)
    start = model.game.position()
    if not (
        isinstance(renderer, GridRenderer) and model.game.is_duel and model.vector.any() and start.mover is not None
    ):
        return []
    ways = renderer.ways(start)
    if not all((place,) in ways for place in renderer.places()):
        return []
    afters = [start.after(ways[place,]) for place in renderer.places()]
    values = np.array([model.evaluate(after) * (1 if after.facts.turn == start.mover else -1) for after in afters])
    values -= values.mean()
    weights = dict(zip(renderer.places(), values.tolist()))
    return [
        BoardWeights("Eval after each first move", "above the average", renderer, weights, float(abs(values).max()))
    ]
