"""Chooses positions from played games, and works out the result that each should predict."""

from dataclasses import dataclass

import numpy as np

from selfplay.arena.records import PlayedGames, replay_choices
from selfplay.native.build import lazily_built
from selfplay.native.primitives import struct_at
from selfplay.native.random import Random
from selfplay.native.structs import Byte, Float32, Int32, Span, Struct, UInt16, size_of
from selfplay.regression.rows import Samples
from selfplay.rules.compiled import Facts, NotedMoves, Rules, new_moves
from selfplay.rules.contract import CHANCE, Game, State
from selfplay.search.searcher import as_result
from selfplay.training.quiet import is_quiet


@dataclass(frozen=True)
class Sampling:
    lambda_: float  # 1 for the bare outcome, 0 for the search's own score
    is_logistic: bool
    positions_per_game: int


class _Sampler(Struct):
    rules: Rules
    lambda_: float
    is_logistic: bool
    before_chance: bool
    for_every_seat: bool
    random: Random

    # The games.
    starts: Span[Byte]
    lengths: Span[Int32]
    openings: Span[Int32]
    payoffs: Span[float]
    choices: Span[UInt16]
    values: Span[Float32]  # replaced by the returns

    # One game's positions, and which of them are fit to learn from.
    line: Span[Byte]
    played: Span[int]
    facts: Facts
    moves: NotedMoves
    usable_plies: Span[int]
    usable_turns: Span[int]

    # The samples.
    most_a_game: int
    count: int
    states: Span[Byte]
    turns: Span[Int32]
    viewers: Span[Int32]
    targets: Span[Float32]
    games: Span[int]


def _carry_back(sampler: _Sampler, game: int, values: Span[Float32]) -> None:
    """The λ-return: from the outcome backwards, G = λ·G + (1 - λ)·(what the search expected)."""
    seats = sampler.rules.players
    most = 1.0 if sampler.is_logistic else sampler.rules.max_payoff
    for seat in range(seats):
        carried = as_result(sampler.payoffs[game * seats + seat], sampler.is_logistic)
        for ply in range(sampler.lengths[game] - 1, -1, -1):
            expected = values[ply * seats + seat]
            if expected == expected:  # It is NaN where there was no search.
                carried = sampler.lambda_ * carried + (1 - sampler.lambda_) * min(max(expected, -most), most)
            values[ply * seats + seat] = carried


def _state_at(sampler: _Sampler, states: Span[Byte], index: int) -> State:
    return struct_at(State, states, index * sampler.rules.state_bytes)


def _list_usable(sampler: _Sampler, game: int, choices: Span[UInt16]) -> int:
    """Replays a game, lists the quiet positions after its opening, and gives their number."""
    rules = sampler.rules
    facts = sampler.facts
    rules.duplicate(_state_at(sampler, sampler.starts, game), _state_at(sampler, sampler.line, 0))
    replay_choices(rules, choices, sampler.moves, sampler.line, sampler.played)
    usable = 0
    for ply in range(sampler.openings[game], len(choices)):
        state = _state_at(sampler, sampler.line, ply)
        rules.inspect(state, facts)
        is_usable = (facts.mover == CHANCE) == sampler.before_chance
        if is_usable and facts.mover != CHANCE:
            is_usable = is_quiet(rules, state, facts, sampler.played[ply], True, sampler.moves)
        sampler.usable_plies[usable] = ply
        sampler.usable_turns[usable] = facts.turn
        usable += is_usable
    return usable


def _keep(sampler: _Sampler, game: int, index: int, returns: Span[Float32]) -> None:
    ply = sampler.usable_plies[index]
    turn = sampler.usable_turns[index]
    at = sampler.count
    seats = sampler.rules.players
    viewer = sampler.random.below(seats) if sampler.for_every_seat else turn
    sampler.rules.duplicate(_state_at(sampler, sampler.line, ply), _state_at(sampler, sampler.states, at))
    sampler.turns[at] = turn
    sampler.viewers[at] = viewer
    sampler.games[at] = game
    sampler.targets[at] = returns[ply * seats + viewer]
    sampler.count += 1


def _gather(sampler: _Sampler) -> None:
    first = 0
    for game in range(len(sampler.lengths)):
        returns = sampler.values[first * sampler.rules.players :]
        _carry_back(sampler, game, returns)
        usable = _list_usable(sampler, game, sampler.choices[first : first + sampler.lengths[game]])
        wanted = min(usable, sampler.most_a_game)
        for index in range(usable):  # Each is equally likely to be among those wanted.
            if sampler.random.below(usable - index) < wanted:
                _keep(sampler, game, index, returns)
                wanted -= 1
        first += sampler.lengths[game]


compiled_gather = lazily_built("the choice of positions", _gather)


def samples_from(game: Game, played: PlayedGames, sampling: Sampling, seed: int, first_game: int = 0) -> Samples:
    """Games are numbered from `first_game`. Unless the game is a duel, each position is taken for a random seat."""
    most = min(sampling.positions_per_game, game.max_plies)
    room = int(np.minimum(played.lengths, most).sum())
    state_bytes = size_of(game.state)
    found = Samples(
        states=np.zeros((room, state_bytes), np.uint8),
        turns=np.zeros(room, np.int32),
        viewers=np.zeros(room, np.int32),
        targets=np.zeros(room, np.float32),
        games=np.zeros(room, np.int64),
    )
    sampler = _Sampler(rules=game.rules, lambda_=sampling.lambda_, is_logistic=sampling.is_logistic, most_a_game=most)
    sampler.before_chance = game.recipe.learns_before_chance
    sampler.for_every_seat = not game.is_duel
    sampler.random = Random(position=seed)
    sampler.facts = Facts()
    sampler.moves = new_moves(game)
    sampler.starts = played.starts.ravel()
    sampler.lengths = played.lengths
    sampler.openings = played.openings
    sampler.payoffs = played.payoffs.ravel()
    sampler.choices = played.choices
    sampler.values = played.values.astype(np.float32).ravel()
    longest = int(played.lengths.max(initial=0))
    sampler.line = np.zeros((longest + 1) * state_bytes, np.uint8)
    sampler.played, sampler.usable_plies, sampler.usable_turns = np.zeros((3, longest + 1), np.int64)
    sampler.states = found.states.ravel()
    sampler.turns = found.turns
    sampler.viewers = found.viewers
    sampler.targets = found.targets
    sampler.games = found.games
    compiled_gather()(sampler)
    found.games[:] += first_game
    return found.where(slice(sampler.count))
