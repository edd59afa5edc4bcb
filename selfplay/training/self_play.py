"""A generation's games: planned from the seed alone, played by the workers, and stored as they finish."""

import collections
import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from selfplay.arena.batches import Batch, Pairing, play_batch
from selfplay.arena.players import Player
from selfplay.arena.records import PlayedGames
from selfplay.evaluation.model import Model
from selfplay.native.random import derive_seed
from selfplay.storage.errors import SelfplayError
from selfplay.training.run import RunFolder
from selfplay.training.settings import Settings
from selfplay.workers.pool import Workers

_log = logging.getLogger("selfplay")

_BATCHES_A_GENERATION = 32
_FEWEST_GAMES_A_BATCH = 25
_MOST_GAMES_A_BATCH = 500
_FIRST_ADJUDICATED_GENERATION = 4
_PLAYED_OUT = 8  # One game in so many is never adjudicated, so that finishing a won game is learned too.
_LONGER_FIRST_OPENINGS = 8  # Zero weights draw most games; long random openings give them something to win with.


def batch_size(settings: Settings, generation: int) -> int:
    return min(
        max(-(-settings.games_in(generation) // _BATCHES_A_GENERATION), _FEWEST_GAMES_A_BATCH), _MOST_GAMES_A_BATCH
    )


def batch_count(settings: Settings, generation: int) -> int:
    return -(-settings.games_in(generation) // batch_size(settings, generation))


def planned_batch(settings: Settings, model: Model, generation: int, index: int) -> Batch:
    """`model` is the previous generation's."""
    game = model.game
    recipe = settings.recipe
    size = batch_size(settings, generation)
    seed = derive_seed(settings.seed, generation)
    book = settings.book
    spread = min(recipe.opening_plies, 1)  # the most plies that an opening may add
    if recipe.adjudicate and not model.vector.any():
        spread = _LONGER_FIRST_OPENINGS * recipe.opening_plies
    adjudicates = recipe.adjudicate and game.is_duel and generation >= _FIRST_ADJUDICATED_GENERATION
    pairings = []
    for number in range(index * size, min((index + 1) * size, settings.games_in(generation))):
        luck = derive_seed(seed, number, 1)
        opening = book.opening(luck >> 20, recipe.opening_plies + luck % (spread + 1), seed)
        pairings.append(Pairing(opening, (0,) * game.players, luck, adjudicates and number % _PLAYED_OUT > 0))
    player = Player("self", settings.limit_in(generation), model)
    return Batch(game, (player,), tuple(pairings), recipe.random_moves)


def sampling_seed(seed: int, generation: int, index: int) -> int:
    """For choosing the positions of one batch."""
    return derive_seed(seed, generation, index, 3)


@contextmanager
def generation_games(
    run: RunFolder, settings: Settings, model: Model, generation: int, batches: int, workers: Workers
) -> Iterator[Iterator[PlayedGames]]:
    """The generation's first `batches` batches, in order. Those that are not on the disk, whole, are played."""
    missing = [index for index in range(batches) if not _is_stored(run, generation, index)]
    with _playing(run, settings, model, generation, missing, workers) as fresh:
        to_play = set(missing)
        yield (next(fresh) if index in to_play else run.read_batch(generation, index) for index in range(batches))


def mend_batches(
    run: RunFolder, settings: Settings, model_of: Callable[[int], Model], kept_from: int, workers: Workers
) -> None:
    """Plays again each damaged batch of the finished generations. Before `kept_from`, a missing one is left so."""
    for past in run.generations:
        indices = range(min(past.batches, batch_count(settings, past.number)))
        wanted = [at for at in indices if past.number >= kept_from or run.batch_path(past.number, at).exists()]
        if damaged := [index for index in wanted if not _is_whole(run, past.number, index)]:
            with _playing(run, settings, model_of(past.number - 1), past.number, damaged, workers) as fresh:
                collections.deque(fresh, maxlen=0)


@contextmanager
def _playing(
    run: RunFolder, settings: Settings, model: Model, generation: int, indices: Sequence[int], workers: Workers
) -> Iterator[Iterator[PlayedGames]]:
    def stored(index: int, played: PlayedGames) -> PlayedGames:
        run.write_batch(generation, index, played)
        return played

    with workers.map(play_batch, (planned_batch(settings, model, generation, index) for index in indices)) as fresh:
        yield map(stored, indices, fresh)


def _is_stored(run: RunFolder, generation: int, index: int) -> bool:
    return run.batch_path(generation, index).exists() and _is_whole(run, generation, index)


def _is_whole(run: RunFolder, generation: int, index: int) -> bool:
    try:
        run.check_batch(generation, index)
    except SelfplayError as error:
        _log.warning("%s; playing it again", error)
        return False
    return True
