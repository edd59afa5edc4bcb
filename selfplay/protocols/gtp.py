"""An engine that speaks the Go Text Protocol, version 2. A game's part `gtp.SERVER` completes it.

Each command is a method whose parameters are the command's arguments, as text. It gives the answer, or raises
SelfplayError with the protocol's message.
"""

import dataclasses
import inspect
import re
from collections.abc import Callable, Iterable, Iterator

from selfplay.arena.outside import protocol_part
from selfplay.evaluation.model import Model
from selfplay.native.stopping import interruptibly
from selfplay.protocols.gtp_clock import ByoYomiClock
from selfplay.rules.position import Position
from selfplay.search.engine import Session
from selfplay.search.limit import Limit
from selfplay.storage.errors import SelfplayError
from selfplay.storage.limits import MAX_LINE_CHARACTERS, MAX_SEED, real_number, whole_number

_DEFAULT_LIMIT = Limit(movetime=1000)
_OVERHEAD = 0.2  # seconds a move, for the network; the protocol's times are whole seconds
_LARGEST_KOMI = 1e9
_SEATS = {"b": 0, "black": 0, "w": 1, "white": 1}
_IGNORED = re.compile(r"[\x00-\x08\x0a-\x1f\x7f\ufeff]|#.*", re.DOTALL)
_NUMBER = re.compile(r"\d{1,10}", re.ASCII)
_VERTEX = re.compile(r"pass|[a-z]\d{1,2}", re.ASCII)


def gtp_server(model: Model, limit: Limit, seed: int, version: str) -> "GtpServer":
    server: GtpServer = protocol_part(model.game, "gtp", "SERVER")(model, limit, seed, version)
    return server


class GtpServer:
    """A move stops at `limit` or when the controller's clock says so. With neither, it takes a second."""

    commands: tuple[str, ...] = (
        *("protocol_version", "name", "version", "known_command", "list_commands", "quit"),
        *("boardsize", "clear_board", "komi", "play", "genmove", "reg_genmove", "undo", "showboard"),
        *("time_settings", "time_left", "final_score", "set_game", "list_games"),
    )
    game_name: str  # as `set_game` gives it

    def __init__(self, model: Model, limit: Limit, seed: int, version: str) -> None:
        self.game = model.game
        self._limit = limit
        self._seed = whole_number("the seed", seed, 0, MAX_SEED)
        self._session = Session(model)
        self._version = version
        self._session.overhead = _OVERHEAD
        self.komi_points: float | None = None  # until the controller sets it
        self._time_control: ByoYomiClock | None = None
        self._has_quit = False
        self.clear_board()

    def turn_of(self, position: Position, seat: int) -> Position:
        """The position from which the seat moves. A controller gives a move's colour, which need not be the mover's."""
        raise NotImplementedError

    def black_lead(self, position: Position) -> float:
        raise NotImplementedError

    def answers(self, lines: Iterable[str]) -> Iterator[str]:
        """The response to each command, with the blank line that ends it, until `quit`."""
        for line in lines:
            if len(line.rstrip("\n")) > MAX_LINE_CHARACTERS:
                yield f"? the line is longer than the limit of {MAX_LINE_CHARACTERS:,} characters\n\n"
            elif words := _IGNORED.sub("", line).split():
                yield self._answer(words)
            if self._has_quit:
                return

    def _answer(self, words: list[str]) -> str:
        number = words.pop(0) if _NUMBER.fullmatch(words[0]) else ""
        try:
            return f"={number} {self._run(*words) or ''}\n\n"
        except SelfplayError as error:
            return f"?{number} {error}\n\n"

    def _run(self, name: str = "", *arguments: str) -> str | None:
        if name not in self.commands:
            raise SelfplayError("unknown command")
        command: Callable[..., str | None] = getattr(self, name)
        try:
            inspect.signature(command).bind(*arguments)
        except TypeError:
            raise SelfplayError("syntax error") from None
        return command(*arguments)

    def protocol_version(self) -> str:
        return "2"

    def name(self) -> str:
        return "selfplay"

    def version(self) -> str:
        return self._version

    def known_command(self, name: str) -> str:
        return "true" if name in self.commands else "false"

    def list_commands(self) -> str:
        return "\n".join(self.commands)

    def quit(self) -> None:
        self._has_quit = True

    def list_games(self) -> str:
        """This and `set_game` are the extension by which an Othello program is told from a Go program."""
        return self.game_name

    def set_game(self, *name: str) -> None:
        if " ".join(name).lower() != self.game_name.lower():
            raise SelfplayError("unsupported game")

    def boardsize(self, size: str) -> None:
        if self.game.grid is None or read_number(size) != self.game.grid.width:
            raise SelfplayError("unacceptable size")
        self.clear_board()

    def clear_board(self) -> None:
        self.positions = [self.game.position()]  # one more for each move that can be undone
        self._session.new_game(self._seed)
        self._reset_clocks()

    def komi(self, points: str) -> None:
        try:
            self.komi_points = real_number("komi", float(points), -_LARGEST_KOMI, _LARGEST_KOMI)
        except ValueError:
            raise SelfplayError("syntax error") from None
        self._session.new_game(self._seed)  # Its stored scores are for the old komi.

    def play(self, colour: str, vertex: str) -> None:
        seat = _seat(colour)
        move = read_vertex(vertex)
        try:
            self.positions.append(self.after(self.positions[-1], seat, move))
        except SelfplayError:
            raise SelfplayError("illegal move") from None

    def after(self, position: Position, seat: int, move: str) -> Position:
        position = self.turn_of(position, seat)
        return position if move == "pass" and position.result is not None else position.play(move)

    def genmove(self, colour: str) -> str:
        move, seconds = self._think(_seat(colour))
        self.play(colour, move)
        if clock := self._clocks.get(_seat(colour)):
            clock.spend(seconds)
        return move

    def reg_genmove(self, colour: str) -> str:
        return self._think(_seat(colour))[0]

    def _think(self, seat: int) -> tuple[str, float]:
        """A move, and the seconds that it took."""
        position = self.turn_of(self.positions[-1], seat)
        limit = self._limit
        if position.result is not None:
            return "pass", 0.0
        if clock := self._clocks.get(seat):
            limit = dataclasses.replace(limit, clock=clock.for_search())
        elif limit.is_endless:
            limit = dataclasses.replace(_DEFAULT_LIMIT, plain=limit.plain)
        found = interruptibly(lambda: self._session.think(position, limit), self._session.stop)
        return str(found.move).upper().replace("PASS", "pass"), found.seconds

    def undo(self) -> None:
        if len(self.positions) == 1:
            raise SelfplayError("cannot undo")
        self.positions.pop()

    def showboard(self) -> str:
        return "\n" + self.positions[-1].diagram()

    def time_settings(self, main: str, period: str, stones: str) -> None:
        clock = ByoYomiClock(read_number(period), read_number(stones), read_number(main))
        is_unlimited = not clock.period_stones if clock.period else not clock.left
        self._time_control = None if is_unlimited else clock
        self._reset_clocks()

    def _reset_clocks(self) -> None:
        control = self._time_control
        self._clocks = {seat: dataclasses.replace(control) for seat in (0, 1)} if control else {}

    def time_left(self, colour: str, seconds: str, stones: str) -> None:
        seat = _seat(colour)
        left = read_number(seconds)
        stones_left = read_number(stones)
        if seat in self._clocks or left:  # Some controllers send zeros in a game with no clock.
            control = self._time_control or ByoYomiClock(left if stones_left else 0, stones_left, left)
            self._clocks[seat] = dataclasses.replace(control, left=left, stones_left=stones_left)

    def final_score(self) -> str:
        lead = self.black_lead(self.positions[-1])
        return f"{'B' if lead > 0 else 'W'}+{abs(lead):g}" if lead else "0"


def read_number(text: str) -> int:
    if not _NUMBER.fullmatch(text):
        raise SelfplayError("syntax error")
    return int(text)


def _seat(colour: str) -> int:
    if colour.lower() not in _SEATS:
        raise SelfplayError("syntax error")
    return _SEATS[colour.lower()]


def read_vertex(text: str) -> str:
    if not _VERTEX.fullmatch(text.lower()):
        raise SelfplayError("syntax error")
    return text.lower()
