"""What a textbook search did: its steps in words, the value that it gave each node, and what it pruned."""

from dataclasses import dataclass
from math import inf
from typing import TypeVar

from selfplay.search.trees.tree import Node, Tree, Value

Bounds = tuple[float, float]
UNBOUNDED = (-inf, inf)
V = TypeVar("V", bound=Value)


@dataclass
class Visit:
    window: Bounds | None  # α and β on arrival
    value: Value = 0.0
    relation: str = ""  # "≤" or "≥" if the value is only a bound
    is_whole: bool = True  # whether nothing below was pruned


class Trace:
    def __init__(self, tree: Tree, bounds: Bounds = UNBOUNDED) -> None:
        self.tree = tree
        self.bounds = bounds
        self.visits: dict[Node, Visit] = {}
        self.steps: list[str] = []
        self._line: list[tuple[Node, Bounds | None]] = []  # from the root, each with its latest α and β

    @property
    def value(self) -> Value:
        return self.visits[self.tree.root].value

    @property
    def move(self) -> int | None:
        """The first of the root's best moves, from 0; None if no player chooses there."""
        return self.choice_at(self.tree.root)

    @property
    def leaves(self) -> int:
        """How many were evaluated."""
        return sum(node.is_leaf for node in self.visits)

    def choice_at(self, node: Node) -> int | None:
        if node.is_leaf or node.is_chance:
            return None
        values = [self.visits[child].value for child in node.children if child in self.visits]
        return values.index(self.visits[node].value)

    def label(self, node: Node) -> str:
        visit = self.visits[node]
        return f"{visit.relation} {self.tree.text(visit.value)}".strip()

    def enter(self, node: Node, window: Bounds | None = None) -> None:
        self.visits[node] = Visit(window)
        if not node.is_leaf:
            name = "chance" if node.is_chance else self.tree.players[node.player]
            self._say(
                self._way_to(node)
                + name
                + (" with α = {}, β = {}".format(*map(self.tree.text, window)) if window else "")
            )
        self._line.append((node, window))

    def narrow(self, node: Node, window: Bounds) -> None:
        for name, before, after in zip("αβ", self._line[-1][1] or window, window):
            if before != after:
                self._say(f"{name} = {self.tree.text(after)}")
        self._line[-1] = node, window

    def leave(self, node: Node, value: V) -> V:
        visit = self.visits[node]
        visit.value = value
        if node.is_leaf:
            self._line.pop()
            self._say(f"{self._way_to(node)}leaf {self.tree.text(value)}")
            return value
        if pruned := [child.move for child in node.children if child not in self.visits]:
            reason = "the rest cannot matter" if node.is_chance else "α ≥ β"
            self._say(f"{reason}: prune {', '.join(pruned)}")
        visit.is_whole = not pruned and all(self.visits[child].is_whole for child in node.children)
        if visit.window and not visit.is_whole and not isinstance(value, tuple) and value not in self.bounds:
            visit.relation = "≤" if value <= visit.window[0] else "≥" if value >= visit.window[1] else ""
        self._say(f"value {self.label(node)}")
        self._line.pop()
        return value

    def _way_to(self, node: Node) -> str:
        if not self._line:
            return ""
        is_rolled = self._line[-1][0].is_chance
        return f"outcome {node.move} (p = {node.probability:.3g}): " if is_rolled else f"move {node.move}: "

    def _say(self, step: str) -> None:
        self.steps.append("  " * len(self._line) + step)


class Count(Trace):
    """For a tree too large to trace: it counts the leaves, and keeps the values of only the root and its children."""

    def __init__(self, tree: Tree, bounds: Bounds = UNBOUNDED) -> None:
        super().__init__(tree, bounds)
        self._leaves = 0
        self._kept = {tree.root, *tree.root.children}

    @property
    def leaves(self) -> int:
        return self._leaves

    def enter(self, node: Node, window: Bounds | None = None) -> None:
        pass

    def narrow(self, node: Node, window: Bounds) -> None:
        pass

    def leave(self, node: Node, value: V) -> V:
        self._leaves += node.is_leaf
        if node in self._kept:
            self.visits[node] = Visit(None, value)
        return value
