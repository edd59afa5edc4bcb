"""A model's weights arranged for a page: on boards, as patterns, and in tables."""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup
from numpy.typing import NDArray

from selfplay.drawing.grid import GridRenderer
from selfplay.drawing.pages import signed
from selfplay.drawing.renderers import renderer_of
from selfplay.drawing.svg import label
from selfplay.evaluation.layout import Placed
from selfplay.evaluation.model import Model
from selfplay.reports.board_weights import BLANK, BoardWeights, board_weights, shade, term_boards

_MOST_BOARDS = 48
_MOST_PATTERNS = 12
_MOST_IN_A_TABLE = 600
_MOST_ACROSS = 32
_LARGEST = 12
_ROOM_IN_A_CELL = 140  # a font's size times the letters that fit


@dataclass(frozen=True)
class Tile:
    """A small board with a caption."""

    picture: Markup
    title: str
    detail: str


@dataclass(frozen=True)
class WeightTable:
    title: str
    columns: Sequence[str]
    rows: list[tuple[str, list[float]]]

    @functools.cached_property
    def reach(self) -> float:
        return max(abs(weight) for _, weights in self.rows for weight in weights)

    def shade(self, weight: float) -> tuple[str, str]:
        return shade(weight, self.reach)


def heat_maps(model: Model, is_seen: NDArray[np.bool_] | None = None) -> list[Tile]:
    return [Tile(_heat_map(board), board.term, board.detail) for board in board_weights(model, is_seen)[:_MOST_BOARDS]]


def _heat_map(board: BoardWeights) -> Markup:
    renderer = board.renderer
    parts = []
    numbers = {name: _short(weight, board.reach) for name, weight in board.weights.items()}
    size = min(renderer.width / 18, _ROOM_IN_A_CELL / max(map(len, numbers.values()), default=1))
    places = renderer.places()
    for name, weight in board.weights.items():
        box = places[name]
        fill, ink = shade(weight, board.reach)
        if isinstance(renderer, GridRenderer):
            parts.append(renderer.tile(box, fill, -1.5) + label(numbers[name], *box.centre, size, ink))
        else:
            parts.append(box.inset(1.5).rect(fill, rx=5))
            upright = "rotate(-90 {:g} {:g})".format(*box.centre)
            parts.append(label(numbers[name], *box.centre, 40, ink, transform=upright))
    if isinstance(renderer, GridRenderer):
        blanks = [renderer.tile(box, BLANK, -1.5) for name, box in places.items() if name not in board.weights]
        return renderer.framed(*blanks, renderer.coordinates(), *parts)
    return renderer.framed(renderer.backdrop(), *parts)


def _short(weight: float, reach: float) -> str:
    """About two figures, which is what a cell has room for."""
    return signed(weight, reach).replace("0.", ".") if reach < 1 else signed(weight, 10 * reach)


def strongest_patterns(model: Model) -> list[Tile]:
    """The best and the worst, with each term given its turn before any has a second."""
    terms = [placed for placed in model.layout.terms.values() if _is_shapes(placed)]
    chosen = []
    for sign in (1, -1):
        ranked = [
            (rank, -abs(weight), tile)
            for placed in terms
            for rank, (weight, tile) in enumerate(_extremes(model, placed, sign))
        ]
        best = sorted(ranked, key=lambda one: one[:2])[: _MOST_PATTERNS // 2]
        chosen += [tile for _, _, tile in sorted(best, key=lambda one: one[1])]
    return chosen


def _is_shapes(placed: Placed) -> bool:
    patterns = placed.term.axes[-1].patterns if placed.term.axes else None
    return patterns is not None and len(patterns.shapes[0].cells) > 1


def _extremes(model: Model, placed: Placed, sign: int) -> list[tuple[float, Tile]]:
    """A term's entries that are farthest in one direction, each at the phase when it is farthest."""
    table = sign * placed.of(model.vector)
    peaks = table.max(axis=1)
    entries = [int(entry) for entry in np.argsort(-peaks, kind="stable")[: _MOST_PATTERNS // 2] if peaks[entry] > 0]
    return [(peaks[entry], _pattern(model, placed, entry, int(table[entry].argmax()))) for entry in entries]


def _pattern(model: Model, placed: Placed, entry: int, phase: int) -> Tile:
    *seats, last = placed.term.axes
    assert last.patterns is not None
    seat, index = divmod(entry, len(last.patterns))
    usual = renderer_of(model.game)
    renderer = (type(usual) if isinstance(usual, GridRenderer) else GridRenderer)(model.game, grid=last.patterns.grid)
    weight = float(placed.of(model.vector)[entry, phase])
    details = [placed.name, *(f"{axis.labels[seat]} to move" for axis in seats[:1])]
    details += [model.layout.phases[phase]] * (placed.phases > 1)
    picture = renderer.pattern(last.patterns.board(index), empty=last.patterns.letters[0])
    return Tile(picture, signed(weight, abs(weight)), ", ".join(details))


def weight_tables(model: Model) -> dict[str, list[WeightTable]]:
    """By feature group, the terms that are drawn neither on a board nor as patterns."""
    tables = {}
    for group in model.layout.groups:
        terms = [model.layout.terms[f"{group.name}.{name}"] for name in group.terms]
        counts = [placed for placed in terms if not placed.term.axes]
        others = [one for one in terms if one.term.axes and not _is_shapes(one) and not term_boards(model, one)]
        found = [_listed(model, "", [(placed, 0) for placed in counts])] if counts else []
        tables[group.name] = found + [_table_of(model, placed) for placed in others]
    return {name: found for name, found in tables.items() if found}


def _listed(model: Model, title: str, entries: list[tuple[Placed, int]]) -> WeightTable:
    """A row for each entry, and a column for each phase."""
    phases = max(placed.phases for placed, _ in entries)
    rows = [(one.entry_name(at), np.resize(one.of(model.vector)[at], phases).tolist()) for one, at in entries]
    return WeightTable(title, model.layout.phases if phases > 1 else ["weight"], rows)


def _table_of(model: Model, placed: Placed) -> WeightTable:
    """A column for each entry of the last axis. Of a huge table, only the largest weights."""
    *leading, last = placed.term.axes
    weights = placed.of(model.vector)
    if weights.size > _MOST_IN_A_TABLE or len(last.labels) > _MOST_ACROSS:
        largest = np.argsort(-abs(weights).max(axis=1), kind="stable")[:_LARGEST].tolist()
        title = f"{placed.name}: the largest of {placed.term.size:,} entries"
        return _listed(model, title, [(placed, entry) for entry in largest])
    phases = model.layout.phases if placed.phases > 1 else [""]
    names = [", ".join(filter(None, words)) for words in itertools.product(phases, *(one.labels for one in leading))]
    return WeightTable(placed.name, list(last.labels), list(zip(names, weights.T.reshape(len(names), -1).tolist())))
