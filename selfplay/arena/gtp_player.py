"""A Go or Othello program that speaks the Go Text Protocol, version 2."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from selfplay.arena.outside import START_SECONDS, Forfeit, OutsidePlayer
from selfplay.games.go.board import Board
from selfplay.rules.position import Position
from selfplay.search.limit import Clock
from selfplay.storage.errors import SelfplayError, quoted

_COLOURS = ("black", "white")


class _Response(NamedTuple):
    is_success: bool
    text: str  # of its first line


class GtpPlayer(OutsidePlayer):
    """GTP has no limit of depth or nodes, and counts whole seconds. Under any other limit, a program sets its own."""

    def greet(self) -> None:
        if self.game.name not in ("go", "othello") or self.game.grid is None:
            raise SelfplayError(f"{self.player.name} may play go or othello, not {self.game.name}")
        if self.game.name == "othello":
            self._ask("set_game Othello")  # An extension, which not every program has.
        self._insist(f"boardsize {self.game.grid.width}")
        for name, value in self.options.items():
            self._insist(f"{name} {value}")

    def new_game(self, seed: int) -> None:
        self._insist("clear_board")
        self._known = 0  # positions of this game that the program has been through
        if clock := self.player.limit.clock:
            self._ask(f"time_settings {max(int(clock.left), 1)} 0 0")
        elif self._whole_seconds:
            self._ask(f"time_settings 0 {self._whole_seconds} 1")

    @property
    def _whole_seconds(self) -> int:
        return int((self.player.limit.movetime or 0) / 1000)

    def choose(self, position: Position, clocks: Sequence[Clock | None]) -> str:
        if self.game.name == "othello" and position.moves() == ["pass"]:
            return "pass"
        self._catch_up(position.history())
        colour = _COLOURS[position.facts.turn]
        clock = clocks[position.facts.turn]
        if clock:
            self._ask(f"time_left {colour} {int(clock.left)} 0")
        seconds = self.seconds_for_move(clock) if clock or self._whole_seconds else self.untimed_seconds
        is_success, move = self._ask(f"genmove {colour}", seconds)
        if not is_success or move.lower() == "resign":
            raise Forfeit("resigned" if is_success else "refused to move")
        self._known += 1
        return move

    def _catch_up(self, line: list[Position]) -> None:
        if self._known == 0:
            self._set_up(line[0])
            self._known = 1
        for before, after in zip(line[self._known - 1 :], line[self._known :]):
            self._play(before.facts.turn, before.move_text(after.last_move))
        self._known = len(line)

    def _set_up(self, start: Position) -> None:
        if isinstance(start.state, Board):
            assert self.game.grid and self.game.cells
            self._insist(f"komi {start.state.komi}")
            for point, stone in zip(self.game.grid.names, self.game.cells(start.state)):
                if stone:
                    self._play("XO".index(stone), point)
            if start.state.passes:
                self._play(1 - start.facts.turn, "pass")
        elif start != self.game.position():
            raise SelfplayError("GTP cannot set up an Othello position; use --opening-plies instead of a book")

    def _play(self, seat: int, move: str) -> None:
        passes_by_itself = self.game.name == "othello" and move == "pass"  # Some do, and refuse to be told.
        if not self._ask(f"play {_COLOURS[seat]} {move}").is_success and not passes_by_itself:
            raise Forfeit("refused a legal move")

    def _insist(self, command: str) -> None:
        is_success, text = self._ask(command)
        if not is_success:
            raise SelfplayError(f"{quoted(self.player.name)} refused {quoted(command)}: {quoted(text)}")

    def _ask(self, command: str, seconds: float = START_SECONDS) -> _Response:
        """Skips anything before the response, such as a banner, and reads up to the blank line that ends it."""
        self.send(command)
        deadline = time.monotonic() + seconds
        while not (first := self.receive(deadline)).startswith(("=", "?")):
            pass
        while self.receive(deadline):
            pass
        return _Response(first[0] == "=", first[1:].strip())
