"""Where games begin: the starting position or a book's, and then some random moves."""

import functools
import hashlib
import pickle
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import zstandard

from selfplay.arena.books import History, book_entries
from selfplay.native.random import derive_seed
from selfplay.native.structs import bytes_of
from selfplay.rules.contract import Game
from selfplay.rules.position import Position, replay
from selfplay.rules.random_positions import States
from selfplay.storage.files import PathText

_PAGE = 64  # openings that are compressed together

_Page = tuple[bytes, list[History | None]]  # the states, one after another, and how each was reached


@dataclass(frozen=True)
class Opening:
    """Where a game begins: a state, and random moves from it. The seed also gives the game's dice."""

    start: bytes
    plies: int
    seed: int
    history: History | None = None

    def position(self, game: Game) -> Position:
        """The position before the random moves, which knows the book's moves."""
        return replay(game, self.history.first, self.history.moves) if self.history else replay(game, self.start, ())


@dataclass(frozen=True)
class Book:
    """Positions to start from. They are kept compressed, since a book may have millions."""

    pages: tuple[bytes, ...]
    size: int

    @classmethod
    def read(cls, game: Game, path: PathText | None, wanted: int | None = None, seed: int = 0) -> "Book":
        """With no path, the book holds only the game's own starting positions. See `book_entries` for the rest."""
        if path is None:
            starts: Callable[[Game], States] | None = game.part("books.start_states", None)
            return cls.of([(starts(game) if starts else bytes_of(game.position().state)[None], None)])
        return cls.of(book_entries(game, path, wanted, seed))

    @classmethod
    def of(cls, entries: Iterable[tuple[States, History | None]]) -> "Book":
        compress = zstandard.ZstdCompressor(level=1).compress
        pages = []
        size = 0
        for page in _paged(entries):
            pages.append(bytes(memoryview(compress(pickle.dumps(page)))))  # The copy sheds the compressor's spare room.
            size += len(page[1])
        return cls(tuple(pages), size)

    def __len__(self) -> int:
        return self.size

    @property
    def starts(self) -> list[bytes]:
        return [self.opening(index, 0, 0).start for index in range(self.size)]

    @property
    def digest(self) -> str:
        """Of the states, in order. A run stores it, to notice that its book has changed."""
        checksum = hashlib.sha256()
        for page in self.pages:
            checksum.update(_opened(page)[0])
        return checksum.hexdigest()[:16]

    def opening(self, index: int, plies: int, seed: int) -> Opening:
        """Goes through the book in order, and then through it again."""
        number, place = divmod(index % self.size, _PAGE)
        states, histories = _opened(self.pages[number])
        width = len(states) // len(histories)
        return Opening(states[place * width : (place + 1) * width], plies, derive_seed(seed, index), histories[place])


def _paged(entries: Iterable[tuple[States, History | None]]) -> Iterator[_Page]:
    states = b""
    histories: list[History | None] = []
    for rows, history in entries:
        while len(rows):
            fitting = rows[: _PAGE - len(histories)]
            rows = rows[len(fitting) :]
            states += fitting.tobytes()
            histories += [history] * len(fitting)
            if len(histories) == _PAGE:
                yield states, histories
                states = b""
                histories = []
    if histories:
        yield states, histories


@functools.lru_cache(maxsize=64)
def _opened(page: bytes) -> _Page:
    contents: _Page = pickle.loads(zstandard.decompress(page))
    return contents
