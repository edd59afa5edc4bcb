"""Asks for the moves that the compiled game loop cannot find itself, and keeps the clocks."""

import dataclasses
import time
from collections.abc import Sequence
from typing import Protocol

from selfplay.arena.outside import Forfeit, protocol_part
from selfplay.arena.players import Player
from selfplay.native.stopping import Stop
from selfplay.native.structs import Span
from selfplay.rules.contract import Game
from selfplay.rules.position import Position, replay
from selfplay.search.engine import Session
from selfplay.search.limit import Clock
from selfplay.storage.errors import SelfplayError, quoted


class Contestant(Protocol):
    def prepare(self, seed: int) -> None: ...
    def choose(self, position: Position, clocks: Sequence[Clock | None]) -> str: ...
    def close(self) -> None: ...


class _ModelPlayer:
    def __init__(self, player: Player, stop: Stop) -> None:
        assert player.model is not None
        self._limit = player.limit
        self._session = Session(player.model, player.hash_size(), player.without)
        self._session.searcher.stop = stop

    def prepare(self, seed: int) -> None:
        self._session.new_game(seed)

    def choose(self, position: Position, clocks: Sequence[Clock | None]) -> str:
        limit = dataclasses.replace(self._limit, clock=clocks[position.facts.turn])
        return self._session.think(position, limit).move or ""

    def close(self) -> None:
        """It holds nothing that needs closing."""


def _contestant_for(game: Game, player: Player, stop: Stop) -> Contestant:
    if player.protocol is None:
        return _ModelPlayer(player, stop)
    outside: Contestant = protocol_part(game, player.protocol, "PLAYER")(game, player, stop)
    return outside


class Referee:
    """It serves one game at a time. `new_game` and `ask` raise Forfeit, which `forfeit` then settles."""

    def __init__(self, game: Game, players: Sequence[Player], stop: Stop) -> None:
        self._game = game
        self._players = players
        self._contestants = {
            index: _contestant_for(game, player, stop) for index, player in enumerate(players) if player.needs_referee
        }

    def check_players(self) -> None:
        """An engine that cannot even start is a mistake in the command, not a lost game."""
        for index, contestant in self._contestants.items():
            try:
                contestant.prepare(0)
            except Forfeit as reason:
                name = quoted(self._players[index].name)
                raise SelfplayError(f"{name} {reason} before it was ready to play") from None

    def new_game(self, start: bytes, seating: Sequence[int], seed: int) -> None:
        if not self._contestants:
            return
        self._position = replay(self._game, start, ())
        self._seating = seating
        self._clocks = [self._players[index].limit.clock for index in seating]
        for self._seat, index in enumerate(seating):
            if index in self._contestants:
                self._contestants[index].prepare(seed + self._seat)

    def ask(self, choices: Span[int]) -> int:
        """The move of the seat that is to move after these choices, which are all of the game's so far."""
        position = self._position
        for choice in choices[position.plies :]:
            position = position.after(position.move_codes[choice])
        self._position = position
        self._seat = position.facts.turn
        started = time.perf_counter()
        text = self._contestants[self._seating[self._seat]].choose(position, self._clocks)
        if clock := self._clocks[self._seat]:
            if (left := clock.left - (time.perf_counter() - started)) < 0:
                raise Forfeit("ran out of time")
            self._clocks[self._seat] = Clock(left + clock.increment, clock.increment)
        try:
            return position.move_code(text)
        except SelfplayError:
            raise Forfeit("played an illegal move") from None

    def forfeit(self, reason: Forfeit) -> tuple[list[float], str]:
        """Each seat's payoff, and who forfeited and why."""
        index = self._seating[self._seat]
        self._contestants[index].close()  # An outside engine starts afresh for the next game.
        most = self._game.max_payoff
        payoffs = [-most if seat == self._seat else most for seat in range(self._game.players)]
        return payoffs, f"{self._players[index].name} {reason}"

    def close(self) -> None:
        for contestant in self._contestants.values():
            contestant.close()
