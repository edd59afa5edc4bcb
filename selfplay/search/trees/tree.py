"""A game tree that is written out in full, for the textbook searches."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from selfplay.rules.contract import CHANCE

MAX, MIN = 0, 1  # the players of a two-player tree
MAX_TREE_NODES = 100_000


@dataclass(eq=False)
class Node:
    """A leaf has payoffs. Any other node has children, among which its player chooses or chance rolls."""

    player: int = MAX  # an index into the leaves' payoffs, or CHANCE
    children: list["Node"] = field(default_factory=list)
    payoffs: tuple[float, ...] = ()
    move: str = ""  # or the outcome of chance, that leads here
    probability: float = 1.0  # of that outcome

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

    @property
    def has_chance(self) -> bool:
        return any(node.is_chance for node in self.root.walk())

    @property
    def is_duel(self) -> bool:
        """Whether there are two players, and what one gains the other loses."""
        return len(self.players) == 2 and all(sum(leaf.payoffs) == 0 for leaf in self.root.leaves())
