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
from selfplay.evaluation.layout import Layout
from selfplay.evaluation.model import Model
from selfplay.native.random import derive_seed
from selfplay.regression.fitting import Fitter
from selfplay.rules.contract import Recipe
from selfplay.search.limit import Limit
from selfplay.storage.limits import MAX_GAMES
from selfplay.training.self_play import PLIES_AFTER_A_BOOK

SHARE_FOR_LEARNING = 0.75  # of the budget
_MATCH_TIME = 0.15  # for the verdict, as a share of the time spent learning
_BASE_MATCH_TIME = 0.06
_EARLIER_MATCH_TIME = 0.025  # for each earlier point of the curve
_EARLIER_POINTS = (0.15, 0.35, 0.65)  # as shares of the final number of features
_FEWEST_MATCH_GAMES = 20
_EARLY_GENERATIONS = 12  # among which those are looked for
_FITS_OF_THE_CONTROL = 3  # each from the last, as the candidate has had several too
_HASH_MEGABYTES = 1
# The base's games are not in the fit, so only the pull towards its weights keeps what they taught a large table.
PENALTY_ON_BASE = 100.0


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


@dataclass(frozen=True)
class Verdict:
    points: list[Point]  # The last is the final model's.
    against_base: MatchResult  # A short run's games may teach a well-trained base less than it knew.

    @property
    def match(self) -> MatchResult:
        return self.points[-1].match

    @property
    def has_helped(self) -> bool:
        return self.match.elo > 0 and self.against_base.elo > 0


class Campaign(DiscoveringTrainer):
    rating_share = 0.0  # The matches against the control say more.
    warns_without_a_round = False  # Its conclusion says so.

    def _is_due(self, number: int) -> bool:
        return number > 1

    def _fitter_for(self, layout: Layout) -> Fitter:
        penalty = max(self.settings.recipe.penalty, PENALTY_ON_BASE)
        penalties = {group.name: penalty for group in self.settings.start.layout.groups}
        return dataclasses.replace(super()._fitter_for(layout), group_penalties=penalties)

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

    def verdict(self, final: Model, movetime: float, show: Callable[[float, str], None]) -> Verdict:
        """Stores the control, and plays it against the final model and a few earlier ones with fewer features."""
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
        earlier = [number for number in sorted(nearest) if 0 < counts[number] < total]
        pairings = [(self._model_of(number), control, "the control", _EARLIER_MATCH_TIME) for number in earlier]
        pairings.append((final, control, "the control", _MATCH_TIME))
        pairings.append((final, self.settings.start, "the base", _BASE_MATCH_TIME))
        matches: list[MatchResult] = []
        for model, opponent, name, share in pairings:
            fraction = SHARE_FOR_LEARNING + (1 - SHARE_FOR_LEARNING) * (len(matches) + 1) / (len(pairings) + 1)
            matches.append(self._match(model, opponent, name, movetime, share, functools.partial(show, fraction)))
        return Verdict([Point(at, counts[at], match) for at, match in zip((*earlier, last), matches)], matches[-1])

    def _match(
        self, model: Model, opponent: Model, name: str, movetime: float, share: float, tell: Callable[[str], None]
    ) -> MatchResult:
        game = self.game
        limit = Limit(movetime=movetime)
        book = self.settings.book
        match = Match(
            game=game,
            players=(
                Player("found", limit, model, hash_megabytes=_HASH_MEGABYTES),
                Player(name, limit, opponent, hash_megabytes=_HASH_MEGABYTES),
            ),
            games=MAX_GAMES,
            book=book,
            opening_plies=min(game.recipe.match_opening_plies, PLIES_AFTER_A_BOOK if len(book) > 1 else game.max_plies),
            adjudicates=game.recipe.adjudicate and game.is_duel,
            seed=derive_seed(self.settings.seed, 0, 5),
        )
        deadline = time.perf_counter() + share * self._seconds

        def should_stop(result: MatchResult) -> bool:
            tell(f"match with {name}, {result.games:,} games, Elo {elo_text(result.elo)}")
            return (result.only_repeats or time.perf_counter() >= deadline) and result.games >= _FEWEST_MATCH_GAMES

        return play_match(match, self.workers, should_stop)


def _nearest(counts: dict[int, int], wanted: float) -> int:
    return min(counts, key=lambda number: abs(counts[number] - wanted))
