"""Runs the textbook searches on a tree, which may be that of a real position.

The compiled search with `plain=True` must give the same value.
"""

import dataclasses
import functools

from selfplay.evaluation.evaluator import compiled_evaluate
from selfplay.evaluation.model import Model
from selfplay.native.structs import bytes_of
from selfplay.rules.contract import CHANCE
from selfplay.rules.perft import perft
from selfplay.rules.position import Position
from selfplay.search.engine import WIN
from selfplay.search.expected_value import ALMOST, depth_after
from selfplay.search.scale import search_scale
from selfplay.search.searcher import as_result
from selfplay.search.setup import highest_value, suits_alpha_beta
from selfplay.search.trees import textbook
from selfplay.search.trees.trace import UNBOUNDED, Bounds, Count, Trace
from selfplay.search.trees.tree import MAX_TREE_NODES, Node, Tree, Value, value_text
from selfplay.storage.errors import SelfplayError, unknown
from selfplay.storage.limits import MAX_DEPTH, whole_number

ALGORITHMS = ("minimax", "alphabeta", "expectiminimax", "maxn")
MAX_COUNTED_NODES = 3_000_000  # of a real position's tree
_MOST_BOARDS = 2000  # A tree with more positions is far too large to draw with them.


def search_tree(tree: Tree, algorithm: str, bounds: Bounds | None = None) -> Trace:
    """Knowing the lowest and highest leaf, alpha-beta prunes more, and expectiminimax becomes Star1."""
    _check_fit(tree, algorithm, bounds)
    trace = (Trace if tree.size[0] <= MAX_TREE_NODES else Count)(tree, bounds or UNBOUNDED)
    if algorithm == "alphabeta" or bounds:
        textbook.alphabeta(tree.root, *trace.bounds, trace, trace.bounds)
    else:
        searches = {"minimax": textbook.minimax, "expectiminimax": textbook.expectiminimax, "maxn": textbook.maxn}
        searches[algorithm](tree.root, trace)
    return trace


def fitting_algorithm(tree: Tree) -> str:
    return "maxn" if not tree.is_duel else "expectiminimax" if tree.has_chance else "alphabeta"


def _check_fit(tree: Tree, algorithm: str, bounds: Bounds | None) -> None:
    if algorithm not in ALGORITHMS:
        raise SelfplayError(unknown("algorithm", algorithm, ALGORITHMS))
    if algorithm != "maxn" and not tree.is_duel:
        raise SelfplayError(f"{algorithm} is for two players whose payoffs add up to 0; this tree needs maxn")
    if algorithm in ("minimax", "alphabeta") and tree.has_chance:
        raise SelfplayError(f"{algorithm} has no rule for chance; this tree needs expectiminimax")
    if bounds is None:
        return
    if algorithm in ("minimax", "maxn"):
        raise SelfplayError(f"{algorithm} prunes nothing, so bounds are only for alphabeta and expectiminimax")
    for leaf in tree.root.leaves():
        if not bounds[0] <= leaf.payoffs[0] <= bounds[1]:
            raise SelfplayError(f"the leaf {value_text(leaf.payoffs[0])} is outside the bounds {value_text(bounds)}")


def tree_of(model: Model, position: Position, depth: int, as_payoffs: bool = False) -> Tree:
    """The position's moves to this depth, with the leaves that the engine would give it. In a duel the mover is Max.

    With `as_payoffs`, a model that has no weights gives an ending its payoff, however far off it is.
    """
    game = position.game
    turn = position.facts.turn
    model = model.for_position(position)
    _check_size(position, whole_number("the depth", depth, 0, MAX_DEPTH))
    seats = [turn, 1 - turn] if game.is_duel else list(range(game.players))
    grower = _Grower(model, seats, as_payoffs and not model.vector.any())
    root, nodes = grower.grow(position, depth, 0)
    roles = (" (Max)", " (Min)") if game.is_duel else [""] * game.players
    names = tuple(game.seat_name(seat) + role for seat, role in zip(seats, roles))
    text = functools.partial(_score_text, is_for_points=game.is_for_points)
    grid = game.grid if root.board else None
    return Tree(_unshared(root) if nodes <= MAX_TREE_NODES else root, names, text, grid)


def minimax(model: Model, position: Position, depth: int) -> float:
    """The value of a position for the side to move. A nearer win, or a slower loss, is worth more."""
    tree = tree_of(model, position, depth)
    return textbook.minimax(tree.root, Count(tree))


def _check_size(position: Position, depth: int) -> None:
    """Perft finds most trees that are too large in a moment."""
    nodes = 0
    for plies in range(depth + 1):
        nodes += perft(position, plies)
        _check_count(nodes)


def _check_count(nodes: int) -> None:
    if nodes > MAX_COUNTED_NODES:
        raise SelfplayError(f"the tree has more than the limit of {MAX_COUNTED_NODES:,} nodes; try a smaller depth")


def _unshared(node: Node) -> Node:
    return dataclasses.replace(node, children=[_unshared(child) for child in node.children])


def _score_text(value: Value, is_for_points: bool) -> str:
    """With its sign. An ending, which lies beyond any Eval, is given in words, with the plies to it."""
    if isinstance(value, tuple) or abs(value) == float("inf"):
        return value_text(value)
    if abs(value) < WIN / 4:
        return "+" * (round(value, 12) > 0) + value_text(value)
    ending = "win" if value > 0 else "loss"
    return f"{ending} by {abs(value) / WIN:.3g}" if is_for_points else f"{ending} in {WIN - abs(value):.0f}"


class _Grower:
    """Positions that are reached in several ways share their children, so a whole small game takes little memory."""

    def __init__(self, model: Model, seats: list[int], as_payoffs: bool) -> None:
        self.model = model
        self.seats = seats
        self.as_payoffs = as_payoffs
        self.evaluator = model.new_evaluator()
        self.grown: dict[tuple[object, ...], tuple[Node, int]] = {}

    def grow(self, position: Position, depth: int, ply: int) -> tuple[Node, int]:
        """The node, and the size of the tree under it."""
        key = bytes_of(position.state).tobytes(), tuple(position.recent_keys), depth, ply
        if key not in self.grown:
            is_leaf = depth == 0 or position.result is not None
            node, size = (self._leaf(position, ply), 1) if is_leaf else self._branch(position, depth, ply)
            cells = position.game.cells
            node.board = cells(position.state) if cells and len(self.grown) < _MOST_BOARDS else ()
            self.grown[key] = node, size
        return self.grown[key]

    def _leaf(self, position: Position, ply: int) -> Node:
        value = self._score if suits_alpha_beta(position.game) else self._expected_result
        if position.game.is_duel:
            for_max = value(position, self.seats[0], ply) + 0.0
            return Node(payoffs=(for_max, 0.0 - for_max))
        return Node(payoffs=tuple(value(position, seat, ply) for seat in self.seats))

    def _branch(self, position: Position, depth: int, ply: int) -> tuple[Node, int]:
        node = Node(CHANCE if position.mover is None else self.seats.index(position.mover))
        size = 1
        for move in position.move_codes:
            after = position.after(move)
            child, below = self.grow(after, depth_after(position.facts, after.facts, depth), ply + 1)
            probability = position.game.rules.probability(position.state, move) if node.is_chance else 1.0
            node.children.append(dataclasses.replace(child, move=position.move_text(move), probability=probability))
            size += below
            _check_count(size)
        return node, size

    def _evaluate(self, position: Position, seat: int) -> float:
        return float(compiled_evaluate()(self.evaluator, position.state, position.facts.turn, seat))

    def _score(self, position: Position, seat: int, ply: int) -> float:
        """Where only the order of values matters, Eval will do, with any ending beyond it."""
        if position.result is None:
            return self._evaluate(position, seat)
        return position.result[seat] * (1 if self.as_payoffs else WIN - ply)

    def _expected_result(self, position: Position, seat: int, ply: int) -> float:
        is_logistic = self.model.link == "logistic"
        top = highest_value(self.model) * ALMOST
        if position.result is not None:
            return as_result(position.result[seat], is_logistic)
        expected = self.model.expected(self._evaluate(position, seat) * self.model.scale / search_scale(self.model))
        return min(max(-top, 2 * expected - 1 if is_logistic else expected), top)
