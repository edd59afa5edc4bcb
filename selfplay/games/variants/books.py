"""Where a variant's games start: Chess960's positions, or a book of PGN games or of one FEN to a line."""

import functools
import itertools
import re
from collections.abc import Iterable, Iterator

import numpy as np

from selfplay.arena.books import BookGame
from selfplay.native.structs import bytes_of
from selfplay.rules.contract import Game
from selfplay.rules.position import Position
from selfplay.rules.random_positions import States
from selfplay.storage.errors import SelfplayError
from selfplay.storage.files import PathText
from selfplay.storage.notices import Notices
from selfplay.storage.streams import text_blocks, text_lines

from .game import variant_of

_ORTHODOX = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR"
_OPERATIONS = re.compile(r"\s+[a-z][a-z0-9_]*\s[^;]*;.*|\s*;.*")  # of EPD
_TOKEN = re.compile(r'\[\s*(\w+)\s*"(.*?)"\s*\]|;.*|[{}()]|[^\s{}();]+')
_NOT_A_MOVE = re.compile(r"^(\d+\.+|\$\d+|[!?]+)")
_RESULTS = ("1-0", "0-1", "1/2-1/2", "*")


@functools.cache
def start_states(game: Game) -> States:
    """With chess960 and the pieces of chess, all 960 arrays in a fixed random order; else the start position."""
    start = game.position()
    if not variant_of(game).chess960 or not str(start).startswith(_ORTHODOX):
        return bytes_of(start.state)[None]
    rest = re.sub(r" [A-Ha-h]{4} ", " KQkq ", str(start).removeprefix(_ORTHODOX), count=1)
    arrays = sorted({"".join(order) for order in itertools.permutations("rnbqkbnr")})
    arrays = [each for each in arrays if re.search("r.*k.*r", each) and re.search("b(..)*b", each)]
    fens = (f"{each}{_ORTHODOX[8:-8]}{each.upper()}{rest}" for each in arrays)
    return np.random.default_rng(0).permutation(np.array([bytes_of(game.position(fen).state) for fen in fens]))


def read_openings(game: Game, path: PathText, notices: Notices) -> Iterator[BookGame]:
    lines = text_lines(text_blocks(path, notices))
    first = list(itertools.islice(lines, 1))
    is_pgn = any(re.match(r"\s*(\[|\{|1\s*\.)", text) for _, text in first)
    reader = _PgnReader(game)
    for number, text in itertools.chain(first, lines):
        try:
            found = list(reader.read(text)) if is_pgn else [game.position(_OPERATIONS.sub("", text))]
        except SelfplayError as error:
            raise SelfplayError(error.cause, path, number) from None
        yield from map(_book_game, found)
    if reader.is_in_comment or reader.depth:
        raise SelfplayError("a comment or a variation is never closed", path)
    yield from map(_book_game, reader.finish())


def _book_game(last: Position) -> BookGame:
    line = last.history()
    return BookGame(np.array([bytes_of(each.state) for each in line]), [each.last_move for each in line[1:]])


class _PgnReader:
    """Follows each game's main line, a line of text at a time."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self.position: Position | None = None
        self.is_in_comment = False
        self.depth = 0  # of variations

    def finish(self) -> Iterable[Position]:
        ended = [self.position] if self.position else []
        self.position = None
        return ended

    def read(self, text: str) -> Iterator[Position]:
        """Gives each game that ends in this line."""
        at = 0
        while True:
            if self.is_in_comment:
                at = text.find("}", at) + 1
                self.is_in_comment = not at
            if self.is_in_comment or not (token := _TOKEN.search(text, at)):
                return
            at = token.end()
            yield from self._take(token)

    def _take(self, token: re.Match[str]) -> Iterator[Position]:
        word = token[0]
        self.is_in_comment = word == "{"
        self.depth += (word == "(") - (word == ")" and self.depth > 0)
        if token[1] and self.position and self.position.plies:
            yield from self.finish()
        if token[1] and token[1].upper() == "FEN":
            self.position = self.game.position(token[2])
        elif token[1] or self.depth or word[0] in "{);":
            return
        elif word in _RESULTS:
            yield from self.finish() or [self.game.position()]
        elif move := _NOT_A_MOVE.sub("", word):
            self.position = (self.position or self.game.position()).play(move)
