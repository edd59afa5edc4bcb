"""A run's games as PBN."""

from collections.abc import Iterator

from selfplay.arena.records import PlayedGames
from selfplay.games.bridge.deal import Deal
from selfplay.games.bridge.notation import SEAT_NAMES
from selfplay.games.bridge.pbn import write_board
from selfplay.reports.game_files import GameFormat
from selfplay.rules.contract import Game


def _pbn_games(game: Game, played: PlayedGames, generation: int) -> Iterator[str]:
    tags = {"Event": "selfplay training"} | dict.fromkeys(SEAT_NAMES, f"selfplay generation {generation - 1}")
    for index in range(len(played)):
        deal = played.last_position(game, index).state
        assert isinstance(deal, Deal)
        yield write_board(deal, tags)


GAME_FORMATS = {"pbn": GameFormat(".pbn", _pbn_games)}
