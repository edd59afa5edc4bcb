"""Every history of a small game, as arrays, with what each seat knows of it."""

import functools
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from selfplay.native.build import lazily_built
from selfplay.native.primitives import local, struct_at
from selfplay.native.random import mix
from selfplay.native.structs import Byte, Span, Struct, size_of
from selfplay.rules.compiled import Facts, Rules, new_moves
from selfplay.rules.contract import CHANCE, Game, Moves, State
from selfplay.storage.errors import SelfplayError

MOST_HISTORIES = 1_000_000
_MOST_BYTES = 2**27  # of their states
ENDED = -2  # beside the seats and CHANCE


@dataclass(frozen=True)
class WholeTree:
    """Each array has a row for each history. They come level by level, and the first is the start."""

    states: NDArray[np.uint8]
    depths: NDArray[np.int64]
    parents: NDArray[np.int64]
    moves: NDArray[np.int64]  # that led here
    chances: NDArray[np.float64]  # the probability of that move if it was chance's, else 1
    movers: NDArray[np.int64]
    payoffs: NDArray[np.float64]  # [history, seat]; 0 until the end
    observations: NDArray[np.int64]  # [history, seat]: a hash of what the seat sees now
    information: NDArray[np.int64]  # [history, seat]: a hash of all that it has seen and done, its information state

    @functools.cached_property
    def levels(self) -> list[NDArray[np.intp]]:
        """The histories of each length, from 1."""
        return np.split(np.arange(len(self.depths)), np.flatnonzero(np.diff(self.depths)) + 1)[1:]


class _Growth(Struct):
    rules: Rules
    legal: Moves
    seen: Span[Byte]
    count: int
    states: Span[Byte]
    depths: Span[int]
    parents: Span[int]
    moves: Span[int]
    chances: Span[float]
    movers: Span[int]
    payoffs: Span[float]
    observations: Span[int]
    information: Span[int]


def _state_of(tree: _Growth, node: int) -> State:
    return struct_at(State, tree.states, node * tree.rules.state_bytes)


def _note_what_is_seen(tree: _Growth, node: int) -> None:
    seats = tree.rules.players
    parent = tree.parents[node]
    for seat in range(seats):
        tree.rules.duplicate(_state_of(tree, node), struct_at(State, tree.seen, 0))
        tree.rules.observe(struct_at(State, tree.seen, 0), seat)
        observation = 0
        for byte in tree.seen:
            observation = mix(observation ^ byte)
        own_move = tree.moves[node] if tree.movers[parent] == seat else -1
        tree.observations[node * seats + seat] = observation
        tree.information[node * seats + seat] = mix(
            mix(tree.information[parent * seats + seat] + own_move) ^ observation
        )


def _add_children(tree: _Growth, node: int) -> None:
    state = _state_of(tree, node)
    for move in tree.legal.items[: tree.legal.count]:
        child = tree.count
        tree.count += 1
        tree.rules.advance(state, move, _state_of(tree, child), local(Facts))
        tree.depths[child] = tree.depths[node] + 1
        tree.parents[child] = node
        tree.moves[child] = move
        tree.chances[child] = tree.rules.probability(state, move) if tree.movers[node] == CHANCE else 1.0


def _grow(tree: _Growth) -> bool:
    """Whether there was room."""
    rules = tree.rules
    facts = local(Facts)
    rules.start(_state_of(tree, 0))
    tree.count = 1
    node = 0
    while node < tree.count:
        rules.inspect(_state_of(tree, node), facts)
        rules.moves(_state_of(tree, node), tree.legal)
        for seat in range(rules.players if tree.legal.count == 0 else 0):
            tree.payoffs[node * rules.players + seat] = rules.payoff(_state_of(tree, node), seat)
        has_ended = tree.legal.count == 0 or facts.is_drawn or tree.depths[node] >= rules.max_plies
        tree.movers[node] = ENDED if has_ended else facts.mover
        if not has_ended:
            if tree.count + tree.legal.count > len(tree.depths):
                return False
            _add_children(tree, node)
        node += 1
    for node in range(tree.count):
        _note_what_is_seen(tree, node)
    return True


_compiled_grow = lazily_built("the whole tree of a game", _grow)


@functools.lru_cache(maxsize=1)
def whole_tree(game: Game) -> WholeTree:
    """Raises, within a fraction of a second, if the game is too large."""
    state_bytes = size_of(game.state)
    room = min(MOST_HISTORIES, _MOST_BYTES // state_bytes)
    columns: dict[str, NDArray[np.generic]] = {"states": np.zeros((room, state_bytes), np.uint8)}
    columns |= {name: np.zeros(room, np.int64) for name in ("depths", "parents", "moves", "movers")}
    columns |= {name: np.zeros((room, game.players), np.int64) for name in ("observations", "information")}
    columns |= {"chances": np.ones(room), "payoffs": np.zeros((room, game.players))}
    flat = {name: column.ravel() for name, column in columns.items()}
    growth = _Growth(rules=game.rules, legal=new_moves(game), seen=np.zeros(state_bytes, np.uint8), **flat)
    if not _compiled_grow()(growth):
        raise SelfplayError(f"{game.name} is too large for a best response: it has over {room:,} histories")
    if game.repetitions:
        raise SelfplayError(f"a best response cannot allow for the draws by repetition of {game.name}")
    return WholeTree(**{name: column[: growth.count].copy() for name, column in columns.items()})  # type: ignore[arg-type]
