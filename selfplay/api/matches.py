"""Matches between two players."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from selfplay.arena.match import Match, play_match
from selfplay.arena.openings import Book
from selfplay.arena.players import Player, make_limit, make_player
from selfplay.arena.results import MatchResult
from selfplay.arena.statistics import Sprt
from selfplay.evaluation.model import Model
from selfplay.rules.contract import Game
from selfplay.rules.loader import load_game
from selfplay.search.limit import Limit
from selfplay.storage.errors import SelfplayError
from selfplay.storage.files import PathText
from selfplay.workers.cluster import open_workers
from selfplay.workers.journal import resumable

DEFAULT_GAMES, DEFAULT_GAMES_WITH_SPRT = 200, 20_000


def match(
    player: Model | PathText,
    opponent: Model | PathText,
    *,
    games: int | None = None,
    depth: int | None = None,
    nodes: int | None = None,
    movetime: float | None = None,
    tc: str | None = None,
    plain: bool = False,
    first: Mapping[str, Any] | None = None,
    second: Mapping[str, Any] | None = None,
    game: Game | PathText | None = None,
    book: PathText | None = None,
    opening_plies: int | None = None,
    random_moves: float = 0.0,
    sprt: tuple[float, float] | None = None,
    pgn: PathText | None = None,
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
    progress: Callable[[MatchResult], None] | None = None,
) -> MatchResult:
    """Plays each opening with `player` in every seat, and gives the result from its view.

    A player is a model, "random", "uci:COMMAND" or "gtp:COMMAND". `first` and `second` give either one its own limit
    and options, such as {"depth": 2} or {"Hash": 64}. Openings are `opening_plies` random moves from the start or, with
    a `book`, its positions. `games` is rounded up to whole rounds. `progress` is called with the result so far.
    `cluster` is the address of a Dask scheduler. The same call again resumes a match that was interrupted.
    """
    limit = make_limit(depth, nodes, movetime, tc, plain)
    players = [make_player(player, limit, first), make_player(opponent, limit, second)]
    played = _game_of(players, game)
    one, other = (each.or_limited_to(_default_limit(played)) for each in players)
    planned = Match(
        game=played,
        players=(one, other),
        games=games if games is not None else DEFAULT_GAMES_WITH_SPRT if sprt else DEFAULT_GAMES,
        book=Book.read(played, book),
        opening_plies=opening_plies if opening_plies is not None else 0 if book else played.recipe.match_opening_plies,
        random_moves=random_moves,
        seed=seed,
        sprt=Sprt(*sprt) if sprt else None,
        pgn=pgn,
    )
    with open_workers(workers, cluster) as pool, resumable(pool, planned.engine_files()) as resuming:
        return play_match(planned, resuming, progress)


def _game_of(players: Sequence[Player], named: PathText | Game | None) -> Game:
    """The game that is named, or that the models play. Failing that, a UCI engine plays chess."""
    games = [] if named is None else [load_game(named)]
    games += [player.model.game for player in players if player.model]
    if not games and any(player.protocol == "uci" for player in players):
        return load_game("chess")
    if not games:
        raise SelfplayError("neither player says which game this is; name it with --game")
    if other := next((game for game in games if game is not games[0]), None):
        raise SelfplayError(
            f"the players must play the same game, but one is for {games[0].name} and one for {other.name}"
        )
    return games[0]


def _default_limit(game: Game) -> Limit:
    return Limit(depth=game.recipe.depth) if game.recipe.depth else Limit(nodes=game.recipe.match_nodes)
