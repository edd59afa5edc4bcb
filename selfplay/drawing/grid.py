"""Renderers for games on a grid. GridRenderer draws a user's own board, and built-in games extend it."""

import functools
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from markupsafe import Markup

from selfplay.drawing.removal import without_piece
from selfplay.drawing.renderer import DrawnRenderer, Marks, Path, Spot, movable
from selfplay.drawing.svg import NOTHING, Box, drawing, joined, label, tag
from selfplay.rules.contract import Game
from selfplay.rules.grid import Grid
from selfplay.rules.position import Position
from selfplay.storage.errors import SelfplayError

CELL = 100
MARGIN = 40
_HEXAGON_ROW = CELL * math.sqrt(3) / 2
INK = "#8a8578"
_DISCS = ("#d9483b", "#e9a820", "#2f7fd1", "#2e9e6b", "#9b5fc0", "#4b5563")
_FRAME = "#c9d3e2"
_WINNING = "#1d1f24"
_CELL_NAME = re.compile(r"[a-z]\d+")


def stone(box: Box, is_black: bool, radius: float = 42) -> Markup:
    return box.circle(radius, "#22252a" if is_black else "#fbfaf6", stroke="#15171a", stroke_width=2)


def named_cells(text: str, grid: Grid) -> Path:
    """The cells that a move's text names, if it is nothing but cells: `c3`, `c3d4`, `c3-d4` or `c3xd4`."""
    names = tuple(_CELL_NAME.findall(text))
    return names if set(names) <= set(grid.names) and not _CELL_NAME.sub("", text).strip("-x:/, ") else ()


def last_cells(picked: Path, ways: Iterable[Path], grid: Grid) -> dict[str, Path]:
    """Shortcuts: a long path's last cell stands for the rest of it, if no other path ends there."""
    rests = [path[len(picked) :] for path in ways if path[: len(picked)] == picked]
    ends = [rest[-1] for rest in rests]
    return {end: rest for end, rest in zip(ends, rests) if ends.count(end) == 1 and end in {*grid.names} - {*picked}}


class GridRenderer(DrawnRenderer):
    def __init__(self, game: Game, seat: int | None = None, grid: Grid | None = None) -> None:
        """A pattern may have a `grid` of its own, smaller than the game's."""
        super().__init__(game, seat)
        grid = grid or game.grid
        assert grid is not None
        self.grid = grid
        self.margin = MARGIN * max(grid.width, grid.height, 8 if game.display.diagrams else 5) / 8
        self._row_height = _HEXAGON_ROW if grid.hexagonal else CELL
        self._slant = CELL / 2 * grid.hexagonal  # how much further right each row lies than the one before
        slack = (grid.height - 1 - 2 * grid.cut_corners) * self._slant
        self.width = grid.width * CELL + slack + 2 * self.margin
        self.height = grid.height * self._row_height + 2 * self.margin + self._slant

    @property
    def is_turned(self) -> bool:
        """Whether the board is turned round, so that the seat's own pieces are near."""
        return False

    @functools.cached_property
    def boxes(self) -> list[Box]:
        cells = range(self.grid.size)
        return [self._box_at(*divmod(cell, self.grid.width)) for cell in (cells[::-1] if self.is_turned else cells)]

    def _box_at(self, row: float, column: float) -> Box:
        grid = self.grid
        x = CELL * column + self._slant * (row - grid.cut_corners)
        y = self._row_height * (row if grid.top_down else grid.height - 1 - row) + self._slant / 2
        return Box(self.margin + x, self.margin + y, CELL, self._row_height)

    def tile(self, box: Box, fill: str, growth: float) -> Markup:
        """A cell's own shape, with its edges moved out by `growth`."""
        if not self.grid.hexagonal:
            return box.inset(-growth).rect(fill, rx=3 * abs(growth))
        x, y = box.centre
        radius = (CELL / 2 + growth) / math.cos(math.pi / 6)
        angles = (math.pi * corner / 3 for corner in range(6))
        corners = (f"{x + radius * math.sin(angle):.1f},{y + radius * math.cos(angle):.1f}" for angle in angles)
        return tag("polygon", points=" ".join(corners), fill=fill)

    @property
    def area(self) -> Box:
        return Box(0, 0, self.width, self.height).inset(self.margin)

    def places(self) -> dict[str, Box]:
        return {self.grid.names[cell]: self.boxes[cell] for cell in self.grid.playable}

    def cells(self, position: Position, picked: Path) -> Sequence[str]:
        assert self.game.cells is not None
        return self.game.cells(position.state)

    def spots(self, position: Position, picked: Path) -> dict[str, Spot]:
        names = self.grid.names
        marks = self.cells(position, picked)
        return {names[cell]: self.spot(names[cell], self.boxes[cell], marks[cell]) for cell in self.grid.playable}

    def spot(self, name: str, box: Box, mark: str) -> Spot:
        return Spot(box, is_vacant=not mark, label=f"{name}, {self.piece_name(mark) if mark else 'empty'}")

    def piece_name(self, mark: str) -> str:
        return self.game.display.legend.get(mark, mark)

    def path(self, position: Position, move: int) -> Path:
        """The cells that the move's text names or, failing that, the ones that it changes."""
        text = position.move_text(move)
        return named_cells(text, self.grid) or self._changed_cells(position, move) or (text,)

    def _changed_cells(self, position: Position, move: int) -> Path:
        """The cell that the move fills or, if it moves one piece, the cells that it leaves and reaches."""
        if self.game.observe:  # What a move changes may be a secret.
            return ()
        changes = list(zip(self.grid.names, self.cells(position, ()), self.cells(position.after(move), ())))
        filled = [(name, new) for name, old, new in changes if new and not old]
        reached = filled or [(name, new) for name, old, new in changes if new and new != old]
        if len(reached) != 1:
            return ()
        target, mark = reached[0]
        left = [name for name, old, new in changes if old == mark and not new]
        return (*left, target) if len(left) <= 1 else ()

    def shortcuts(self, position: Position, picked: Path, ways: Mapping[Path, int]) -> dict[str, Path]:
        if picked:
            return last_cells(picked, ways, self.grid)
        targets = self._column_targets(ways) if self._is_played_in_columns else {}
        columns = {name: cell % self.grid.width for cell, name in enumerate(self.grid.names)}
        return {name: targets[column] for name, column in columns.items() if column in targets}

    def _column_targets(self, ways: Iterable[Path]) -> dict[int, Path]:
        """The one move of each column; nothing if a column has several, or if a move is more than one cell."""
        paths = [path for path in ways if path[0] in self.grid.names]
        targets = {self.grid.cell(path[0]) % self.grid.width: path for path in paths}
        return targets if len(targets) == len(paths) and all(len(path) == 1 for path in paths) else {}

    @functools.cached_property
    def _is_played_in_columns(self) -> bool:
        """Whether pieces are dropped into columns: each has exactly one move, both at the start and after it."""
        start = self.game.position()
        opening = [start, *(start.after(move) for move in start.move_codes[:1])]
        return all(len(self._column_targets(self.ways(one))) == self.grid.width for one in opening)

    def refusal(self, position: Position, path: Path) -> str:
        if len(path) != 1 or path[0] not in self.grid.names:
            return ""
        is_taken = bool(self.cells(position, ())[self.grid.cell(path[0])])
        if any(len(way) > 1 for way in self.ways(position)):
            return f"the piece on {path[0]} has no move now" if is_taken else f"there is no piece on {path[0]}"
        return "that column is full" if self._is_played_in_columns else f"{path[0]} is taken" * is_taken

    def without(self, position: Position, place: str) -> Position | None:
        return without_piece(position, self.grid.cell(place))

    def winning_cells(self, position: Position) -> list[str]:
        """The pieces that make the win, such as a line: those left when all that it can do without are gone."""
        result = position.result
        if result is None or len(set(result)) == 1:
            return []
        for place in self.grid.names:
            fewer = self.without(position, place)
            with suppress(SelfplayError):  # A user's rules need not bear a position that play cannot reach.
                if fewer and fewer.result == result:
                    position = fewer
        left = {name: mark for name, mark in zip(self.grid.names, self.cells(position, ())) if mark}
        return list(left) if len(set(left.values())) == 1 else []

    def summary(self, position: Position) -> str:
        cells = self.winning_cells(position)
        return f"Won with {', '.join(cells)}." if cells else ""

    def legend(self) -> Markup:
        cell = Box(0, 0, CELL, CELL)
        entries = self.game.display.legend.items()
        keys = [tag("span", drawing(CELL, CELL, self.piece(mark, cell)), meaning) for mark, meaning in entries]
        return tag("p", *keys, class_="legend") if keys else NOTHING

    def backdrop(self) -> Markup:
        return self.surface() + self.coordinates()

    def surface(self) -> Markup:
        boxes = self.places().values()
        frame = joined(self.tile(box, _FRAME, 5) for box in boxes) if self.grid.hexagonal else NOTHING
        cells = (self.tile(box, "#f4f6fa", -4) for box in boxes)
        return (frame or self.area.inset(-4).rect(_FRAME, rx=16)) + joined(cells)

    def coordinates(self) -> Markup:
        grid = self.grid
        size = 0.6 * self.margin
        middle = 0.45 * self.margin
        if grid.hexagonal:  # Each name stands where its row or its slanting column would go on.
            firsts = [max(grid.cut_corners - line, 0) for line in range(max(grid.width, grid.height))]
            names = [(grid.letters[x], self._box_at(firsts[x] - 0.9, x)) for x in range(grid.width)]
            names += [(str(y + 1), self._box_at(y, firsts[y] - 0.5 - middle / CELL - 0.05)) for y in range(grid.height)]
            return joined(label(name, *box.centre, size, INK) for name, box in names)
        columns = zip(grid.letters, self.boxes[: grid.width])
        rows = enumerate(self.boxes[:: grid.width], 1)
        return joined(
            [label(letter, box.centre[0], self.height - middle, size, INK) for letter, box in columns]
            + [label(number, middle, box.centre[1], size, INK) for number, box in rows]
        )

    def scene(self, position: Position, marks: Marks) -> Markup:
        winning = [self.boxes[self.grid.cell(name)] for name in self.winning_cells(position)]
        rings = (box.circle(45, "none", stroke=_WINNING, stroke_width=7, class_="winning") for box in winning)
        return self.pieces(self.cells(position, marks.picked), marks) + joined(rings)

    def pieces(self, cells: Sequence[str], marks: Marks | None = None) -> Markup:
        contents = zip(self.grid.names, self.boxes, cells)
        return joined(movable(self.piece(mark, box), name, marks or Marks()) for name, box, mark in contents if mark)

    def piece(self, mark: str, box: Box) -> Markup:
        known = self.game.marks or list(self.game.display.legend)
        colour = _DISCS[(known.index(mark) if mark in known else ord(mark[0])) % len(_DISCS)]
        return box.circle(38, colour) + label(mark, *box.centre, 40, "#fff", font_weight=600)

    def pattern_mark(self, letter: str) -> str:
        """The piece that stands for a letter of a pattern, in which x is the mover's and o is the other's."""
        return letter

    def pattern(self, letters: Sequence[str], empty: str) -> Markup:
        """A pattern's pieces, with the cells that are no part of it veiled."""
        veils = [self.tile(box, "#fff", 0) for box, letter in zip(self.boxes, letters) if not letter]
        pieces = self.pieces([letter and ("" if letter == empty else self.pattern_mark(letter)) for letter in letters])
        return self.framed(self.surface(), tag("g", *veils, opacity=0.72, shape_rendering="crispEdges"), pieces)


class ChequeredRenderer(GridRenderer):
    light, dark = "#f0e2c6", "#b98d64"

    def is_dark(self, cell: int) -> bool:
        return sum(divmod(cell, self.grid.width)) % 2 == 0

    def winning_cells(self, position: Position) -> list[str]:
        return []

    def surface(self) -> Markup:
        dark = (box for cell, box in enumerate(self.boxes) if self.is_dark(cell))
        outline = "".join(f"M{box.x:g} {box.y:g}h{CELL}v{CELL}h-{CELL}z" for box in dark)
        frame = self.area.inset(-4).rect("#6f5138", rx=6)
        return frame + self.area.rect(self.light) + tag("path", d=outline, fill=self.dark)


class StonesRenderer(GridRenderer):
    """X is black, and O is white."""

    def piece_name(self, mark: str) -> str:
        return "black" if mark == "X" else "white"

    def winning_cells(self, position: Position) -> list[str]:
        return []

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
