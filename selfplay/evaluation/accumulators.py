"""What `f.term[index] += value` does: a multiply-add for the search, or an entry in a list for the regression."""

from dataclasses import dataclass

from selfplay.evaluation.terms import Terms
from selfplay.native.primitives import compiled_only, inline, primitive
from selfplay.native.structs import Int32, Span, Struct


@dataclass(frozen=True)
class Slots:
    """Where a group's terms lie in a row of slots, one for each entry: (name, first slot, shape, labels)."""

    terms: tuple[tuple[str, int, tuple[int, ...], tuple[tuple[str, ...], ...]], ...]
    is_compile_time_constant = True


@primitive("selfplay.evaluation.term_lowering")
def terms_of(slots: Slots, accumulator: Struct) -> Terms:
    """An `f` whose terms call `accumulator.add(slot, value)`."""
    compiled_only()


@primitive("selfplay.evaluation.term_lowering")
def trusted_read(weights: Span[float], index: int) -> float:
    """`weights[index]` with no bounds check, for an index that comes from a term's own, checked one."""
    compiled_only()


class Sum(Struct):
    """Adds up one weight for each slot."""

    weights: Span[float]
    early: float
    late: float  # stays 0

    @inline
    def add(self, slot: int, value: float) -> None:
        self.early += trusted_read(self.weights, slot) * value


class TaperedSum(Sum):
    """Adds up two weights for each slot, to be blended by the phase."""

    @inline
    def add(self, slot: int, value: float) -> None:
        self.early += trusted_read(self.weights, 2 * slot) * value
        self.late += trusted_read(self.weights, 2 * slot + 1) * value


class Record(Struct):
    """Adds up the value of each slot, and lists the slots that it touches."""

    totals: Span[float]
    touched: Span[Int32]
    count: int
    first_slot: int  # of the group that is being recorded
    sign: float
    own_only: bool  # whether the opponent's counts are left out

    def add(self, slot: int, value: float) -> None:
        if value != 0:
            if self.totals[self.first_slot + slot] == 0:
                self.touched[self.count] = self.first_slot + slot
                self.count += 1
            self.totals[self.first_slot + slot] += self.sign * value
