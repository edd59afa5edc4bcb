"""Opening books for chess: an EPD file's positions, or the end of each PGN game."""

import re
from collections.abc import Iterator

import numpy as np

from selfplay.arena.books import BookGame
from selfplay.games.chess.board import Board
from selfplay.games.chess.epd import Rows, read_rows
from selfplay.games.chess.files import open_chess_file
from selfplay.games.chess.pgn_reader import read_games
from selfplay.native.structs import fields_of
from selfplay.rules.contract import Game
from selfplay.rules.random_positions import States
from selfplay.storage.files import PathText
from selfplay.storage.notices import Notices

# EPD's operations for FEN's two counters, with the least that each may be.
_COUNTERS = {b"hmvc": ("halfmove_clock", 0), b"fmvn": ("move_number", 1)}
_QUOTED = re.compile(rb'"[^"\n]*"')


def read_openings(game: Game, path: PathText, notices: Notices) -> Iterator[States | BookGame]:
    is_pgn, blocks = open_chess_file(path, notices)
    if is_pgn:
        return (BookGame(found.boards, found.moves.tolist()) for found in read_games(blocks, path, notices))
    return map(_with_counters, read_rows(blocks, path, notices))


def _with_counters(rows: Rows) -> States:
    """It works on many lines at once, as a book may have millions."""
    text = b"\n".join(rows.remarks).lower()
    for opcode, (name, least) in _COUNTERS.items():
        if opcode in text:
            operands = re.findall(rb"(?m)^(?:.*\b%s[ \t]+(\d{1,6})\b)?.*\n" % opcode, _QUOTED.sub(b"", text) + b"\n")
            given = np.array([int(operand or -1) for operand in operands])
            field = fields_of(Board)[name]
            column = rows.boards[:, field.offset : field.end].view(np.dtype(field.dtype))[:, 0]
            column[given >= 0] = np.maximum(given[given >= 0], least)
    return rows.boards
