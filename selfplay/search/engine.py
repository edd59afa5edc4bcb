"""The Engine: a model and the search that its game calls for."""

import functools
import threading
from collections.abc import Iterable

from selfplay.evaluation.model import Model
from selfplay.evaluation.model_file import load_model
from selfplay.native.stopping import interruptibly
from selfplay.rules.position import Position
from selfplay.search.analysis import WIN, Analysis, analysis_of_ending
from selfplay.search.limit import Limit
from selfplay.search.session import MAX_LINES, Session
from selfplay.search.setup import DEFAULT_HASH_MEGABYTES
from selfplay.storage.files import PathText
from selfplay.storage.limits import MAX_SEED, whole_number

__all__ = ["DEFAULT_NODES", "WIN", "Analysis", "Engine", "Session"]

DEFAULT_NODES = 200_000


class Engine:
    """Searches with a model. `without` names search techniques to switch off, and `seed` breaks ties.

    With one thread and no limit of time, a search always gives the same result.
    """

    def __init__(
        self,
        model: Model | PathText,
        *,
        hash_mb: float = DEFAULT_HASH_MEGABYTES,
        seed: int = 0,
        without: Iterable[str] = (),
        threads: int = 1,
    ) -> None:
        self.model = load_model(model)
        without = without if isinstance(without, str) else tuple(without)
        self._session_for = functools.cache(lambda model: Session(model, hash_mb, without, threads))
        self._session_for(self.model)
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
        lines: int = 1,
    ) -> Analysis:
        """Searches afresh until a limit is reached; `movetime` is in milliseconds. With no limit, 200,000 nodes.

        `plain` gives the textbook search, whose score is exactly minimax's at that depth. `lines` asks for so many of
        the best moves, which share the limit.
        """
        model = self.model.for_position(position)
        lines = whole_number("lines", lines, 1, MAX_LINES)
        if depth is None and nodes is None and movetime is None:
            nodes = DEFAULT_NODES
        limit = Limit(depth=depth, nodes=nodes, movetime=movetime, plain=bool(plain))
        if position.result is not None:
            return analysis_of_ending(model, position, position.result[position.facts.turn])
        with self._lock:
            session = self._session_for(model)
            session.stop[0] = 0
            session.new_game(self._seed)
            return interruptibly(lambda: session.think(position, limit, lines=lines), session.stop)
