"""Matches between two players, and tournaments among several."""

import dataclasses
import itertools
import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from selfplay.arena.game_files import open_game_files
from selfplay.arena.match import Match, check_players, play_match
from selfplay.arena.openings import Book
from selfplay.arena.outside import engine_files
from selfplay.arena.players import Player, default_limit, make_limit, make_player
from selfplay.arena.results import WANTED_ERROR, MatchResult
from selfplay.arena.statistics import Sprt
from selfplay.arena.tournament import MOST_PLAYERS, Standings
from selfplay.evaluation.model import Model
from selfplay.rules.contract import Game
from selfplay.rules.edits import is_edit_of
from selfplay.rules.loader import load_game
from selfplay.storage.errors import SelfplayError
from selfplay.storage.files import PathText
from selfplay.storage.limits import MAX_GAMES, MAX_SEED, whole_number
from selfplay.storage.outputs import check_target
from selfplay.storage.progress import Callback, reporter
from selfplay.storage.sources import is_current
from selfplay.workers.cluster import open_workers
from selfplay.workers.journal import resumable
from selfplay.workers.pool import Workers

DEFAULT_GAMES = 200
DEFAULT_GAMES_WITH_SPRT = 20_000
_MOST_DEFAULT_GAMES = 1000  # to which a one-sided match goes on, if that narrows its interval enough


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
    records: PathText | None = None,
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
    progress: Callback | None = None,
) -> MatchResult:
    """Plays each opening with `player` in every seat, and gives the result from its view.

    A player is a model, "random", "uci:COMMAND" or "gtp:COMMAND". `first` and `second` give either one its own limit
    and options, such as {"depth": 2} or {"Hash": 64}. Openings are `opening_plies` random moves from the start or, with
    a `book`, its positions. `games` is rounded up to whole rounds. `progress` is called with a fraction and a
    text or, if it takes one argument, with the result so far.
    `pgn` and `records` are files for the games, the latter of JSON lines, for any game.
    `cluster` is the address of a Dask scheduler. The same call again resumes a match that was interrupted.
    """
    limit = make_limit(depth, nodes, movetime, tc, plain)
    played, (one, other) = _line_up([make_player(player, limit, first), make_player(opponent, limit, second)], game)
    may_go_on = games is None and not sprt and not (one.is_slow or other.is_slow)
    usual_games = games or (DEFAULT_GAMES_WITH_SPRT if sprt else DEFAULT_GAMES)
    if games is None:
        games = _MOST_DEFAULT_GAMES if may_go_on else usual_games
    report = reporter(progress, detailed=True)

    def is_enough(result: MatchResult) -> bool:
        report(result.games / usual_games, result.tally(), result)
        return may_go_on and result.games >= DEFAULT_GAMES and not result.could_narrow(WANTED_ERROR, games)

    openings, plies = _openings(played, book, opening_plies, games, seed)
    inputs = [player, opponent, first, second, game, book]
    with open_game_files(played, pgn, records, inputs) as files, _workers(workers, cluster, (one, other)) as pool:
        planned = Match(
            game=played,
            players=(one, other),
            games=games,
            book=openings,
            opening_plies=plies,
            random_moves=random_moves,
            seed=seed,
            sprt=Sprt(*sprt) if sprt else None,
            files=files,
            rounds_a_batch=1 if may_go_on else None,
        )
        return play_match(planned, pool, is_enough)


class Tournament(Standings):
    """A tournament's result. `players` has each one's `name`, `elo`, `elo_low` and `elo_high`."""

    def plot(self, path: PathText) -> None:
        """Draws the ratings and the cross table, as .png, .svg or .pdf."""
        from selfplay.reports.figures import save_figure
        from selfplay.reports.tournament_figure import tournament_figure

        save_figure(tournament_figure(self), path)


def tournament(
    players: Sequence[Model | PathText] | Model | PathText,
    *more_players: Model | PathText,
    games: int = 100,
    depth: int | None = None,
    nodes: int | None = None,
    movetime: float | None = None,
    tc: str | None = None,
    plain: bool = False,
    own: Sequence[Mapping[str, Any] | None] | None = None,
    game: Game | PathText | None = None,
    book: PathText | None = None,
    opening_plies: int | None = None,
    random_moves: float = 0.0,
    plot: PathText | None = None,
    pgn: PathText | None = None,
    records: PathText | None = None,
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
    progress: Callback | None = None,
) -> Tournament:
    """Plays a match of `games` for each pair of players, and rates them jointly, with the first at 0 Elo.

    The players come as a list or one by one, and `own` lists each one's limit and options. The rest is as in `match`.
    """
    given = [*([players] if isinstance(players, Model | str | os.PathLike) else players), *more_players]
    whole_number("the number of players", len(given), 2, MOST_PLAYERS)
    if own is not None and (isinstance(own, Mapping) or len(own) != len(given)):
        raise SelfplayError(f"own must be a list of {len(given)}, with each player's settings or None")
    limit = make_limit(depth, nodes, movetime, tc, plain)
    played, entrants = _line_up(
        [make_player(one, limit, own[at] if own else None) for at, one in enumerate(given)], game
    )
    inputs = [given, own, game, book]
    if plot is not None:
        from selfplay.reports.figures import picture_format

        picture_format(plot)
        check_target(plot, inputs)
        if any(file is not None and os.path.realpath(file) == os.path.realpath(plot) for file in (pgn, records)):
            raise SelfplayError("the picture and the games need a file each", plot)
    openings, plies = _openings(played, book, opening_plies, games, seed)
    check_players(played, entrants)
    report = reporter(progress)
    pairs = list(itertools.combinations(range(len(entrants)), 2))
    matches: dict[tuple[int, int], MatchResult] = {}

    def show(result: MatchResult) -> None:
        fraction = (len(matches) + result.games / games) / len(pairs)
        report(fraction, f"{' against '.join(result.players)}: {result.tally()}")

    with open_game_files(played, pgn, records, inputs) as files, _workers(workers, cluster, entrants) as pool:
        for one, other in pairs:
            planned = Match(
                game=played,
                players=(entrants[one], entrants[other]),
                games=games,
                book=openings,
                opening_plies=plies,
                random_moves=random_moves,
                seed=seed,
                files=files,
            )
            matches[one, other] = play_match(planned, pool, show)
    result = Tournament(entrants, matches)
    if plot is not None:
        result.plot(plot)
    return result


def _line_up(players: Sequence[Player], named: PathText | Game | None) -> tuple[Game, list[Player]]:
    """Their game, and the players, each with a limit."""
    game = _game_of(players, named)
    players = [dataclasses.replace(one, model=one.model and one.model.for_game(game)) for one in players]
    limited = [player.or_limited_to(default_limit(game)) for player in players]
    for player in limited:
        for warning in player.warnings:
            logging.getLogger("selfplay").warning("%s", warning)
    return game, limited


def _openings(game: Game, book: PathText | None, plies: int | None, games: int, seed: int) -> tuple[Book, int]:
    """The book, and the random plies after it."""
    whole_number("games", games, 1, MAX_GAMES)
    whole_number("the seed", seed, 0, MAX_SEED)
    if plies is None:
        plies = 0 if book else game.recipe.match_opening_plies
    return Book.read(game, book, games, seed), plies


@contextmanager
def _workers(count: int | None, cluster: str | None, players: Sequence[Player]) -> Iterator[Workers]:
    with open_workers(count, cluster) as pool, resumable(pool, engine_files(players)) as resuming:
        yield resuming


def _game_of(players: Sequence[Player], named: PathText | Game | None) -> Game:
    """The game that is named, or that the models play. Failing that, a UCI engine plays chess."""
    games = [] if named is None else [load_game(named)]
    games += [player.model.game for player in players if player.model]
    if not games and any(player.protocol == "uci" for player in players):
        return load_game("chess")
    if not games:
        raise SelfplayError("no player says which game this is; name it with --game")
    if other := next((game for game in games if game is not games[0] and not is_edit_of(game, games[0])), None):
        raise SelfplayError(
            f"the players must play the same game, but one is for {games[0].name} and one for {other.name}"
        )
    if named is not None or len(set(games)) == 1:
        return games[0]
    if current := next((game for game in games if game.source and is_current(game.source)), None):
        return current
    raise SelfplayError(f"the players were made with different texts of {games[0].name}; name the file with --game")
