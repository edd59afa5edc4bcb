"""What decides a run's weights, apart from how long it goes on."""

import dataclasses
import hashlib
import math
from dataclasses import dataclass
from typing import Any

from selfplay.arena.batches import Batch
from selfplay.arena.openings import Book
from selfplay.evaluation.model import Model
from selfplay.evaluation.model_file import reference_to
from selfplay.native.random import derive_seed
from selfplay.rules.contract import Recipe
from selfplay.search.limit import Limit
from selfplay.storage.errors import SelfplayError, unknown
from selfplay.storage.limits import MAX_GAMES, MAX_SEED, real_number, whole_number
from selfplay.training.self_play import SelfPlay
from selfplay.training.targets import Sampling

REGRET = "regret"
TARGETS = ("lambda", "outcome", "rootstrap", "treestrap", REGRET)
# Or not stored at all, as weights ignore them.
_STORED_APART = ("features", "link", "file_penalty", "match_depth", "match_nodes", "match_opening_plies")
_BATCHES_A_GENERATION = 32
_FEWEST_GAMES_A_BATCH = 25
_MOST_GAMES_A_BATCH = 500
_FIRST_ADJUDICATED_GENERATION = 4
_LONGER_FIRST_OPENINGS = 8  # Zero weights draw most games; long random openings give them something to win with.


@dataclass(frozen=True, kw_only=True)
class Settings:
    start: Model  # all zeros, or the model to continue from, in the run's layout
    recipe: Recipe
    seed: int
    book: Book
    target: str = "lambda"
    freeze: tuple[str, ...] = ()
    estimator: Any = None

    def __post_init__(self) -> None:
        recipe = self.recipe
        if self.target not in TARGETS:
            raise SelfplayError(unknown("target", self.target, TARGETS))
        whole_number("the seed", self.seed, 0, MAX_SEED)
        whole_number("games", recipe.first_games, 1, MAX_GAMES)
        whole_number("the ramp of lambda", recipe.lambda_ramp, 1, 10_000)
        whole_number("the window", recipe.window, 1, 10_000)
        whole_number("positions per game", recipe.positions_per_game, 1, 100_000)
        whole_number("opening plies", recipe.opening_plies, 0, self.start.game.max_plies)
        real_number("lambda", recipe.lambda_, 0, 1)
        real_number("the share of random moves", recipe.random_moves, 0, 1)
        real_number("the penalty", recipe.penalty, 0, 1e12)
        real_number("smoothing", recipe.smoothing, 0, 1e12)
        Limit(depth=recipe.depth, nodes=recipe.first_nodes)

    def sampling_in(self, generation: int) -> Sampling:
        recipe = self.recipe
        early = (1 - recipe.lambda_) * max(1 - generation / recipe.lambda_ramp, 0)
        lambda_ = lambda_of(self.target, recipe.lambda_ + early)
        return Sampling(lambda_, self.start.link == "logistic", recipe.positions_per_game)

    def games_in(self, generation: int) -> int:
        """Short generations come first, while the weights still change fast."""
        recipe = self.recipe
        return min(round(recipe.first_games * recipe.growth ** min(generation - 1, 200)), recipe.most_games)

    def limit_in(self, generation: int) -> Limit:
        """Once generations have reached their full size, each searches more than the last."""
        recipe = self.recipe
        if recipe.depth is not None:
            return Limit(depth=recipe.depth)
        full_size = sum(self.games_in(earlier) == recipe.most_games for earlier in range(1, min(generation, 200)))
        return Limit(soft_nodes=min(round(recipe.first_nodes * recipe.growth ** (2 * full_size)), recipe.most_nodes))

    def batch_size(self, generation: int) -> int:
        size = math.ceil(self.games_in(generation) / _BATCHES_A_GENERATION)
        return min(max(size, _FEWEST_GAMES_A_BATCH), _MOST_GAMES_A_BATCH)

    def batches_in(self, generation: int) -> int:
        return math.ceil(self.games_in(generation) / self.batch_size(generation))

    def batch(self, model: Model, generation: int, index: int) -> Batch:
        """The games to play. `model` is the previous generation's."""
        recipe = self.recipe
        needs_imbalance = recipe.adjudicate and not model.vector.any()
        plan = SelfPlay(
            book=self.book,
            limit=self.limit_in(generation),
            opening_plies=recipe.opening_plies,
            extra_plies=_LONGER_FIRST_OPENINGS * recipe.opening_plies if needs_imbalance else 1,
            seed=derive_seed(self.seed, generation),
            random_moves=recipe.random_moves,
            adjudicates=recipe.adjudicate and model.game.is_duel and generation >= _FIRST_ADJUDICATED_GENERATION,
            face_up=recipe.face_up,
        )
        size = self.batch_size(generation)
        return plan.batch(model, range(self.games_in(generation))[index * size : (index + 1) * size])

    def identity(self) -> dict[str, Any]:
        """As it is stored in the run folder, and compared when the run is resumed."""
        start = self.start
        recipe = {name: value for name, value in dataclasses.asdict(self.recipe).items() if name not in _STORED_APART}
        start_parts = [start.vector.tobytes(), repr(start.scale).encode(), str(start.search or "").encode()]
        return {
            "game": reference_to(start.game),
            "features": [reference_to(group) for group in start.layout.groups],
            "link": start.link,
            "seed": self.seed,
            "target": self.target,
            "init": _digest(*start_parts) if start.vector.any() or start.search else None,
            "book": None if self.book == Book.read(start.game, None) else self.book.digest,
            "freeze": list(self.freeze),
            "estimator": None if self.estimator is None else " ".join(repr(self.estimator).split()),
            **{name.rstrip("_"): value for name, value in recipe.items()},
        }


def sampling_seed(seed: int, generation: int, index: int) -> int:
    """For choosing the positions of one batch."""
    return derive_seed(seed, generation, index, 3)


def lambda_of(target: str, chosen: float) -> float:
    """Every target is a λ-return, but only one lets the user choose λ."""
    return {"lambda": chosen, "outcome": 1.0}.get(target, 0.0)


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]
