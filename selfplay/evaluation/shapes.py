"""Shapes on a board, and the numbering of all that their cells can hold.

A *shape* is a list of cells. The board's symmetries give it several *placements*, which share its weights. What a
placement holds is a *code*: its cells' contents as the digits of a number, the first cell highest. Codes that a
symmetry of the shape turns into each other are one *entry*.
"""

import bisect
import functools
import itertools
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from selfplay.rules.grid import Grid

Cells = tuple[int, ...]


class Shape:
    def __init__(self, cells: Cells, symmetries: list[Cells], kinds: int) -> None:
        self.cells = cells
        images = [tuple(symmetry[cell] for cell in cells) for symmetry in symmetries]
        by_cells: dict[frozenset[int], Cells] = {}
        for image in images:
            by_cells.setdefault(frozenset(image), image)
        self.placements = list(by_cells.values())
        orders = frozenset(tuple(map(cells.index, image)) for image in images if set(image) == set(cells))
        self.code_by_entry, self.entry_by_code = _numbering(orders, kinds, len(cells))


@functools.cache
def _numbering(orders: frozenset[Cells], kinds: int, length: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """An entry is known by the least of the codes that reordering its cells can give."""
    codes = np.arange(kinds**length).reshape((kinds,) * length)
    least = np.minimum.reduce([codes.transpose(order).ravel() for order in orders])
    is_least = least == codes.ravel()
    return np.flatnonzero(is_least), (np.cumsum(is_least) - 1)[least]


def distinct_shapes(grid: Grid, given: Iterable[Cells], kinds: int) -> list[Shape]:
    """Leaves out any that is a placement of an earlier one."""
    symmetries = grid.symmetries()
    shapes = []
    covered: set[frozenset[int]] = set()
    for cells in given:
        if frozenset(cells) not in covered:
            shapes.append(Shape(cells, symmetries, kinds))
            covered.update(map(frozenset, shapes[-1].placements))
    return shapes


class Configurations(Sequence[str]):
    """The labels of a term's entries, shape after shape, worked out on demand.

    A label has a letter for each cell, as in `xxo-`. If the term has several shapes it names the cells too:
    `a1 b1 c1 d1=xxo-`.
    """

    def __init__(self, grid: Grid, shapes: list[Shape], letters: str) -> None:
        self.grid = grid
        self.shapes = shapes
        self.letters = letters
        self.first_entries = [0, *itertools.accumulate(len(shape.code_by_entry) for shape in shapes)]

    def __len__(self) -> int:
        return self.first_entries[-1]

    def __getitem__(self, entry: Any) -> Any:
        shape, contents = self._contents(entry)
        return self._prefix(shape) + contents

    def is_like(self, other: "Configurations") -> bool:
        """Whether the two have the same labels, in the same order."""
        cells = [[shape.cells for shape in one.shapes] for one in (self, other)]
        return (self.grid, self.letters, cells[0]) == (other.grid, other.letters, cells[1])

    def board(self, entry: int) -> list[str]:
        """For each cell of the grid, the letter of what the entry has there, or "" if the cell is no part of it."""
        shape, contents = self._contents(entry)
        held = dict(zip(shape.cells, contents))
        return [held.get(cell, "") for cell in range(self.grid.size)]

    def index(self, value: Any, start: int = 0, stop: int | None = None) -> int:
        """The entry that a label, or its mirror image, stands for."""
        cells, equals, contents = value.rpartition("=")
        at = self._prefixes.index(cells + equals)
        shape = self.shapes[at]
        digits = [self.letters.index(letter) for letter in contents]
        code = np.ravel_multi_index(digits, (len(self.letters),) * len(shape.cells))
        return self.first_entries[at] + int(shape.entry_by_code[code])

    def _contents(self, entry: int) -> tuple[Shape, str]:
        entry = range(len(self))[entry]
        at = bisect.bisect_right(self.first_entries, entry) - 1
        shape = self.shapes[at]
        kinds = len(self.letters)
        code = int(shape.code_by_entry[entry - self.first_entries[at]])
        places = reversed(range(len(shape.cells)))
        return shape, "".join(self.letters[code // kinds**place % kinds] for place in places)

    def _prefix(self, shape: Shape) -> str:
        return " ".join(self.grid.names[cell] for cell in shape.cells) + "=" if len(self.shapes) > 1 else ""

    @functools.cached_property
    def _prefixes(self) -> list[str]:
        return [self._prefix(shape) for shape in self.shapes]
