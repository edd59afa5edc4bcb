"""A match: each opening is played once with the first player in each seat."""

import dataclasses
import functools
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field

import numpy as np

from selfplay.arena.batches import Batch, Pairing, play_batch, warm_up
from selfplay.arena.game_files import GameFiles, Writer
from selfplay.arena.openings import Book, Opening
from selfplay.arena.players import Player, limits_text
from selfplay.arena.records import GameRecord, PlayedGames
from selfplay.arena.referee import Referee
from selfplay.arena.results import GameResult, MatchResult
from selfplay.arena.statistics import Sprt
from selfplay.native.random import derive_seed
from selfplay.native.stopping import Stop, new_stop
from selfplay.rules.contract import Game
from selfplay.rules.position import replay
from selfplay.storage.limits import MAX_GAMES, MAX_SEED, real_number, whole_number
from selfplay.workers.pool import Workers

_MOST_ROUNDS_A_BATCH = 50


@dataclass(frozen=True, kw_only=True)
class Match:
    game: Game
    players: tuple[Player, Player]
    games: int  # rounded up to whole rounds
    book: Book
    opening_plies: int
    random_moves: float = 0.0
    adjudicates: bool = False  # whether a game ends once both models agree on its result
    seed: int = 0
    sprt: Sprt | None = None
    files: GameFiles = field(default_factory=GameFiles)
    rounds_a_batch: int | None = None  # by default, to suit the length of the match

    def __post_init__(self) -> None:
        whole_number("games", self.games, 1, MAX_GAMES)
        whole_number("the seed", self.seed, 0, MAX_SEED)
        whole_number("opening plies", self.opening_plies, 0, self.game.max_plies)
        real_number("the share of random moves", self.random_moves, 0, 1)

    @property
    def rounds(self) -> int:
        return -(-self.games // self.game.team_count)

    def batches(self) -> Iterator[Batch]:
        """Short enough to keep every worker busy to the end, and long enough to be worth setting up."""
        usual = min(max(self.rounds // 32, 1), 8 if self.sprt else _MOST_ROUNDS_A_BATCH)
        size = 1 if any(player.is_slow for player in self.players) else self.rounds_a_batch or usual
        order = np.random.default_rng(self.seed).permutation(len(self.book))
        teams = [self.game.team_of(seat) for seat in range(self.game.players)]

        def opening(index: int) -> Opening:
            chosen = self.book.opening(int(order[index % len(order)]), self.opening_plies, self.seed)
            return dataclasses.replace(chosen, seed=derive_seed(self.seed, index))

        for first in range(0, self.rounds, size):
            pairings = (
                Pairing(
                    opening(index),
                    tuple(int(team != own) for team in teams),
                    derive_seed(self.seed, index, own + 1),
                    self.adjudicates,
                    index + 1,
                )
                for index in range(first, min(first + size, self.rounds))
                for own in range(self.game.team_count)
            )
            yield Batch(self.game, self.players, tuple(pairings), self.random_moves)


def check_players(game: Game, players: Sequence[Player]) -> None:
    """Compiles what they need, and starts each outside engine once, so that a mistake shows before any game."""
    warm_up(game, players)
    with closing(Referee(game, players, new_stop())) as referee:
        referee.check_players()


def play_match(
    match: Match, workers: Workers, on_progress: Callable[[MatchResult], bool | None] | None = None
) -> MatchResult:
    """Plays until the games run out, the SPRT decides or stalls, or `on_progress` gives True after a batch."""
    check_players(match.game, match.players)
    first, second = match.players
    notes = [*first.warnings, *second.warnings]
    result = MatchResult(match.game, (first.name, second.name), match.sprt, limits_text(match.players), notes)
    started = time.perf_counter()
    seats = match.game.team_count
    with workers.map(functools.partial(_play, match.files.writers), match.batches()) as batches:
        for games in batches:
            for at in range(0, len(games), seats):
                result.add_round(games[at : at + seats])
            for game in games:
                match.files.save(game.texts)
            result.seconds = time.perf_counter() - started
            is_wanted_no_more = on_progress and on_progress(result)
            if is_wanted_no_more or (match.sprt and (result.verdict != "open" or result.only_repeats)):
                break
    return result


def _play(writers: Sequence[Writer], batch: Batch, stop: Stop) -> list[GameResult]:
    played = play_batch(batch, stop)
    return [] if stop[0] else [_result(batch, played, index, writers) for index in range(len(played))]


def _is_drawn_afresh(batch: Batch, start: bytes) -> bool:
    """Whether a deal or a mixed strategy makes a game new evidence, even if an earlier one had the same moves."""
    if any(player.model and player.model.is_strategy for player in batch.players):
        return True
    return batch.game.probability is not None and replay(batch.game, start, ()).mover is None


def _result(batch: Batch, played: PlayedGames, index: int, writers: Sequence[Writer]) -> GameResult:
    game = batch.game
    pairing = batch.pairings[index]
    start = pairing.opening.start
    payoffs = (played.payoffs[index] + 0.0).tolist()
    own = payoffs[pairing.seating.index(0)]
    others = [payoff for payoff, player in zip(payoffs, pairing.seating) if player]
    margin = own if game.is_duel else own - sum(others) / max(len(others), 1)
    signature = zlib.crc32(start + played.choices[played.plies_of(index)].tobytes())
    signature += pairing.seed * _is_drawn_afresh(batch, start)
    moves, last_state = played.replayed(game, index)
    if history := pairing.opening.history:
        start = history.first
        moves = [*history.moves, *moves]
    ending = played.ending_of(game, index, last_state)
    fault = played.faults[index]
    texts = []
    for write in writers:
        players = [batch.players[player] for player in pairing.seating]
        names = [player.name for player in players]
        limits = limits_text(players)
        texts.append(write(GameRecord(game, start, moves, names, payoffs, ending, fault, limits, pairing.round)))
    return GameResult(margin, signature, payoffs, len(moves), ending, fault, texts)
