"""Game trees typed as JSON. docs/game-trees.md describes the format."""

import contextlib
import itertools
import json
import re
from collections.abc import Iterator
from typing import Any

from selfplay.rules.contract import CHANCE
from selfplay.rules.declaration import MOST_PLAYERS
from selfplay.search.trees.tree import MAX_TREE_NODES, Node, Tree
from selfplay.storage.errors import SelfplayError
from selfplay.storage.files import PathText, parse_json, read_text
from selfplay.storage.limits import real_number

LARGEST_VALUE = 1e15
_PROBABILITY_TOLERANCE = 1e-6
_FRACTION = re.compile(r"\s*(\d{1,15})\s*/\s*([1-9]\d{0,14})\s*", re.ASCII)
_STRING_OR_OPENING = re.compile(r'"(?:[^"\\]|\\.)*"|([\[{])')
_TOO_MANY_NODES = f"the tree has more than the limit of {MAX_TREE_NODES:,} nodes"
_MOST_COMMAS_A_NODE = MOST_PLAYERS + 4
_AS_TYPED = str.maketrans("−–“”\N{NO-BREAK SPACE}", '--"" ')  # for a tree that was pasted from a book
_SHAPES = 'a number, a list of moves, {"payoffs": [...]} or {"chance": [[probability, tree], ...]}'


def read_tree(path: PathText) -> Tree:
    return _Reader(read_text(path).translate(_AS_TYPED), path).tree()


class _Reader:
    def __init__(self, text: str, path: PathText) -> None:
        self.text = text
        self.path = path
        if text.count(",") > _MOST_COMMAS_A_NODE * MAX_TREE_NODES:  # It would be slow even to parse.
            raise SelfplayError(_TOO_MANY_NODES, path)
        self.document = parse_json(text, path)
        self.nodes = 0
        self.first_leaf: Any = None
        self.players = 0

    def tree(self) -> Tree:
        if isinstance(self.document, dict) and self.document.get("format") == "selfplay-model":
            raise SelfplayError("this is a model, not a tree; give a depth to search a position with it", self.path)
        root = self._node(self.document, 0)
        for node in root.walk():
            node.player = node.player if node.is_chance else node.player % self.players
        tree = Tree(root, tuple(f"Player {seat + 1}" for seat in range(self.players)))
        return Tree(root, ("Max", "Min")) if tree.is_duel else tree

    def _node(self, given: Any, turns: int) -> Node:
        """`turns` counts the choices above it."""
        self.nodes += 1
        with self._located(given):
            if self.nodes > MAX_TREE_NODES:
                raise SelfplayError(_TOO_MANY_NODES)
            if isinstance(given, list):
                return self._choice(given, turns)
            if isinstance(given, int | float) and not isinstance(given, bool):
                return self._leaf(given, [given, -given])
            if isinstance(given, dict) and len(given) == 1:
                ((key, content),) = given.items()
                if key.lower() == "chance":
                    return self._roll(content, turns)
                if key.lower() == "payoffs":
                    return self._leaf(given, content)
            raise SelfplayError(f"{_shown(given)} is not {_SHAPES}")

    def _choice(self, moves: list[Any], turns: int) -> Node:
        if not moves:
            raise SelfplayError("a choice is empty; it needs at least one move")
        children = [self._node(move, turns + 1) for move in moves]
        for number, child in enumerate(children):
            child.move = str(number)
        return Node(turns, children)

    def _roll(self, outcomes: Any, turns: int) -> Node:
        if not isinstance(outcomes, list) or not outcomes:
            raise SelfplayError('"chance" needs a list of at least one [probability, tree]')
        children = []
        for number, outcome in enumerate(outcomes):
            with self._located(outcome):
                if not isinstance(outcome, list) or len(outcome) != 2:
                    raise SelfplayError(f"an outcome of chance is [probability, tree], not {_shown(outcome)}")
                probability = _probability(outcome[0])
                child = self._node(outcome[1], turns)
            child.move = str(number)
            child.probability = probability
            children.append(child)
        if abs((total := sum(child.probability for child in children)) - 1) > _PROBABILITY_TOLERANCE:
            hint = '; write a fraction as "1/3"' * (abs(total - 1) < 0.05)
            raise SelfplayError(f"the probabilities of a roll sum to {total:.7g}, not 1{hint}")
        return Node(CHANCE, children)

    def _leaf(self, given: Any, payoffs: Any) -> Node:
        if not isinstance(payoffs, list) or not 1 <= len(payoffs) <= MOST_PLAYERS:
            raise SelfplayError(f'"payoffs" needs a list with a number for each of 1 to {MOST_PLAYERS} players')
        if not self.players:
            self.first_leaf = given
            self.players = len(payoffs)
        if len(payoffs) != self.players:
            raise SelfplayError(
                f"the payoffs are of unequal length: {_shown(given)} is for {len(payoffs)} players, "
                f"but the first leaf, {_shown(self.first_leaf)}, is for {self.players}"
            )
        return Node(payoffs=tuple(real_number("a leaf", one, -LARGEST_VALUE, LARGEST_VALUE) + 0.0 for one in payoffs))

    @contextlib.contextmanager
    def _located(self, given: Any) -> Iterator[None]:
        """Gives an error the line of the innermost list or object around it."""
        try:
            yield
        except SelfplayError as error:
            if error.path is not None or not (isinstance(given, list | dict) or given is self.document):
                raise
            raise SelfplayError(error.cause, self.path, self._line_of(given)) from None

    def _line_of(self, wanted: Any) -> int | None:
        openings = (token.start() for token in _STRING_OR_OPENING.finditer(self.text) if token[1])
        for container, at in zip(_containers(self.document), openings):
            if container is wanted:
                return self.text.count("\n", 0, at) + 1
        return None


def _containers(given: Any) -> Iterator[Any]:
    """Every list and object, in the order in which they open."""
    if isinstance(given, list | dict):
        yield given
        yield from itertools.chain.from_iterable(map(_containers, given.values() if isinstance(given, dict) else given))


def _probability(given: Any) -> float:
    fraction = _FRACTION.fullmatch(given) if isinstance(given, str) else None
    return real_number("a probability", int(fraction[1]) / int(fraction[2]) if fraction else given, 0, 1)


def _shown(given: Any) -> str:
    text = json.dumps(given)
    return text if len(text) <= 60 else text[:57] + "..."
