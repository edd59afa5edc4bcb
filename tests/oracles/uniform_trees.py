"""Uniform game trees, and the count of leaves that alpha-beta needs at best."""

import math
import random

from selfplay.search.trees.reference import search_tree
from selfplay.search.trees.tree import Node, Tree


def uniform_tree(branching, depth, values):
    def grow(level):
        if level == depth:
            return Node(payoffs=((value := next(values)), -value))
        return Node(level % 2, [grow(level + 1) for _ in range(branching)])

    return Tree(grow(0), ("Max", "Min"))


def random_tree(branching, depth, seed):
    return uniform_tree(branching, depth, iter(random.Random(seed).random, None))


def perfectly_ordered(tree):
    """The same tree, with each player's best move first."""
    values = search_tree(tree, "minimax").visits
    for node in tree.root.walk():
        node.children.sort(key=lambda child: values[child].value, reverse=node.player == 0)
    return tree


def best_case(branching, depth):
    """Knuth and Moore's count."""
    return branching ** math.ceil(depth / 2) + branching ** (depth // 2) - 1
