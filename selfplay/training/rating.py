"""The learning curve: each generation's Elo above a baseline.

A lopsided match says little. So once a generation outclasses its opponent, it becomes the opponent of those after it,
and its own rating and error are carried along.
"""

import math
from dataclasses import dataclass

from selfplay.arena.match import Match, play_match
from selfplay.arena.openings import Book
from selfplay.arena.players import Player
from selfplay.arena.results import MatchResult
from selfplay.arena.statistics import elo_of, score_of
from selfplay.evaluation.model import Model
from selfplay.evaluation.model_file import textbook_model, zero_model
from selfplay.native.random import derive_seed
from selfplay.rules.contract import Game
from selfplay.training.run import RunFolder
from selfplay.training.settings import Settings
from selfplay.workers.pool import Workers

SHARE_OF_TIME = 0.16  # of training time, at which a match is cut short; a batch in progress may add a little
_OUTCLASSED = 0.8
_SHARE_OF_GAMES = 7
_FEWEST_GAMES = 8
_MOST_GAMES = 2000


@dataclass(frozen=True)
class Rating:
    elo: float
    elo_error: float
    opponent: int
    score: float
    match_games: int
    match_seconds: float


def baseline_for(game: Game) -> Model:
    return textbook_model(game) or zero_model(game)


def _opponent(run: RunFolder) -> int:
    if not run.generations:
        return 0
    last = run.generations[-1]
    return last.number if last.score >= _OUTCLASSED else last.opponent


def rate(
    run: RunFolder, settings: Settings, model: Model, games_played: int, seconds_allowed: float, workers: Workers
) -> Rating:
    """Rates the model of the generation that has just been fitted, at the first generation's search limit."""
    game = model.game
    opponent = _opponent(run)
    limit = settings.limit_in(1)
    other = run.model_of(opponent) if opponent else baseline_for(game)
    match = Match(
        game=game,
        players=(Player("latest", limit, model), Player("earlier", limit, other)),
        games=min(max(games_played // _SHARE_OF_GAMES, _FEWEST_GAMES), _MOST_GAMES),
        book=Book.read(game, None),
        opening_plies=game.recipe.match_opening_plies,
        seed=derive_seed(settings.seed, len(run.generations) + 1, 2),
    )
    result = play_match(
        match, workers, lambda so_far: so_far.seconds > seconds_allowed and so_far.games >= _FEWEST_GAMES
    )
    elo, error = _finite_elo(result)
    if opponent:
        anchor = run.generations[opponent - 1]
        elo = elo + anchor.elo
        error = math.hypot(error, anchor.elo_error)
    return Rating(elo, error, opponent, result.score, result.games, result.seconds)


def _finite_elo(result: MatchResult) -> tuple[float, float]:
    """The Elo and half its interval, with a clean sweep counted as if half a game had been dropped."""
    edge = 0.5 / (result.games + 1)
    elo, low, high = (
        elo_of(min(max(score_of(one), edge), 1 - edge)) for one in (result.elo, result.elo_low, result.elo_high)
    )
    return elo, max(elo - low, high - elo)
