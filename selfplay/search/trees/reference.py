"""Runs the textbook searches on a tree, which may be that of a real position.

The compiled search with `plain=True` must give the same value.
"""

import itertools

from selfplay.evaluation.evaluator import compiled_evaluate
from selfplay.evaluation.model import Model
from selfplay.rules.contract import CHANCE
from selfplay.rules.position import Position
from selfplay.search.engine import WIN
from selfplay.search.expected_value import ALMOST, depth_after
from selfplay.search.scale import search_scale
from selfplay.search.searcher import as_result
from selfplay.search.setup import highest_value, suits_alpha_beta
from selfplay.search.trees import textbook
from selfplay.search.trees.trace import UNBOUNDED, Bounds, Trace, value_text
from selfplay.search.trees.tree import MAX_TREE_NODES, Node, Tree
from selfplay.storage.errors import SelfplayError, unknown
from selfplay.storage.limits import MAX_DEPTH, whole_number

ALGORITHMS = ("minimax", "alphabeta", "expectiminimax", "maxn")


def search_tree(tree: Tree, algorithm: str, bounds: Bounds | None = None) -> Trace:
    """Knowing the lowest and highest leaf, alpha-beta prunes more, and expectiminimax becomes Star1."""
    _check_fit(tree, algorithm, bounds)
    trace = Trace(tree, bounds or UNBOUNDED)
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


def tree_of(model: Model, position: Position, depth: int) -> Tree:
    """The position's moves to this depth, with the leaves that the engine would give it. In a duel the mover is Max."""
    game = position.game
    turn = position.facts.turn
    model.check_game(position)
    seats = [turn, 1 - turn] if game.is_duel else list(range(game.players))
    root = _Grower(model, seats).grow(position, whole_number("the depth", depth, 0, MAX_DEPTH), 0)
    roles = (" (Max)", " (Min)") if game.is_duel else [""] * game.players
    return Tree(root, tuple(game.seat_name(seat) + role for seat, role in zip(seats, roles)))


def minimax(model: Model, position: Position, depth: int) -> float:
    """The value of a position for the side to move. A nearer win, or a slower loss, is worth more."""
    tree = tree_of(model, position, depth)
    return textbook.minimax(tree.root, Trace(tree))


class _Grower:
    def __init__(self, model: Model, seats: list[int]) -> None:
        self.model = model
        self.seats = seats
        self.evaluator = model.new_evaluator()
        self.count = itertools.count(1)

    def grow(self, position: Position, depth: int, ply: int) -> Node:
        if next(self.count) > MAX_TREE_NODES:
            raise SelfplayError(f"the tree has more than the limit of {MAX_TREE_NODES:,} nodes; try a smaller depth")
        if depth == 0 or position.result is not None:
            value = self._score if suits_alpha_beta(position.game) else self._expected_result
            if position.game.is_duel:
                return Node(payoffs=((for_max := value(position, self.seats[0], ply) + 0.0), 0.0 - for_max))
            return Node(payoffs=tuple(value(position, seat, ply) for seat in self.seats))
        node = Node(CHANCE if position.mover is None else self.seats.index(position.mover))
        for move in position.move_codes:
            after = position.after(move)
            child = self.grow(after, depth_after(position.facts, after.facts, depth), ply + 1)
            child.move = position.move_text(move)
            child.probability = position.game.rules.probability(position.state, move) if node.is_chance else 1.0
            node.children.append(child)
        return node

    def _evaluate(self, position: Position, seat: int) -> float:
        return float(compiled_evaluate()(self.evaluator, position.state, position.facts.turn, seat))

    def _score(self, position: Position, seat: int, ply: int) -> float:
        """Where only the order of values matters, Eval will do, with any ending beyond it."""
        return self._evaluate(position, seat) if position.result is None else position.result[seat] * (WIN - ply)

    def _expected_result(self, position: Position, seat: int, ply: int) -> float:
        is_logistic = self.model.link == "logistic"
        top = highest_value(self.model) * ALMOST
        if position.result is not None:
            return as_result(position.result[seat], is_logistic)
        expected = self.model.expected(self._evaluate(position, seat) * self.model.scale / search_scale(self.model))
        return min(max(-top, 2 * expected - 1 if is_logistic else expected), top)
