"""Renderers for games on a grid. GridRenderer draws a user's own board, and built-in games extend it."""

import functools
import re
from collections.abc import Sequence

from markupsafe import Markup

from selfplay.drawing.renderer import DrawnRenderer, Marks, Path, Spot
from selfplay.drawing.svg import Box, joined, label, tag
from selfplay.rules.contract import Game
from selfplay.rules.grid import Grid
from selfplay.rules.position import Position

CELL = 100
MARGIN = 40
INK = "#8a8578"
_DISCS = ("#d9483b", "#e9a820", "#2f7fd1", "#2e9e6b", "#9b5fc0", "#4b5563")
_CELL_NAME = re.compile(r"[a-z]\d+")


def stone(box: Box, is_black: bool, radius: float = 42) -> Markup:
    return box.circle(radius, "#22252a" if is_black else "#fbfaf6", stroke="#15171a", stroke_width=2)


class GridRenderer(DrawnRenderer):
    def __init__(self, game: Game, seat: int | None = None, grid: Grid | None = None) -> None:
        """A pattern may have a `grid` of its own, smaller than the game's."""
        super().__init__(game, seat)
        grid = grid or game.grid
        assert grid is not None
        self.grid = grid
        self.margin = MARGIN * max(grid.width, grid.height, 5) / 8
        self.width = grid.width * CELL + 2 * self.margin
        self.height = grid.height * CELL + 2 * self.margin

    @property
    def is_turned(self) -> bool:
        """Whether the board is turned round, so that the seat's own pieces are near."""
        return False

    @functools.cached_property
    def boxes(self) -> list[Box]:
        grid = self.grid
        boxes = []
        for cell in range(grid.size):
            row, column = divmod(grid.size - 1 - cell if self.is_turned else cell, grid.width)
            row = row if grid.top_down else grid.height - 1 - row
            boxes.append(Box(self.margin + CELL * column, self.margin + CELL * row, CELL, CELL))
        return boxes

    @property
    def area(self) -> Box:
        return Box(0, 0, self.width, self.height).inset(self.margin)

    def places(self) -> dict[str, Box]:
        return dict(zip(self.grid.names, self.boxes))

    def cells(self, position: Position, picked: Path) -> Sequence[str]:
        assert self.game.cells is not None
        return self.game.cells(position.state)

    def spots(self, position: Position, picked: Path) -> dict[str, Spot]:
        contents = zip(self.grid.names, self.boxes, self.cells(position, picked))
        return {name: Spot(box, is_vacant=not mark) for name, box, mark in contents}

    def path(self, position: Position, move: int) -> Path:
        """The cells that the move's text names, if it is nothing but cells: `c3`, `c3d4`, `c3-d4` or `c3xd4`."""
        text = position.move_text(move)
        names = tuple(_CELL_NAME.findall(text))
        is_cells = names and set(names) <= set(self.grid.names) and not _CELL_NAME.sub("", text).strip("-x:/, ")
        return names if is_cells else (text,)

    def backdrop(self) -> Markup:
        return self.surface() + self.coordinates()

    def surface(self) -> Markup:
        cells = (box.inset(4).rect("#f4f6fa", rx=12) for box in self.boxes)
        return self.area.inset(-4).rect("#c9d3e2", rx=16) + joined(cells)

    def coordinates(self) -> Markup:
        grid = self.grid
        size = 0.6 * self.margin
        middle = 0.45 * self.margin
        columns = zip(grid.letters, self.boxes[: grid.width])
        rows = enumerate(self.boxes[:: grid.width], 1)
        return joined(
            [label(letter, box.centre[0], self.height - middle, size, INK) for letter, box in columns]
            + [label(number, middle, box.centre[1], size, INK) for number, box in rows]
        )

    def scene(self, position: Position, marks: Marks) -> Markup:
        return self.pieces(self.cells(position, marks.picked))

    def pieces(self, cells: Sequence[str]) -> Markup:
        return joined(self.piece(mark, box) for mark, box in zip(cells, self.boxes) if mark)

    def piece(self, mark: str, box: Box) -> Markup:
        known = self.game.marks
        colour = _DISCS[(known.index(mark) if mark in known else ord(mark[0])) % len(_DISCS)]
        return box.circle(38, colour) + label(mark, *box.centre, 40, "#fff", font_weight=600)

    def pattern_mark(self, letter: str) -> str:
        """The piece that stands for a letter of a pattern, in which x is the mover's and o is the other's."""
        return letter

    def pattern(self, letters: Sequence[str], empty: str) -> Markup:
        """A pattern's pieces, with the cells that are no part of it veiled."""
        veils = [box.rect("#fff") for box, letter in zip(self.boxes, letters) if not letter]
        pieces = self.pieces([letter and ("" if letter == empty else self.pattern_mark(letter)) for letter in letters])
        return self.framed(self.surface(), tag("g", *veils, opacity=0.72, shape_rendering="crispEdges"), pieces)


class ChequeredRenderer(GridRenderer):
    light, dark = "#f0e2c6", "#b98d64"

    def is_dark(self, cell: int) -> bool:
        return sum(divmod(cell, self.grid.width)) % 2 == 0

    def surface(self) -> Markup:
        dark = (box for cell, box in enumerate(self.boxes) if self.is_dark(cell))
        outline = "".join(f"M{box.x:g} {box.y:g}h{CELL}v{CELL}h-{CELL}z" for box in dark)
        frame = self.area.inset(-4).rect("#6f5138", rx=6)
        return frame + self.area.rect(self.light) + tag("path", d=outline, fill=self.dark)


class StonesRenderer(GridRenderer):
    """X is black, and O is white."""

    def piece(self, mark: str, box: Box) -> Markup:
        return stone(box, mark == "X") if mark in ("X", "O") else super().piece(mark, box)

    def pattern_mark(self, letter: str) -> str:
        return letter.upper()


def ruling(area: Box, colour: str, thickness: float, edges: bool = True) -> Markup:
    """Lines a cell apart, across and down."""
    skip = 0 if edges else 1
    across = (f"M{area.x:g} {area.y + CELL * n:g}h{area.width:g}" for n in _lines(area.height, skip))
    down = (f"M{area.x + CELL * n:g} {area.y:g}v{area.height:g}" for n in _lines(area.width, skip))
    return tag("path", d="".join([*across, *down]), stroke=colour, stroke_width=thickness, stroke_linecap="round")


def _lines(length: float, skip: int) -> range:
    return range(skip, round(length / CELL) + 1 - skip)
