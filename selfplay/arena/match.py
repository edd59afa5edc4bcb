"""A match: each opening is played once with the first player in each seat."""

import functools
import glob
import os
import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from selfplay.arena.batches import Batch, Pairing, play_batch, warm_up
from selfplay.arena.openings import Book
from selfplay.arena.outside import command_words
from selfplay.arena.players import Player
from selfplay.arena.records import GameRecord, PlayedGames
from selfplay.arena.referee import Referee
from selfplay.arena.results import GameResult, MatchResult
from selfplay.arena.statistics import Sprt
from selfplay.native.random import derive_seed
from selfplay.native.stopping import Stop, new_stop
from selfplay.native.structs import from_bytes
from selfplay.rules.contract import Game
from selfplay.storage.errors import SelfplayError
from selfplay.storage.files import PathText, atomic_file, remove_drafts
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
    pgn: PathText | None = None

    def __post_init__(self) -> None:
        whole_number("games", self.games, 1, MAX_GAMES)
        whole_number("the seed", self.seed, 0, MAX_SEED)
        whole_number("opening plies", self.opening_plies, 0, self.game.max_plies)
        real_number("the share of random moves", self.random_moves, 0, 1)
        if self.pgn is not None and self.game.part("records.write_game", None) is None:
            raise SelfplayError(f"PGN is not for {self.game.name}")
        if self.pgn is not None and os.path.isdir(self.pgn):  # noqa: PTH112 (it never raises on a strange name)
            raise SelfplayError("it is a folder; name a file for the games", self.pgn)

    @property
    def rounds(self) -> int:
        return -(-self.games // self.game.players)

    def engine_files(self) -> list[tuple[str, int, int]]:
        """The name, size and time of each file in an outside engine's command or options, to notice a rebuild."""
        names = [value for player in self.players for _, value in player.options]
        for player in self.players:
            with suppress(ValueError):  # It has no command, or one that fails when it is started.
                names += command_words(player.command)
        files = {name: Path(name).stat() for name in names if os.path.isfile(name)}  # noqa: PTH113
        return [(name, file.st_size, file.st_mtime_ns) for name, file in files.items()]

    def batches(self) -> Iterator[Batch]:
        """Short enough to keep every worker busy to the end, and long enough to be worth setting up."""
        is_slow = any(player.needs_referee or player.limit.is_timed for player in self.players)
        size = 1 if is_slow else min(max(self.rounds // 32, 1), 8 if self.sprt else _MOST_ROUNDS_A_BATCH)
        book = self.book.shuffled(self.seed)
        seats = range(self.game.players)
        for first in range(0, self.rounds, size):
            pairings = (
                Pairing(
                    book.opening(index, self.opening_plies, self.seed),
                    tuple(int(seat != own) for seat in seats),
                    derive_seed(self.seed, index, own + 1),
                    self.adjudicates,
                )
                for index in range(first, min(first + size, self.rounds))
                for own in seats
            )
            yield Batch(self.game, self.players, tuple(pairings), self.random_moves)


def play_match(
    match: Match, workers: Workers, on_progress: Callable[[MatchResult], bool | None] | None = None
) -> MatchResult:
    """Plays until the games run out, the SPRT decides, or `on_progress`, called after each batch, gives True."""
    warm_up(match.game, match.players)
    with closing(Referee(match.game, match.players, new_stop())) as referee:
        referee.check_players()
    result = MatchResult(match.game, (match.players[0].name, match.players[1].name), match.sprt)
    started = time.perf_counter()
    seats = match.game.players
    work = functools.partial(_play, match.pgn is not None)
    with ExitStack() as stack:
        write_pgn = None if match.pgn is None else stack.enter_context(_pgn_file(Path(match.pgn)))
        for games in stack.enter_context(workers.map(work, match.batches())):
            for first in range(0, len(games), seats):
                result.add_round(games[first : first + seats])
            if write_pgn:
                write_pgn("".join(game.pgn for game in games).encode(errors="replace"))
            result.seconds = time.perf_counter() - started
            if (on_progress and on_progress(result)) or (match.sprt and result.verdict != "open"):
                break
    return result


@contextmanager
def _pgn_file(path: Path) -> Iterator[Callable[[bytes], object]]:
    """If the match is cut short, the file still gets the games so far, unless there are none or writing failed."""
    remove_drafts(path.parent, glob.escape(path.name))
    with ExitStack() as stack:
        file = stack.enter_context(atomic_file(path))
        try:
            yield file.write
        except (KeyboardInterrupt, SelfplayError):
            if file.tell():
                stack.close()
            raise


def _play(wants_pgn: bool, batch: Batch, stop: Stop) -> list[GameResult]:
    played = play_batch(batch, stop)
    return [_result(batch, played, index, wants_pgn) for index in range(len(played))]


def _result(batch: Batch, played: PlayedGames, index: int, wants_pgn: bool) -> GameResult:
    game = batch.game
    pairing = batch.pairings[index]
    payoffs = played.payoffs[index].tolist()
    own = payoffs[pairing.seating.index(0)]
    margin = own if game.is_duel else own - (sum(payoffs) - own) / max(len(payoffs) - 1, 1)
    signature = zlib.crc32(pairing.opening.start + played.choices[played.plies_of(index)].tobytes())
    pgn = ""
    if wants_pgn and (write_game := game.part("records.write_game", None)):
        start = from_bytes(game.state, played.starts[index])
        names = [batch.players[player].name for player in pairing.seating]
        moves = played.moves_of(game, index)
        pgn = write_game(GameRecord(game, start, moves, names, payoffs, played.endings[index], played.faults[index]))
    return GameResult(margin, signature, played.faults[index], pgn)
