"""The transposition table, which threads share without locks.

A slot is two words, each written whole. The key's check is stored XORed with the other word, so a slot that two
threads wrote at once matches no position (Hyatt and Mann, 2002).

    data:   score (32 bits) | hash move (16) | depth + 1 (8) | age (5) | was on the PV (1) | bound (2)
    guard:  check (32 bits) | Eval (32)
"""

from selfplay.native.primitives import clear, inline, prefetch
from selfplay.native.random import mix
from selfplay.native.structs import Block, Span, Struct, size_of

NO_BOUND, LOWER_BOUND, UPPER_BOUND, EXACT = range(4)  # An entry with no bound only caches Eval.
NO_MOVE = 0xFFFF
NO_EVAL = -(2**31)
_BUCKET = 2  # slots
_AGES = 32
_LOW_HALF = 0xFFFFFFFF


def pack_move(move: int) -> int:
    """A move in 16 bits: itself if it fits."""
    return move if move < NO_MOVE else mix(move) & 0x7FFF


class Entry(Struct):
    """What a slot holds, unpacked."""

    is_known: bool
    was_pv: bool
    score: int
    raw_eval: int
    move: int  # packed
    depth: int
    bound: int


class Slot(Struct):
    data: int
    guard: int


def _matches(data: int, guard: int, key: int) -> bool:
    return ((guard ^ key ^ data ^ data << 32) >> 32 == 0) & (data != 0)


def _depth_of(data: int) -> int:
    return (data >> 8 & 0xFF) - 1


class TranspositionTable(Struct):
    slots: Span[Slot]
    searches: int  # since it was cleared

    def _bucket(self, key: int) -> Span[Slot]:
        return self.slots[((key & _LOW_HALF) * (len(self.slots) >> 1) >> 32) * _BUCKET :]

    def prefetch(self, key: int) -> None:
        prefetch(self._bucket(key)[0])

    @inline
    def probe(self, key: int, entry: Entry) -> None:
        bucket = self._bucket(key)
        slot = bucket[_matches(bucket[1].data, bucket[1].guard, key)]
        data = slot.data
        guard = slot.guard
        entry.is_known = _matches(data, guard, key)
        data = data if entry.is_known else NO_MOVE << 16
        entry.raw_eval = guard << 32 >> 32 if entry.is_known else NO_EVAL
        entry.score = data >> 32
        entry.move = data >> 16 & 0xFFFF
        entry.depth = _depth_of(data)
        entry.was_pv = bool(data & 4)
        entry.bound = data & 3

    def _age_of(self, data: int) -> int:
        return self.searches - (data >> 3) & _AGES - 1

    def _slot_for(self, key: int) -> Slot:
        """The position's own or, if it has none, the shallowest and oldest. It has no branches to mispredict."""
        bucket = self._bucket(key)
        first = bucket[0]
        second = bucket[1]
        is_cheaper = self._priority(second.data) < self._priority(first.data)
        is_elsewhere = not _matches(first.data, first.guard, key)
        return bucket[_matches(second.data, second.guard, key) | is_cheaper & is_elsewhere]

    def _priority(self, data: int) -> int:
        return _depth_of(data) - 4 * self._age_of(data) - 4 * _AGES * (data == 0)

    def store(self, key: int, depth: int, bound: int, score: int, raw_eval: int, move: int, was_pv: bool) -> None:
        slot = self._slot_for(key)
        old = slot.data
        is_same = _matches(old, slot.guard, key)
        if is_same and move == NO_MOVE:
            move = old >> 16 & 0xFFFF
        data = score << 32 | move << 16 | depth + 1 << 8 | (self.searches & _AGES - 1) << 3 | was_pv << 2 | bound
        if is_same and bound != EXACT and depth + 4 + 2 * was_pv <= _depth_of(old) and self._age_of(old) == 0:
            data = old & ~(0xFFFF << 16) | move << 16
        slot.data = data
        slot.guard = (key ^ data ^ data << 32) & ~_LOW_HALF | raw_eval & _LOW_HALF

    def clear(self) -> None:
        """A table that was never used is left untouched, so that the system need not supply its memory yet."""
        if self.searches:
            clear(self.slots)
        self.searches = 0


def new_table(megabytes: float) -> TranspositionTable:
    buckets = max(int(megabytes * 2**20) // (_BUCKET * size_of(Slot)), 1)
    return TranspositionTable(slots=Block(Slot, buckets * _BUCKET))
