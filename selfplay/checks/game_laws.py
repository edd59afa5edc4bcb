"""What must hold in every position of a game. Each law raises `Broken` with what it found."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from selfplay.native.random import Random
from selfplay.native.structs import bytes_of, from_bytes
from selfplay.rules.compiled import Facts, new_moves
from selfplay.rules.contract import Game, Moves, State
from selfplay.rules.declaration import MOST_MOVES
from selfplay.rules.position import Position
from selfplay.storage.errors import quoted

_ROUNDING = 1e-6
_TRIED_NUMBERS = 20  # that are offered to `is_legal` in each position


class Broken(Exception):
    """A law does not hold."""


def require(holds: object, otherwise: str) -> None:
    if not holds:
        raise Broken(otherwise)


@dataclass(frozen=True)
class Law:
    statement: str
    check: Callable[[Position, np.random.Generator], None]
    applies_to: Callable[[Game], object] = lambda game: True
    is_slow: bool = False  # It is then tried on only some of the positions.


def _copy(position: Position) -> State:
    return from_bytes(position.game.state, bytes_of(position.state))


def _is_same(first: State, second: State) -> bool:
    return np.array_equal(bytes_of(first), bytes_of(second))


def _listed(moves: Moves) -> list[int]:
    return [int(move) for move in moves.items[: moves.count]]


def _move_list(position: Position, random: np.random.Generator) -> None:
    game = position.game
    found = Moves(items=np.empty(2 * MOST_MOVES, np.int64))  # with room for too many
    game.rules.moves(_copy(position), found)
    moves = _listed(found)
    require(len(moves) <= game.max_moves, f"there are {len(moves)} moves, and max_moves is {game.max_moves}")
    require(min(moves, default=0) >= 0, f"there is a move {min(moves, default=0)}")
    require(len(set(moves)) == len(moves), f"the moves are {quoted(moves)}")


def _only_play_changes(position: Position, random: np.random.Generator) -> None:
    game = position.game
    state = _copy(position)
    game.rules.moves(state, new_moves(game))
    require(_is_same(state, position.state), "`moves` changed it")
    if not position.move_codes:
        game.rules.payoff(state, 0)
        require(_is_same(state, position.state), "`payoff` changed it")
    game.rules.inspect(state, Facts())
    require(_is_same(state, position.state), "`mover`, `is_over`, `is_drawn` or `key` changed it")


def _is_over_sees_all(position: Position, random: np.random.Generator) -> None:
    require(position.move_codes or position.facts.is_over, "there is no move, yet it says no; is a pass missing?")


def _payoffs(position: Position, random: np.random.Generator) -> None:
    game = position.game
    result = position.result or ()
    within = all(abs(payoff) <= game.max_payoff for payoff in result)
    require(within, f"they are {result}, and max_payoff is {game.max_payoff:g}")


def _zero_sum(position: Position, random: np.random.Generator) -> None:
    result = position.result or ()
    require(abs(sum(result)) < _ROUNDING, f"they are {result}; make a loss -1, or declare zero_sum=False")


def _partners_share(position: Position, random: np.random.Generator) -> None:
    result = position.result or ()
    by_team = {(position.game.team_of(seat), payoff) for seat, payoff in enumerate(result)}
    require(len(by_team) <= position.game.team_count, f"they are {result}, and the teams are {position.game.teams}")


def _probabilities(position: Position, random: np.random.Generator) -> None:
    if position.mover is None and position.move_codes:
        probabilities = [position.game.rules.probability(position.state, move) for move in position.move_codes]
        require(all(0 < one <= 1 for one in probabilities), f"they are {quoted(probabilities)}")
        require(math.isclose(sum(probabilities), 1, abs_tol=_ROUNDING), f"they add up to {sum(probabilities):g}")


def _move_text(position: Position, random: np.random.Generator) -> None:
    texts = [position.move_text(move) for move in position.move_codes]
    for text in texts:
        require(text and text == " ".join(text.split()), f"a move is written {quoted(text)}")
        is_one_word = " " not in text or position.game.read_position
        require(is_one_word, f"{quoted(text)} has a space, so it cannot be part of a position's list of moves")
    require(len({text.lower() for text in texts}) == len(texts), f"the moves are written {quoted(texts)}")


def _position_text(position: Position, random: np.random.Generator) -> None:
    text = str(position)
    game = position.game
    again = game.position(text)
    require(str(again) == text, f"{quoted(text)} comes back as {quoted(str(again))}")
    # Text has no history, so it may allow a move that would be a repetition. Ours may be written for "the mover".
    require(set(position.moves()) <= set(again.moves()), f"{quoted(text)} comes back without some of its moves")
    require(again.mover == position.mover or game.is_built_in, f"{quoted(text)} comes back with another mover")
    require(position.diagram() or not text, "its drawing is empty")


def _observation(position: Position, random: np.random.Generator) -> None:
    for seat in range(position.game.players):
        seen = position.seen_by(seat)
        require(seen.seen_by(seat) == seen, f"observing twice erases more than once does, for seat {seat}")
        require(seen.mover == position.mover, f"what seat {seat} observes has another mover")


def _sampling(position: Position, random: np.random.Generator) -> None:
    game = position.game
    seat = position.mover
    if seat is None or position.result is not None:
        return
    seen = position.seen_by(seat)
    state = _copy(seen)
    game.rules.sample(state, seat, Random(position=int(random.integers(2**62))))
    sampled = Position(game, state)
    require(sampled.seen_by(seat) == seen, f"seat {seat} can tell a sample from the real position")
    require(set(sampled.move_codes) == set(position.move_codes), f"seat {seat} has other moves in a sample")


def _hooks(position: Position, random: np.random.Generator) -> None:
    game = position.game
    legal = position.move_codes
    found = new_moves(position.game)
    if not legal or position.mover is None:
        return
    game.rules.noisy_moves(position.state, found)
    game.rules.quiet_moves(position.state, found)
    require(sorted(_listed(found)) == sorted(legal), "the noisy and quiet moves together are not the legal moves")
    if game.hooks.is_legal:
        for move in (*legal, *map(int, random.integers(2 ** random.integers(1, 17, _TRIED_NUMBERS)))):
            require(game.rules.is_legal(position.state, move) == (move in legal), f"`is_legal` is wrong about {move}")


LAWS = (
    Law("moves are different numbers from 0 up, and no more than max_moves", _move_list),
    Law("only `play` changes a state", _only_play_changes),
    Law("`is_over` sees every ending", _is_over_sees_all, lambda game: game.is_over),
    Law("payoffs lie within ±max_payoff", _payoffs),
    Law("the two payoffs add up to zero", _zero_sum, lambda game: game.is_duel),
    Law("partners have equal payoffs", _partners_share, lambda game: game.teams),
    Law(
        "chance's probabilities are above 0 and add up to 1",
        _probabilities,
        lambda game: game.probability,
    ),
    Law("each move has a text of its own", _move_text, is_slow=True),
    Law("a position can be drawn, written and read back", _position_text, is_slow=True),
    Law("`observe` keeps the mover, and erases the same things each time", _observation, lambda game: game.observe),
    Law("`sample` fills in only what the mover cannot see", _sampling, lambda game: game.observe),
    Law("the hooks agree with the rules", _hooks, lambda game: game.hooks.gain or game.hooks.is_legal, is_slow=True),
)
