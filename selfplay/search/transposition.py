"""The transposition table, in buckets of two entries."""

from selfplay.native.primitives import prefetch
from selfplay.native.random import mix
from selfplay.native.structs import Block, Byte, Int8, Int32, Span, Struct, UInt16, size_of

# The kinds of score. Zero marks an empty entry.
LOWER_BOUND, UPPER_BOUND, EXACT = 1, 2, 3
NO_MOVE = 0xFFFF
NO_EVAL = -(2**31)
_BUCKET = 2  # entries
_AGES = 64


def pack_move(move: int) -> int:
    """A move in 16 bits: itself if it fits."""
    return move if move < NO_MOVE else mix(move) & 0x7FFF


class Entry(Struct):
    check: Int32  # the half of the key that did not choose the bucket
    score: Int32
    raw_eval: Int32
    move: UInt16  # the hash move, packed
    depth: Int8
    age_and_bound: Byte

    def bound(self) -> int:
        return self.age_and_bound & 3


class TranspositionTable(Struct):
    entries: Span[Entry]
    age: int

    def _bucket(self, key: int) -> Span[Entry]:
        first = ((key & 0xFFFFFFFF) * (len(self.entries) >> 1) >> 32) * _BUCKET
        return self.entries[first:]

    def prefetch(self, key: int) -> None:
        prefetch(self._bucket(key)[0])

    def holds(self, entry: Entry, key: int) -> bool:
        return entry.check == key >> 32 and entry.bound() != 0

    def find(self, key: int) -> Entry:
        """The position's entry or, if it has none, the one to overwrite: the shallowest and oldest."""
        bucket = self._bucket(key)
        first = bucket[0]
        second = bucket[1]
        check = key >> 32
        # Worked out without branches, as the processor could not guess them while it waits for memory.
        is_cheaper = (self._replacement_priority(second) < self._replacement_priority(first)) & (first.check != check)
        return bucket[(second.check == check) | is_cheaper]

    def _replacement_priority(self, entry: Entry) -> int:
        return entry.depth + 2 * (entry.bound() != 0) - 4 * (self.age - (entry.age_and_bound >> 2) & _AGES - 1)

    def store(
        self, entry: Entry, key: int, depth: int, bound: int, score: int, raw_eval: int, packed_move: int
    ) -> None:
        is_same = self.holds(entry, key)
        if packed_move != NO_MOVE or not is_same:
            entry.move = packed_move
        if is_same and bound != EXACT and depth + 4 <= entry.depth and entry.age_and_bound >> 2 == self.age:
            return
        entry.check = key >> 32
        entry.score = score
        entry.raw_eval = raw_eval
        entry.depth = depth
        entry.age_and_bound = self.age << 2 | bound

    def next_age(self) -> None:
        self.age = (self.age + 1) % _AGES


def new_table(megabytes: float) -> TranspositionTable:
    buckets = max(int(megabytes * 2**20) // (_BUCKET * size_of(Entry)), 1)
    return TranspositionTable(entries=Block(Entry, buckets * _BUCKET))
