"""Writes chess games in the export format of Portable Game Notation."""

import re
from collections.abc import Mapping, Sequence
from typing import cast

from selfplay.games.chess.board import Board
from selfplay.games.chess.fen import START, write_fen
from selfplay.games.chess.san import write_moves
from selfplay.rules.position import Position
from selfplay.storage.tag_pairs import printable, tag_lines

_SEVEN_TAGS = {"Event": "?", "Site": "?", "Date": "????.??.??", "Round": "?", "White": "?", "Black": "?", "Result": "*"}
_LINE = re.compile(r"(.{1,79}|\S+)(?: +|$)")  # `textwrap` takes longer than a quick game does to play.


def pgn_game(position: Position, tags: Mapping[str, str], comment: str = "") -> str:
    """The game that led to a position, with a blank line after it. `comment` follows the last move."""
    first, *later = position.history()
    return pgn_of_moves(cast(Board, first.state), [step.last_move for step in later], tags, comment)


def pgn_of_moves(start: Board, moves: Sequence[int], tags: Mapping[str, str], comment: str = "") -> str:
    fen = write_fen(start)
    tags = {**tags, **({} if fen == START else {"SetUp": "1", "FEN": fen})}
    return pgn_of_words(write_moves(start, moves), start.side, start.move_number, tags, comment)


def pgn_of_words(words: list[str], side: int, move_number: int, tags: Mapping[str, str], comment: str = "") -> str:
    """From moves in SAN, the first of which is by this side at this move's number."""
    tags = {**_SEVEN_TAGS, **tags}
    words[side::2] = [f"{number}. {move}" for number, move in enumerate(words[side::2], move_number + side)]
    if side and words:
        words[0] = f"{move_number}... {words[0]}"
    if comment:  # A brace would end it early, and a [ or % that wrapping put first on a line would start a tag.
        words.append("{" + printable(comment).translate(str.maketrans("{}[]", "()()", "%")) + "}")
    lines = _LINE.findall(" ".join([*words, tags["Result"]]))
    return tag_lines(tags) + "\n" + "\n".join(lines) + "\n\n"
