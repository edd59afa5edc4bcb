"""Who plays in a match: a model, `random`, or an outside engine, each with its own limit and options."""

import dataclasses
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from selfplay.evaluation.model import Model
from selfplay.evaluation.model_file import load_model
from selfplay.search.limit import Clock, Limit
from selfplay.search.setup import DEFAULT_HASH_MEGABYTES
from selfplay.storage.errors import SelfplayError, quoted, unknown
from selfplay.storage.files import PathText

_PROTOCOLS = ("uci", "gtp")  # A game that one is for has the part `uci.PLAYER` or `gtp.PLAYER`.
_LIMIT_KEYS = ("depth", "nodes", "movetime", "tc")
_MODEL_KEYS = (*_LIMIT_KEYS, "plain", "hash", "without")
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

    @property
    def needs_referee(self) -> bool:
        """Whether it must be asked for its moves from outside the compiled game loop."""
        return bool(self.protocol or (self.model and self.limit.clock))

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
    return Player(text, limit, load_model(given), without, _number("hash", own["hash"]) if "hash" in own else None)


def _number(name: str, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    try:
        return int(value) if value.strip().isdecimal() else float(value)
    except ValueError:
        raise SelfplayError(f"{name} must be a number, not {quoted(value)}") from None
