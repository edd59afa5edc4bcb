"""The engine's side of the Universal Chess Interface (Stefan Meyer-Kahlen's text of April 2006).

The thread that reads commands never waits for the engine. It answers `uci` itself, and `isready` during a search;
everything else goes, in order, to a second thread, which loads and compiles the model and then searches.
"""

import dataclasses
import itertools
import math
import queue
import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from selfplay.arena.outside import protocol_part
from selfplay.evaluation.elo import ELO_A_LOGIT
from selfplay.evaluation.model import Model
from selfplay.evaluation.model_file import load_model
from selfplay.native.stopping import Stop, new_stop
from selfplay.protocols.uci_positions import NULL_MOVE, after_move, read_fen
from selfplay.rules.contract import Game
from selfplay.rules.loader import family_part
from selfplay.rules.position import Position
from selfplay.search.analysis import Analysis
from selfplay.search.limit import Clock, Limit
from selfplay.search.pruning import depth_to_see
from selfplay.search.session import MAX_THREADS, Session
from selfplay.storage.errors import SelfplayError, quoted
from selfplay.storage.limits import MAX_DEPTH, MAX_HASH_MEGABYTES, MAX_LINE_CHARACTERS, MAX_NODES, MAX_SECONDS

_COMMANDS = {"uci", "debug", "isready", "setoption", "register", "ucinewgame", "position", "go", "stop"}
_COMMANDS |= {"ponderhit", "quit"}
_NUMBERS = ("wtime", "btime", "winc", "binc", "movestogo", "depth", "nodes", "mate", "movetime")
_GO_WORDS = (*_NUMBERS, "searchmoves", "ponder", "infinite")
# Each with its default, least and most.
_SPINS = {
    "Hash": (16, 1, MAX_HASH_MEGABYTES),
    "Move Overhead": (20, 0, 5000),
    "Threads": (1, 1, MAX_THREADS),
    "MultiPV": (1, 1, 256),
}
_QUIET_SECONDS = 1.0  # With less time than this for a move, only the last iteration is reported.
_ModelChooser = Callable[[Model, Mapping[str, str]], Model]


def load_uci_model(name: str) -> Model:
    model = load_model(name)
    protocol_part(model.game, "uci", "PLAYER")
    return model


def _variant_options(model_name: str) -> dict[str, str]:
    """The declaration of each option that chooses the rules, by its name in lower case."""
    with suppress(SelfplayError):  # The engine's first load reports it.
        game = load_uci_model(model_name).game
        declare: Callable[[Game], dict[str, str]] = family_part(game, "uci.declare_options", lambda _: {})
        return {name.lower(): f"option name {name} {rest}" for name, rest in declare(game).items()}
    return {}


@dataclass
class _Go:
    """One `go`, and what has been said about it since."""

    words: list[str]
    stop: Stop = field(default_factory=new_stop)
    stop_pondering: Stop = field(default_factory=new_stop)
    released: threading.Event = field(default_factory=threading.Event)  # by `stop` or `ponderhit`
    halted: threading.Event = field(default_factory=threading.Event)  # by `stop`
    answered: threading.Event = field(default_factory=threading.Event)

    def number(self, name: str) -> int | None:
        """None if it is not given. One that cannot be read counts as 0, lest the search have no limit."""
        if name not in self.words:
            return None
        most = MAX_SECONDS * 1000 if "time" in name else MAX_NODES
        return round(min(max(self._read(name) or 0, 0), most))

    def _read(self, name: str) -> float | None:
        with suppress(ValueError, IndexError):
            if not math.isnan(number := float(self.words[self.words.index(name) + 1])):
                return number
        return None

    @property
    def unreadable(self) -> list[str]:
        return [name for name in _NUMBERS if name in self.words and self._read(name) is None]

    @property
    def search_moves(self) -> list[str]:
        after = self.words[self.words.index("searchmoves") + 1 :] if "searchmoves" in self.words else []
        return list(itertools.takewhile(lambda word: word not in _GO_WORDS, after))

    def limit(self, seat: int) -> Limit:
        if "infinite" in self.words:
            return Limit()
        colour = "wb"[seat] if "wb"[seat] + "time" in self.words else "bw"[seat]  # Any clock is better than none.
        left = self.number(colour + "time")
        increment = self.number(colour + "inc")
        clock = None if left is None else Clock(left / 1000, (increment or 0) / 1000, self.number("movestogo"))
        depth = self.number("depth")
        nodes = self.number("nodes")
        mate = self.number("mate")
        depth = depth if mate is None or depth is not None else depth_to_see(2 * mate - 1)
        return Limit(
            depth=None if depth is None else min(max(depth, 1), MAX_DEPTH),
            nodes=None if nodes is None else max(nodes, 1),
            movetime=self.number("movetime"),
            clock=clock,
        )

    @property
    def needs_telling(self) -> bool:
        """Whether `bestmove` cannot come without another command."""
        is_pondering = "ponder" in self.words and not self.released.is_set()
        return is_pondering or self.limit(0).is_endless

    def hit(self) -> None:
        """The opponent has played the move that is being pondered on."""
        self.stop_pondering[0] = 1
        self.released.set()

    def halt(self) -> None:
        self.stop[0] = 1
        self.halted.set()
        self.hit()

    def wait(self) -> None:
        """Until `bestmove` may be sent."""
        if "infinite" in self.words:
            self.halted.wait()
        elif "ponder" in self.words:
            self.released.wait()


class _Worker:
    """The engine's state. Only the second thread touches it."""

    def __init__(self, model: str, say: Callable[[str], None]) -> None:
        self.model_name = model
        self.say = say
        self.spins = {name: default for name, (default, _, _) in _SPINS.items()}
        self.variant_options = _variant_options(model)
        self.variant: dict[str, str] = {}  # those of them that have been set
        self.session: Session | None = None
        self.position: Position | None = None
        self._last_position: tuple[list[str], Position] | None = None

    def load(self, name: str, changed: Mapping[str, int] | None = None, rules: Mapping[str, str] | None = None) -> None:
        """If it fails, the engine stays as it was."""
        named = load_uci_model(name)
        spins = {**self.spins, **(changed or {})}
        variant = {**self.variant, **(rules or {})}
        choose: _ModelChooser = family_part(named.game, "uci.choose_model", lambda own, _: own)
        model = choose(named, variant)
        is_new_game = self.session is None or self.session.model.game is not model.game
        if is_new_game or not rules:
            self.session = Session(model, spins["Hash"], threads=spins["Threads"])
        self.model_name = name
        self.spins = spins
        self.variant = variant
        if is_new_game and model.name != named.name:
            self.inform(f"{named.name} does not play {model.game.name}, so {model.name} does; see the option Model")
        if is_new_game:  # Reading a FEN and a move now spares the clock any compiling later.
            self._last_position = None
            self.position = model.game.position(str(model.game.position()))
            with suppress(SelfplayError):
                self.position.move_code("?")

    def set_option(self, words: list[str]) -> None:
        cut = words.index("value") if "value" in words else len(words)
        name = " ".join(words[1:cut]).title().replace("Multipv", "MultiPV")
        value = " ".join(words[cut + 1 :])
        if name == "Model":
            self.load(value)
        elif name.lower() in self.variant_options:
            self.load(self.model_name, rules={name.lower(): value.lower()})
        elif name == "Ponder":  # It only announces that `go ponder` may come.
            if value.lower() not in ("true", "false"):
                raise SelfplayError(f"Ponder must be true or false, not {quoted(value)}")
        elif name not in _SPINS:
            raise SelfplayError(f"there is no option {quoted(name)}")
        elif not (value.isdecimal() and len(value) < 10 and _SPINS[name][1] <= int(value) <= _SPINS[name][2]):
            raise SelfplayError(f"{name} must be from {_SPINS[name][1]} to {_SPINS[name][2]}, not {quoted(value)}")
        elif name in ("Hash", "Threads"):
            self.load(self.model_name, {name: int(value)})
        else:
            self.spins[name] = int(value)

    def new_game(self) -> None:
        if self.session:
            self.session.new_game(seed=0)

    def set_position(self, words: list[str]) -> None:
        """After a bad position there is none, so that `go` cannot answer for the wrong one."""
        self.position = None
        if self.session is None:
            raise SelfplayError("no model is loaded")
        cut = words.index("moves") if "moves" in words else len(words)
        known, position = self._last_position or ([], None)
        extends_last = len(known) > cut and words[: len(known)] == known  # as a game's commands do
        if position is None or not extends_last:
            if words[:1] not in (["startpos"], ["fen"]):
                raise SelfplayError("position needs startpos or fen")
            game = self.session.model.game
            position = game.position() if words[0] == "startpos" else read_fen(game, words[1:cut], self.inform)
            known = words[: cut + 1]
        for move in words[len(known) :]:
            position = after_move(position, move)
        self.position = position
        self._last_position = (words, position)

    def inform(self, text: str) -> None:
        self.say(f"info string {text}")

    def go(self, go: _Go) -> None:
        line: tuple[str, ...] = ()
        for name in go.unreadable:
            self.inform(f"error: {name} needs a number, so it counts as 0")
        try:
            line = self._best_line(go)
        finally:
            go.wait()
            go.answered.set()
            self.say(f"bestmove {' ponder '.join(line[:2]) or NULL_MOVE}")

    def _best_line(self, go: _Go) -> tuple[str, ...]:
        """After `ponderhit` the clock runs, and the search starts again with all that pondering left in its table."""
        position = self.position
        if position is None or self.session is None:
            raise SelfplayError("there is no valid position to search")
        if not position.move_codes:
            self.say(f"info depth 0 score {'mate' if position.facts.in_check else 'cp'} 0")
            return ()
        limit = go.limit(position.facts.turn)
        if "ponder" not in go.words or not limit.is_timed:
            return self._search(self.session, position, go, limit, go.stop).line
        untimed = dataclasses.replace(limit, clock=None, movetime=None)
        pondered = self._search(self.session, position, go, untimed, go.stop_pondering)
        go.released.wait()
        if go.halted.is_set():
            return pondered.line
        found = self._search(self.session, position, go, limit, go.stop)
        if found.depth >= pondered.depth:
            return found.line
        self._report(pondered, self.session.model.scale)
        return pondered.line

    def _search(self, session: Session, position: Position, go: _Go, limit: Limit, stop: Stop) -> Analysis:
        wanted = go.search_moves
        allowed = [move for move in position.move_codes if position.move_text(move) in wanted] if wanted else []
        session.searcher.stop = stop
        session.overhead = self.spins["Move Overhead"] / 1000

        def report(found: Analysis) -> None:
            self._report(found, session.model.scale)
            if found.mate is not None and 0 < found.mate <= (go.number("mate") or 0):
                stop[0] = 1

        is_hurried = limit.clock is not None and limit.clock.allowance(session.overhead)[1] < _QUIET_SECONDS
        found = session.think(position, limit, allowed, None if is_hurried else report, self.spins["MultiPV"])
        report(found)
        return found

    def _report(self, found: Analysis, scale: float) -> None:
        speed = f"nodes {found.nodes} nps {found.nodes / max(found.seconds, 1e-6):.0f} time {1000 * found.seconds:.0f}"
        for number, one in enumerate(found.lines, 1):
            rank = f" multipv {number}" * (self.spins["MultiPV"] > 1)
            score = f"cp {round(one.score / scale * ELO_A_LOGIT)}" if one.mate is None else f"mate {one.mate}"
            self.say(f"info depth {found.depth}{rank} score {score} {speed} pv {' '.join(one.line)}")


class UciServer:
    def __init__(self, model: str, version: str, write: Callable[[str], None]) -> None:
        self._version = version
        self._write = write
        self._writing = threading.Lock()
        self._worker = _Worker(model, self._say)
        self._jobs: queue.Queue[Callable[[], None] | None] = queue.Queue()
        self._searches: list[_Go] = []

    def serve(self, lines: Iterable[str]) -> None:
        """Until `quit`. At the end of the input, a search with a limit is left to finish."""
        thread = threading.Thread(target=self._work, daemon=True)
        self._jobs.put(lambda: self._worker.load(self._worker.model_name))
        thread.start()
        for line in lines:
            # The protocol says to skip unknown words, and try the rest of the line.
            words = list(itertools.dropwhile(lambda word: word not in _COMMANDS, line.split()))
            if len(line.rstrip("\n")) > MAX_LINE_CHARACTERS:
                self._say(f"info string error: the line is longer than the limit of {MAX_LINE_CHARACTERS:,} characters")
                words = ["position"] * (words[:1] == ["position"])  # which leaves none, lest `go` search the last one
            if words[:1] == ["quit"]:
                self._halt(self._searches)
                break
            if words:
                self._obey(words[0], words[1:])
        self._halt(go for go in self._searches if go.needs_telling)
        self._jobs.put(None)
        while thread.is_alive() and self._worker_has_answers_due():
            thread.join(0.05)

    def _worker_has_answers_due(self) -> bool:
        """If all that is left is the first compile, there is no need to wait for it."""
        return self._jobs.qsize() > 1 or self._worker.session is not None

    def _obey(self, command: str, words: list[str]) -> None:
        self._searches = [go for go in self._searches if not go.answered.is_set()]
        if command == "uci":
            self._introduce()
        elif command == "isready" and self._searches:
            self._say("readyok")
        elif command == "isready":
            self._jobs.put(lambda: self._say("readyok"))
        elif command == "stop":
            self._halt(self._searches)
        elif command == "ponderhit":
            for go in self._searches:
                go.hit()
        elif command == "go":
            self._searches.append(go := _Go(words))
            self._jobs.put(lambda: self._worker.go(go))
        elif command == "ucinewgame":
            self._jobs.put(self._worker.new_game)
        elif command in ("position", "setoption"):
            action = self._worker.set_position if command == "position" else self._worker.set_option
            self._jobs.put(lambda: action(words))

    def _introduce(self) -> None:
        self._say(f"id name selfplay {self._version}")
        self._say("id author the selfplay developers")
        for name, (default, least, most) in _SPINS.items():
            self._say(f"option name {name} type spin default {default} min {least} max {most}")
        self._say("option name Ponder type check default false")
        self._say(f"option name Model type string default {self._worker.model_name}")
        for declaration in self._worker.variant_options.values():
            self._say(declaration)
        self._say("uciok")

    def _halt(self, searches: Iterable[_Go]) -> None:
        for go in searches:
            go.halt()

    def _work(self) -> None:
        while job := self._jobs.get():
            try:
                job()
            except (SelfplayError, MemoryError) as error:
                self._say(f"info string error: {error or 'not enough memory'}")

    def _say(self, line: str) -> None:
        with self._writing:
            self._write(" ".join(line.splitlines()))
