"""A game tree that is written out in full, for the textbook searches."""

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from math import inf

from selfplay.rules.contract import CHANCE
from selfplay.rules.grid import Grid

MAX, MIN = 0, 1  # the players of a two-player tree
MAX_TREE_NODES = 100_000  # of a tree that is typed, traced or drawn
Value = float | tuple[float, ...]


def value_text(value: Value) -> str:
    if isinstance(value, tuple):
        return f"({', '.join(map(value_text, value))})"
    if abs(value) == inf:
        return "∞" if value > 0 else "-∞"
    return f"{round(value, 12) + 0.0:.4g}" if abs(value) < 1000 else f"{value:.0f}"


@dataclass(eq=False, slots=True)
class Node:
    """A leaf has payoffs. Any other node has children, among which its player chooses or chance rolls."""

    player: int = MAX  # an index into the leaves' payoffs, or CHANCE
    children: list["Node"] = field(default_factory=list)
    payoffs: tuple[float, ...] = ()
    move: str = ""  # or the outcome of chance, that leads here
    probability: float = 1.0  # of that outcome
    board: Sequence[str] = ()  # what is on each cell, in a real position

    @property
    def is_leaf(self) -> bool:
        return not self.children

    @property
    def is_chance(self) -> bool:
        return self.player == CHANCE

    def walk(self) -> Iterator["Node"]:
        """This node and all below it, each before its children."""
        waiting = [self]
        while waiting:
            node = waiting.pop()
            yield node
            waiting += reversed(node.children)

    def leaves(self) -> list["Node"]:
        return [node for node in self.walk() if node.is_leaf]


@dataclass(frozen=True)
class Tree:
    root: Node
    players: tuple[str, ...]  # their names
    text: Callable[[Value], str] = value_text  # how a value is written
    grid: Grid | None = None  # if the nodes have boards

    @functools.cached_property
    def size(self) -> tuple[int, int]:
        """How many nodes it has, and how many leaves."""
        are_leaves = [node.is_leaf for node in self.root.walk()]
        return len(are_leaves), sum(are_leaves)

    @functools.cached_property
    def has_chance(self) -> bool:
        return any(node.is_chance for node in self.root.walk())

    @functools.cached_property
    def is_duel(self) -> bool:
        """Whether there are two players, and what one gains the other loses."""
        return len(self.players) == 2 and all(sum(leaf.payoffs) == 0 for leaf in self.root.leaves())
