"""Games that have been played, in a compact form."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from selfplay.rules.contract import Game
from selfplay.rules.position import Position, replay


@dataclass(frozen=True)
class PlayedGames:
    """A batch of games. A move is stored as its place in the list of legal moves."""

    starts: NDArray[np.uint8]  # [game]: the bytes of its first state
    lengths: NDArray[np.int32]  # [game], in plies
    openings: NDArray[np.int32]  # [game]: how many of its plies were the random opening
    endings: NDArray[np.uint8]  # [game]: see arena/table.py
    nodes: NDArray[np.int64]  # [game]
    payoffs: NDArray[np.float64]  # [game, seat]
    choices: NDArray[np.uint16]  # [ply], one game after another
    values: NDArray[np.float16]  # [ply, seat]: the result that the search expected; NaN where there was no search

    def __len__(self) -> int:
        return len(self.lengths)

    def plies_of(self, index: int) -> slice:
        first = int(self.lengths[:index].sum())
        return slice(first, first + int(self.lengths[index]))

    def last_position(self, game: Game, index: int) -> Position:
        """A game's final position, which knows the moves that led to it."""
        position = replay(game, self.starts[index].tobytes(), ())
        for choice in self.choices[self.plies_of(index)].tolist():
            position = position.after(position.move_codes[choice])
        return position
