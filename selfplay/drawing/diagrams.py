"""The renderer for a game that declares several boards, in `Display.diagrams`."""

from collections.abc import Iterator, Mapping, Sequence

from markupsafe import Markup

from selfplay.drawing.grid import GridRenderer, last_cells, named_cells
from selfplay.drawing.renderer import DrawnRenderer, Marks, Path, Spot
from selfplay.drawing.svg import Box, joined, label, tag
from selfplay.rules.contract import Game
from selfplay.rules.display import Diagram
from selfplay.rules.position import Position
from selfplay.storage.errors import SelfplayError

_TITLE = 50  # the height that it takes


class DiagramsRenderer(DrawnRenderer):
    """A cell's spot is its plain name on the board where the viewer is to play. Elsewhere the title comes first."""

    def __init__(self, game: Game, seat: int | None = None) -> None:
        super().__init__(game, seat)
        assert game.display.diagrams is not None
        self._diagrams_of = game.display.diagrams
        self._boards = [GridRenderer(game, seat, one.grid) for one in self._diagrams_of(game.position().state)]
        if not self._boards:
            raise SelfplayError(f"the display of {game.name} must give at least one Diagram")
        self._lefts = [sum(board.width for board in self._boards[:index]) for index in range(len(self._boards))]
        self.width = sum(board.width for board in self._boards)
        self.height = _TITLE + max(board.height for board in self._boards)

    def _diagrams(self, position: Position) -> Sequence[Diagram]:
        diagrams = self._diagrams_of(position.state)
        if [(one.grid, len(one.cells)) for one in diagrams] != [(one.grid, one.grid.size) for one in self._boards]:
            raise SelfplayError(f"the diagrams of {self.game.name} must keep their grids, with a letter for each cell")
        return diagrams

    def _active(self, position: Position) -> Diagram | None:
        return next((diagram for diagram in self._diagrams(position) if diagram.is_active), None)

    def _spot_name(self, position: Position, diagram: Diagram, cell: str) -> str:
        return cell if diagram.is_active and position.facts.turn == self.seat else f"{diagram.title} {cell}"

    def path(self, position: Position, move: int) -> Path:
        text = position.move_text(move)
        diagram = self._active(position)
        if diagram and (cells := named_cells(text, diagram.grid)):
            return tuple(self._spot_name(position, diagram, cell) for cell in cells)
        return (text,)

    def ways(self, position: Position) -> dict[Path, int]:
        """A piece that is laid over empty cells may be begun from either end."""
        ways = super().ways(position)
        vacant = {name for name, spot in self.spots(position, ()).items() if spot.is_vacant}
        is_laying = len({len(path) for path in ways}) == 1 and all(vacant.issuperset(path) for path in ways)
        return {path[::-1]: move for path, move in ways.items() if is_laying} | ways

    def shortcuts(self, position: Position, picked: Path, ways: Mapping[Path, int]) -> dict[str, Path]:
        diagram = self._active(position)
        return last_cells(picked, ways, diagram.grid) if diagram and picked else {}

    def refusal(self, position: Position, path: Path) -> str:
        diagram = self._active(position)
        if diagram is None or path[-1] not in self.spots(position, ()):
            return ""
        if path[-1] not in diagram.grid.names:
            return f"this move is made on {diagram.title}"
        mark = diagram.cells[diagram.grid.cell(path[-1])]
        return f"{path[-1]} is marked already ({self._boards[0].piece_name(mark)})" if mark else ""

    def spots(self, position: Position, picked: Path) -> dict[str, Spot]:
        return dict(self._spots(position))

    def _spots(self, position: Position) -> Iterator[tuple[str, Spot]]:
        for diagram, board, left in zip(self._diagrams(position), self._boards, self._lefts):
            for cell, box in board.places().items():
                mark = diagram.cells[board.grid.cell(cell)]
                moved = Box(box.x + left, box.y + _TITLE, box.width, box.height)
                yield self._spot_name(position, diagram, cell), board.spot(f"{diagram.title} {cell}", moved, mark)

    def backdrop(self) -> Markup:
        return joined(_moved(board.backdrop(), left) for board, left in zip(self._boards, self._lefts))

    def scene(self, position: Position, marks: Marks) -> Markup:
        return joined(
            _moved(board.pieces(diagram.cells) + label(diagram.title, board.width / 2, -10, 40, "#57534a"), left)
            for diagram, board, left in zip(self._diagrams(position), self._boards, self._lefts)
        )

    def legend(self) -> Markup:
        return self._boards[0].legend()


def _moved(part: Markup, left: float) -> Markup:
    return tag("g", part, transform=f"translate({left:g} {_TITLE})")
