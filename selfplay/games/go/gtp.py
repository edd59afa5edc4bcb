"""Go over the Go Text Protocol: our server, and an outside engine as a player."""

from typing import cast

from selfplay.arena.gtp_player import GtpPlayer
from selfplay.games.go import board as go
from selfplay.native.build import lazily_built
from selfplay.native.structs import bytes_of, from_bytes
from selfplay.protocols.gtp import GtpServer, read_number, read_vertex
from selfplay.rules.position import Position
from selfplay.storage.errors import SelfplayError

_MOST_HANDICAP = 9
_CORNERS = ("c3", "g7", "c7", "g3")
_SIDES = ("c5", "g5", "e3", "e7")
_CENTRE = ("e5",)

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
    """Where GTP puts from 2 to 9 handicap stones on a 9×9 board."""
    if stones <= len(_CORNERS):
        return _CORNERS[:stones]
    return _CORNERS + _SIDES[: stones - stones % 2 - len(_CORNERS)] + _CENTRE * (stones % 2)


class GoPlayer(GtpPlayer):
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
