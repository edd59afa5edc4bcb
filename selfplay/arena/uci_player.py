"""An outside engine that speaks the Universal Chess Interface."""

import collections
import time
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import ClassVar

from selfplay.arena.outside import START_SECONDS, OutsidePlayer
from selfplay.arena.uci_options import UciOption
from selfplay.rules.position import Position
from selfplay.search.limit import Clock
from selfplay.storage.errors import SelfplayError, unknown

_MOST_OPTIONS = 1000
_LONGEST_LINE_KEPT = 20_000


class UciPlayer(OutsidePlayer):
    # For engines that have them, unless the user sets them.
    default_options: ClassVar[Mapping[str, str]] = {"Threads": "1", "OwnBook": "false", "Ponder": "false"}

    def offered_options(self) -> dict[str, UciOption]:
        """Asks the engine. The keys are in lower case."""
        self.send("uci")
        declared = filter(None, map(UciOption.declared_by, self._until("uciok", START_SECONDS)))
        return {option.name.lower(): option for option in declared}

    def greet(self) -> None:
        offered = self.offered_options()
        wanted = {name.lower(): value for name, value in self.default_options.items() if name.lower() in offered}
        for name, value in self.options.items():
            if name.lower() not in offered:
                names = [option.name for option in offered.values()]
                raise SelfplayError(unknown(f"option of {self.player.name}:", name, names))
            wanted[name.lower()] = value
        if "uci_elo" in wanted and "uci_limitstrength" in offered:  # Without it, an engine ignores the Elo.
            wanted.setdefault("uci_limitstrength", "true")
        for name, value in wanted.items():
            self.send(offered[name].command(value, self.player.name))

    def new_game(self, seed: int) -> None:
        self.send("ucinewgame")
        self.send("isready")
        self._until("readyok", START_SECONDS)
        self._moves: list[str] = []

    def choose(self, position: Position, clocks: Sequence[Clock | None]) -> str:
        line = position.history()
        self._moves += [before.move_text(after.last_move) for before, after in pairwise(line[len(self._moves) :])]
        self.send(f"position fen {line[0]}" + (f" moves {' '.join(self._moves)}" if self._moves else ""))
        own = clocks[position.facts.turn]
        self.send(" ".join(["go", *self._limit_words(own, clocks)]))
        answer = self._until("bestmove", self.seconds_for_move(own))[-1].split()
        return answer[1] if len(answer) > 1 else ""

    def _limit_words(self, own: Clock | None, clocks: Sequence[Clock | None]) -> list[str]:
        """No time is given as 0, which engines take for no limit."""
        limit = self.player.limit
        movetime = None if limit.movetime is None else max(limit.movetime, 1)
        given = {"depth": limit.depth, "nodes": limit.nodes, "movetime": movetime}
        if own is not None:
            white, black = (clock or own for clock in clocks)
            given |= {"wtime": max(1000 * white.left, 1), "btime": max(1000 * black.left, 1)}
            given |= {"winc": 1000 * white.increment, "binc": 1000 * black.increment, "movestogo": own.moves_to_go}
        return [f"{name} {round(value)}" for name, value in given.items() if value is not None]

    def _until(self, word: str, seconds: float) -> Sequence[str]:
        """The last lines, up to and including the one that starts with `word`."""
        deadline = time.monotonic() + seconds
        lines = collections.deque([""], _MOST_OPTIONS)
        while lines[-1].split(maxsplit=1)[:1] != [word]:
            lines.append(self.receive(deadline)[:_LONGEST_LINE_KEPT])
        return lines
