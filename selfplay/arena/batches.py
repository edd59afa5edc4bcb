"""Plays batches of games between our own players. A batch depends on its task alone, wherever it runs."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from selfplay.arena.game_loop import GameInProgress, Seat, play_opening, play_out
from selfplay.arena.players import Player
from selfplay.arena.records import PlayedGames
from selfplay.native.build import Native, build
from selfplay.native.random import Random
from selfplay.native.stopping import Stop, new_stop
from selfplay.native.structs import Block, bytes_of
from selfplay.rules.compiled import Facts, new_moves
from selfplay.rules.contract import Game
from selfplay.rules.position import Position
from selfplay.search.searcher import Searcher
from selfplay.search.setup import new_searcher, set_limit


@dataclass(frozen=True)
class Opening:
    """Where a game begins: a state, and random moves from it. The seed also gives the game's dice."""

    start: bytes
    plies: int
    seed: int


@dataclass(frozen=True)
class Pairing:
    """One game to play."""

    opening: Opening
    seating: tuple[int, ...]  # each seat's player
    seed: int  # for breaking ties, and for random moves
    adjudicates: bool = False


@dataclass(frozen=True)
class Batch:
    game: Game
    players: tuple[Player, ...]
    pairings: tuple[Pairing, ...]
    random_moves: float = 0.0


@functools.cache
def _compiled() -> dict[str, Native]:
    return build("the game loop", play_opening, play_out)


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
    playing.keys, playing.choices = np.zeros(game.max_plies + 1, np.int64), np.zeros(game.max_plies, np.uint16)
    playing.values = np.zeros(game.max_plies * game.players, np.float32)
    return playing


def _open(playing: GameInProgress, opening: Opening) -> None:
    bytes_of(playing.first)[:] = np.frombuffer(opening.start, np.uint8)
    _compiled()["play_opening"](playing, opening.seed, opening.plies)


def opening_position(game: Game, opening: Opening) -> Position:
    """The position after an opening's random moves."""
    playing = _new_game_in_progress(game, new_stop())
    _open(playing, opening)
    return _gather([opening], [_record_of(playing)], game).last_position(game, 0)


def _searcher_maker(batch: Batch, stop: Stop) -> Callable[[int, int], Searcher]:
    @functools.cache
    def searcher_for(index: int, seat: int) -> Searcher:
        player = batch.players[index]
        assert player.model is not None
        searcher = new_searcher(player.model, player.hash_size(), stop)
        set_limit(searcher, player.model, player.limit, player.without)
        return searcher

    # One model may share a searcher between its seats, unless what one seat has seen must be kept from another.
    return searcher_for if batch.game.observe else lambda index, seat: searcher_for(index, 0)


def play_batch(batch: Batch, stop: Stop) -> PlayedGames:
    """What it gives after `stop` has been raised must be thrown away."""
    playing = _new_game_in_progress(batch.game, stop)
    searcher_for = _searcher_maker(batch, stop)
    playing.random_moves = batch.random_moves
    records = []
    seating = None
    for pairing in batch.pairings:
        if pairing.seating != seating:
            seating = pairing.seating
            for seat, (seat_holder, index) in enumerate(zip(playing.seats, seating)):
                seat_holder.plays_at_random = batch.players[index].model is None
                if not seat_holder.plays_at_random:
                    seat_holder.searcher = searcher_for(index, seat)
        playing.adjudicates = pairing.adjudicates
        _open(playing, pairing.opening)
        _compiled()["play_out"](playing, pairing.seed)
        records.append(_record_of(playing))
    return _gather([pairing.opening for pairing in batch.pairings], records, batch.game)


def _record_of(playing: GameInProgress) -> tuple[object, ...]:
    plies = playing.plies
    choices, values = np.array(playing.choices[:plies]), np.array(playing.values[: plies * len(playing.payoffs)])
    return plies, playing.opening_plies, playing.ending, playing.nodes, np.array(playing.payoffs), choices, values


def _gather(openings: Sequence[Opening], records: Sequence[tuple[object, ...]], game: Game) -> PlayedGames:
    lengths, opening_plies, endings, nodes, payoffs, choices, values = zip(*records)
    return PlayedGames(
        starts=np.array([np.frombuffer(opening.start, np.uint8) for opening in openings]),
        lengths=np.array(lengths, np.int32),
        openings=np.array(opening_plies, np.int32),
        endings=np.array(endings, np.uint8),
        nodes=np.array(nodes, np.int64),
        payoffs=np.array(payoffs, np.float64),
        choices=np.concatenate(choices),
        values=np.concatenate(values).clip(-60_000, 60_000).astype(np.float16).reshape(-1, game.players),
    )


def warm_up(game: Game, players: Sequence[Player]) -> None:
    """Compiles all that these players need, so that neither threads nor clocks wait for it."""
    _compiled()
    _ = game.rules
    for player in players:
        if player.model is not None:
            set_limit(new_searcher(player.model, 0.01, new_stop()), player.model, player.limit, player.without)
