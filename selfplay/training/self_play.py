"""The planner of self-play: each game's opening, seed and search limit."""

import dataclasses
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from selfplay.arena.batches import Batch, Pairing, play_batch
from selfplay.arena.openings import Book
from selfplay.arena.players import Player
from selfplay.arena.records import PlayedGames
from selfplay.evaluation.model import Model
from selfplay.native.random import derive_seed
from selfplay.native.stopping import new_stop
from selfplay.regression.rows import Samples
from selfplay.rules.contract import Game
from selfplay.search.limit import Limit
from selfplay.training.targets import Sampling, samples_from
from selfplay.workers.pool import Workers

GAMES_A_BATCH = 50
PLIES_AFTER_A_BOOK = 2
_PLAYED_OUT = 8  # One game in so many is never adjudicated, so that finishing a won game is learned too.


@dataclass(frozen=True, kw_only=True)
class SelfPlay:
    """A series of games of a model against itself. A game depends only on the model, these settings and its number."""

    book: Book
    limit: Limit
    opening_plies: int
    extra_plies: int = 1  # An opening, unless it is empty, is longer by a random number of plies up to this.
    seed: int = 0
    random_moves: float = 0.0
    adjudicates: bool = False
    face_up: bool = False

    @classmethod
    def quick(cls, game: Game, book: Book | None = None, seed: int = 0) -> "SelfPlay":
        """By the game's own recipe, at the search limit of its first generation."""
        recipe = game.recipe
        book = book or Book.read(game, None)
        return cls(
            book=book,
            limit=Limit(depth=recipe.depth) if recipe.depth else Limit(soft_nodes=recipe.first_nodes),
            opening_plies=min(recipe.opening_plies, PLIES_AFTER_A_BOOK if len(book.starts) > 1 else game.max_plies),
            seed=seed,
            random_moves=recipe.random_moves,
            adjudicates=recipe.adjudicate and game.is_duel,
            face_up=recipe.face_up,
        )

    def batch(self, model: Model, numbers: range) -> Batch:
        game = model.game
        pairings = []
        for number in numbers:
            seed = derive_seed(self.seed, number, 1)
            plies = self.opening_plies and self.opening_plies + seed % (self.extra_plies + 1)
            opening = self.book.opening(seed >> 20, plies, self.seed)
            adjudicates = self.adjudicates and number % _PLAYED_OUT > 0
            pairings.append(Pairing(opening, (0,) * game.players, seed, adjudicates))
        player = Player("self", self.limit, model, sees_all=self.face_up)
        return Batch(game, (player,), tuple(pairings), self.random_moves)

    def play(self, model: Model, games: int) -> PlayedGames:
        """A few games, on this thread."""
        return play_batch(self.batch(model, range(games)), new_stop())

    def samples(self, models: Sequence[Model], numbers: range, workers: Workers) -> Iterator[Samples]:
        """The positions of the games with these numbers, a batch at a time. The models take turns at playing one."""
        game = models[0].game
        sampling = Sampling(game.recipe.lambda_, models[0].link == "logistic", game.recipe.positions_per_game)
        firsts = numbers[::GAMES_A_BATCH]
        # Zero weights cannot tell who is winning.
        plan = self if all(model.vector.any() for model in models) else dataclasses.replace(self, adjudicates=False)
        batches = (
            plan.batch(model, range(first, min(first + GAMES_A_BATCH, numbers.stop)))
            for model, first in zip(itertools.cycle(models), firsts)
        )
        with workers.map(play_batch, batches) as results:
            for played, first in zip(results, firsts):
                yield samples_from(game, played, sampling, derive_seed(self.seed, first, 3), first)
