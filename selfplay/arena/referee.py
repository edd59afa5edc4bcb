"""Games that need Python between the moves: those with clocks or outside engines."""

import dataclasses
import importlib
import random
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import Protocol

from selfplay.arena.batches import Batch, Pairing, opening_position
from selfplay.arena.outside import Forfeit
from selfplay.arena.players import PROTOCOLS, Player
from selfplay.native.stopping import Stop
from selfplay.rules.contract import Game
from selfplay.rules.position import Position
from selfplay.search.engine import Session
from selfplay.search.limit import Clock
from selfplay.storage.errors import SelfplayError, quoted


class Contestant(Protocol):
    def prepare(self, seed: int) -> None: ...
    def choose(self, position: Position, clocks: Sequence[Clock | None]) -> str: ...
    def close(self) -> None: ...


@dataclass(frozen=True)
class Refereed:
    position: Position  # the last, with its history
    payoffs: tuple[float, ...]
    fault: str = ""


class _OwnPlayer:
    """A model, or the random player."""

    def __init__(self, player: Player, stop: Stop) -> None:
        self._limit = player.limit
        self._random = random.Random()
        self._session = Session(player.model, player.hash_size(), player.without) if player.model else None
        if self._session:
            self._session.searcher.stop = stop

    def prepare(self, seed: int) -> None:
        self._random.seed(seed)
        if self._session:
            self._session.new_game(seed)

    def choose(self, position: Position, clocks: Sequence[Clock | None]) -> str:
        if self._session is None:
            return self._random.choice(position.moves())
        return (
            self._session.think(position, dataclasses.replace(self._limit, clock=clocks[position.facts.turn])).move
            or ""
        )

    def close(self) -> None:
        """It holds nothing that needs closing."""


def contestant_for(game: Game, player: Player, stop: Stop) -> Contestant:
    if player.protocol is None:
        return _OwnPlayer(player, stop)
    module, name, _ = PROTOCOLS[player.protocol]
    outside: Contestant = getattr(importlib.import_module(module), name)(game, player, stop)
    return outside


def check_it_starts(game: Game, player: Player, stop: Stop) -> None:
    """An engine that cannot even say hello is a mistake in the command, not a lost game."""
    with closing(contestant_for(game, player, stop)) as contestant:
        try:
            contestant.prepare(0)
        except Forfeit as reason:
            raise SelfplayError(f"{quoted(player.name)} {reason} before it was ready to play") from None


def referee_batch(batch: Batch, stop: Stop) -> Iterator[Refereed]:
    with ExitStack() as stack:
        contestants = [
            stack.enter_context(closing(contestant_for(batch.game, player, stop))) for player in batch.players
        ]
        for pairing in batch.pairings:
            if not stop[0]:
                yield _Referee(batch, pairing, contestants).play(stop)


class _Referee:
    def __init__(self, batch: Batch, pairing: Pairing, contestants: Sequence[Contestant]) -> None:
        self.batch = batch
        self.pairing = pairing
        self.contestants = contestants
        self.position = opening_position(batch.game, pairing.opening)
        self.clocks = [batch.players[index].limit.clock for index in pairing.seating]
        self.dice, self.random = random.Random(pairing.opening.seed), random.Random(pairing.seed)

    def play(self, stop: Stop) -> Refereed:
        game = self.batch.game
        seat = 0
        try:
            for seat, index in enumerate(self.pairing.seating):
                self.contestants[index].prepare(self.pairing.seed + seat)
            while self.position.result is None and self.position.plies < game.max_plies and not stop[0]:
                seat = self.position.facts.turn
                self.position = self.position.after(self._next_move(seat))
        except Forfeit as reason:
            return self._forfeited(seat, str(reason))
        return Refereed(self.position, self.position.result or (0.0,) * game.players)

    def _next_move(self, seat: int) -> int:
        position = self.position
        clock = self.clocks[seat]
        if position.mover is None:
            probability = [position.game.rules.probability(position.state, move) for move in position.move_codes]
            return self.dice.choices(position.move_codes, probability)[0]
        if self.random.random() < self.batch.random_moves:
            return self.random.choice(position.move_codes)
        started = time.perf_counter()
        text = self.contestants[self.pairing.seating[seat]].choose(position, self.clocks)
        if clock is not None:
            if (left := clock.left - (time.perf_counter() - started)) < 0:
                raise Forfeit("ran out of time")
            self.clocks[seat] = Clock(left + clock.increment, clock.increment)
        try:
            return position.move_code(text)
        except SelfplayError:
            raise Forfeit("played an illegal move") from None

    def _forfeited(self, seat: int, reason: str) -> Refereed:
        index = self.pairing.seating[seat]
        game = self.batch.game
        self.contestants[index].close()  # An outside engine starts afresh for the next game.
        payoffs = tuple(-game.max_payoff if other == seat else game.max_payoff for other in range(game.players))
        return Refereed(self.position, payoffs, f"{self.batch.players[index].name} {reason}")
