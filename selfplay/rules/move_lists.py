"""A line of moves as people type it."""

import re

from selfplay.rules.position import Position
from selfplay.rules.results import score_of
from selfplay.storage.errors import SelfplayError

_MOVE_NUMBER = re.compile(r"^\d+(\.+|…)")
_MOST_WORDS_A_MOVE = 4  # as in backgammon's 13/9 13/9 6/2 6/2


def play_line(position: Position, text: str) -> Position:
    """The position after moves that are parted by spaces or commas, with or without numbers and a result."""
    for part in [text] if _is_legal(position, text) else re.split(r"[,;]", text):
        words = [part] if _is_legal(position, part) else part.split()
        while words:
            lengths = range(1, _MOST_WORDS_A_MOVE + 1)
            length = next((length for length in lengths if _is_legal(position, " ".join(words[:length]))), 1)
            move = " ".join(words[:length])
            del words[:length]
            if not _is_legal(position, move):
                is_result = not words and (move == "*" or score_of(move) is not None)
                move = "" if is_result else _MOVE_NUMBER.sub("", move)
            position = position.play(move) if move else position
    return position


def _is_legal(position: Position, move: str) -> bool:
    try:
        position.move_code(move)
    except SelfplayError:
        return False
    return True
