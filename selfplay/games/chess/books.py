"""Opening books for chess: an EPD file's positions, or the end of each PGN game."""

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
from selfplay.storage.files import PathText
from selfplay.storage.notices import Notices

_COUNTER = re.compile(rb'"[^"]*"|\b(hmvc|fmvn)\s+(\d{1,6})\b', re.IGNORECASE)  # Quoted text is passed over.


def read_openings(game: Game, path: PathText, notices: Notices) -> Iterator[Position]:
    is_pgn, blocks = open_chess_file(path, notices)
    return (_ends_of_games if is_pgn else _epd_positions)(blocks, path, notices)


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
