"""Tells a file of chess games from a file of positions by what is in it, since names are no guide."""

import itertools
import re
from collections.abc import Iterator

from selfplay.storage.files import PathText
from selfplay.storage.notices import Notices
from selfplay.storage.streams import text_blocks

_TAG = re.compile(rb'^[ \t]*\[[ \t]*[A-Za-z]\w*[ \t]*"', re.MULTILINE)
_BOARD = re.compile(rb"/(?:[1-8pnbrqkPNBRQK]{1,8}/){3}")
_FIRST_MOVE = re.compile(rb"(?<![\w.])1\.\s*[A-Za-z\xe2]")  # A figurine starts with E2.


def open_chess_file(path: PathText, notices: Notices) -> tuple[bool, Iterator[bytes]]:
    """Whether the file is PGN, and its text. It is opened only once, so it may be a pipe."""
    blocks = text_blocks(path, notices)
    head = next(blocks, b"")
    is_pgn = _TAG.search(head) or (not _BOARD.search(head) and _FIRST_MOVE.search(head))
    return bool(is_pgn), itertools.chain([head], blocks)
