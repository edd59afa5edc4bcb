"""A match's games as PBN."""

import datetime

from selfplay.arena.records import GameRecord
from selfplay.games.bridge.deal import Deal
from selfplay.games.bridge.notation import SEAT_NAMES
from selfplay.games.bridge.pbn import write_board
from selfplay.rules.position import replay


def write_game(record: GameRecord) -> str:
    deal = replay(record.game, record.start, record.moves).state
    assert isinstance(deal, Deal)
    tags = {"Event": "selfplay match", "Date": f"{datetime.date.today():%Y.%m.%d}", "Board": str(record.round)}
    tags |= {"Description": "; ".join(filter(None, [record.limits, record.fault]))}
    return write_board(deal, tags | dict(zip(SEAT_NAMES, record.players)))
