"""Deals to play: a PBN file's, each before its opening lead, or a position on each line."""

import itertools
from collections.abc import Iterator

from selfplay.arena.books import BookGame, read_lines
from selfplay.games.bridge import pbn
from selfplay.native.structs import bytes_of
from selfplay.rules.contract import Game
from selfplay.rules.random_positions import States
from selfplay.storage.errors import SelfplayError
from selfplay.storage.files import PathText, decode
from selfplay.storage.notices import Notices
from selfplay.storage.streams import text_blocks


def read_openings(game: Game, path: PathText, notices: Notices) -> Iterator[States | BookGame]:
    blocks = text_blocks(path, notices)
    head = next(blocks, b"")
    blocks = itertools.chain([head], blocks)
    if b"[" not in head:
        yield from read_lines(game, blocks, path)
        return
    lines = (line for block in blocks for line in decode(block).removesuffix("\n").split("\n"))
    for board in pbn.read_boards(lines):
        if pbn.is_passed_out(board):
            notices.mend("the board was passed out, so it is left out", path, board.line)
            continue
        try:
            yield bytes_of(pbn.opening_position(game, board).state)[None]
        except SelfplayError as error:
            raise SelfplayError(error.cause, path, board.line) from None
