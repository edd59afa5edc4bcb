"""A run's stored games as positions to learn from, for a fit with other features or settings."""

import logging
from collections.abc import Iterator

import numpy as np

from selfplay.arena.records import PlayedGames
from selfplay.evaluation.model import Model
from selfplay.regression.rows import Samples
from selfplay.rules.contract import Game
from selfplay.rules.edits import have_same_rules, is_edit_of
from selfplay.rules.loader import name_to_load
from selfplay.storage.errors import SelfplayError
from selfplay.storage.files import PathText
from selfplay.storage.limits import MAX_GENERATIONS, MAX_SEED, real_number, whole_number
from selfplay.training.run import RunFolder
from selfplay.training.settings import lambda_of, sampling_seed
from selfplay.training.targets import Sampling, samples_from

_log = logging.getLogger("selfplay")


class StoredGames:
    """The last `window` generations of a run. That and `lambda_` are by default the run's own."""

    def __init__(self, path: PathText, game: Game, lambda_: float | None = None, window: int | None = None) -> None:
        self._run = run = RunFolder.open(path)
        self._game = game
        if run.game is not game and not is_edit_of(game, run.game):
            raise SelfplayError(f"it is a run of {run.game.name}, not of {game.name}", path)
        sources = game.source and run.game.source and (game.source, run.game.source)
        if game.definition != run.game.definition or (sources and not have_same_rules(*sources)):
            advice = "train again, with --init to keep its weights"
            raise SelfplayError(
                f"its games were played under other rules than {name_to_load(game)} has; {advice}", path
            )
        if not run.generations:
            raise SelfplayError("the run has not finished a generation yet", path)
        own = run.settings.get
        own_lambda = lambda_of(str(own("target")), real_number("lambda", own("lambda"), 0, 1))
        self._lambda = own_lambda if lambda_ is None else real_number("lambda", lambda_, 0, 1)
        self._window = whole_number("the window", own("window") if window is None else window, 1, MAX_GENERATIONS)
        self._positions_per_game = whole_number("positions per game", own("positions_per_game"), 1, 100_000)
        self._seed = whole_number("the seed", own("seed"), 0, MAX_SEED)
        self.games = self.skipped = 0  # Those in a damaged or missing batch are skipped.
        self.results = [0, 0, 0]  # the positions of games that the first seat won, drew and lost

    @property
    def model(self) -> Model:
        """The run's latest."""
        return self._run.model_of(len(self._run.generations)).for_game(self._game)

    def samples(self, link: str, first_game: int = 0) -> Iterator[Samples]:
        """The positions that training chose, a batch at a time. Games are numbered from `first_game`."""
        sampling = Sampling(self._lambda, link == "logistic", self._positions_per_game)
        for generation in self._run.generations[-self._window :]:
            read_before = self.games
            for index in range(generation.batches):
                if played := self._batch(generation.number, index):
                    seed = sampling_seed(self._seed, generation.number, index)
                    yield samples_from(self._game, played, sampling, seed, first_game + self.games)
                    self._count(played)
            self.skipped += generation.games - (self.games - read_before)

    def _batch(self, generation: int, index: int) -> PlayedGames | None:
        try:
            return self._run.read_batch(generation, index)
        except SelfplayError as error:
            _log.warning("%s; leaving it out", error)
            return None

    def _count(self, played: PlayedGames) -> None:
        self.games += len(played)
        for at, sign in enumerate((1, 0, -1)):
            self.results[at] += int(played.lengths[np.sign(played.payoffs[:, 0]) == sign].sum())
