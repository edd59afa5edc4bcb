"""Go over the Go Text Protocol: our server, and an outside engine as a player."""

from collections.abc import Mapping, Sequence
from typing import cast

from selfplay.arena.gtp_player import GtpPlayer
from selfplay.arena.outside import START_SECONDS, warn_once
from selfplay.native.build import lazily_built
from selfplay.native.structs import bytes_of, from_bytes
from selfplay.protocols.gtp import GtpServer, read_number, read_vertex
from selfplay.rules.position import Position
from selfplay.storage.errors import SelfplayError

from . import board as go
from .notation import star_points

_CLEANUP = "kgs-genmove_cleanup"  # as genmove, but it does not pass while the opponent has dead stones
_MOST_HANDICAP = len(star_points())

_compiled_lead = lazily_built("Go's score", go.lead)


class GoServer(GtpServer):
    """Either colour may move at any time, and play may go on after two passes."""

    commands = (*GtpServer.commands, "fixed_handicap", "place_free_handicap", "set_free_handicap", "final_status_list")
    game_name = "Go"

    def turn_of(self, position: Position, seat: int) -> Position:
        board = self._board_of(position)
        if board.side != seat:
            board.side = seat
            board.passes = 0
            board.ko = go.NO_POINT
        board.passes = min(board.passes, 1)
        return Position(self.game, board)

    def black_lead(self, position: Position) -> float:
        return float(_compiled_lead()(self._board_of(position), go.BLACK))

    def _board_of(self, position: Position) -> go.Board:
        board = from_bytes(go.Board, bytes_of(position.state))
        if self.komi_points is not None:
            board.komi = self.komi_points
        return board

    def final_status_list(self, status: str) -> str:
        """By these rules every stone on the board is alive."""
        if status not in ("alive", "dead", "seki"):
            raise SelfplayError("syntax error")
        return " ".join(self._stones()).upper() if status == "alive" else ""

    def _stones(self) -> list[str]:
        assert self.game.grid and self.game.cells
        return [name for name, cell in zip(self.game.grid.names, self.game.cells(self.positions[-1].state)) if cell]

    def fixed_handicap(self, stones: str) -> str:
        if not 2 <= read_number(stones) <= _MOST_HANDICAP:
            raise SelfplayError("invalid number of stones")
        points = _handicap_points(read_number(stones))
        self.set_free_handicap(*points)
        return " ".join(points).upper()

    def place_free_handicap(self, stones: str) -> str:
        """The protocol lets an engine place fewer stones than it is offered."""
        return self.fixed_handicap(str(min(read_number(stones), _MOST_HANDICAP)))

    def set_free_handicap(self, *vertices: str) -> None:
        points = [read_vertex(vertex) for vertex in vertices]
        position = self.game.position()
        if self._stones():
            raise SelfplayError("board not empty")
        if len(points) < 2 or "pass" in points:
            raise SelfplayError("bad vertex list")
        try:
            for point in points:
                position = self.after(position, 0, point)
        except SelfplayError:
            raise SelfplayError("bad vertex list") from None
        self.positions = [position]


def _handicap_points(stones: int) -> tuple[str, ...]:
    """Where GTP puts them. From five on, an odd number has one on the centre."""
    points = star_points()
    return (*points[: stones - 1], points[-1]) if stones > 4 and stones % 2 else points[:stones]


class GoPlayer(GtpPlayer):
    """Our rules count every stone as alive, while most programs pass and leave dead stones on the board.

    So one that can is asked to capture them first, and at the end each is asked which are dead.
    """

    def greet(self) -> None:
        super().greet()
        if self._knows(_CLEANUP):
            self.move_command = _CLEANUP
        self._lists_dead_stones = self._knows("final_status_list")
        if not self._lists_dead_stones and self.move_command != _CLEANUP:
            warn_once(f"{self.player.name} cannot say which stones are dead, so any that it leaves count as alive")

    def _knows(self, command: str) -> bool:
        return self.ask(f"known_command {command}") == (True, "true")

    def claim(self, last: Position) -> set[str] | None:
        """The points of the stones that it calls dead; None if it cannot say."""
        if not self._lists_dead_stones:
            return None
        self.catch_up(last)
        is_success, text = self.ask("final_status_list dead", max(self.untimed_seconds, START_SECONDS))
        return set(text.lower().split()) if is_success else None

    def settle(self, last: Position, claims: Mapping[int, set[str] | None]) -> Sequence[float] | None:
        """A stone is dead if its owner says so or, if its owner has no say, the opponent does."""
        assert self.game.grid and self.game.cells
        cells = list(self.game.cells(last.state))
        for point, name in enumerate(self.game.grid.names):
            if cells[point]:
                owner = "XO".index(cells[point])
                dead = claims.get(1 - owner) if claims.get(owner) is None else claims[owner]
                cells[point] = "" if name in (dead or ()) else cells[point]
        width = self.game.grid.width
        rows = ["".join(cell or "." for cell in cells[first : first + width]) for first in range(0, len(cells), width)]
        komi = cast(go.Board, last.state).komi
        return self.game.position(f"{'/'.join(reversed(rows))} X pass pass komi={komi}").result

    def set_up(self, start: Position) -> None:
        assert self.game.grid and self.game.cells
        board = cast(go.Board, start.state)
        self.insist(f"komi {board.komi}")
        for point, stone in zip(self.game.grid.names, self.game.cells(board)):
            if stone:
                self.play("XO".index(stone), point)
        if board.passes:
            self.play(1 - board.side, "pass")


SERVER = GoServer
PLAYER = GoPlayer
