"""The Searcher of a model that holds a strategy. It does not look ahead, but draws a move by its probability."""

import functools
import math

import numpy as np

from selfplay.evaluation.strategy import draw_choice, find_strategy
from selfplay.native.build import Native, build
from selfplay.native.primitives import view_as
from selfplay.native.structs import Span
from selfplay.rules.compiled import list_room
from selfplay.rules.contract import CHANCE, Game
from selfplay.search.searcher import Searcher


class MixedStrategy(Searcher):
    probabilities: Span[float]


def begin(searcher: Searcher) -> None:
    """A strategy says what to play, but not what will come of it."""
    searcher.score = math.nan
    for seat in range(len(searcher.expected)):
        searcher.expected[seat] = math.nan


def deepen(searcher: Searcher) -> bool:
    search = view_as(MixedStrategy, searcher)
    root = search.frames[0]
    if root.mover != CHANCE:
        search.rules.moves(root.state, root.moves)
        find_strategy(search.evaluator, root.state, root.mover, root.moves, search.probabilities)
        # An Engine starts each search from its seed, and would otherwise draw the same number at every turn.
        search.random.seed(search.random.bits() ^ root.key)
        choice = draw_choice(search.probabilities[: root.moves.count], search.random)
        search.best_move = search.best_line[0] = root.moves.items[choice]
        search.best_line_length = 1
        search.nodes = root.moves.count
    return False


def forget(searcher: Searcher) -> None:
    """It keeps nothing from one move to the next."""


@functools.cache
def _compiled() -> dict[str, Native]:
    return build("the player of a mixed strategy", begin, deepen, forget)


def new_mixed_strategy(game: Game) -> Searcher:
    return MixedStrategy(probabilities=np.zeros(list_room(game)), **_compiled())
