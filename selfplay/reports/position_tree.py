"""Draws the searched tree of a real position, with a board at each node.

Lengths are in inches. Each node is a card of its own, and edges run only in the gaps between rows of cards, so that
nothing is printed over anything else.
"""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle

from selfplay.reports.figures import colour, literal
from selfplay.rules.grid import Grid
from selfplay.search.trees.trace import Trace
from selfplay.search.trees.tree import Node

_MOST_COLUMNS = 48
_MOST_CELLS = 100
_LINE = 0.19  # of text
_LETTER = 0.085
_GAP_ACROSS = 0.1
_GAP_DOWN = 0.4
_MARGIN = 0.45
_LEAST_WIDTH = 8.0
_INK = "#22252a"
_FAINT = "#a8a8a8"
_CHANGED = "#fbe9a7"
_CHOSEN = colour(2)
_CUT = colour(1)


def position_figure(trace: Trace, title: str) -> Figure | None:
    """None if the game has no board of cells, or there would be too many boards to read."""
    grid = trace.tree.grid
    if (
        grid is None
        or grid.size > _MOST_CELLS
        or sum(not _children(trace, one) for one in _shown(trace)) > _MOST_COLUMNS
    ):
        return None
    return _Cards(trace, grid).figure(title)


def _children(trace: Trace, node: Node) -> list[Node]:
    """A pruned move is shown, but nothing below it."""
    return node.children if node in trace.visits else []


def _shown(trace: Trace) -> list[Node]:
    return [trace.tree.root, *(child for node in trace.visits for child in node.children)]


class _Cards:
    def __init__(self, trace: Trace, grid: Grid) -> None:
        self.trace = trace
        self.tree = trace.tree
        self.grid = grid
        self.cell = max(0.6 / max(grid.width, grid.height), 0.125)
        self.slant = grid.hexagonal / 2  # how far each row lies to the right of the last, in cells
        self.board_width = self.cell * (grid.width + self.slant * (grid.height - 1))
        self.board_height = self.cell * grid.height
        nodes = _shown(trace)
        letters = max(len(text) for node in nodes for text in (self._move(node), *self._notes(node)))
        self.column = max(self.board_width, _LETTER * letters) + _GAP_ACROSS
        self.row = self.board_height + _LINE * (1 + max(len(self._notes(node)) for node in nodes)) + _GAP_DOWN
        self.places: dict[Node, tuple[float, float]] = {}  # the middle of each card's top edge
        self.columns = 0
        self._place(self.tree.root, 0)

    def _place(self, node: Node, level: int) -> float:
        below = [self._place(child, level + 1) for child in _children(self.trace, node)]
        x = (below[0] + below[-1]) / 2 if below else (self.columns + 0.5) * self.column
        self.columns += not below
        self.places[node] = x, level * self.row
        return x

    def _move(self, node: Node) -> str:
        return node.move + f" ({node.probability:.2g})" * (node.probability != 1)

    def _notes(self, node: Node) -> list[str]:
        """Under the board: the value, then α and β as they were on arrival."""
        visit = self.trace.visits.get(node)
        if visit is None:
            return ["pruned"]
        window = visit.window if visit.window and not node.is_leaf else ()
        lines = [self.trace.label(node), *(f"{name} = {self.tree.text(end)}" for name, end in zip("αβ", window))]
        return [line.replace("-", "−") for line in lines]

    def _bottom(self, node: Node) -> float:
        return self.places[node][1] + self.board_height + _LINE * (1 + len(self._notes(node)))

    def figure(self, title: str) -> Figure:
        drawn = self.columns * self.column
        width = max(drawn + _MARGIN, _LEAST_WIDTH)
        bottom = max(map(self._bottom, self.places))
        figure = Figure(figsize=(width, bottom + 2 * _MARGIN))
        axes = figure.add_axes((0, 0, 1, 1))
        left = (drawn - width) / 2
        axes.set(xlim=(left, left + width), ylim=(bottom + _MARGIN, -_MARGIN))
        axes.set_axis_off()
        axes.text(left + _MARGIN / 2, -_MARGIN / 2, literal(title).replace(" -", " −"), fontsize=13, fontweight="bold")
        self._draw_card(axes, self.tree.root, self.tree.root.board)
        for node in self.places:
            for at, child in enumerate(_children(self.trace, node)):
                self._draw_card(axes, child, node.board)
                self._draw_edge(axes, node, child, node is self.tree.root and at == self.trace.move)
        figure.legend(handles=self._legend(), loc="lower left", ncols=8, frameon=False, fontsize=10)
        return figure

    def _draw_card(self, axes: Axes, node: Node, before: Sequence[str]) -> None:
        x, y = self.places[node]
        is_searched = node in self.trace.visits
        ink = _INK if is_searched else _FAINT
        axes.text(x, y + _LINE / 2, literal(self._move(node)), color=ink, fontsize=10, ha="center", va="center")
        self._draw_board(axes, node, before, x - self.board_width / 2, y + _LINE)
        for at, note in enumerate(self._notes(node)):
            is_value = is_searched and at == 0
            style = {"fontsize": 12, "fontweight": "bold"} if is_value else {"fontsize": 9.5}
            line = y + self.board_height + _LINE * (at + 1.62)
            axes.text(x, line, note, style, color=_INK if is_searched else _CUT, ha="center", va="center")

    def _draw_board(self, axes: Axes, node: Node, before: Sequence[str], left: float, top: float) -> None:
        grid, size = self.grid, self.cell
        is_searched = node in self.trace.visits
        squares = []
        for cell in grid.playable:
            row, column = divmod(cell, grid.width)
            x = left + size * (column + self.slant * row)
            y = top + size * (row if grid.top_down else grid.height - 1 - row)
            squares.append([(x, y), (x + size, y), (x + size, y + size), (x, y + size)])
            if mark := literal(node.board[cell]):
                style = {"color": _INK if is_searched else _FAINT, "fontsize": 56 * size}
                axes.text(x + size / 2, y + size / 2, mark, style, ha="center", va="center_baseline")
        fills = [_CHANGED if is_searched and node.board[cell] != before[cell] else "white" for cell in grid.playable]
        axes.add_collection(PolyCollection(squares, facecolors=fills, edgecolors=_FAINT, linewidths=0.5))
        if is_searched and not node.is_leaf:
            frame = Rectangle((left, top), self.board_width, self.board_height, fill=False, linewidth=2.2)
            frame.set_edgecolor(_FAINT if node.is_chance else _frame_colour(node.player))
            axes.add_patch(frame)

    def _draw_edge(self, axes: Axes, node: Node, child: Node, is_chosen: bool) -> None:
        start = self.places[node][0], self._bottom(node) + 0.04
        end = self.places[child]
        is_searched = child in self.trace.visits
        ink = _CHOSEN if is_chosen else _INK if is_searched else _CUT
        axes.plot(*zip(start, end), "-" if is_searched else "--", color=ink, linewidth=3 if is_chosen else 0.9)

    def _legend(self) -> list[Patch | Line2D]:
        entries: list[Patch | Line2D] = [
            Patch(fill=False, edgecolor=_frame_colour(player), linewidth=2, label=literal(f"{name} to move"))
            for player, name in enumerate(self.tree.players)
        ]
        entries += [Line2D([], [], color=_CHOSEN, linewidth=3, label="chosen move")] * (self.trace.move is not None)
        if self.trace.visits[self.tree.root].window:
            entries.append(Line2D([], [], linestyle="", label="α and β are as on arrival"))
        return entries


def _frame_colour(player: int) -> str:
    return colour((0, 3, 4, 5)[player % 4])
