"""Games that have been played, in a compact form, and their replay."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from selfplay.native.build import lazily_built
from selfplay.native.primitives import local, struct_at
from selfplay.native.structs import Byte, Span, UInt16
from selfplay.rules.compiled import Facts, Rules, new_moves
from selfplay.rules.contract import Game, Moves, State
from selfplay.rules.position import Position, replay
from selfplay.storage.errors import SelfplayError


def replay_choices(rules: Rules, choices: Span[UInt16], legal: Moves, states: Span[Byte], moves: Span[int]) -> None:
    """From the first of `states`, fills in each ply's move and the state after it. `legal` is scratch space."""
    facts = local(Facts)
    for ply in range(len(choices)):
        state = struct_at(State, states, ply * rules.state_bytes)
        rules.moves(state, legal)
        if choices[ply] >= legal.count:
            raise SelfplayError("a stored game has a move that the rules do not allow")
        moves[ply] = legal.items[choices[ply]]
        rules.advance(state, moves[ply], struct_at(State, states, (ply + 1) * rules.state_bytes), facts)


_compiled_replay = lazily_built("the replay of games", replay_choices)


@dataclass(frozen=True)
class GameRecord:
    """One game of a match, as it is written to a file."""

    game: Game
    start: State
    moves: Sequence[int]
    players: Sequence[str]  # by seat
    payoffs: Sequence[float]
    ending: int  # see game_loop.py
    fault: str


@dataclass(frozen=True)
class PlayedGames:
    """A batch of games. A move is stored as its place in the list of legal moves."""

    starts: NDArray[np.uint8]  # [game]: the bytes of its first state
    lengths: NDArray[np.int32]  # [game], in plies
    openings: NDArray[np.int32]  # [game]: how many of its plies were the random opening
    endings: NDArray[np.uint8]  # [game]: see game_loop.py
    nodes: NDArray[np.int64]  # [game]
    payoffs: NDArray[np.float64]  # [game, seat]
    choices: NDArray[np.uint16]  # [ply], one game after another
    values: NDArray[np.float16]  # [ply, seat]: the result that the search expected; NaN where there was no search
    faults: tuple[str, ...] = ()  # [game]: who forfeited and why, or "". A run's files do not keep it.

    def __len__(self) -> int:
        return len(self.lengths)

    def plies_of(self, index: int) -> slice:
        first = int(self.lengths[:index].sum())
        return slice(first, first + int(self.lengths[index]))

    def moves_of(self, game: Game, index: int) -> list[int]:
        """A game's move codes."""
        choices = self.choices[self.plies_of(index)]
        states = np.tile(self.starts[index], len(choices) + 1)
        moves = np.zeros(len(choices), np.int64)
        _compiled_replay()(game.rules, choices, new_moves(game), states, moves)
        return list(moves.tolist())

    def last_position(self, game: Game, index: int) -> Position:
        """A game's final position, which knows the moves that led to it."""
        return replay(game, self.starts[index].tobytes(), self.moves_of(game, index))
