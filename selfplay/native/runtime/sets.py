"""Sets. The table grows and is probed as CPython's is, so that a loop or `pop` meets the items in the same order."""

from collections.abc import Iterator
from typing import Any

from selfplay.native.runtime.hashing import hash_of
from selfplay.native.runtime.lists import Buffer
from selfplay.native.squares import Squares

CHANGES_A_CONSTANT = "what is made outside a function cannot be changed in it; change a copy, or keep it in the state"
_EMPTY, _USED, _DELETED = range(3)
_LEAST_SLOTS = 8
_NEIGHBOURS = 9  # the slots after one that are tried before a jump


class Set:
    def __init__(self, items: Any = ()) -> None:
        self.keys = Buffer(_LEAST_SLOTS)
        self.hashes = Buffer(_LEAST_SLOTS)
        self.states = Buffer(_LEAST_SLOTS)
        self.slots = _LEAST_SLOTS
        self.size = 0
        self.filled = 0  # slots that are used or deleted
        self.finger = 0  # where `pop` goes on from
        self.is_constant = False
        self.is_hashed = True  # If not, it is a constant whose items lie in the order that Python has them in.
        self._wipe()
        self.update(items)

    def _wipe(self) -> None:
        at = 0
        while at < self.slots:
            self.states[at] = _EMPTY
            at += 1

    def _probes(self, code: Squares) -> Iterator[int]:
        mask = self.slots - 1
        start = int(code & mask) if self.is_hashed else 0
        at = start
        while True:
            yield at
            at += 1
            if self.is_hashed and (at > start + _NEIGHBOURS or start + _NEIGHBOURS > mask):
                code >>= 5
                at = start = int((code + 5 * start + 1) & mask)

    def _find(self, key: Any, code: Squares) -> int:
        """The key's slot or else, as ~slot, the one to put it in."""
        deleted = -1
        for at in self._probes(code):
            if self.states[at] == _EMPTY:
                break
            if self.states[at] == _DELETED:
                deleted = at
            elif self.hashes[at] == code and self.keys[at] == key:
                return at
        return ~(at if deleted < 0 else deleted)

    def _put(self, at: int, key: Any, code: Squares) -> None:
        self.filled += self.states[at] == _EMPTY
        self.size += 1
        self.keys[at] = key
        self.hashes[at] = code
        self.states[at] = _USED

    def _resize(self, more_than: int) -> None:
        keys, hashes, states, slots = self.keys, self.hashes, self.states, self.slots
        self.slots = max(1 << more_than.bit_length(), _LEAST_SLOTS)
        self.keys = Buffer(self.slots, keys)
        self.hashes = Buffer(self.slots, hashes)
        self.states = Buffer(self.slots, states)
        self.size = self.filled = 0
        self._wipe()
        for old in range(slots):
            if states[old] == _USED:
                for at in self._probes(hashes[old]):
                    if self.states[at] == _EMPTY:
                        self._put(at, keys[old], hashes[old])
                        break

    def _require_changeable(self) -> None:
        if self.is_constant:
            raise TypeError(CHANGES_A_CONSTANT)

    def __len__(self) -> int:
        return self.size

    def __contains__(self, key: Any) -> bool:
        return self._find(key, hash_of(key)) >= 0

    def __iter__(self) -> Iterator[Any]:
        size, at = self.size, 0
        while at < self.slots:
            if self.states[at] == _USED:
                yield self.keys[at]
                if self.size != size:
                    raise RuntimeError("the set changed size during a loop over it")
            at += 1

    def add(self, key: Any) -> None:
        self._require_changeable()
        code = hash_of(key)
        at = self._find(key, code)
        if at < 0:
            filled = self.filled
            self._put(~at, key, code)
            if self.filled > filled and 5 * self.filled >= 3 * (self.slots - 1):
                self._resize(self.size * (2 if self.size > 50_000 else 4))

    def discard(self, key: Any) -> None:
        self._require_changeable()
        at = self._find(key, hash_of(key))
        if at >= 0:
            self.states[at] = _DELETED
            self.size -= 1

    def remove(self, key: Any) -> None:
        size = self.size
        self.discard(key)
        if self.size == size:
            raise KeyError(f"{key} is not in the set")

    def pop(self) -> Any:
        self._require_changeable()
        if self.size == 0:
            raise KeyError("pop from an empty set")
        at = self.finger & self.slots - 1
        while self.states[at] != _USED:
            at = at + 1 & self.slots - 1
        self.states[at] = _DELETED
        self.size -= 1
        self.finger = at + 1
        return self.keys[at]

    def clear(self) -> None:
        self._require_changeable()
        self.slots = _LEAST_SLOTS
        self.size = self.filled = 0
        self._wipe()

    def copy(self) -> "Set":
        return Set(self)

    def update(self, *others: Any) -> None:
        for items in others:
            if isinstance(items, (set, frozenset, dict)) and 5 * (self.filled + len(items)) >= 3 * (self.slots - 1):
                self._require_changeable()
                self._resize(2 * (self.size + len(items)))
            if isinstance(items, set) and self._can_copy_slots(items):
                for at in range(self.slots):
                    if items.states[at] == _USED:  # type: ignore[attr-defined]
                        self._put(at, items.keys[at], items.hashes[at])  # type: ignore[attr-defined]
            else:
                for key in items:
                    self.add(key)

    def _can_copy_slots(self, other: Any) -> bool:
        is_alike = self.slots == other.slots and other.filled == other.size and other.is_hashed
        return self.filled == 0 and not self.is_constant and bool(is_alike)

    def union(self, *others: Any) -> "Set":
        result = self.copy()
        result.update(*others)
        return result

    def intersection(self, other: Any) -> "Set":
        if isinstance(other, set) and len(other) > self.size:
            return Set(key for key in self if key in other)
        return Set(key for key in other if key in self)

    def difference(self, other: Any) -> "Set":
        if isinstance(other, (set, dict)) and self.size >> 2 <= len(other):
            return Set(key for key in self if key not in other)
        result = self.copy()
        result.difference_update(other)
        return result

    def difference_update(self, other: Any) -> None:
        for key in list(other):
            self.discard(key)
        if self.filled - self.size > (self.slots - 1) // 4:
            self._resize(self.size * 4)

    def intersection_update(self, other: Any) -> None:
        self._require_changeable()
        kept = self.intersection(other)
        self.keys, self.hashes, self.states, self.slots = kept.keys, kept.hashes, kept.states, kept.slots
        self.size = self.filled = kept.size

    def symmetric_difference(self, other: Any) -> "Set":
        result = Set(other)
        result ^= self
        return result

    def isdisjoint(self, other: Any) -> bool:
        return not any(key in self for key in other)

    def issuperset(self, other: Any) -> bool:
        return all(key in self for key in other)

    def issubset(self, other: Any) -> bool:
        return Set(other).issuperset(self)

    def __le__(self, other: Any) -> bool:
        return all(key in other for key in self)

    def __lt__(self, other: Any) -> bool:
        return self.size < len(other) and self <= other

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, set) and self.size == len(other) and self <= other

    def __ior__(self, other: Any) -> "Set":  # type: ignore[misc]
        self.update(other)
        return self

    def __iand__(self, other: Any) -> "Set":  # type: ignore[misc]
        self.intersection_update(other)
        return self

    def __isub__(self, other: Any) -> "Set":  # type: ignore[misc]
        self.difference_update(other)
        return self

    def __ixor__(self, other: Any) -> "Set":  # type: ignore[misc]
        for key in list(other):
            self.discard(key) if key in self else self.add(key)
        return self

    __or__ = union
    __and__ = intersection
    __sub__ = difference
    __xor__ = symmetric_difference


def constant_set(items: Any) -> Set:
    """For Python only."""
    result = Set(list(items))
    if list(result) != list(items):
        result.is_hashed = False
        result.slots = len(items) + 1
        result.keys, result.hashes, result.states = (Buffer(result.slots) for _ in range(3))
        result.size = result.filled = 0
        result._wipe()
        for at, key in enumerate(items):
            result._put(at, key, hash_of(key))
    result.is_constant = True
    return result
