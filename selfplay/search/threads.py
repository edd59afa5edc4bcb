"""Lazy SMP: further threads search the same position, and help only by filling the shared transposition table."""

import contextlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait

from selfplay.evaluation.model import Model
from selfplay.native.build import lazily_built
from selfplay.native.stopping import new_stop
from selfplay.search.context import AlphaBeta
from selfplay.search.searcher import Searcher
from selfplay.search.setup import new_searcher

_SMALLEST_TABLE = 0.001  # megabytes


def _think(searcher: Searcher) -> None:
    searcher.think()


_compiled_think = lazily_built("the search's threads", _think)


class Helpers:
    """Each has histories and an evaluator of its own."""

    def __init__(self, model: Model, main: Searcher, count: int) -> None:
        self._stop = new_stop()
        self.searchers = [self._new_helper(model, main) for _ in range(count)]
        self._pool = ThreadPoolExecutor(max(count, 1), "search")
        if count:
            _compiled_think()

    def _new_helper(self, model: Model, main: Searcher) -> Searcher:
        helper = new_searcher(model, _SMALLEST_TABLE, self._stop)
        assert isinstance(helper, AlphaBeta) and isinstance(main, AlphaBeta)
        helper.table = main.table
        helper.is_helper = True
        return helper

    @contextlib.contextmanager
    def searching(self) -> Iterator[None]:
        """They must have been given a position and a limit. They have all stopped when the block ends."""
        self._stop[0] = 0
        for helper in self.searchers:
            helper.nodes = 0
        futures = [self._pool.submit(_compiled_think(), helper) for helper in self.searchers]
        try:
            yield
        finally:
            self._stop[0] = 1
            wait(futures)
        for future in futures:
            future.result()

    @property
    def nodes(self) -> int:
        return sum(helper.nodes for helper in self.searchers)


def best_informed(main: Searcher, helpers: Sequence[Searcher]) -> Searcher:
    """The main thread, unless another has finished a greater depth. An ending that the main one has found stands."""
    if main.plies_to_ending:
        return main
    return max((main, *helpers), key=lambda searcher: searcher.depth)
