"""An engine over a whole game: one search after another, on any number of threads and for any number of lines."""

import dataclasses
import itertools
import logging
import time
from collections.abc import Callable, Iterable

from selfplay.evaluation.model import Model
from selfplay.native.build import lazily_built
from selfplay.native.random import mix
from selfplay.native.stopping import new_stop
from selfplay.rules.position import Position
from selfplay.search.analysis import Analysis, Line, line_of
from selfplay.search.context import AlphaBeta
from selfplay.search.limit import Limit
from selfplay.search.searcher import Searcher
from selfplay.search.setup import (
    DEFAULT_HASH_MEGABYTES,
    DEFAULT_OVERHEAD,
    new_searcher,
    set_limit,
    set_position,
    suits_alpha_beta,
)
from selfplay.search.threads import Helpers, best_informed
from selfplay.storage.errors import SelfplayError
from selfplay.storage.limits import whole_number

_log = logging.getLogger("selfplay")

MAX_THREADS = 256
MAX_LINES = 2**16
OnIteration = Callable[[Analysis], None] | None


def _start(searcher: Searcher, is_same_search: bool) -> None:
    if is_same_search:
        searcher.restart()
    else:
        searcher.start()


_compiled_start = lazily_built("the engine", _start)


@dataclasses.dataclass(frozen=True)
class _RootMove:
    """One of several lines, with what alpha-beta needs to go on from it."""

    line: Line
    move: int
    ticks: int
    depth: int


class Session:
    """It keeps what it learns from move to move. Another thread may raise `stop`."""

    def __init__(
        self,
        model: Model,
        hash_megabytes: float = DEFAULT_HASH_MEGABYTES,
        without: Iterable[str] = (),
        threads: int = 1,
    ) -> None:
        threads = whole_number("threads", threads, 1, MAX_THREADS)
        if threads > 1 and not suits_alpha_beta(model.game):
            _log.warning("Only alpha-beta uses several threads, so %s is searched with one", model.game.name)
            threads = 1
        self.model = model
        self.stop = new_stop()
        self.overhead = DEFAULT_OVERHEAD
        self._without = tuple(without.split(",") if isinstance(without, str) else without)
        self.searcher = new_searcher(model, hash_megabytes, self.stop)
        self._helpers = Helpers(model, self.searcher, threads - 1)
        self._start = _compiled_start()
        self._started = 0.0
        set_limit(self.searcher, model, Limit(), self._without)

    def new_game(self, seed: int) -> None:
        for number, searcher in enumerate((self.searcher, *self._helpers.searchers)):
            searcher.forget(searcher)
            searcher.random.position = mix(seed + number) >> 1

    def think(
        self,
        position: Position,
        limit: Limit,
        allowed: Iterable[int] = (),
        on_iteration: OnIteration = None,
        lines: int = 1,
    ) -> Analysis:
        """Searches a position that has a move, even if a draw by rule could be claimed. Threads share the nodes."""
        if not position.move_codes:
            raise SelfplayError(f"there is no move to search for in {position}")
        self._started = time.perf_counter()
        allowed = [move for move in dict.fromkeys(allowed) if move in position.move_codes]
        lines = 1 if position.mover is None else min(lines, len(allowed or position.move_codes))
        helpers = self._helpers.searchers
        own_limit = limit.shared_among(1 + len(helpers))
        set_limit(self.searcher, self.model, own_limit, self._without, self.overhead)
        set_position(self.searcher, position, allowed)
        seed = self.searcher.random.position
        self._start(self.searcher, False)
        for helper in helpers:
            set_limit(helper, self.model, dataclasses.replace(own_limit, clock=None, movetime=None), self._without)
            set_position(helper, position, allowed)
        with self._helpers.searching():
            if lines > 1:
                found = self._deepen_lines(position, allowed, lines, seed, on_iteration)
            else:
                self._deepen(position, on_iteration)
        if lines > 1:
            return self._analysis(found[0].depth, [one.line for one in found])
        best = best_informed(self.searcher, helpers)
        return self._analysis(best.depth, [line_of(self.model, position, best)])

    def _deepen(self, position: Position, on_iteration: OnIteration) -> None:
        searcher = self.searcher
        while searcher.deepen(searcher):
            if on_iteration:
                on_iteration(self._analysis(searcher.depth, [line_of(self.model, position, searcher)]))

    def _deepen_lines(
        self, position: Position, allowed: list[int], count: int, seed: int, on_iteration: OnIteration
    ) -> list[_RootMove]:
        """MultiPV: at each depth, each line is the best of the moves that no earlier line starts with."""
        searcher = self.searcher
        finished: list[_RootMove] = []
        for depth in itertools.count(1):
            found: list[_RootMove] = []
            goes_on = False
            for _ in range(count):
                taken = {one.move for one in found}
                left = [move for move in allowed or position.move_codes if move not in taken]
                set_position(searcher, position, left if taken else allowed)
                searcher.random.position = seed  # so that every line is judged on the same sampled deals
                goes_on |= self._search_to(depth, next((one for one in finished if one.move not in taken), None))
                if searcher.is_stopped:
                    return finished
                ticks = searcher.root_score if isinstance(searcher, AlphaBeta) else 0
                found.append(
                    _RootMove(line_of(self.model, position, searcher), searcher.best_move, ticks, searcher.depth)
                )
            finished = sorted(found, key=lambda one: -one.line.score)
            if not goes_on or time.perf_counter() - self._started >= searcher.aim_seconds:
                break
            if on_iteration:
                on_iteration(self._analysis(depth, [one.line for one in finished]))
        return finished

    def _search_to(self, depth: int, earlier: _RootMove | None) -> bool:
        """Gives whether to go deeper. Alpha-beta goes on from the last iteration; other searches start again."""
        searcher = self.searcher
        self._start(searcher, True)
        if earlier and isinstance(searcher, AlphaBeta):
            searcher.depth = depth - 1
            searcher.best_move = searcher.best_line[0] = earlier.move
            searcher.best_line_length = 1
            searcher.root_score = earlier.ticks
        while goes_on := searcher.deepen(searcher):
            if searcher.depth >= depth:
                break
        return bool(goes_on)

    def _analysis(self, depth: int, lines: list[Line]) -> Analysis:
        nodes = self.searcher.nodes + self._helpers.nodes
        seconds = time.perf_counter() - self._started
        return Analysis(**vars(lines[0]), depth=depth, nodes=nodes, seconds=seconds, lines=tuple(lines))
