"""Self-play outside a run: games by the game's own recipe, of which only the positions are kept."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from selfplay.arena.batches import Batch, Pairing, play_batch
from selfplay.arena.openings import Book
from selfplay.arena.players import Player
from selfplay.evaluation.model import Model
from selfplay.native.random import derive_seed
from selfplay.regression.rows import Samples
from selfplay.search.limit import Limit
from selfplay.training.targets import Sampling, samples_from
from selfplay.workers.pool import Workers

GAMES_A_BATCH = 50
_PLAYED_OUT = 8  # One game in so many is never adjudicated.
_PLIES_AFTER_A_BOOK = 2


@dataclass(frozen=True)
class QuickGames:
    book: Book
    seed: int

    def samples(self, models: Sequence[Model], numbers: range, workers: Workers) -> Iterator[Samples]:
        """The games with these numbers, a batch at a time. The models take turns at playing a batch."""
        game = models[0].game
        recipe = models[0].game.recipe
        firsts = numbers[::GAMES_A_BATCH]
        sampling = Sampling(recipe.lambda_, models[0].link == "logistic", recipe.positions_per_game)
        batches = (
            self._batch(models[index % len(models)], range(first, min(first + GAMES_A_BATCH, numbers.stop)))
            for index, first in enumerate(firsts)
        )
        with workers.map(play_batch, batches) as results:
            for played, first in zip(results, firsts):
                yield samples_from(game, played, sampling, derive_seed(self.seed, first, 3), first)

    def _batch(self, model: Model, numbers: range) -> Batch:
        game = model.game
        recipe = model.game.recipe
        pairings = []
        plies = min(recipe.opening_plies, _PLIES_AFTER_A_BOOK) if len(self.book.starts) > 1 else recipe.opening_plies
        for number in numbers:
            luck = derive_seed(self.seed, number, 1)
            opening = self.book.opening(luck >> 20, plies + luck % 2 * (plies > 0), self.seed)
            adjudicates = recipe.adjudicate and game.is_duel and bool(model.vector.any()) and number % _PLAYED_OUT > 0
            pairings.append(Pairing(opening, (0,) * game.players, luck, adjudicates))
        limit = Limit(depth=recipe.depth) if recipe.depth else Limit(soft_nodes=recipe.first_nodes)
        return Batch(game, (Player("self", limit, model),), tuple(pairings), recipe.random_moves)
