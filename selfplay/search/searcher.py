"""What every kind of search has in common: its position, its budget and its answer."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

from selfplay.evaluation.evaluator import Evaluator
from selfplay.evaluation.search_constants import CONSTANTS
from selfplay.native.primitives import is_raised, seconds_now, struct_at
from selfplay.native.random import Random
from selfplay.native.structs import Byte, Span, Struct, array
from selfplay.rules.compiled import MOST_STRUCTURES, Facts, NotedMoves, Rules
from selfplay.rules.contract import Moves, State
from selfplay.search.scores import MAX_PLY
from selfplay.search.techniques import Techniques

# The clock and the stop flag are read this often: enough to keep to one millisecond with a slow Eval.
_NODES_BETWEEN_CHECKS = 64
WORDS_PER_MOVE = 6  # of a frame's scratch space: the move, its gain, kind, rank and history, and its place in `tried`
NULL_MOVE = -1  # as a kind of move


class Frame(Facts):
    """The position at one ply of the line being searched, and the search's notes on it."""

    state: State
    moves: NotedMoves
    pv: Span[int]  # the principal variation from here
    pv_length: int
    tried: Span[int]  # indices into `moves`
    tried_count: int
    histories: Span[int]  # of each move

    hash_move: int  # These four are packed.
    excluded_move: int  # in a singular search
    killer: int
    early_killer: int  # if it was tried before quiet moves were generated
    stage: int  # of move generation
    waiting: int  # how many generated moves are still to be tried
    played_kind: int  # of the move being searched from here
    reduction: int  # of that move
    cutoffs: int  # among this position and its siblings
    raw_eval: int
    static_eval: int
    corrections: Span[int] = array(MOST_STRUCTURES + 1)
    wants_quiet: bool
    is_improving: bool
    was_pv: bool  # whether the position is or has been on the principal variation


class Constants(Struct):
    """A whole number for each of the search's constants."""

    __annotations__ = dict.fromkeys(CONSTANTS, int)

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> int: ...


class Searcher(Struct):
    """A search is `begin`, then `deepen` until it says that there is no more to do. Each thread needs its own."""

    begin: Callable[["Searcher"], None]
    deepen: Callable[["Searcher"], bool]
    forget: Callable[["Searcher"], None]  # clears its tables

    rules: Rules
    evaluator: Evaluator
    scale: float
    is_logistic: bool
    random: Random  # breaks ties

    # The caller puts the position in frames[0].state, and the keys of those before it in keys[:earlier_keys].
    frames: Span[Frame]
    keys: Span[int]
    earlier_keys: int
    states: Span[Byte]  # These four are the memory that the frames share out.
    lists: Span[NotedMoves]
    words: Span[int]
    allowed: Moves  # if not empty, the only moves to consider at the root

    plain: bool
    techniques: Techniques
    constants: Constants
    max_depth: int
    soft_nodes: int
    max_nodes: int
    aim_seconds: float
    max_seconds: float
    stop: Span[int]

    started: float
    nodes: int  # moves made
    next_check: int
    is_stopped: bool
    depth: int  # the last that was finished
    best_move: int
    score: float  # Eval, or the payoff if `plies_to_ending` is not 0
    plies_to_ending: int
    expected: Span[float]  # each seat's result: from -1 to 1 by the logistic link, else in points
    best_line: Span[int]
    best_line_length: int

    def start(self) -> None:
        self.started = seconds_now()
        self.nodes = 0
        self.restart()

    def restart(self) -> None:
        """From depth 1, within what is left of the same limit."""
        self.next_check = self.depth = self.plies_to_ending = self.best_line_length = 0
        self.is_stopped = False
        self.rules.inspect(self.frames[0].state, self.frames[0])
        self.keys[self.earlier_keys] = self.frames[0].key
        self.begin(self)

    def think(self) -> None:
        self.start()
        while self.deepen(self):
            pass

    def advance(self, ply: int, move: int) -> Frame:
        """Makes a move, into the next frame."""
        child = self.frames[ply + 1]
        self.rules.advance(self.frames[ply].state, move, child.state, child)
        self.keys[self.earlier_keys + ply + 1] = child.key
        self.nodes += 1
        return child

    def must_stop(self) -> bool:
        """Asked before each move is made. Once it is true, whatever is being searched must be thrown away."""
        if self.nodes >= self.next_check and self.depth > 0:
            self.is_stopped = self.nodes >= self.max_nodes or is_raised(self.stop) or self.seconds() >= self.max_seconds
            self.next_check = 0 if self.is_stopped else min(self.nodes + _NODES_BETWEEN_CHECKS, self.max_nodes)
        return self.is_stopped

    def may_deepen(self, time_factor: float) -> bool:
        """Whether to start another iteration, if this move deserves `time_factor` times the usual time."""
        if self.is_stopped or self.depth >= self.max_depth or self.nodes >= self.soft_nodes or is_raised(self.stop):
            return False
        return self.seconds() < min(self.aim_seconds * time_factor, self.max_seconds)

    def seconds(self) -> float:
        return seconds_now() - self.started

    def is_allowed(self, move: int) -> bool:
        for allowed in self.allowed.items[: self.allowed.count]:
            if allowed == move:
                return True
        return self.allowed.count == 0

    def expectation(self, evaluation: float) -> float:
        """The result that an Eval stands for."""
        return math.tanh(evaluation / self.scale / 2) if self.is_logistic else evaluation / self.scale


def as_result(payoff: float, is_logistic: bool) -> float:
    """A payoff on the scale of `Searcher.expected`. By the logistic link, only winning and losing count."""
    if is_logistic and payoff != 0:
        return 1.0 if payoff > 0 else -1.0
    return payoff


def lay_out_frames(searcher: Searcher) -> None:
    state_bytes = len(searcher.states) // len(searcher.frames)
    words = len(searcher.words) // len(searcher.frames)
    room = (words - MAX_PLY) // WORDS_PER_MOVE
    for ply in range(len(searcher.frames)):
        frame = searcher.frames[ply]
        moves = searcher.lists[ply]
        own = searcher.words[ply * words : (ply + 1) * words]
        frame.state = struct_at(State, searcher.states, ply * state_bytes)
        frame.moves = moves
        moves.items = own[:room]
        moves.gains = own[room : 2 * room]
        moves.kinds = own[2 * room : 3 * room]
        moves.ranks = own[3 * room : 4 * room]
        frame.tried = own[4 * room : 5 * room]
        frame.histories = own[5 * room : 6 * room]
        frame.pv = own[6 * room :]
