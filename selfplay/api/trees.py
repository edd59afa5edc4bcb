"""The textbook searches, on a tree from a file or on a real position."""

import os

from selfplay.evaluation.model_file import bundled_models, load_model
from selfplay.search.trees.reference import fitting_algorithm, search_tree, tree_of
from selfplay.search.trees.trace import Bounds, Trace
from selfplay.search.trees.tree import Tree
from selfplay.search.trees.tree_file import LARGEST_VALUE, read_tree
from selfplay.storage.errors import SelfplayError
from selfplay.storage.limits import real_number


def trace_search(
    source: str, algorithm: str | None, position: str | None, depth: int | None, bounds: Bounds | None
) -> tuple[str, Trace]:
    """`source` is a model if a depth is given, and otherwise a tree's file. Gives the algorithm that was used too."""
    if bounds is not None:
        lowest = real_number("the lowest leaf", bounds[0], -LARGEST_VALUE, LARGEST_VALUE)
        real_number("the highest leaf", bounds[1], lowest, LARGEST_VALUE)
    tree = _tree_from(source, position, depth)
    chosen = fitting_algorithm(tree) if algorithm is None else algorithm.lower().replace("-", "")
    try:
        return chosen, search_tree(tree, chosen, bounds)
    except SelfplayError as error:
        raise SelfplayError(error.cause, source) from None


def _tree_from(source: str, position: str | None, depth: int | None) -> Tree:
    if depth is not None:
        model = load_model(source)
        return tree_of(model, model.game.position(position), depth, as_payoffs=True)
    is_model = source.lower() in bundled_models() or source.lower().endswith("/zero") or os.path.isdir(source)  # noqa: PTH112
    if position is not None or is_model:
        raise SelfplayError("to search a model's position, give a depth too, such as --depth 2")
    return read_tree(source)
