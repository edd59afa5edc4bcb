"""The matches behind the learning curve: who plays whom, and for how long.

They are played as a default `match` is. Most of their time goes to the last generation, which is the one that is used.
"""

import dataclasses
import math
import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from selfplay.arena.match import Match, play_match
from selfplay.arena.openings import Book
from selfplay.arena.players import Player, default_limit
from selfplay.arena.results import WANTED_ERROR, MatchResult
from selfplay.evaluation.model import Model
from selfplay.evaluation.model_file import textbook_model, zero_model
from selfplay.native.random import derive_seed
from selfplay.rules.contract import Game
from selfplay.training.curve import is_baseline_outclassed, rated_jointly, rating_limit
from selfplay.training.run import Generation, RunFolder
from selfplay.workers.pool import Workers

SHARE_OF_TIME = 0.17  # of training time; a batch in progress may add a little
_SHARE_ON_THE_WAY = 0.35  # of that, for generations before the last
_OVERTIME = 2  # times that, if it brings the last generation within WANTED_ERROR
_GAMES_A_RATING_GAME = 7  # of self-play, at least
_MOST_GAMES = 2000
# A quick run that has no budget of time may always rate its last generation for a second for so many games.
_GAMES_A_SPARE_SECOND = 1000
_MOST_SPARE_SECONDS = 3
_SECONDS_A_BATCH = 0.03
_WITHIN_REACH = 400  # Elo


def baseline_for(game: Game) -> Model:
    return textbook_model(game) or zero_model(game)


@dataclass(frozen=True)
class Rater:
    run: RunFolder
    model_of: Callable[[int], Model]  # a generation's
    seed: int
    workers: Workers
    share_of_time: float = SHARE_OF_TIME

    def rate_latest(self, model: Model, is_last: bool, is_timed: bool) -> None:
        """Plays the match of the run's latest generation, if there is time for one, and rates all generations again."""
        started = time.perf_counter()
        *earlier, latest = self.run.generations
        limit = rating_limit(self.run) if earlier else default_limit(model.game)
        given = {name: value for name in ("depth", "nodes", "soft_nodes") if (value := getattr(limit, name))}
        latest = dataclasses.replace(latest, match_limit=given)
        seconds, most_seconds = self._seconds_allowed(is_last, is_timed)

        def including(result: MatchResult) -> list[Generation]:
            played = dataclasses.replace(
                latest, score=result.score, match_games=result.games, effective_games=result.effective_games
            )
            return rated_jointly(self.run, [*earlier, played])

        def is_enough(result: MatchResult) -> bool:
            if result.seconds <= seconds:
                return result.only_repeats
            if result.seconds > most_seconds:
                return True
            error = including(result)[-1].elo_error
            return not WANTED_ERROR < error < WANTED_ERROR * math.sqrt(most_seconds / result.seconds)

        if seconds > 0 or is_last or self._is_overdue():
            latest = dataclasses.replace(latest, opponent=self._opponent(is_last))
            other = self.model_of(latest.opponent) if latest.opponent else baseline_for(model.game)
            players = Player("latest", limit, model), Player("earlier", limit, other)
            match = self._match(model.game, players, seconds, is_last)
            generations = including(play_match(match, self.workers, is_enough))
        else:
            generations = rated_jointly(self.run, [*earlier, latest])
        generations[-1] = dataclasses.replace(generations[-1], match_seconds=time.perf_counter() - started)
        self.run.generations[:] = generations

    def _is_overdue(self) -> bool:
        """Whether self-play's games have doubled since the last match."""
        generations = self.run.generations
        rated = max((one.number for one in generations if one.match_games), default=0)
        return sum(one.games for one in generations[rated:]) >= sum(one.games for one in generations[:rated])

    def _seconds_allowed(self, is_last: bool, is_timed: bool) -> tuple[float, float]:
        """For the latest generation's match: as a rule, and at most."""
        generations = self.run.generations
        share = self.share_of_time * sum(one.seconds for one in generations)
        spent = sum(one.match_seconds for one in generations)
        if not is_last:
            return (_SHARE_ON_THE_WAY * share - spent,) * 2
        games = 0 if is_timed or not share else sum(one.games for one in generations)
        spare = min(games / _GAMES_A_SPARE_SECOND, _MOST_SPARE_SECONDS)
        return max(share - spent, spare), max(_OVERTIME * share - spent, spare)

    def _opponent(self, is_last: bool) -> int:
        """In turn the baseline, and the neighbour that had half the games. The last generation meets the baseline.

        Once that is outclassed, the earliest generation that is within reach takes its place.
        """
        *earlier, _ = generations = self.run.generations
        if not is_last and sum(one.match_games > 0 for one in earlier) % 2:
            games = np.cumsum([one.games for one in generations])
            return min(int(np.searchsorted(games, games[-1] / 2)) + 1, len(earlier))
        if not is_baseline_outclassed(self.run, earlier):
            return 0
        return next(one.number for one in earlier if one.elo >= earlier[-1].elo - _WITHIN_REACH)

    def _match(self, game: Game, players: tuple[Player, Player], seconds: float, is_last: bool) -> Match:
        """Before the last generation, it has as many games as the pace of the latest matches leaves time for."""
        generations = self.run.generations
        self_play = sum(one.games for one in (generations if is_last else generations[-1:]))
        games = min(self_play // _GAMES_A_RATING_GAME, _MOST_GAMES)
        recent = [one for one in generations if one.effective_games][-3:]
        pace = sum(one.match_games for one in recent) / max(sum(one.match_seconds for one in recent), 1e-3)
        if not is_last:
            a_turn = game.players * self.workers.count  # A round for each worker takes no longer than one does.
            games = min(games, a_turn * max(int(pace * seconds / a_turn), 1))
        return Match(
            game=game,
            players=players,
            games=max(games, 1),
            book=Book.read(game, None),
            opening_plies=game.recipe.match_opening_plies,
            seed=derive_seed(self.seed, len(generations), 2),
            rounds_a_batch=max(int(_SECONDS_A_BATCH * pace / game.players / self.workers.count), 1),
        )
