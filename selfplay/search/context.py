"""The state of an alpha-beta search: its tables, and Eval, endings and repetitions as scores."""

from collections.abc import Callable

from selfplay.native.primitives import inline
from selfplay.native.structs import Int16, Span
from selfplay.rules.compiled import times_seen
from selfplay.search.scores import DECIDED, LARGEST_STORED_EVAL, NO_SCORE, ending, from_stored, to_stored
from selfplay.search.searcher import NULL_MOVE, Frame, Searcher
from selfplay.search.transposition import NO_BOUND, NO_EVAL, Entry, TranspositionTable


class AlphaBeta(Searcher):
    solve_ending: Callable[[Searcher], bool]  # see endgame.py; set only for a game that has the hook
    table: TranspositionTable
    is_helper: bool  # a further thread, on the main one's table
    ticks_a_unit: float  # of Eval; a power of two, so that simple weights give exact scores
    # Margins are in points of Elo: 100 is the Eval at which 64% is expected, about a pawn in chess.
    ticks_per_elo: int

    most_reversible_plies: int  # with more, a draw by rule is near and the table gives no cutoffs
    quiescence_plies: int  # beyond the depth, after which only the first move is followed
    fade_per_ply: float

    # history.py and correction.py have the indices.
    butterfly_history: Span[Int16]
    capture_history: Span[Int16]
    continuation_history: Span[Int16]
    correction_history: Span[Int16]

    full_width_plies: int  # from the root, in which no move is pruned
    root_score: int
    root_nodes_on_best: int
    best_move_stability: int  # iterations for which the best move has not changed

    def margin(self, elo: int) -> int:
        return elo * self.ticks_per_elo

    def evaluate(self, frame: Frame) -> int:
        if self.plain:
            return self._ticks(self.evaluator.evaluate(frame.state, frame.mover, frame.mover), DECIDED // 2)
        return self._ticks(self.evaluator.estimate(frame.state, frame.mover), LARGEST_STORED_EVAL // 2)

    def _ticks(self, evaluation: float, largest: int) -> int:
        return int(min(max(-float(largest), evaluation * self.ticks_a_unit), float(largest)))

    def cached_eval(self, frame: Frame, entry: Entry) -> int:
        return self.evaluate(frame) if entry.raw_eval == NO_EVAL else entry.raw_eval

    @inline
    def make_move(self, ply: int, at: int) -> Frame:
        """Makes the move at an index of the frame's list. Its table entry is on its way from memory meanwhile."""
        frame = self.frames[ply]
        move = frame.moves.items[at]
        self.table.prefetch(self.rules.key_after(frame.state, move))
        frame.played_kind = frame.moves.kinds[at]
        frame.tried[frame.tried_count] = at
        frame.tried_count += 1
        return self.advance(ply, move)

    def make_null_move(self, ply: int) -> bool:
        """If the game allows one, and it would not be the second in a row."""
        frame = self.frames[ply]
        child = self.frames[ply + 1]
        follows_a_move = ply > 0 and self.frames[ply - 1].played_kind != NULL_MOVE
        if not (follows_a_move and self.rules.null_move(frame.state, child.state, child)):
            return False
        self.table.prefetch(child.key)
        frame.played_kind = NULL_MOVE
        self.keys[self.earlier_keys + ply + 1] = child.key
        return True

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

    def can_repeat(self, ply: int) -> bool:
        """Upcoming repetition: whether one move would bring back a position of the line, and so draw."""
        frame = self.frames[ply]
        if not self.techniques.repetition:
            return False
        for back in range(3, min(frame.reversible_plies, ply - 1) + 1, 2):
            earlier = self.frames[ply - back]
            if earlier.mover != frame.mover and self.rules.can_return(frame.state, earlier.state):
                return True
        return False

    @inline
    def probe(self, ply: int, entry: Entry) -> None:
        self.table.probe(self.frames[ply].key, entry)
        entry.score = from_stored(entry.score, ply)
        entry.bound = entry.bound if self.techniques.table else NO_BOUND

    def store(self, ply: int, depth: int, bound: int, score: int, packed_move: int) -> None:
        frame = self.frames[ply]
        raw_eval = NO_EVAL if frame.raw_eval == NO_SCORE else frame.raw_eval
        self.table.store(frame.key, depth, bound, to_stored(score, ply), raw_eval, packed_move, frame.was_pv)


def update_pv(frame: Frame, move: int, child: Frame) -> None:
    """Makes the frame's principal variation this move, followed by the child's."""
    frame.pv[0] = move
    for at in range(child.pv_length):
        frame.pv[at + 1] = child.pv[at]
    frame.pv_length = child.pv_length + 1
