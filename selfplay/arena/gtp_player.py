"""An outside engine that speaks the Go Text Protocol, version 2. A game's part `gtp.PLAYER` completes it."""

import time
from collections.abc import Sequence
from typing import NamedTuple

from selfplay.arena.outside import START_SECONDS, Forfeit, OutsidePlayer, warn_once
from selfplay.arena.records import RESIGNED
from selfplay.rules.position import Position
from selfplay.search.limit import Clock
from selfplay.storage.errors import SelfplayError, quoted

COLOURS = ("black", "white")
_LONGEST_RESPONSE = 100_000  # characters that are kept


class _Response(NamedTuple):
    is_success: bool
    text: str


class GtpPlayer(OutsidePlayer):
    """GTP has no limit of depth or nodes, and counts whole seconds. Under any other limit, a program sets its own."""

    move_command = "genmove"

    def greet(self) -> None:
        assert self.game.grid is not None
        self.insist(f"boardsize {self.game.grid.width}")
        for name, value in self.options.items():
            self.insist(f"{name} {value}")

    def new_game(self, seed: int) -> None:
        self.insist("clear_board")
        self._known = 0  # positions of this game that the program has been through
        limit = self.player.obeyed_limit
        if limit.clock and limit.clock.moves_to_go:
            self._tell_time(f"time_settings 0 {max(int(limit.clock.left), 1)} {limit.clock.moves_to_go}")
        elif limit.clock:
            self._tell_time(f"time_settings {max(int(limit.clock.left), 1)} 0 0")
        elif limit.movetime:
            self._tell_time(f"time_settings 0 {limit.movetime / 1000:.0f} 1")

    def _tell_time(self, command: str) -> None:
        if not self.ask(command).is_success:
            warn_once(f"{self.player.name} refused {quoted(command)}, so it does not know its time")

    def choose(self, position: Position, clocks: Sequence[Clock | None]) -> str:
        self.catch_up(position)
        colour = COLOURS[position.facts.turn]
        clock = clocks[position.facts.turn]
        if clock:
            self.ask(f"time_left {colour} {int(clock.left)} {clock.moves_to_go or 0}")
        seconds = self.seconds_for_move(clock) if clock or self.player.obeyed_limit.movetime else self.untimed_seconds
        is_success, move = self.ask(f"{self.move_command} {colour}", seconds)
        if not is_success or move.lower() == "resign":
            raise Forfeit(RESIGNED if is_success else "refused to move")
        self._known += 1
        return move

    def catch_up(self, position: Position) -> None:
        """Tells the engine the moves that it has not seen."""
        line = position.history()
        if self._known == 0:
            self.set_up(line[0])
            self._known = 1
        for before, after in zip(line[self._known - 1 :], line[self._known :]):
            self.play(before.facts.turn, before.move_text(after.last_move))
        self._known = len(line)

    def set_up(self, start: Position) -> None:
        """Brings the engine from an empty board to a game's first position."""
        raise NotImplementedError

    def play(self, seat: int, move: str) -> None:
        if not self.ask(f"play {COLOURS[seat]} {move}").is_success:
            raise Forfeit("refused a legal move")

    def insist(self, command: str) -> None:
        is_success, text = self.ask(command)
        if not is_success:
            raise SelfplayError(f"{quoted(self.player.name)} refused {quoted(command)}: {quoted(text)}")

    def ask(self, command: str, seconds: float = START_SECONDS) -> _Response:
        """Skips anything before the response, such as a banner, and reads up to the blank line that ends it."""
        self.send(command)
        deadline = time.monotonic() + seconds
        while not (first := self.receive(deadline)).startswith(("=", "?")):
            pass
        text = first[1:]
        while line := self.receive(deadline):
            text = f"{text}\n{line}"[:_LONGEST_RESPONSE]
        return _Response(first[0] == "=", text.strip())
