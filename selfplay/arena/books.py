"""Opening books: the positions that games start from."""

import logging
import re
from collections.abc import Iterable, Iterator

from selfplay.games.chess.board import Board
from selfplay.games.chess.epd import read_rows
from selfplay.games.chess.files import open_chess_file
from selfplay.games.chess.game import GAME as CHESS
from selfplay.games.chess.pgn_reader import read_games
from selfplay.native.structs import from_bytes
from selfplay.rules.contract import Game
from selfplay.rules.position import Position
from selfplay.storage.errors import SelfplayError
from selfplay.storage.files import PathText
from selfplay.storage.notices import Notices
from selfplay.storage.streams import text_blocks, text_lines

_log = logging.getLogger("selfplay")
_COUNTER = re.compile(rb'"[^"]*"|\b(hmvc|fmvn)\s+(\d{1,6})\b', re.IGNORECASE)  # Quoted text is passed over.


def read_book(game: Game, path: PathText) -> list[Position]:
    """For chess, an EPD file's positions or the end of each PGN game, with its moves; else a position a line.

    A bad line is an error, since a match should be played from the book that was asked for.
    """
    notices = Notices(strict=True)
    if game is CHESS:
        is_pgn, blocks = open_chess_file(path, notices)
        positions = list((_ends_of_games if is_pgn else _epd_positions)(blocks, path, notices))
    else:
        positions = list(_positions_by_line(game, text_blocks(path, notices), path))
    for warning in notices.mended.lines():
        _log.warning("%s", warning)
    playable = [position for position in positions if position.result is None]
    if not playable:
        raise SelfplayError(f"the book has no {game.name} position that can be played on", path)
    if len(playable) < len(positions):
        _log.warning("%s: left out %d openings in which the game is over", path, len(positions) - len(playable))
    return playable


def _ends_of_games(blocks: Iterable[bytes], path: PathText, notices: Notices) -> Iterator[Position]:
    for game in read_games(blocks, path, notices):
        position = Position(CHESS, from_bytes(Board, game.boards[0]))
        for move, board in zip(game.moves.tolist(), game.boards[1:]):
            position = Position(CHESS, from_bytes(Board, board), position, move)
        yield position


def _epd_positions(blocks: Iterable[bytes], path: PathText, notices: Notices) -> Iterator[Position]:
    for rows in read_rows(blocks, path, notices):
        for data, remark in zip(rows.boards, rows.remarks):
            board = from_bytes(Board, data)
            counters = {name.lower(): int(number) for name, number in _COUNTER.findall(remark) if name}
            board.halfmove_clock = counters.get(b"hmvc", board.halfmove_clock)
            board.move_number = max(counters.get(b"fmvn", board.move_number), 1)
            yield Position(CHESS, board)


def _positions_by_line(game: Game, blocks: Iterable[bytes], path: PathText) -> Iterator[Position]:
    for number, line in text_lines(blocks):
        try:
            yield game.position(line)
        except SelfplayError as error:
            raise SelfplayError(error.cause, path, number) from None
