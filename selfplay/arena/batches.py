"""Plays batches of games. A batch depends on its task alone, wherever it runs."""

import functools
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from selfplay.arena import game_loop
from selfplay.arena.game_loop import GameInProgress, Seat
from selfplay.arena.openings import Opening
from selfplay.arena.outside import Forfeit
from selfplay.arena.players import Player
from selfplay.arena.records import PlayedGames, compiled_replay
from selfplay.arena.referee import Referee
from selfplay.native.build import Native, build
from selfplay.native.random import Random
from selfplay.native.stopping import Stop, new_stop
from selfplay.native.structs import Block, bytes_of
from selfplay.rules.compiled import Facts, new_moves
from selfplay.rules.contract import Game
from selfplay.search.searcher import Searcher
from selfplay.search.setup import new_searcher, set_limit


@dataclass(frozen=True)
class Pairing:
    """One game to play."""

    opening: Opening
    seating: tuple[int, ...]  # each seat's player
    seed: int  # for breaking ties, and for random moves
    adjudicates: bool = False
    round: int = 1  # of a match; its games share an opening


@dataclass(frozen=True)
class Batch:
    game: Game
    players: tuple[Player, ...]
    pairings: tuple[Pairing, ...]
    random_moves: float = 0.0


@functools.cache
def _compiled() -> dict[str, Native]:
    return build("the game loop", game_loop.play_opening, game_loop.begin_play, game_loop.play_on, game_loop.make_move)


def _new_game_in_progress(game: Game, stop: Stop) -> GameInProgress:
    playing = GameInProgress(
        rules=game.rules, stop=stop, facts=Facts(), moves=new_moves(game), dice=Random(), random=Random()
    )
    playing.first = game.state()
    playing.state = game.state()
    playing.spare = game.state()
    playing.sensible = new_moves(game)
    playing.seats = Block(Seat, game.players)
    playing.payoffs = np.zeros(game.players)
    playing.keys = np.zeros(2 * game.max_plies + 1, np.int64)
    playing.choices = np.zeros(game.max_plies, np.uint16)
    playing.values = np.zeros(game.max_plies * game.players, np.float32)
    return playing


def _searcher_maker(batch: Batch, stop: Stop) -> Callable[[int, int], Searcher]:
    @functools.cache
    def searcher_for(index: int, seat: int) -> Searcher:
        player = batch.players[index]
        assert player.model is not None
        searcher = new_searcher(player.model, player.hash_size(), stop, player.sees_all)
        set_limit(searcher, player.model, player.limit, player.without)
        return searcher

    # One model may share a searcher between its seats, unless what one seat has seen must be kept from another.
    has_secrets = batch.game.observe and not all(player.sees_all for player in batch.players)
    return searcher_for if has_secrets else lambda index, seat: searcher_for(index, 0)


def play_batch(batch: Batch, stop: Stop) -> PlayedGames:
    """What it gives after `stop` has been raised must be thrown away."""
    playing = _new_game_in_progress(batch.game, stop)
    searcher_for = _searcher_maker(batch, stop)
    playing.random_moves = batch.random_moves
    records = []
    seating = None
    with closing(Referee(batch.game, batch.players, stop)) as referee:
        for pairing in batch.pairings:
            if pairing.seating != seating:
                seating = pairing.seating
                _seat_players(playing, batch.players, seating, searcher_for)
            fault = _play_game(playing, pairing, referee)
            records.append(_record_of(playing, fault))
    return _gather(batch, records)


def _seat_players(
    playing: GameInProgress,
    players: Sequence[Player],
    seating: Sequence[int],
    searcher_for: Callable[[int, int], Searcher],
) -> None:
    for number, (seat, index) in enumerate(zip(playing.seats, seating)):
        if players[index].needs_referee:
            seat.kind = game_loop.IS_ASKED
        elif players[index].model is None:
            seat.kind = game_loop.PLAYS_AT_RANDOM
        else:
            seat.kind = game_loop.SEARCHES
            seat.searcher = searcher_for(index, number)
            seat.sees_all = players[index].sees_all


def _play_game(playing: GameInProgress, pairing: Pairing, referee: Referee) -> str:
    """Gives who forfeited the game and why, if anyone did."""
    loop = _compiled()
    opening = pairing.opening
    playing.adjudicates = pairing.adjudicates
    bytes_of(playing.first)[:] = np.frombuffer(opening.start, np.uint8)
    keys = opening.history.keys[-playing.rules.max_plies :] if opening.history else ()
    np.asarray(playing.keys)[: len(keys)] = keys
    playing.book_plies = len(keys)
    loop["play_opening"](playing, opening.seed, opening.plies)
    loop["begin_play"](playing, pairing.seed)
    try:
        referee.new_game(opening, pairing.seating, pairing.seed)
        while loop["play_on"](playing):
            loop["make_move"](playing, referee.ask(playing.choices[: playing.plies]))
        if playing.ending == game_loop.BY_RULES and (payoffs := referee.settle(playing.choices[: playing.plies])):
            np.asarray(playing.payoffs)[:] = payoffs
    except Forfeit as reason:
        playing.ending = game_loop.BY_FORFEIT
        np.asarray(playing.payoffs)[:], fault = referee.forfeit(reason)
        return fault
    return ""


def _record_of(playing: GameInProgress, fault: str) -> tuple[object, ...]:
    plies = playing.plies
    payoffs = np.array(playing.payoffs)
    choices = np.array(playing.choices[:plies])
    values = np.array(playing.values[: plies * len(payoffs)])
    return plies, playing.opening_plies, playing.ending, playing.nodes, payoffs, choices, values, fault


def _gather(batch: Batch, records: Sequence[tuple[object, ...]]) -> PlayedGames:
    lengths, opening_plies, endings, nodes, payoffs, choices, values, faults = zip(*records)
    return PlayedGames(
        starts=np.array([np.frombuffer(pairing.opening.start, np.uint8) for pairing in batch.pairings]),
        lengths=np.array(lengths, np.int32),
        openings=np.array(opening_plies, np.int32),
        endings=np.array(endings, np.uint8),
        nodes=np.array(nodes, np.int64),
        payoffs=np.array(payoffs, np.float64),
        choices=np.concatenate(choices),
        values=np.concatenate(values).clip(-60_000, 60_000).astype(np.float16).reshape(-1, batch.game.players),
        faults=faults,
    )


def warm_up(game: Game, players: Sequence[Player]) -> None:
    """Compiles all that these players need, so that neither threads nor clocks wait for it."""
    _compiled()
    compiled_replay()
    _ = game.rules
    for player in players:
        if player.model is not None:
            searcher = new_searcher(player.model, 0.01, new_stop(), player.sees_all)
            set_limit(searcher, player.model, player.limit, player.without)
