"""The Engine: a model and the search that its game calls for."""

import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from selfplay.evaluation.model import Model
from selfplay.evaluation.model_file import load_model
from selfplay.native.build import lazily_built
from selfplay.native.random import mix
from selfplay.native.stopping import interruptibly, new_stop
from selfplay.rules.position import Position
from selfplay.search.limit import Limit
from selfplay.search.searcher import Searcher
from selfplay.search.setup import DEFAULT_HASH_MEGABYTES, DEFAULT_OVERHEAD, new_searcher, set_limit, set_position
from selfplay.storage.errors import SelfplayError
from selfplay.storage.files import PathText
from selfplay.storage.limits import MAX_SEED, whole_number

WIN = 1_000_000  # the score of a won game, less one for each ply to it
DEFAULT_NODES = 200_000


@dataclass(frozen=True)
class Analysis:
    """What a search found, from the view of the side to move."""

    move: str | None  # None if the game is over, or chance is to move
    score: float  # in the model's units; for a certain result, near ±1,000,000 or, in a game for points, the points
    mate: int | None  # moves to a certain ending, negative when losing
    depth: int
    nodes: int
    seconds: float
    line: tuple[str, ...]  # the moves that it expects
    expected: float  # as `Model.expected` gives it


def _start(searcher: Searcher) -> None:
    searcher.start()


_compiled_start = lazily_built("the engine", _start)


class Engine:
    """Searches with a model. `without` names search techniques to switch off, and `seed` breaks ties."""

    def __init__(
        self,
        model: Model | PathText,
        *,
        hash_mb: float = DEFAULT_HASH_MEGABYTES,
        seed: int = 0,
        without: Iterable[str] = (),
    ) -> None:
        self.model = load_model(model)
        self._session = Session(self.model, hash_mb, without)
        self._seed = whole_number("the seed", seed, 0, MAX_SEED)
        self._lock = threading.Lock()

    def search(
        self,
        position: Position,
        *,
        depth: int | None = None,
        nodes: int | None = None,
        movetime: float | None = None,
        plain: bool = False,
    ) -> Analysis:
        """Searches afresh until a limit is reached; `movetime` is in milliseconds. With no limit, 200,000 nodes.

        `plain` gives the textbook search, whose score is exactly minimax's at that depth.
        """
        self.model.check_game(position)
        if depth is None and nodes is None and movetime is None:
            nodes = DEFAULT_NODES
        limit = Limit(depth=depth, nodes=nodes, movetime=movetime, plain=bool(plain))
        if position.result is not None:
            return _analysis_of_ending(self.model, position, position.result[position.facts.turn])
        with self._lock:
            self._session.stop[0] = 0
            self._session.new_game(self._seed)
            return interruptibly(lambda: self._session.think(position, limit), self._session.stop)


class Session:
    """An engine over a whole game: it keeps what it learns from move to move. Another thread may raise `stop`."""

    def __init__(
        self, model: Model, hash_megabytes: float = DEFAULT_HASH_MEGABYTES, without: Iterable[str] = ()
    ) -> None:
        self.model = model
        self.stop = new_stop()
        self.overhead = DEFAULT_OVERHEAD
        self._without = tuple(without.split(",") if isinstance(without, str) else without)
        self.searcher = new_searcher(model, hash_megabytes, self.stop)
        self._start = _compiled_start()
        self._started = 0.0
        set_limit(self.searcher, model, Limit(), self._without)

    def new_game(self, seed: int) -> None:
        self.searcher.forget(self.searcher)
        self.searcher.random.position = mix(seed) >> 1

    def think(
        self,
        position: Position,
        limit: Limit,
        allowed: Iterable[int] = (),
        on_iteration: Callable[[Analysis], None] | None = None,
    ) -> Analysis:
        """Searches a position that has a move, even if a draw by rule could be claimed."""
        if not position.move_codes:
            raise SelfplayError(f"there is no move to search for in {position}")
        searcher = self.searcher
        set_limit(searcher, self.model, limit, self._without, self.overhead)
        set_position(searcher, position, allowed)
        self._started = time.perf_counter()
        self._start(searcher)
        while searcher.deepen(searcher):
            if on_iteration:
                on_iteration(self._analysis(position))
        return self._analysis(position)

    def _analysis(self, position: Position) -> Analysis:
        searcher = self.searcher
        line = tuple(position.line_text(np.asarray(searcher.best_line)[: searcher.best_line_length].tolist()))
        score = searcher.score + 0.0
        mate = None
        if plies := searcher.plies_to_ending:
            mate = (plies + 1) // 2 * (1 if score > 0 else -1)
            score = _score_of_ending(position, score, plies)
        result = float(searcher.expected[position.facts.turn])
        expected = (1 + result) / 2 if searcher.is_logistic else result
        seconds = time.perf_counter() - self._started
        return Analysis(line[0] if line else None, score, mate, searcher.depth, searcher.nodes, seconds, line, expected)


def _score_of_ending(position: Position, payoff: float, plies: int) -> float:
    return payoff if position.game.is_for_points else float(np.sign(payoff)) * (WIN - plies)


def _analysis_of_ending(model: Model, position: Position, payoff: float) -> Analysis:
    expected = (1 + float(np.sign(payoff))) / 2 if model.link == "logistic" else payoff
    return Analysis(None, _score_of_ending(position, payoff, 0), 0 if payoff else None, 0, 0, 0.0, (), expected)
