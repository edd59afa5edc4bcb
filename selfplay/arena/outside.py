"""An engine that runs as another process and speaks a protocol of lines."""

import os
import queue
import shlex
import shutil
import subprocess
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from selfplay.arena.players import Player
from selfplay.native.stopping import Stop
from selfplay.rules.contract import Game
from selfplay.rules.loader import built_in_games, load_game
from selfplay.rules.position import Position
from selfplay.search.limit import Clock
from selfplay.storage.errors import SelfplayError, quoted
from selfplay.storage.limits import MAX_LINE_CHARACTERS

START_SECONDS = 60.0  # to start up, which for an engine like ours may include compiling
UNTIMED_SECONDS = 60.0  # for a move with no time limit; the option `timeout` changes it
GRACE_SECONDS = 1.0  # beyond a move's time, after which the engine counts as hung
_DEBIAN_GAMES = "/usr/games"


class Forfeit(Exception):
    """A player loses the game for this reason, such as "crashed"."""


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
            self.untimed_seconds = float(self.options.pop("timeout", UNTIMED_SECONDS))
        except ValueError:
            raise SelfplayError(f"the timeout of {player.name} must be a number of seconds") from None
        self._process: subprocess.Popen[str] | None = None
        self._lines: queue.Queue[str | None] = queue.Queue()

    def greet(self) -> None:
        """Opens the conversation with a new process."""
        raise NotImplementedError

    def new_game(self, seed: int) -> None:
        raise NotImplementedError

    def choose(self, position: Position, clocks: Sequence[Clock | None]) -> str:
        """The move's text. `clocks` has each seat's."""
        raise NotImplementedError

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
                line = self._lines.get(timeout=min(left, 0.2))
                if line is None:
                    raise Forfeit("crashed")
                return line.strip()
        raise Forfeit("hung")

    def close(self) -> None:
        process = self._process
        self._process = None
        if process is not None and process.stdin is not None:
            with suppress(OSError), process.stdin:
                process.stdin.write("quit\n")
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.3)
            process.kill()
            process.wait()

    def _launch(self) -> None:
        pipe = subprocess.PIPE
        try:
            words = command_words(self.player.command)
            process = subprocess.Popen(
                words, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True, errors="replace"
            )
        except (OSError, ValueError) as error:
            raise SelfplayError(
                f"cannot start {quoted(self.player.name)}: {getattr(error, 'strerror', error)}"
            ) from None
        self._process = process
        self._lines = queue.Queue()
        threading.Thread(target=_read_lines, args=(process, self._lines), daemon=True).start()


def command_words(command: str) -> list[str]:
    """Splits a command as a shell would, but runs none. A path with spaces in it needs no quotes."""
    words = [command] if os.path.isfile(command) else shlex.split(command, posix=os.name != "nt")  # noqa: PTH113
    if not words:
        raise ValueError("the command is empty")
    return [shutil.which(words[0]) or shutil.which(words[0], path=_DEBIAN_GAMES) or words[0], *words[1:]]


def _read_lines(process: "subprocess.Popen[str]", lines: "queue.Queue[str | None]") -> None:
    assert process.stdout is not None
    with process.stdout as output:
        while line := output.readline(MAX_LINE_CHARACTERS):
            lines.put(line)
    lines.put(None)
