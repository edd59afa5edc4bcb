"""`selfplay discover`: a run from a base, with a round of discovery in each generation, and matches for its verdict."""

import dataclasses
import functools
import time
from collections.abc import Callable
from dataclasses import dataclass

from selfplay.arena.match import Match, play_match
from selfplay.arena.players import Player
from selfplay.arena.results import MatchResult, elo_text
from selfplay.discovery.trainer import DiscoveringTrainer, features_of
from selfplay.evaluation.model import Model
from selfplay.native.random import derive_seed
from selfplay.rules.contract import Recipe
from selfplay.search.limit import Limit
from selfplay.storage.limits import MAX_GAMES
from selfplay.training.self_play import PLIES_AFTER_A_BOOK

SHARE_FOR_LEARNING = 0.75  # of the budget
_MATCH_TIME = 0.15  # for the verdict, as a share of the time spent learning
_EARLIER_MATCH_TIME = 0.03  # for each earlier point of the curve
_EARLIER_POINTS = (0.15, 0.35, 0.65)  # as shares of the final number of features
_FEWEST_MATCH_GAMES = 20
_EARLY_GENERATIONS = 12  # among which those are looked for
_FITS_OF_THE_CONTROL = 3  # each from the last, as the candidate has had several too
_HASH_MEGABYTES = 1


def recipe_for_discovery(recipe: Recipe) -> Recipe:
    """A game's recipe, changed for a base that already plays: many games, and few positions from each."""
    return dataclasses.replace(
        recipe,
        first_games=250,
        growth=1.45,
        most_games=12_000,
        lambda_ramp=1,
        positions_per_game=min(recipe.positions_per_game, 20),
        window=4,
        incremental=False,
    )


@dataclass(frozen=True)
class Point:
    """A generation's model, against the control at equal time."""

    generation: int
    features: int
    match: MatchResult


class Campaign(DiscoveringTrainer):
    rating_share = 0.0  # The matches against the control say more.

    def _is_due(self, number: int) -> bool:
        return number > 1

    @property
    def rounds(self) -> int:
        return sum(self._is_due(one.number) and self._is_whole(one.number, one.batches) for one in self.run.generations)

    def _control(self) -> Model:
        """The base, fitted to the same games as the last generation's model."""
        last = self.run.generations[-1]
        model = self.settings.start
        self._window.clear()
        self._hold(model.layout, self._stored_rows(last.number, last.batches, model.layout))
        for _ in range(_FITS_OF_THE_CONTROL):
            model = self._fitter_for(model.layout).fit(self.design(model.layout), model)
        self._window.clear()
        return model

    def points(self, final: Model, movetime: float, show: Callable[[float, str], None]) -> list[Point]:
        """Stores the control, and plays it against a few earlier models with fewer features and then the final one."""
        show(SHARE_FOR_LEARNING, "fitting the control")
        control = self._control()
        control.save(self.run.path / "control.json")
        last = len(self.run.generations)
        counts = {
            number: len(features_of(self._model_of(number)))
            for number in range(last, 0, -1)
            if number == last or number <= _EARLY_GENERATIONS
        }
        total = counts[last]
        nearest = {_nearest(counts, share * total) for share in _EARLIER_POINTS}
        entrants = [(at, counts[at], self._model_of(at)) for at in sorted(nearest) if 0 < counts[at] < total]
        points: list[Point] = []
        for number, count, model in (*entrants, (last, total, final)):
            fraction = 1 - (1 - SHARE_FOR_LEARNING) * (1 - (len(points) + 1) / (len(entrants) + 2))
            share = _MATCH_TIME if model is final else _EARLIER_MATCH_TIME
            match = self._match(model, control, movetime, share, functools.partial(show, fraction))
            points.append(Point(number, count, match))
        return points

    def _match(
        self, model: Model, control: Model, movetime: float, share: float, tell: Callable[[str], None]
    ) -> MatchResult:
        game = self.game
        limit = Limit(movetime=movetime)
        book = self.settings.book
        match = Match(
            game=game,
            players=(
                Player("found", limit, model, hash_megabytes=_HASH_MEGABYTES),
                Player("control", limit, control, hash_megabytes=_HASH_MEGABYTES),
            ),
            games=MAX_GAMES,
            book=book,
            opening_plies=min(game.recipe.match_opening_plies, PLIES_AFTER_A_BOOK if len(book) > 1 else game.max_plies),
            adjudicates=game.recipe.adjudicate and game.is_duel,
            seed=derive_seed(self.settings.seed, 0, 5),
        )
        deadline = time.perf_counter() + share * self._seconds

        def should_stop(result: MatchResult) -> bool:
            tell(f"match with the control, {result.games:,} games, Elo {elo_text(result.elo)}")
            return (result.only_repeats or time.perf_counter() >= deadline) and result.games >= _FEWEST_MATCH_GAMES

        return play_match(match, self.workers, should_stop)


def _nearest(counts: dict[int, int], wanted: float) -> int:
    return min(counts, key=lambda number: abs(counts[number] - wanted))
