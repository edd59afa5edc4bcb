"""A match's games as PGN."""

import datetime
from typing import cast

import numpy as np

from selfplay.arena.game_loop import BY_FORFEIT, BY_RULES
from selfplay.arena.records import GameRecord
from selfplay.games.chess.board import Board
from selfplay.games.chess.pgn_writer import pgn_of_moves
from selfplay.rules.results import WORDS


def write_game(record: GameRecord) -> str:
    white, black = record.players
    tags = {"Event": "selfplay match", "Date": f"{datetime.date.today():%Y.%m.%d}", "White": white, "Black": black}
    tags["Result"] = WORDS[(1 + float(np.sign(record.payoffs[0]))) / 2]
    if record.ending == BY_FORFEIT:
        tags["Termination"] = "time forfeit" if record.fault.endswith("time") else "rules infraction"
    elif record.ending != BY_RULES:
        tags["Termination"] = "adjudication"
    return pgn_of_moves(cast(Board, record.start), record.moves, tags, record.fault)
