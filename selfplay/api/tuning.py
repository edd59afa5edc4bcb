"""Tuning the constants of a model's search."""

import dataclasses
import math
import time
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from selfplay.arena.match import Match, check_players, play_match
from selfplay.arena.openings import Book
from selfplay.arena.players import Player, make_limit
from selfplay.arena.results import MatchResult
from selfplay.evaluation.model import Model
from selfplay.evaluation.model_file import load_model
from selfplay.evaluation.search_constants import CONSTANTS
from selfplay.native.random import derive_seed
from selfplay.search.limit import Limit
from selfplay.storage.errors import SelfplayError
from selfplay.storage.files import PathText
from selfplay.storage.limits import MAX_GAMES, MAX_SECONDS, MAX_SEED, real_number, whole_number
from selfplay.storage.outputs import check_target
from selfplay.storage.progress import Callback, reporter
from selfplay.trials.spsa import Spsa, play_rounds, tunable_constants, with_constants
from selfplay.workers.cluster import open_workers
from selfplay.workers.pool import Workers

_DEFAULT_MINUTES = 10.0
_SHARE_FOR_TUNING = 0.75  # of the budget; the rest goes to the match
_FEWEST_ROUNDS = 4  # of that match


@dataclass(frozen=True)
class Tuning:
    """The tuned model, and a fresh match of it against the model as it was."""

    model: Model
    path: str | None
    constants: dict[str, tuple[int, int]]  # each one's value before and after
    games: int  # of tuning, without the match's
    match: MatchResult

    @property
    def elo(self) -> float:
        return self.match.elo

    @property
    def elo_low(self) -> float:
        return self.match.elo_low

    @property
    def elo_high(self) -> float:
        return self.match.elo_high

    def to_json(self) -> dict[str, Any]:
        match = self.match.to_json()
        rating = {key: match[key] for key in ("elo", "elo_low", "elo_high", "verdict", "limit")}
        return {"model": self.path, **rating, "constants": self.constants, "games": self.games, "match": match}


def tune(
    model: Model | PathText,
    *,
    out: PathText | None = None,
    minutes: float | None = None,
    games: int | None = None,
    constants: str | Iterable[str] = (),
    nodes: int | None = None,
    movetime: float | None = None,
    tc: str | None = None,
    book: PathText | None = None,
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
    progress: Callback | None = None,
) -> Tuning:
    """Tunes the search's constants by self-play (SPSA), and then plays the result against the model as it was.

    The budget is `minutes` or `games`, whichever ends first, and the match takes its last quarter. With `games` and a
    limit of nodes the result is reproducible. `constants` chooses some of them. The weights are not changed.
    """
    base = load_model(model)
    game = base.game
    if base.is_strategy:
        raise SelfplayError(f"{base.name} holds a mixed strategy and does not search, so it has nothing to tune")
    if game.team_count < 2:
        raise SelfplayError(f"tuning needs opponents, and {game.name} has none")
    names = tunable_constants(game, filter(None, constants.split(",")) if isinstance(constants, str) else constants)
    if minutes is None and games is None:
        minutes = _DEFAULT_MINUTES
    seconds = math.inf if minutes is None else 60 * real_number("minutes", minutes, 1e-4, MAX_SECONDS / 60)
    games = MAX_GAMES if games is None else whole_number("games", games, 1, MAX_GAMES)
    whole_number("the seed", seed, 0, MAX_SEED)
    if out is not None:
        check_target(out, [model, book])
    report = reporter(progress)

    limit = make_limit(nodes=nodes, movetime=movetime, tc=tc)
    player = Player(base.name, limit, base).or_limited_to(Limit(nodes=game.recipe.match_nodes))
    template = Match(
        game=game,
        players=(player, player),
        games=games,
        book=Book.read(game, book),
        opening_plies=0 if book else game.recipe.match_opening_plies,
        adjudicates=game.recipe.adjudicate and game.is_duel and base.stated_scale is not None,
        seed=seed,
    )
    check_players(game, [player])
    before = {name: base.search.get(name, CONSTANTS[name].default) for name in names}
    spsa = Spsa(before, seed)
    with open_workers(workers, cluster) as pool:
        spent = _budget_spent(seconds, games)
        with closing(play_rounds(spsa, template, pool)) as rounds:
            for _ in rounds:
                played = spsa.rounds * game.team_count
                report(spent(played), f"tuning: {played:,} games")
                if spent(played) >= _SHARE_FOR_TUNING:
                    break
        tuned = _described(base.with_search(spsa.constants), base, f"By SPSA, in {played:,} games at {player.limit}")
        if out is not None:
            tuned.save(out)
        result = _verify(template, spsa.constants, played, spent, pool, report)
    changes = {name: (before[name], after) for name, after in spsa.constants.items()}
    return Tuning(tuned, None if out is None else str(out), changes, played, result)


def _budget_spent(seconds: float, games: int) -> Callable[[int], float]:
    """Gives a function of the games played so far. The clock starts now."""
    started = time.monotonic()
    return lambda played: max((time.monotonic() - started) / seconds, played / games)


def _described(tuned: Model, base: Model, how: str) -> Model:
    about = base.about | {"tuned": how}
    return Model(tuned.layout, tuned.vector, tuned.link, tuned.stated_scale, "tuned", about, tuned.search)


def _verify(
    template: Match,
    constants: dict[str, int],
    played: int,
    spent: Callable[[int], float],
    workers: Workers,
    report: Callable[[float, str], object],
) -> MatchResult:
    """Its seed is its own, and no choice depends on it, so its interval is a fair one."""
    original = template.players[0]
    tuned = dataclasses.replace(with_constants(original, constants), name="tuned")
    fewest = _FEWEST_ROUNDS * template.game.team_count
    seed = derive_seed(template.seed, 0, 2)

    def is_enough(result: MatchResult) -> bool:
        fraction = spent(played + result.games)
        report(fraction, f"tuned against {original.name}: {result.tally()}")
        return result.games >= fewest and (fraction >= 1 or result.only_repeats)

    games = max(template.games - played, fewest)
    match = dataclasses.replace(template, players=(tuned, original), games=games, seed=seed, rounds_a_batch=1)
    return play_match(match, workers, is_enough)
