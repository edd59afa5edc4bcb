"""A game as a GTP controller sees it: a move is given with its colour, and need not be that colour's turn."""

from selfplay.games.go import board as go
from selfplay.native.build import lazily_built
from selfplay.native.structs import bytes_of, from_bytes
from selfplay.rules.contract import Game
from selfplay.rules.position import Position
from selfplay.storage.errors import SelfplayError

_CORNERS = ("c3", "g7", "c7", "g3")
_SIDES = ("c5", "g5", "e3", "e7")
_CENTRE = ("e5",)

_compiled_lead = lazily_built("Go's score", go.lead)


class OthelloTable:
    """Forced passes may be sent or left out: programs differ."""

    name = "Othello"

    def __init__(self, game: Game) -> None:
        self.game = game
        self.komi = 0.0

    def turn_of(self, position: Position, seat: int) -> Position:
        """The position from which the seat moves."""
        if position.mover != seat and position.moves() == ["pass"]:
            return position.play("pass")
        if position.mover != seat and position.result is None:
            raise SelfplayError(f"it is {self.game.seat_name(1 - seat)}'s turn")
        return position

    def black_lead(self, position: Position) -> float:
        if position.result is None:
            raise SelfplayError("cannot score")
        return position.result[0]


class GoTable:
    """Either colour may move at any time, and play may go on after two passes."""

    name = "Go"

    def __init__(self, game: Game) -> None:
        self.game = game
        self.komi = go.KOMI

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
        board.komi = self.komi
        return board


def table_for(game: Game) -> GoTable | OthelloTable:
    if game.source is not None or game.name not in ("go", "othello"):
        raise SelfplayError(f"GTP is for go and othello, not {game.name}")
    return GoTable(game) if game.name == "go" else OthelloTable(game)


def handicap_points(stones: int) -> tuple[str, ...]:
    """Where GTP puts from 2 to 9 handicap stones on a 9×9 board."""
    if stones <= len(_CORNERS):
        return _CORNERS[:stones]
    return _CORNERS + _SIDES[: stones - stones % 2 - len(_CORNERS)] + _CENTRE * (stones % 2)
