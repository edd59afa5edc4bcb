"""How long a search may go on."""

import re
from dataclasses import dataclass, replace

from selfplay.storage.errors import SelfplayError, quoted
from selfplay.storage.limits import MAX_DEPTH, MAX_NODES, MAX_SECONDS, real_number, whole_number

_SECONDS = r"\d+(?:\.\d*)?|\.\d+"
_TIME_CONTROL = re.compile(  # as cutechess has it: [MOVES/][MINUTES:]SECONDS[+INCREMENT]
    rf"(?:([1-9]\d{{0,5}})/)?(?:(\d{{1,7}}):)?({_SECONDS})(?:\+({_SECONDS}))?", re.ASCII
)
_EXPECTED_MOVES_LEFT = 22
_OVERHEADS_IN_RESERVE = 6


@dataclass(frozen=True)
class Clock:
    """A player's time, in seconds."""

    left: float
    increment: float = 0.0
    moves_to_go: int | None = None  # until more time is given

    @classmethod
    def read(cls, text: str) -> "Clock":
        found = _TIME_CONTROL.fullmatch(str(text).replace(" ", ""))
        if found:
            moves, minutes, seconds, increment = found.groups("0")
            clock = cls(60 * int(minutes) + float(seconds), float(increment), int(moves) or None)
            if 0 < clock.left <= MAX_SECONDS and clock.increment <= MAX_SECONDS:
                return clock
        raise SelfplayError(
            f"a time control is [MOVES/][MINUTES:]SECONDS[+INCREMENT], such as 10+0.1 or 40/1:30, not {quoted(text)}"
        )

    def after_move(self, seconds: float, control: "Clock") -> "Clock":
        """Once a move has taken so long. `control` is the clock as the game began, and gives each new period."""
        left = self.left - seconds + self.increment
        if self.moves_to_go == 1:
            return Clock(left + control.left, self.increment, control.moves_to_go)
        return Clock(left, self.increment, self.moves_to_go and self.moves_to_go - 1)

    def allowance(self, overhead: float) -> tuple[float, float]:
        """The time to aim at for this move, and the most that it may take."""
        usable = max(self.left - overhead, 0.0)
        if (
            self.moves_to_go is None
        ):  # A long game runs the clock down, and any stall of the machine would then lose it.
            usable = max(self.left - _OVERHEADS_IN_RESERVE * overhead, usable / 4)
        moves = min(max(self.moves_to_go or _EXPECTED_MOVES_LEFT, 1), 40)
        most = usable * (0.8 if moves == 1 else 0.4)
        aim = min(0.75 * (usable / moves + self.increment), most)
        return aim, min(4 * aim, most)

    def __str__(self) -> str:
        period = f"{self.moves_to_go}/" if self.moves_to_go else ""
        return f"{period}{self.left:g}+{self.increment:g}"


@dataclass(frozen=True, kw_only=True)
class Limit:
    """The search stops at whichever comes first, but depth 1 always finishes."""

    depth: int | None = None
    nodes: int | None = None
    soft_nodes: int | None = None  # no new iteration starts after this many
    movetime: float | None = None  # in milliseconds
    clock: Clock | None = None
    plain: bool = False

    def __post_init__(self) -> None:
        for name, most in (("depth", MAX_DEPTH), ("nodes", MAX_NODES), ("soft_nodes", MAX_NODES)):
            if getattr(self, name) is not None:
                whole_number(name, getattr(self, name), 1, most)
        if self.movetime is not None:
            real_number("movetime", self.movetime, 0, 1000 * MAX_SECONDS)

    @property
    def is_timed(self) -> bool:
        return self.movetime is not None or self.clock is not None

    @property
    def is_endless(self) -> bool:
        return not (self.is_timed or self.depth or self.nodes or self.soft_nodes)

    def shared_among(self, threads: int) -> "Limit":
        """Each thread's part of the nodes."""
        if threads == 1:
            return self
        nodes, soft_nodes = (count and max(count // threads, 1) for count in (self.nodes, self.soft_nodes))
        return replace(self, nodes=nodes, soft_nodes=soft_nodes)

    def __str__(self) -> str:
        parts = [
            f"depth {self.depth}" if self.depth else "",
            f"{self.nodes or self.soft_nodes:,} nodes a move" if self.nodes or self.soft_nodes else "",
            f"{self.movetime:g} ms a move" if self.movetime is not None else "",
            f"{self.clock} seconds" if self.clock else "",
            "plain search" if self.plain else "",
        ]
        return ", ".join(filter(None, parts))
