"""Who plays in a match: a model, `random`, or an outside engine, each with its own limit and options."""

import dataclasses
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from selfplay.evaluation.model import Model
from selfplay.evaluation.model_file import load_model
from selfplay.rules.contract import Game
from selfplay.search.limit import Clock, Limit
from selfplay.search.session import MAX_THREADS
from selfplay.search.setup import DEFAULT_HASH_MEGABYTES, suits_alpha_beta
from selfplay.storage.errors import SelfplayError, quoted, unknown
from selfplay.storage.files import PathText
from selfplay.storage.limits import whole_number

_PROTOCOLS = ("uci", "gtp")  # A game that one is for has the part `uci.PLAYER` or `gtp.PLAYER`.
_LIMIT_KEYS = ("depth", "nodes", "movetime", "tc")
_MODEL_KEYS = (*_LIMIT_KEYS, "plain", "hash", "without", "threads")
_BYTES_A_NODE = 128  # of hash table, for searches too short to need the default size


@dataclass(frozen=True)
class Player:
    """With neither a model nor a protocol, it plays at random."""

    name: str
    limit: Limit
    model: Model | None = None
    without: tuple[str, ...] = ()
    hash_megabytes: float | None = None
    protocol: str | None = None
    command: str = ""
    options: tuple[tuple[str, str], ...] = ()
    threads: int = 1
    sees_all: bool = False  # even what is hidden from its seat; only self-play may

    @property
    def needs_referee(self) -> bool:
        """Whether it must be asked for its moves from outside the compiled game loop."""
        return bool(self.protocol or (self.model and (self.limit.clock or self.threads > 1)))

    @property
    def is_slow(self) -> bool:
        """Whether it is an outside engine, or has several threads or a limit of time."""
        return self.needs_referee or self.limit.is_timed

    @property
    def obeyed_limit(self) -> Limit:
        """As much of its limit as it can be told. GTP has only a clock, which counts whole seconds."""
        limit = self.limit
        if self.protocol == "gtp":
            whole_seconds = (limit.movetime or 0) // 1000
            return Limit(clock=limit.clock) if limit.clock else Limit(movetime=1000 * whole_seconds or None)
        return dataclasses.replace(limit, plain=False) if self.protocol else limit

    @property
    def limit_text(self) -> str:
        """Empty for the random player and a mixed strategy, which do not search."""
        searches = self.protocol or (self.model and not self.model.is_strategy)
        threads = f" on {self.threads} threads" * (self.threads > 1)
        return (str(self.obeyed_limit) or "its own limit") + threads if searches else ""

    @property
    def warnings(self) -> list[str]:
        if self.protocol is None or self.obeyed_limit == self.limit:
            return []
        told = f'{self.protocol.upper()} cannot carry the limit "{self.limit}"'
        return [f"{told}, so {self.name} plays at {self.limit_text}; its command or options may set another"]

    def or_limited_to(self, default: Limit) -> "Player":
        """With this limit, if it has none."""
        limit = dataclasses.replace(default, plain=self.limit.plain)
        return dataclasses.replace(self, limit=limit) if self.limit.is_endless else self

    def hash_size(self) -> float:
        """In megabytes. A table is cleared for each game, so a small search gets a small one."""
        if self.hash_megabytes is not None:
            return self.hash_megabytes
        nodes = self.limit.nodes or 4 * (self.limit.soft_nodes or 0) or (6**self.limit.depth if self.limit.depth else 0)
        return (
            min(max(nodes * _BYTES_A_NODE / 2**20, 0.004), DEFAULT_HASH_MEGABYTES) if nodes else DEFAULT_HASH_MEGABYTES
        )


def default_limit(game: Game) -> Limit:
    """Of a match that is given none. Alpha-beta trains at less depth than it takes to tell two models apart."""
    recipe = game.recipe
    depth = recipe.match_depth or (None if suits_alpha_beta(game) else recipe.depth)
    return Limit(depth=depth) if depth else Limit(nodes=recipe.match_nodes)


def limits_text(players: Sequence[Player]) -> str:
    """The limit that they share, or else each one's."""
    limited = [player for player in players if player.limit_text]
    if len({player.limit_text for player in limited}) > 1:
        return " against ".join(player.limit_text for player in limited)
    return limited[0].limit_text if limited else "no search"


def make_limit(
    depth: int | None = None,
    nodes: int | None = None,
    movetime: float | None = None,
    tc: str | None = None,
    plain: bool = False,
) -> Limit:
    return Limit(depth=depth, nodes=nodes, movetime=movetime, clock=None if tc is None else Clock.read(tc), plain=plain)


def make_player(given: Model | PathText, limit: Limit, settings: Mapping[str, Any] | None = None) -> Player:
    """`settings` may give the player its own limit; the rest are options for the search or the outside engine."""
    own = {key.lower() if key.lower() in _LIMIT_KEYS else key: value for key, value in (settings or {}).items()}
    if limits := {key: own.pop(key) for key in _LIMIT_KEYS if key in own}:
        numbers = {key: value if key == "tc" else _number(key, value) for key, value in limits.items()}
        limit = make_limit(**numbers, plain=limit.plain)
    text = given.name if isinstance(given, Model) else os.fspath(given)
    protocol, _, command = text.partition(":")
    if not isinstance(given, Model) and protocol.lower() in _PROTOCOLS:
        options = tuple(
            (name, str(value).lower() if isinstance(value, bool) else str(value)) for name, value in own.items()
        )
        if any("\n" in part or "\r" in part for option in options for part in option):
            raise SelfplayError(f"an engine's option cannot hold a line break: {quoted(options)}")
        return Player(text, limit, protocol=protocol.lower(), command=command, options=options)
    own = {key.lower(): value for key, value in own.items()}
    for key in own:
        if key not in _MODEL_KEYS:
            raise SelfplayError(unknown(f"setting for {text}:", key, _MODEL_KEYS))
    if not isinstance(given, Model) and text.lower() == "random":
        return Player("random", limit)
    if "plain" in own:
        limit = dataclasses.replace(limit, plain=str(own["plain"]).lower() not in ("false", "no", "0"))
    without = own.get("without", ())
    without = tuple(without.split(",") if isinstance(without, str) else without)
    megabytes = _number("hash", own["hash"]) if "hash" in own else None
    threads = whole_number("threads", _number("threads", own.get("threads", 1)), 1, MAX_THREADS)
    return Player(text, limit, load_model(given), without, megabytes, threads=threads)


def _number(name: str, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    try:
        return int(value) if value.strip().isdecimal() else float(value)
    except ValueError:
        raise SelfplayError(f"{name} must be a number, not {quoted(value)}") from None
