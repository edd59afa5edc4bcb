"""The geometry of a board of squares or hexagons."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

from selfplay.storage.errors import SelfplayError, quoted, unknown
from selfplay.storage.limits import whole_number

SYMMETRIES = ("none", "mirror", "half-turn", "square")
_MOST_ROWS = 99
_DIRECTIONS = ((1, 0), (0, 1), (1, 1), (1, -1))
_HEXAGONAL_DIRECTIONS = ((1, 0), (0, 1), (1, -1))


@dataclass(frozen=True)
class Grid:
    """Cells are numbered from 0 along each row: a1, b1, ..., then a2."""

    width: int  # in cells, up to 26
    height: int  # in cells, up to 99
    # What leaves the game unchanged: "none", "mirror" (left to right), "half-turn", or "square" (all eight).
    symmetry: str = "none"
    top_down: bool = False  # whether row 1 is drawn at the top
    letters: str = "abcdefghijklmnopqrstuvwxyz"  # of the columns
    # A rhombus of hexagons, as in Hex. Each row lies half a cell to the right of the last, so b1 touches a2 and b2.
    hexagonal: bool = False
    cut_corners: int = 0  # diagonals left off a hexagonal grid at a1 and at the far corner; see `hexagon`
    from_to: bool = False  # whether a move is `origin * size + target`, written like a2a3, instead of a cell

    def __post_init__(self) -> None:
        whole_number("a grid's width", self.width, 1, len(self.letters))
        whole_number("a grid's height", self.height, 1, _MOST_ROWS)
        if self.symmetry not in SYMMETRIES:
            raise SelfplayError(unknown("symmetry", str(self.symmetry), SYMMETRIES))
        if self.symmetry == "square" and self.width != self.height:
            raise SelfplayError(f'a grid of {self.width} by {self.height} cannot have the symmetry "square"')
        if self.hexagonal and self.symmetry in ("mirror", "square"):
            raise SelfplayError('the symmetry of a hexagonal grid can be only "none" or "half-turn"')
        whole_number("cut_corners", self.cut_corners, 0, min(self.width, self.height) - 1 if self.hexagonal else 0)

    @classmethod
    def hexagon(cls, side: int, symmetry: str = "none", from_to: bool = False) -> "Grid":
        """A hexagon of hexagons, with so many to a side. It is cut from a rhombus, whose other cells stay empty."""
        across = 2 * whole_number("the side of a hexagon", side, 1, 13) - 1
        return cls(across, across, symmetry, hexagonal=True, cut_corners=side - 1, from_to=from_to)

    @property
    def size(self) -> int:
        """The number of cells, and so the length of a state's `cells`."""
        return self.width * self.height

    @functools.cached_property
    def playable(self) -> tuple[int, ...]:
        """Every cell, but for those of cut corners."""
        return tuple(cell for cell in range(self.size) if self._has(cell % self.width, cell // self.width))

    def _has(self, x: int, y: int) -> bool:
        farthest = self.width + self.height - 2 - self.cut_corners
        return 0 <= x < self.width and 0 <= y < self.height and self.cut_corners <= x + y <= farthest

    def neighbours(self, diagonals: bool = False) -> list[list[int]]:
        """For each cell, those that share an edge with it and, with `diagonals`, the squares that share a corner."""
        directions = _HEXAGONAL_DIRECTIONS if self.hexagonal else _DIRECTIONS if diagonals else _DIRECTIONS[:2]
        found: list[list[int]] = [[] for _ in range(self.size)]
        for direction in directions:
            for one, other in self._everywhere([(0, 0), direction]):
                found[one].append(other)
                found[other].append(one)
        return [sorted(cells) for cells in found]

    def move_cells(self, move: int) -> tuple[int, ...]:
        """A move's cell, or its origin and target; nothing for a larger number, such as a pass."""
        if not 0 <= move < self.size ** (2 if self.from_to else 1):
            return ()
        return divmod(move, self.size) if self.from_to else (move,)

    @functools.cached_property
    def names(self) -> tuple[str, ...]:
        """Of each cell, such as "a1"."""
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
        """Every straight run of this many cells: in four directions on squares, and three on hexagons."""
        whole_number("the length of a line", length, 2, _MOST_ROWS)
        directions = _HEXAGONAL_DIRECTIONS if self.hexagonal else _DIRECTIONS
        shapes = ([(dx * step, dy * step) for step in range(length)] for dx, dy in directions)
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
            if all(self._has(x + dx, y + dy) for dx, dy in offsets)
        ]

    def symmetries(self) -> list[tuple[int, ...]]:
        """Where each cell goes under each symmetry, the identity first."""
        right = self.width - 1
        top = self.height - 1
        points = [(cell % self.width, cell // self.width) for cell in range(self.size)]
        images = [points]
        if self.symmetry == "half-turn":
            images.append([(right - x, top - y) for x, y in points])
        elif self.symmetry != "none":
            images.append([(right - x, y) for x, y in points])
        if self.symmetry == "square":
            images += [[(x, top - y) for x, y in image] for image in images]
            images += [[(y, x) for x, y in image] for image in images]
        return [tuple(y * self.width + x for x, y in image) for image in images]

    def draw(self, cells: Sequence[str]) -> str:
        """A diagram with the rows and columns named."""
        rows = range(self.height) if self.top_down else reversed(range(self.height))
        lines = []
        for row in rows:
            marks = [cells[row * self.width + x] or "." if self._has(x, row) else " " for x in range(self.width)]
            lines.append(f"{' ' * row * self.hexagonal}{row + 1:>2} {' '.join(marks)}".rstrip())
        letters = " ".join(self.letters[: self.width])
        if not self.hexagonal:
            return "\n".join([*lines, f"   {letters}"])
        # Each letter stands where its slanting column would go on, beyond row 1.
        return "\n".join([f"  {letters}", *lines] if self.top_down else [*lines, f"  {letters}"])
