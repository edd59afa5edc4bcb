"""Othello over the Go Text Protocol. A forced pass may be sent or left out, since programs differ."""

from collections.abc import Sequence

from selfplay.arena.gtp_player import COLOURS, GtpPlayer
from selfplay.protocols.gtp import GtpServer
from selfplay.rules.position import Position
from selfplay.search.limit import Clock
from selfplay.storage.errors import SelfplayError


class OthelloServer(GtpServer):
    game_name = "Othello"

    def turn_of(self, position: Position, seat: int) -> Position:
        if position.mover != seat and position.moves() == ["pass"]:
            return position.play("pass")
        if position.mover != seat and position.result is None:
            raise SelfplayError(f"it is {self.game.seat_name(1 - seat)}'s turn")
        return position

    def black_lead(self, position: Position) -> float:
        if position.result is None:
            raise SelfplayError("cannot score")
        return position.result[0]


class OthelloPlayer(GtpPlayer):
    def greet(self) -> None:
        self.ask("set_game Othello")  # An extension, which not every program has.
        super().greet()

    def set_up(self, start: Position) -> None:
        if start != self.game.position():
            raise SelfplayError("GTP cannot set up an Othello position; use --opening-plies instead of a book")

    def choose(self, position: Position, clocks: Sequence[Clock | None]) -> str:
        return "pass" if position.moves() == ["pass"] else super().choose(position, clocks)

    def play(self, seat: int, move: str) -> None:
        if move == "pass":
            self.ask(f"play {COLOURS[seat]} pass")  # Some programs pass by themselves, and refuse to be told.
        else:
            super().play(seat, move)


SERVER = OthelloServer
PLAYER = OthelloPlayer
