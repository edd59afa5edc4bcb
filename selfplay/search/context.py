"""The state of an alpha-beta search: its tables, and Eval, endings and repetitions as scores."""

from collections.abc import Callable

from selfplay.native.structs import Int16, Int32, Span
from selfplay.rules.compiled import times_seen
from selfplay.search.scores import DECIDED, LARGEST_STORED_EVAL, NO_SCORE, ending, to_stored
from selfplay.search.searcher import Frame, Searcher
from selfplay.search.transposition import NO_EVAL, Entry, TranspositionTable


class AlphaBeta(Searcher):
    solve_ending: Callable[[Searcher], bool]  # see endgame.py; set only for a game that has the hook
    table: TranspositionTable
    ticks_a_unit: float  # of Eval; a power of two, so that simple weights give exact scores
    # Margins are in points of Elo: 100 is the Eval at which 64% is expected, about a pawn in chess.
    ticks_per_elo: int

    most_reversible_plies: int  # with more, a draw by rule is near and the table gives no cutoffs

    # history.py has the indices.
    butterfly_history: Span[Int16]
    capture_history: Span[Int16]
    continuation_history: Span[Int16]
    correction_history: Span[Int32]

    full_width_plies: int  # from the root, in which no move is pruned
    root_score: int
    root_nodes_on_best: int
    best_move_stability: int  # for which the best move has not changed

    def margin(self, elo: int) -> int:
        return elo * self.ticks_per_elo

    def evaluate(self, frame: Frame) -> int:
        largest = DECIDED // 2 if self.plain else LARGEST_STORED_EVAL // 2
        ticks = self.evaluator.evaluate(frame.state, frame.mover, frame.mover) * self.ticks_a_unit
        return int(min(max(-float(largest), ticks), float(largest)))

    def prefetch_after(self, frame: Frame, move: int) -> None:
        """A table entry takes as long to come from memory as a move takes to judge and make."""
        self.table.prefetch(self.rules.key_after(frame.state, move))

    def cached_eval(self, frame: Frame, entry: Entry, is_known: bool) -> int:
        return entry.raw_eval if is_known and entry.raw_eval != NO_EVAL else self.evaluate(frame)

    def final_score(self, ply: int) -> int:
        """The score of a position that has no move."""
        frame = self.frames[ply]
        return ending(self.rules.payoff(frame.state, frame.mover), ply)

    def has_no_move(self, frame: Frame) -> bool:
        self.rules.moves(frame.state, frame.moves)
        return frame.moves.count == 0

    def score_if_ended(self, ply: int) -> int:
        """NO_SCORE if the game goes on, or may: a lack of moves shows only when they are generated."""
        frame = self.frames[ply]
        if frame.is_over or (frame.is_drawn and self.has_no_move(frame)):
            return self.final_score(ply)
        return 0 if frame.is_drawn or self._is_repetition(frame, ply) else NO_SCORE

    def _is_repetition(self, frame: Frame, ply: int) -> bool:
        """Outside the plain search, one return to a position of the line is a draw: it could be made again."""
        if self.rules.repetitions == 0 or frame.reversible_plies < 2:
            return False
        at = self.earlier_keys + ply
        times = times_seen(self.keys, at, frame.reversible_plies)
        if times == 1 or times >= self.rules.repetitions:
            return times >= self.rules.repetitions
        return not self.plain and times_seen(self.keys, at, min(frame.reversible_plies, ply - 1)) > 1

    def store(self, entry: Entry, ply: int, depth: int, bound: int, score: int, packed_move: int) -> None:
        frame = self.frames[ply]
        raw_eval = NO_EVAL if frame.raw_eval == NO_SCORE else frame.raw_eval
        self.table.store(entry, frame.key, depth, bound, to_stored(score, ply), raw_eval, packed_move)


def update_pv(frame: Frame, move: int, child: Frame) -> None:
    """Makes the frame's principal variation this move, followed by the child's."""
    frame.pv[0] = move
    for at in range(child.pv_length):
        frame.pv[at + 1] = child.pv[at]
    frame.pv_length = child.pv_length + 1
