"""Asks for the moves that the compiled game loop cannot find itself, and keeps the clocks."""

import dataclasses
import time
from collections.abc import Callable, Sequence
from typing import Protocol

from selfplay.arena.openings import Opening
from selfplay.arena.outside import Forfeit, OutsidePlayer, protocol_part
from selfplay.arena.players import Player
from selfplay.arena.records import OUT_OF_TIME, OUT_OF_TIME_BUT_DRAWN
from selfplay.native.stopping import Stop
from selfplay.native.structs import Span
from selfplay.rules.contract import Game
from selfplay.rules.position import Position
from selfplay.search.limit import Clock
from selfplay.search.session import Session
from selfplay.storage.errors import SelfplayError, quoted


class Contestant(Protocol):
    def prepare(self, seed: int) -> None: ...
    def choose(self, position: Position, clocks: Sequence[Clock | None]) -> str: ...
    def close(self) -> None: ...


class _ModelPlayer:
    def __init__(self, player: Player, stop: Stop) -> None:
        assert player.model is not None
        self._limit = player.limit
        self._session = Session(player.model, player.hash_size(), player.without, player.threads)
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
    """It serves one game at a time. `new_game`, `ask` and `settle` raise Forfeit, which `forfeit` then settles."""

    def __init__(self, game: Game, players: Sequence[Player], stop: Stop) -> None:
        self._game = game
        self._players = players
        self._stop = stop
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

    def new_game(self, opening: Opening, seating: Sequence[int], seed: int) -> None:
        self._seated = {seat: self._contestants[at] for seat, at in enumerate(seating) if at in self._contestants}
        if not self._seated:
            return
        self._position = opening.position(self._game)
        self._book_plies = self._position.plies
        self._seating = seating
        self._clocks = [self._players[index].limit.clock for index in seating]
        self._has_flag_fallen = False
        for seat, contestant in self._seated.items():
            self._seat = seat
            contestant.prepare(seed + seat)

    def ask(self, choices: Span[int]) -> int:
        """The move of the seat that is to move after these choices, which are all of the game's so far."""
        position = self._catch_up(choices)
        seat = self._seat = position.facts.turn
        clock = self._clocks[seat]
        started = time.perf_counter()
        try:
            text = self._seated[seat].choose(position, self._clocks)
        finally:
            seconds = time.perf_counter() - started
            self._has_flag_fallen = clock is not None and seconds > clock.left
        if self._has_flag_fallen:
            raise Forfeit(OUT_OF_TIME)
        if clock and (control := self._players[self._seating[seat]].limit.clock):
            self._clocks[seat] = clock.after_move(seconds, control)
        try:
            return position.move_code(text)
        except SelfplayError:
            raise Forfeit("played an illegal move") from None

    def settle(self, choices: Span[int]) -> Sequence[float] | None:
        """The payoffs of a game that the rules have ended, if its outside engines have a say in them."""
        outside = {seat: each for seat, each in self._seated.items() if isinstance(each, OutsidePlayer)}
        if not outside or self._stop[0]:
            return None
        position = self._catch_up(choices)
        claims = {}
        for seat, engine in outside.items():
            self._seat = seat
            claims[seat] = engine.claim(position)
        return engine.settle(position, claims)

    def _catch_up(self, choices: Span[int]) -> Position:
        for choice in choices[self._position.plies - self._book_plies :]:
            self._position = self._position.after(self._position.move_codes[choice])
        return self._position

    def forfeit(self, reason: Forfeit) -> tuple[list[float], str]:
        """Each seat's payoff, and who forfeited and why."""
        self._seated[self._seat].close()  # An outside engine starts afresh for the next game.
        name = self._players[self._seating[self._seat]].name
        can_win: Callable[[Position, int], bool] = self._game.part("endings.can_win", lambda position, seat: True)
        if self._has_flag_fallen and not can_win(self._position, 1 - self._seat):
            return [0.0, 0.0], f"{name} {OUT_OF_TIME_BUT_DRAWN}"
        most = self._game.max_payoff
        return [-most if seat == self._seat else most for seat in range(self._game.players)], f"{name} {reason}"

    def close(self) -> None:
        for contestant in self._contestants.values():
            contestant.close()
