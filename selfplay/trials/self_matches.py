"""A model's games against itself, and what they say of the game: scores, draws, length, endings and branching."""

import functools
import itertools
import time
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from selfplay.arena.batches import Batch, Pairing, play_batch, warm_up
from selfplay.arena.openings import Opening
from selfplay.arena.players import Player
from selfplay.arena.records import PlayedGames
from selfplay.arena.statistics import Estimate, estimate
from selfplay.native.build import lazily_built
from selfplay.native.primitives import local
from selfplay.native.stopping import Stop
from selfplay.native.structs import Span, UInt16, from_bytes
from selfplay.rules.compiled import Facts, Rules, new_moves
from selfplay.rules.contract import CHANCE, Game, Moves, State
from selfplay.workers.pool import Workers

_GAMES_A_BATCH = 8
_MOST_GAMES = 50_000


@dataclass(frozen=True)
class Outcome:
    """One game."""

    score: float  # the first seat's: the share of its opponents that it beat, with a tie as half
    is_draw: bool
    plies: int
    ending: str
    branching: float  # the mean number of legal moves at a decision
    first_choice: int  # the first move's place among the legal ones
    signature: int  # equal for games with the same start and moves


@dataclass(frozen=True)
class SelfMatch:
    """Intervals are at 95%. A game that repeats another does not narrow them."""

    outcomes: Sequence[Outcome]
    batches: Sequence[PlayedGames]

    @functools.cached_property
    def distinct(self) -> int:
        return len({outcome.signature for outcome in self.outcomes})

    def mean(self, value: Callable[[Outcome], float], is_share: bool = False) -> Estimate:
        counts = Counter(map(value, self.outcomes))
        least, most = (0, 1) if is_share else (min(counts), max(counts))
        return estimate(list(counts), list(counts.values()), least, most, self.distinct)

    def endings(self) -> dict[str, Estimate]:
        """The share of each, the commonest first."""

        def share(name: str) -> Estimate:
            return self.mean(lambda outcome: outcome.ending == name, is_share=True)

        return {name: share(name) for name, _ in Counter(each.ending for each in self.outcomes).most_common()}


def play_self_match(
    player: Player, openings: Iterable[Opening], seconds: float, fewest: int, workers: Workers
) -> SelfMatch:
    """Plays each opening once, to the end, until the time is up and there are enough games."""
    assert player.model is not None
    game = player.model.game
    warm_up(game, [player])
    _compiled_branching()
    deadline = time.monotonic() + seconds
    outcomes: list[Outcome] = []
    batches = []
    with workers.map(_play, _batches(game, player, openings)) as results:
        for played, found in results:
            batches.append(played)
            outcomes += found
            if len(outcomes) >= fewest and time.monotonic() > deadline:
                break
    return SelfMatch(outcomes, batches)


def _batches(game: Game, player: Player, openings: Iterable[Opening]) -> Iterator[Batch]:
    pairings = (
        Pairing(opening, (0,) * game.players, opening.seed) for opening in itertools.islice(openings, _MOST_GAMES)
    )
    while some := tuple(itertools.islice(pairings, _GAMES_A_BATCH)):
        yield Batch(game, (player,), some)


def _play(batch: Batch, stop: Stop) -> tuple[PlayedGames, list[Outcome]]:
    played = play_batch(batch, stop)
    return played, [] if stop[0] else [_outcome(batch.game, played, index) for index in range(len(played))]


def _outcome(game: Game, played: PlayedGames, index: int) -> Outcome:
    own, *_ = payoffs = played.payoffs[index].tolist()
    others = [payoff for seat, payoff in enumerate(payoffs) if game.team_of(seat) != game.team_of(0)] or [0.0]
    choices = played.choices[played.plies_of(index)]
    start = from_bytes(game.state, played.starts[index])
    return Outcome(
        score=float(np.mean([(own > other) + (own == other) / 2 for other in others])),
        is_draw=all(own == other for other in others),
        plies=len(choices),
        ending=played.ending_of(game, index, played.replayed(game, index)[1]),
        branching=_compiled_branching()(game.rules, start, game.state(), choices, new_moves(game)),
        first_choice=int(choices[0]) if len(choices) else 0,
        signature=zlib.crc32(played.starts[index].tobytes() + choices.tobytes()),
    )


def _branching(rules: Rules, state: State, spare: State, choices: Span[UInt16], legal: Moves) -> float:
    facts = local(Facts)
    rules.inspect(state, facts)
    moves = decisions = 0
    for choice in choices:
        rules.moves(state, legal)
        if facts.mover != CHANCE:
            moves += legal.count
            decisions += 1
        rules.advance(state, legal.items[choice], spare, facts)
        state, spare = spare, state
    return moves / max(decisions, 1)


_compiled_branching = lazily_built("the count of moves", _branching)
