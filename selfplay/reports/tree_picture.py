"""Draws a searched tree as a textbook does: Max points up, Min points down, and chance is a circle."""

import functools
from dataclasses import dataclass

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from selfplay.reports.figures import colour, literal
from selfplay.reports.position_tree import position_figure
from selfplay.search.trees.trace import Trace
from selfplay.search.trees.tree import MAX, MAX_TREE_NODES, Node
from selfplay.storage.errors import SelfplayError

MOST_LEAVES_DRAWN = 600
_FEW_LEAVES = 40  # With more, a pruned branch is a stub, and the leaves' labels stand on end.
_INK = "#333333"
_FAINT = "#b5b5b5"
_CHOSEN = colour(2)
_CUT = colour(1)
_INCHES_A_LEVEL = 1.05
_INCHES_A_LETTER = 0.085
_LEAST_WIDTH = 7.0
_MOST_HEIGHT = 30.0
_ALONG_EDGE = 0.7  # where a move's label stands
_BEHIND_TEXT = {"facecolor": "white", "edgecolor": "none", "pad": 0.8}


@dataclass(frozen=True)
class _Place:
    x: float
    y: float


def tree_figure(trace: Trace, title: str) -> Figure:
    if trace.tree.size[0] > MAX_TREE_NODES:
        raise SelfplayError(f"a tree of more than {MAX_TREE_NODES:,} nodes can be counted, but not drawn")
    if with_boards := position_figure(trace, title):
        return with_boards
    drawing = _Drawing(trace)
    if drawing.columns > MOST_LEAVES_DRAWN:
        raise SelfplayError(f"a picture has room for {MOST_LEAVES_DRAWN} leaves, and this has {drawing.columns:,}")
    width = max(drawing.columns * drawing.column_inches() + 0.6, _LEAST_WIDTH)
    height = min(drawing.levels * _INCHES_A_LEVEL + 1.7, _MOST_HEIGHT)
    figure = Figure(figsize=(width, height))
    axes = figure.add_axes((0.3 / width, 0.4 / height, 1 - 0.6 / width, 1 - 0.85 / height))
    axes.set(xlim=(-0.8, drawing.columns - 0.2), ylim=(-drawing.levels - 0.55, 0.25))
    axes.set_axis_off()
    axes.set_title(literal(title), loc="left", fontsize=11, fontweight="bold")
    drawing.draw(axes)
    figure.legend(handles=drawing.legend(), loc="lower left", ncols=8, frameon=False, fontsize=9, handletextpad=0.4)
    return figure


class _Drawing:
    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.tree = trace.tree
        self.is_small = self.tree.size[1] <= _FEW_LEAVES
        self.places: dict[Node, _Place] = {}
        self.columns = self.levels = 0
        self._place(self.tree.root, 0)
        self.is_crowded = self.columns > _FEW_LEAVES

    def _shown_children(self, node: Node) -> list[Node]:
        """In a large tree, one stub stands for all the branches that were pruned together."""
        searched = [child for child in node.children if child in self.trace.visits]
        pruned = [child for child in node.children if child not in self.trace.visits]
        return node.children if self.is_small else searched + pruned[:1] if searched else []

    def _place(self, node: Node, level: int) -> float:
        below = [self._place(child, level + 1) for child in self._shown_children(node)]
        self.places[node] = _Place((below[0] + below[-1]) / 2 if below else self.columns, -level)
        self.columns, self.levels = self.columns + (not below), max(self.levels, level)
        return self.places[node].x

    def column_inches(self) -> float:
        leaves = [node for node in self.places if node.is_leaf]
        letters = max((max(len(self._label(leaf)), len(leaf.move) / _ALONG_EDGE) for leaf in leaves), default=1)
        return 0.2 if self.is_crowded else max(0.62, _INCHES_A_LETTER * letters + 0.12)

    def _label(self, node: Node) -> str:
        if node in self.trace.visits:
            return self.trace.label(node)
        return self.tree.text(node.payoffs[MAX]) if node.is_leaf and self.is_small else ""

    def _style(self, player: int) -> tuple[str, str]:
        """A marker and its colour."""
        return ("^v"[player], colour(5 - player)) if self.tree.is_duel else ("s", colour(5 - player))

    def draw(self, axes: Axes) -> None:
        root = self.tree.root
        move = self.trace.move
        self._draw_node(axes, root, root)
        for node in self.places:
            for at, child in enumerate(self._shown_children(node)):
                self._draw_node(axes, child, node)
                self._draw_edge(axes, node, child, is_chosen=node is root and at == move)

    def _draw_node(self, axes: Axes, node: Node, parent: Node) -> None:
        place = self.places[node]
        is_searched = node in self.trace.visits
        ink = _INK if is_searched else _FAINT
        write = functools.partial(
            axes.annotate,
            self._label(node).replace("-", "−"),
            (place.x, place.y),
            textcoords="offset points",
            color=ink,
        )
        if not self._shown_children(node):
            axes.plot(place.x, place.y, "o", color=ink, markersize=4)
            write((0, -7), ha="center", va="top", rotation=90 * self.is_crowded, fontsize=8 if self.is_crowded else 10)
            return
        marker, fill = ("o", "#dddddd") if node.is_chance else self._style(node.player)
        axes.plot(place.x, place.y, marker, markersize=15, mfc=fill if is_searched else "white", mec=ink, zorder=3)
        is_left = place.x < self.places[parent].x  # The label keeps clear of the line from the parent.
        write((-11 if is_left else 11, 1), ha="right" if is_left else "left", fontweight="bold", bbox=_BEHIND_TEXT)

    def _draw_edge(self, axes: Axes, node: Node, child: Node, is_chosen: bool) -> None:
        start = self.places[node]
        end = self.places[child]
        is_searched = child in self.trace.visits
        ink = _CHOSEN if is_chosen else _INK if is_searched else _FAINT
        style = "-" if is_searched else "--"
        axes.plot((start.x, end.x), (start.y, end.y), style, color=ink, linewidth=3 if is_chosen else 0.9, zorder=1)
        x, y = start.x + _ALONG_EDGE * (end.x - start.x), start.y - _ALONG_EDGE
        if is_searched and (label := self._edge_label(node, child)):
            if self.is_crowded and child.is_leaf:
                x, y = end.x, end.y + 0.2
            turned = 90 if self.is_crowded and child.is_leaf else 0
            axes.text(x, y, literal(label), ha="center", va="center", fontsize=8, rotation=turned, bbox=_BEHIND_TEXT)
        elif not is_searched and node in self.trace.visits:
            axes.plot(x, y, "x", color=_CUT, markersize=9, markeredgewidth=2)

    def _edge_label(self, node: Node, child: Node) -> str:
        """Moves that have only their number are named at the root alone."""
        name = "" if child.move == str(node.children.index(child)) else child.move
        if node.is_chance:
            return f"{name} ({child.probability:.2g})" if name else f"{child.probability:.3g}"
        return name or f"move {child.move}" * (node is self.tree.root)

    def legend(self) -> list[Line2D]:
        def marked(label: str, marker: str, fill: str, edge: str = _INK) -> Line2D:
            return Line2D([], [], linestyle="", marker=marker, markersize=9, mfc=fill, mec=edge, label=literal(label))

        entries = [marked(name, *self._style(player)) for player, name in enumerate(self.tree.players)]
        entries += [marked("chance", "o", "#dddddd")] * self.tree.has_chance
        entries += [Line2D([], [], color=_CHOSEN, linewidth=3, label="chosen move")] * (self.trace.move is not None)
        return entries + [marked("pruned", "x", _CUT, _CUT)] * (not self.trace.visits[self.tree.root].is_whole)
