"""A match's games as PGN."""

import datetime

import numpy as np

from selfplay.arena import records
from selfplay.games.chess.board import Board
from selfplay.games.chess.pgn_writer import pgn_of_moves
from selfplay.native.structs import from_bytes
from selfplay.rules.results import WORDS

_TERMINATIONS = {  # in the PGN standard's words; any other is normal
    records.TIME_FORFEIT: "time forfeit",
    records.FORFEIT: "rules infraction",
    records.LENGTH_LIMIT: "adjudication",
    records.ADJUDICATION: "adjudication",
}


def match_tags(record: records.GameRecord) -> dict[str, str]:
    white, black = record.players
    tags = {"Event": "selfplay match", "Date": f"{datetime.date.today():%Y.%m.%d}", "White": white, "Black": black}
    tags["Result"] = WORDS[(1 + float(np.sign(record.payoffs[0]))) / 2]
    tags["Limit"] = record.limits
    if record.ending in _TERMINATIONS:
        tags["Termination"] = _TERMINATIONS[record.ending]
    return tags


def write_game(record: records.GameRecord) -> str:
    start = from_bytes(Board, np.frombuffer(record.start, np.uint8))
    return pgn_of_moves(start, record.moves, match_tags(record), record.fault)
