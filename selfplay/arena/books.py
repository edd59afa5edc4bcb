"""Opening books: the positions that games start from."""

import logging
from collections.abc import Iterator

from selfplay.rules.contract import Game
from selfplay.rules.position import Position
from selfplay.storage.errors import SelfplayError
from selfplay.storage.files import PathText
from selfplay.storage.notices import Notices
from selfplay.storage.streams import text_blocks, text_lines

_log = logging.getLogger("selfplay")


def read_book(game: Game, path: PathText) -> list[Position]:
    """A position a line, unless the game has formats of its own, in the part `books.read_openings`.

    A bad line is an error, since a match should be played from the book that was asked for.
    """
    notices = Notices(strict=True)
    positions = list(game.part("books.read_openings", _positions_by_line)(game, path, notices))
    for warning in notices.mended.lines():
        _log.warning("%s", warning)
    playable = [position for position in positions if position.result is None]
    if not playable:
        raise SelfplayError(f"the book has no {game.name} position that can be played on", path)
    if len(playable) < len(positions):
        _log.warning("%s: left out %d openings in which the game is over", path, len(positions) - len(playable))
    return playable


def _positions_by_line(game: Game, path: PathText, notices: Notices) -> Iterator[Position]:
    for number, line in text_lines(text_blocks(path, notices)):
        try:
            yield game.position(line)
        except SelfplayError as error:
            raise SelfplayError(error.cause, path, number) from None
