"""An outside engine that speaks the Universal Chess Interface."""

import re
import time
from collections.abc import Sequence

from selfplay.arena.outside import START_SECONDS, OutsidePlayer
from selfplay.rules.position import Position
from selfplay.search.limit import Clock
from selfplay.storage.errors import SelfplayError, unknown

_OPTION = re.compile(r"option\s+name\s+(.+?)\s+type\s")
_FAIR_OPTIONS = {"Threads": "1", "OwnBook": "false", "Ponder": "false"}  # for engines that have them, unless overridden


class UciPlayer(OutsidePlayer):
    def greet(self) -> None:
        self.send("uci")
        offered = [found[1] for line in self._until("uciok", START_SECONDS) if (found := _OPTION.match(line))]
        by_lower_name = {name.lower(): name for name in offered}
        for name in self.options:
            if name.lower() not in by_lower_name:
                raise SelfplayError(unknown(f"option of {self.player.name}:", name, offered))
        for name, value in (*_FAIR_OPTIONS.items(), *self.options.items()):
            if name.lower() in by_lower_name:
                self.send(f"setoption name {by_lower_name[name.lower()]} value {value}")

    def new_game(self, seed: int) -> None:
        self.send("ucinewgame")
        self.send("isready")
        self._until("readyok", START_SECONDS)
        self._moves: list[str] = []

    def choose(self, position: Position, clocks: Sequence[Clock | None]) -> str:
        line = position.history()
        self._moves += [
            before.move_text(after.last_move)
            for before, after in zip(line[len(self._moves) :], line[len(self._moves) + 1 :])
        ]
        self.send(f"position fen {line[0]}" + (f" moves {' '.join(self._moves)}" if self._moves else ""))
        own = clocks[position.facts.turn]
        self.send(" ".join(["go", *self._limit_words(own, clocks)]))
        answer = self._until("bestmove", self.seconds_for_move(own))[-1].split()
        return answer[1] if len(answer) > 1 else ""

    def _limit_words(self, own: Clock | None, clocks: Sequence[Clock | None]) -> list[str]:
        limit = self.player.limit
        given = {"depth": limit.depth, "nodes": limit.nodes, "movetime": limit.movetime}
        if own is not None:
            white, black = (clock or own for clock in clocks)
            given |= {"wtime": max(1000 * white.left, 1), "btime": max(1000 * black.left, 1)}
            given |= {"winc": 1000 * white.increment, "binc": 1000 * black.increment}
        return [f"{name} {round(value)}" for name, value in given.items() if value is not None]

    def _until(self, word: str, seconds: float) -> list[str]:
        """The lines up to and including the one that starts with `word`, apart from `info` lines."""
        deadline = time.monotonic() + seconds
        lines = [""]
        while lines[-1].split()[:1] != [word]:
            if not (line := self.receive(deadline)).startswith("info"):
                lines.append(line)
        return lines
