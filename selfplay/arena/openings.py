"""Where games begin: the starting position or a book's, and then some random moves."""

from dataclasses import dataclass

import numpy as np

from selfplay.arena.batches import Opening
from selfplay.arena.books import read_book
from selfplay.native.random import derive_seed
from selfplay.native.structs import bytes_of
from selfplay.rules.contract import Game
from selfplay.storage.files import PathText


@dataclass(frozen=True)
class Book:
    """States to start from, as bytes."""

    starts: tuple[bytes, ...]

    @classmethod
    def read(cls, game: Game, path: PathText | None) -> "Book":
        """With no path, the book holds only the game's starting position."""
        positions = [game.position()] if path is None else read_book(game, path)
        return cls(tuple(bytes_of(position.state).tobytes() for position in positions))

    def shuffled(self, seed: int) -> "Book":
        order = np.argsort([derive_seed(seed, index) for index in range(len(self.starts))])
        return Book(tuple(self.starts[index] for index in order))

    def opening(self, index: int, plies: int, seed: int) -> Opening:
        """Goes through the book in order, and then through it again."""
        return Opening(self.starts[index % len(self.starts)], plies, derive_seed(seed, index))
