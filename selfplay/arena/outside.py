"""An engine that runs as another process and speaks a protocol of lines."""

import functools
import logging
import os
import queue
import shlex
import shutil
import signal
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from selfplay.arena.players import Player
from selfplay.native.stopping import Stop
from selfplay.rules.contract import Game
from selfplay.rules.loader import built_in_games, load_game
from selfplay.rules.position import Position
from selfplay.search.limit import Clock
from selfplay.storage.errors import SelfplayError, quoted
from selfplay.storage.limits import MAX_LINE_CHARACTERS, MAX_SECONDS, real_number

START_SECONDS = 60.0  # to start up, which for an engine like ours may include compiling
UNTIMED_SECONDS = 60.0  # for a move with no time limit; the option `timeout` changes it
GRACE_SECONDS = 1.0  # beyond a move's time, after which the engine counts as hung
_LINES_AHEAD = 32  # An engine that has written so many lines unread must wait.
_DEBIAN_GAMES = "/usr/games"


class Forfeit(Exception):
    """A player loses the game for this reason, such as "crashed"."""


@functools.cache
def warn_once(message: str) -> None:
    """An engine is started for each round, and has the same shortcoming each time."""
    logging.getLogger("selfplay").warning("%s", message)


def protocol_part(game: Game, protocol: str, name: str) -> Any:
    """The game's part `PROTOCOL.NAME`, such as `gtp.SERVER`. Without it, the protocol is not for this game."""
    if found := game.part(f"{protocol}.{name}", None):
        return found
    others = [other for other in built_in_games() if load_game(other).part(f"{protocol}.{name}", None)]
    raise SelfplayError(f"{protocol.upper()} is for {', '.join(others)}, not {game.name}")


class OutsidePlayer:
    """A subclass speaks the protocol in `greet`, `new_game` and `choose`."""

    def __init__(self, game: Game, player: Player, stop: Stop) -> None:
        self.game = game
        self.player = player
        self._stop = stop
        self.options = dict(player.options)
        try:
            timeout = float(self.options.pop("timeout", UNTIMED_SECONDS))
            self.untimed_seconds = real_number("timeout", timeout, 0.001, MAX_SECONDS)
        except ValueError:
            raise SelfplayError(f"the timeout of {player.name} must be a positive number of seconds") from None
        self._process: subprocess.Popen[str] | None = None

    def greet(self) -> None:
        """Opens the conversation with a new process."""
        raise NotImplementedError

    def new_game(self, seed: int) -> None:
        raise NotImplementedError

    def choose(self, position: Position, clocks: Sequence[Clock | None]) -> str:
        """The move's text. `clocks` has each seat's."""
        raise NotImplementedError

    def claim(self, last: Position) -> Any:
        """What the engine says of a finished game, in a game whose result is a matter for agreement."""

    def settle(self, last: Position, claims: Mapping[int, Any]) -> Sequence[float] | None:
        """The payoffs, given the `claim` of each seat that has an outside engine; None to leave them to the rules."""

    def prepare(self, seed: int) -> None:
        """Gets ready for a game, with a new process if the last one was closed."""
        if self._process is None:
            self._launch()
            self.greet()
        self.new_game(seed)

    def seconds_for_move(self, clock: Clock | None) -> float:
        limits = [clock.left] if clock else []
        limits += [] if self.player.limit.movetime is None else [self.player.limit.movetime / 1000]
        return min(limits) + GRACE_SECONDS if limits else self.untimed_seconds

    def send(self, line: str) -> None:
        assert self._process is not None and self._process.stdin is not None
        try:
            self._process.stdin.write(line + "\n")
            self._process.stdin.flush()
        except OSError:
            raise Forfeit("crashed") from None

    def receive(self, deadline: float) -> str:
        """The next line, if it comes before this reading of `time.monotonic`."""
        while (left := deadline - time.monotonic()) > 0 and not self._stop[0]:
            with suppress(queue.Empty):
                line = self._output.lines.get(timeout=min(left, 0.2))
                if not line:
                    raise Forfeit("crashed")
                if len(line.rstrip("\n")) > MAX_LINE_CHARACTERS:
                    raise Forfeit(f"wrote a line of more than {MAX_LINE_CHARACTERS:,} characters")
                return line.strip()
        raise Forfeit("hung")

    def close(self) -> None:
        """Asks the engine to quit, and then kills it and whatever it has started."""
        process = self._process
        self._process = None
        if process is None or process.stdin is None:
            return
        try:
            with suppress(OSError), process.stdin:
                process.stdin.write("quit\n")
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.3)
        finally:
            with suppress(OSError, AttributeError):  # Windows has no process groups.
                os.killpg(process.pid, signal.SIGKILL)
            process.kill()
            process.wait()
            self._output.is_wanted = False

    def _launch(self) -> None:
        try:
            self._process = subprocess.Popen(
                command_words(self.player.command),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                text=True,
                errors="replace",
                process_group=0 if os.name == "posix" else None,
            )
        except (OSError, ValueError) as error:
            raise SelfplayError(
                f"cannot start {quoted(self.player.name)}: {getattr(error, 'strerror', error)}"
            ) from None
        assert self._process.stdout is not None
        self._output = _Output(self._process.stdout)


class _Output:
    """Reads a process's lines on a thread of its own, and then an empty one for the end."""

    def __init__(self, stream: IO[str]) -> None:
        self.lines: queue.Queue[str] = queue.Queue(_LINES_AHEAD)
        self.is_wanted = True
        threading.Thread(target=self._read, args=(stream,), daemon=True).start()

    def _read(self, stream: IO[str]) -> None:
        with stream:
            while self.is_wanted and (line := stream.readline(MAX_LINE_CHARACTERS + 1)):
                self._put(line)
        self._put("")

    def _put(self, line: str) -> None:
        while self.is_wanted:
            with suppress(queue.Full):
                return self.lines.put(line, timeout=0.2)


def engine_files(players: Sequence[Player]) -> list[tuple[str, int, int]]:
    """The name, size and time of each file in an outside engine's command or options, to notice a rebuild."""
    names = [value for player in players for _, value in player.options]
    for player in players:
        with suppress(ValueError):  # It has no command, or one that fails when it is started.
            names += command_words(player.command)
    files = {name: Path(name).stat() for name in names if os.path.isfile(name)}  # noqa: PTH113 (it never raises)
    return [(name, file.st_size, file.st_mtime_ns) for name, file in files.items()]


def command_words(command: str) -> list[str]:
    """Splits a command as a shell would, but runs none. A path with spaces in it needs no quotes."""
    words = [command] if os.path.isfile(command) else shlex.split(command, posix=os.name != "nt")  # noqa: PTH113
    if not words:
        raise ValueError("the command is empty")
    return [shutil.which(words[0]) or shutil.which(words[0], path=_DEBIAN_GAMES) or words[0], *words[1:]]
