"""A run's games as PGN."""

from collections.abc import Iterator

from selfplay.arena.records import PlayedGames
from selfplay.games.chess.exports import training_tags
from selfplay.reports.game_files import GameFormat
from selfplay.rules.contract import Game

from .records import pgn_game


def _pgn_games(game: Game, played: PlayedGames, generation: int) -> Iterator[str]:
    for index in range(len(played)):
        yield pgn_game(played.last_position(game, index), training_tags(played, index, generation))


GAME_FORMATS = {"pgn": GameFormat(".pgn", _pgn_games)}
