"""A game's functions, compiled behind pointers, so that one compiled search serves every game."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from selfplay.native.build import build
from selfplay.native.primitives import clear, copy, view_as, words_of
from selfplay.native.random import Random, mix
from selfplay.native.structs import Span, Struct, size_of
from selfplay.rules.state import CHANCE, Moves, State
from selfplay.storage.errors import SelfplayError

if TYPE_CHECKING:
    from selfplay.rules.contract import Game

MOST_STRUCTURES = 4


class Facts(Struct):
    """What is asked of every position, worked out once when it is reached."""

    key: int
    mover: int
    turn: int
    reversible_plies: int
    is_over: bool  # False for an ending that only a lack of moves reveals
    is_drawn: bool  # by a rule other than repetition
    in_check: bool


class NotedMoves(Moves):
    """Moves with what the game's hooks say of each."""

    gains: Span[int]
    kinds: Span[int]
    ranks: Span[int]  # starts as the move's promise; the search builds its order here


class Rules(Struct):
    """The compiled face of a `Game`, with a default for each function that the game leaves out."""

    state_bytes: int
    players: int
    max_plies: int
    max_payoff: float
    repetitions: int
    kinds: int
    sees_endings: bool  # whether Facts.is_over can be relied on
    has_noisy_moves: bool
    has_is_legal: bool
    omits_moves: bool  # whether `sensible_moves` may leave some out
    structure_count: int
    hides: bool

    start: Callable[[State], None]
    duplicate: Callable[[State, State], None]
    inspect: Callable[[State, Facts], None]
    advance: Callable[[State, int, State, Facts], None]
    moves: Callable[[State, Moves], None]
    payoff: Callable[[State, int], float]
    probability: Callable[[State, int], float]
    observe: Callable[[State, int], None]
    sample: Callable[[State, int, Random], None]

    noisy_moves: Callable[[State, NotedMoves], None]
    quiet_moves: Callable[[State, NotedMoves], None]
    sensible_moves: Callable[[State, NotedMoves], None]
    note: Callable[[State, NotedMoves, int], None]
    is_legal: Callable[[State, int], bool]
    see_at_least: Callable[[State, int, int], bool]
    key_after: Callable[[State, int], int]
    null_move: Callable[[State, State, Facts], bool]
    structures: Callable[[State, Span[int]], None]
    can_return: Callable[[State, State], bool]


def _hash_of_bytes(state: Any) -> int:  # Any: each game's State has its own size
    key = 0
    for word in words_of(state):
        key = mix(key ^ word)
    return key


def _basic_entries(game: "Game") -> list[Callable[..., Any]]:
    own = game.state
    set_up = game.start
    add_moves = game.moves
    play = game.play
    find_payoff = game.payoff
    is_over = game.is_over or (lambda state: False)
    find_probability = game.probability or (lambda state, move: 1.0)
    erase = game.observe or (lambda state, seat: None)
    fill_in = game.sample or (lambda state, seat, random: None)
    establish = _establish_facts(game)

    def start(state: State) -> None:
        clear(view_as(own, state))
        set_up(view_as(own, state))

    def duplicate(source: State, target: State) -> None:
        copy(view_as(own, target), view_as(own, source))

    def inspect(state: State, facts: Facts) -> None:
        establish(view_as(own, state), facts)

    def advance(source: State, move: int, target: State, facts: Facts) -> None:
        """Makes `target` the position after the move."""
        duplicate(source, target)
        play(view_as(own, target), move)
        inspect(target, facts)

    def moves(state: State, found: Moves) -> None:
        """Replaces the list with the legal moves, draw rules aside."""
        found.count = 0
        if not is_over(view_as(own, state)):
            add_moves(view_as(own, state), found)

    def payoff(state: State, seat: int) -> float:
        return find_payoff(view_as(own, state), seat)

    def probability(state: State, move: int) -> float:
        return find_probability(view_as(own, state), move)

    def observe(state: State, seat: int) -> None:
        erase(view_as(own, state), seat)

    def sample(state: State, seat: int, random: Random) -> None:
        fill_in(view_as(own, state), seat, random)

    return [start, duplicate, inspect, advance, moves, payoff, probability, observe, sample]


def _establish_facts(game: "Game") -> Callable[[Any, Facts], None]:
    mover = game.mover
    max_plies = game.max_plies
    turn = game.turn or (lambda state: max(mover(state), 0))
    key = game.key or _hash_of_bytes
    reversible_plies = game.reversible_plies or (lambda state: max_plies)
    is_over = game.is_over or (lambda state: False)
    is_drawn = game.is_drawn or (lambda state: False)
    in_check = game.hooks.in_check or (lambda state: False)
    players = game.players
    least_mover = CHANCE if game.probability else 0

    def establish(state: Any, facts: Facts) -> None:
        facts.key = key(state)
        facts.mover = mover(state)
        facts.turn = turn(state)
        facts.reversible_plies = reversible_plies(state)
        facts.is_over = is_over(state)
        facts.is_drawn = is_drawn(state)
        facts.in_check = in_check(state)
        if not (least_mover <= facts.mover < players and 0 <= facts.turn < players):
            raise SelfplayError("the game's mover is not one of its seats")

    return establish


def _hook_entries(game: "Game") -> list[Callable[..., Any]]:
    own = game.state
    hooks = game.hooks
    kinds = game.hooks.kinds
    gain = hooks.gain or (lambda state, move: 0)
    mover = game.mover
    kind = hooks.kind or (lambda state, move: 2 * (move if move < kinds else mix(move)) + (mover(state) & 1))
    promise = hooks.promise or (lambda state, move: 0)
    add_noisy = hooks.noisy_moves or _sifted(game, gain, noisy=True)
    add_quiet = hooks.quiet_moves or _sifted(game, gain, noisy=False)
    add_sensible = hooks.sensible_moves or add_quiet
    check_legal = hooks.is_legal or (lambda state, move: False)
    exchange = hooks.see_at_least or (lambda state, move, least: True)
    foresee = hooks.key_after or (lambda state, move: 0)
    allows_null_move = hooks.allows_null_move or (lambda state: False)
    make_null_move = hooks.null_move or (lambda state: None)
    establish = _establish_facts(game)

    def note(state: State, found: NotedMoves, first: int) -> None:
        """Asks the hooks about the moves from `first` on."""
        for at in range(first, found.count):
            move = found.items[at]
            found.gains[at] = gain(view_as(own, state), move) & 7
            found.kinds[at] = (kind(view_as(own, state), move) & 0xFFFFFFFF) % kinds
            found.ranks[at] = promise(view_as(own, state), move)

    def noisy_moves(state: State, found: NotedMoves) -> None:
        """Adds the noisy moves to the list, with their notes."""
        first = found.count
        add_noisy(view_as(own, state), found)
        note(state, found, first)

    def quiet_moves(state: State, found: NotedMoves) -> None:
        first = found.count
        add_quiet(view_as(own, state), found)
        note(state, found, first)

    def sensible_moves(state: State, found: NotedMoves) -> None:
        first = found.count
        add_sensible(view_as(own, state), found)
        note(state, found, first)

    def is_legal(state: State, move: int) -> bool:
        return check_legal(view_as(own, state), move)

    def see_at_least(state: State, move: int, least: int) -> bool:
        return exchange(view_as(own, state), move, least)

    def key_after(state: State, move: int) -> int:
        return foresee(view_as(own, state), move)

    def null_move(source: State, target: State, facts: Facts) -> bool:
        """Makes `target` the position after a null move, if one is safe."""
        if not allows_null_move(view_as(own, source)):
            return False
        copy(view_as(own, target), view_as(own, source))
        make_null_move(view_as(own, target))
        establish(view_as(own, target), facts)
        facts.reversible_plies = 0
        return True

    return [note, noisy_moves, quiet_moves, sensible_moves, is_legal, see_at_least, key_after, null_move]


def _position_entries(game: "Game") -> list[Callable[..., Any]]:
    own = game.state
    unused: list[Callable[[Any], int]] = MOST_STRUCTURES * [lambda state: 0]
    first, second, third, fourth = [*game.hooks.structures, *unused][:MOST_STRUCTURES]
    is_one_move_away = game.hooks.can_return or (lambda state, earlier: False)

    def structures(state: State, hashes: Span[int]) -> None:
        hashes[0] = first(view_as(own, state))
        hashes[1] = second(view_as(own, state))
        hashes[2] = third(view_as(own, state))
        hashes[3] = fourth(view_as(own, state))

    def can_return(state: State, earlier: State) -> bool:
        return is_one_move_away(view_as(own, state), view_as(own, earlier))

    return [structures, can_return]


def _sifted(game: "Game", gain: Callable[[Any, int], int], noisy: bool) -> Callable[[Any, Moves], None]:
    add_moves = game.moves
    if game.hooks.gain is None:
        return (lambda state, found: None) if noisy else add_moves

    def add_sifted(state: Any, found: Moves) -> None:
        kept = found.count
        add_moves(state, found)
        for move in found.items[kept : found.count]:
            if (gain(state, move) > 0) == noisy:
                found.items[kept] = move
                kept += 1
        found.count = kept

    return add_sifted


def compile_rules(game: "Game") -> Rules:
    """A user's game is always compiled with bounds checks."""
    entries = _basic_entries(game) + _hook_entries(game) + _position_entries(game)
    return Rules(
        state_bytes=size_of(game.state),
        players=game.players,
        max_plies=game.max_plies,
        max_payoff=game.max_payoff,
        repetitions=game.repetitions,
        kinds=game.hooks.kinds,
        sees_endings=game.is_over is not None,
        has_noisy_moves=game.hooks.gain is not None,
        has_is_legal=game.hooks.is_legal is not None,
        omits_moves=game.hooks.sensible_moves is not None,
        structure_count=len(game.hooks.structures),
        hides=game.observe is not None,
        **build(f"the rules of {game.name}", *entries, checked=not game.is_built_in),
    )


def list_room(game: "Game") -> int:
    """How long a list of moves can get: the hash move, the killer and all of them, twice over if they are sifted."""
    return 2 + game.max_moves * (2 if game.hooks.gain and not game.hooks.quiet_moves else 1)


def new_moves(game: "Game") -> NotedMoves:
    items, gains, kinds, ranks = np.zeros((4, list_room(game)), np.int64)
    return NotedMoves(items=items, gains=gains, kinds=kinds, ranks=ranks)


def times_seen(keys: Span[int], at: int, reach: int) -> int:
    """How often `keys[at]` occurs among itself and the `reach` keys before it."""
    times = 1
    for earlier in range(max(at - reach, 0), at):
        times += keys[earlier] == keys[at]
    return times
