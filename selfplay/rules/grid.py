"""The geometry of a rectangular board."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

from selfplay.storage.errors import SelfplayError, quoted, unknown
from selfplay.storage.limits import whole_number

SYMMETRIES = ("none", "mirror", "square")
_MOST_ROWS = 99
_DIRECTIONS = ((1, 0), (0, 1), (1, 1), (1, -1))


@dataclass(frozen=True)
class Grid:
    """Cells are numbered from 0 along each row: a1, b1, ..., then a2."""

    width: int
    height: int
    symmetry: str = "none"  # what leaves the game unchanged: "mirror" is left to right, "square" is all eight
    top_down: bool = False  # whether row 1 is drawn at the top
    letters: str = "abcdefghijklmnopqrstuvwxyz"

    def __post_init__(self) -> None:
        whole_number("a grid's width", self.width, 1, len(self.letters))
        whole_number("a grid's height", self.height, 1, _MOST_ROWS)
        if self.symmetry not in SYMMETRIES:
            raise SelfplayError(unknown("symmetry", str(self.symmetry), SYMMETRIES))
        if self.symmetry == "square" and self.width != self.height:
            raise SelfplayError(f'a grid of {self.width} by {self.height} cannot have the symmetry "square"')

    @property
    def size(self) -> int:
        return self.width * self.height

    @functools.cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(f"{self.letters[cell % self.width]}{cell // self.width + 1}" for cell in range(self.size))

    def cell(self, name: str | int) -> int:
        """The number of a cell that is given by its name or its number."""
        if not isinstance(name, str):
            return whole_number("a cell", name, 0, self.size - 1)
        names = self.names
        if name.lower() not in names:
            raise SelfplayError(f"there is no cell {quoted(name)}; they go from {names[0]} to {names[-1]}")
        return names.index(name.lower())

    def lines(self, length: int) -> list[list[int]]:
        """Every straight run of this many cells: across, up and on both diagonals."""
        whole_number("the length of a line", length, 2, _MOST_ROWS)
        shapes = ([(dx * step, dy * step) for step in range(length)] for dx, dy in _DIRECTIONS)
        return [cells for shape in shapes for cells in self._everywhere(shape)]

    def blocks(self, width: int, height: int) -> list[list[int]]:
        """Every rectangle of this size."""
        columns = range(whole_number("the width of a block", width, 1, _MOST_ROWS))
        rows = range(whole_number("the height of a block", height, 1, _MOST_ROWS))
        return self._everywhere([(x, y) for y in rows for x in columns])

    def _everywhere(self, offsets: list[tuple[int, int]]) -> list[list[int]]:
        return [
            [(y + dy) * self.width + x + dx for dx, dy in offsets]
            for y in range(self.height)
            for x in range(self.width)
            if all(0 <= x + dx < self.width and 0 <= y + dy < self.height for dx, dy in offsets)
        ]

    def symmetries(self) -> list[tuple[int, ...]]:
        """Where each cell goes under each symmetry, the identity first."""
        right, top = self.width - 1, self.height - 1
        points = [(cell % self.width, cell // self.width) for cell in range(self.size)]
        images = [points]
        if self.symmetry != "none":
            images.append([(right - x, y) for x, y in points])
        if self.symmetry == "square":
            images += [[(x, top - y) for x, y in image] for image in images]
            images += [[(y, x) for x, y in image] for image in images]
        return [tuple(y * self.width + x for x, y in image) for image in images]

    def draw(self, cells: Sequence[str]) -> str:
        """A diagram with the rows and columns named."""
        rows = range(self.height) if self.top_down else reversed(range(self.height))
        lines = [
            f"{row + 1:>2} " + " ".join(cell or "." for cell in cells[row * self.width : (row + 1) * self.width])
            for row in rows
        ]
        return "\n".join([*lines, "   " + " ".join(self.letters[: self.width])])
