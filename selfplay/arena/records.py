"""Games that have been played, in a compact form, and their replay."""

import functools
import json
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from selfplay.arena.game_loop import BY_ADJUDICATION, BY_FORFEIT, BY_LENGTH
from selfplay.native.build import lazily_built
from selfplay.native.primitives import local, struct_at
from selfplay.native.structs import Byte, Span, UInt16
from selfplay.rules.compiled import Facts, Rules, new_moves
from selfplay.rules.contract import Game, Moves, State
from selfplay.rules.position import Position, repetition_text, replay
from selfplay.storage.errors import SelfplayError

# A fault is a player's name and then what it did, such as one of these.
RESIGNED = "resigned"
OUT_OF_TIME = "ran out of time"
OUT_OF_TIME_BUT_DRAWN = "ran out of time, but its opponent could not have won"

# How a game can end other than by its rules.
LENGTH_LIMIT = "length limit"
ADJUDICATION = "adjudication"
TIME_FORFEIT = "time forfeit"
RESIGNATION = "resignation"
FORFEIT = "forfeit"


def replay_choices(rules: Rules, choices: Span[UInt16], legal: Moves, states: Span[Byte], moves: Span[int]) -> None:
    """From the first of `states`, fills in each ply's move and the state after it. `legal` is scratch space.

    If there is not room for every state, they go round: two are enough.
    """
    facts = local(Facts)
    at = 0
    for ply in range(len(choices)):
        state = struct_at(State, states, at)
        at = at + rules.state_bytes if at + rules.state_bytes < len(states) else 0
        rules.moves(state, legal)
        if choices[ply] >= legal.count:
            raise SelfplayError("a stored game has a move that the rules do not allow")
        moves[ply] = legal.items[choices[ply]]
        rules.advance(state, moves[ply], struct_at(State, states, at), facts)


compiled_replay = lazily_built("the replay of games", replay_choices)


@dataclass(frozen=True)
class GameRecord:
    """One game of a match, as it is written to a file. The part `records.write_game` makes PGN of it."""

    game: Game
    start: bytes
    moves: Sequence[int]  # a book's too
    players: Sequence[str]  # by seat
    payoffs: Sequence[float]
    ending: str  # in words: the game's own, or one of those above
    fault: str
    limits: str
    round: int

    def json_line(self) -> str:
        """The position is null for the usual start."""
        position = replay(self.game, self.start, ())
        text = None if position == self.game.position() else position.exact_text()
        record: dict[str, object] = {
            "game": self.game.name,
            "players": self.players,
            "limit": self.limits,
            "position": text,
        }
        record |= {"moves": position.line_text(self.moves), "payoffs": self.payoffs, "ending": self.ending}
        return json.dumps(record | ({"fault": self.fault} if self.fault else {})) + "\n"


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

    def replayed(self, game: Game, index: int) -> tuple[list[int], bytes]:
        """A game's move codes, and its last state."""
        choices = self.choices[self.plies_of(index)]
        states = self.starts[[index, index]]
        moves = np.zeros(len(choices), np.int64)
        compiled_replay()(game.rules, choices, new_moves(game), states.ravel(), moves)
        return moves.tolist(), states[len(choices) % 2].tobytes()

    def moves_of(self, game: Game, index: int) -> list[int]:
        return self.replayed(game, index)[0]

    def ending_of(self, game: Game, index: int, last_state: bytes) -> str:
        """Why a game ended, in words."""
        if self.endings[index] == BY_FORFEIT:
            fault = self.faults[index]
            is_timeout = fault.endswith((OUT_OF_TIME, OUT_OF_TIME_BUT_DRAWN))
            return TIME_FORFEIT if is_timeout else RESIGNATION if fault.endswith(RESIGNED) else FORFEIT
        others = {BY_LENGTH: LENGTH_LIMIT, BY_ADJUDICATION: ADJUDICATION}
        return others.get(self.endings[index]) or _ending_by_rules(game, last_state)

    def last_position(self, game: Game, index: int) -> Position:
        """A game's final position, which knows the moves that led to it."""
        return replay(game, self.starts[index].tobytes(), self.moves_of(game, index))


@functools.lru_cache(maxsize=1024)
def _ending_by_rules(game: Game, last_state: bytes) -> str:
    """A repetition is the one ending that the last state does not show."""
    return replay(game, last_state, ()).ending or repetition_text(game)
