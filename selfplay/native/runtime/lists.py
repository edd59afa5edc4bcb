"""Lists and deques, and the methods of tuples, constant lists and arrays."""

import operator
from collections.abc import Iterator
from typing import Any

from selfplay.native.runtime.hooks import checked_index, fixed_tuple, refuse
from selfplay.native.runtime.ranges import Slice, indices

_FIRST_ROOM = 8


class Buffer(list[Any]):
    """Memory for items of one type, that of `like` if it is given. No index is checked, and it starts unset."""

    def __init__(self, size: int, like: "Buffer | None" = None) -> None:
        super().__init__([...] * size)


class Sequence:
    """What all sequences have. Where a subclass has no `len`, index or iteration, the compiler supplies them."""

    def count(self: Any, wanted: Any) -> int:
        return sum(item == wanted for item in self)

    def index(self: Any, wanted: Any, start: int = 0, stop: Any = None) -> int:
        for at in indices(Slice(start, stop, None), len(self)):
            if self[at] == wanted:
                return at
        raise ValueError(f"{wanted} is not in the list")

    def copy(self: Any) -> Any:
        return list(self)

    def __eq__(self: Any, other: Any) -> Any:
        if not _is_sequence(other):
            return False
        return len(self) == len(other) and all(self[at] == other[at] for at in range(len(self)))

    def __lt__(self: Any, other: Any) -> Any:
        for at in range(min(len(self), len(other))):
            if self[at] != other[at]:
                return self[at] < other[at]
        return len(self) < len(other)

    def __le__(self: Any, other: Any) -> Any:
        return not other < self


def _is_sequence(value: Any) -> bool:
    return isinstance(value, (list, tuple, Array))


class Frozen(Sequence):
    """A constant list, or a tuple of any length. Its operators make a new sequence of the same sort."""

    def sliced(self: Any, cut: Any) -> Any:
        return _like(self, [self[at] for at in indices(cut, len(self))])

    def __add__(self: Any, other: Any) -> Any:
        if not isinstance(other, (list, tuple)):
            refuse("{} cannot be added to {}; list() makes a list of an array, and append() adds one item", other, self)
        return _like(self, [*self, *other])

    def __mul__(self: Any, times: int) -> Any:
        return _like(self, [item for _ in range(times) for item in self])

    __rmul__ = __mul__


def _like(model: Any, items: list[Any]) -> Any:
    return tuple(items) if isinstance(model, tuple) else items


class FixedTuple(Frozen):
    """A tuple whose length is known while compiling, and whose items may differ in type."""

    def __eq__(self: Any, other: Any) -> Any:
        if not fixed_tuple(other):
            return Sequence.__eq__(self, other) if _is_sequence(other) else False
        return len(self) == len(other) and (len(self) == 0 or (self[0] == other[0] and self[1:] == other[1:]))

    def __lt__(self: Any, other: Any) -> Any:
        if not fixed_tuple(other):
            return Sequence.__lt__(self, other)
        if len(self) == 0 or len(other) == 0:
            return len(self) < len(other)
        return self[0] < other[0] if self[0] != other[0] else self[1:] < other[1:]

    def __add__(self: Any, other: Any) -> Any:
        if fixed_tuple(other) and len(self) == 0 and len(other) == 1:  # It is likely to go on growing.
            return tuple([other[0]])  # noqa: C409
        return (*self, *other) if fixed_tuple(other) else Frozen.__add__(self, other)


class _Totals:
    """NumPy's methods, for an array or a copy of one."""

    def tolist(self: Any) -> Any:
        return list(self)

    def sum(self: Any) -> Any:
        return sum(self)

    def any(self: Any) -> Any:
        return any(self)

    def all(self: Any) -> Any:
        return all(self)

    def max(self: Any) -> Any:
        return max(self)

    def min(self: Any) -> Any:
        return min(self)


class Array(Sequence, _Totals):
    """A Span. As in NumPy, a comparison gives a result for each element."""

    def assign(self: Any, cut: Any, source: Any) -> None:
        places = indices(cut, len(self))
        if isinstance(source, (int, float)):
            for at in places:
                self[at] = source
            return
        items = list(source)  # It may overlap the target.
        if len(items) != len(places):
            raise ValueError(f"{len(items)} numbers cannot be put in {len(places)} places of an array")
        for at, item in zip(places, items):
            self[at] = item

    def fill(self: Any, value: Any) -> None:
        self[:] = value

    def _compared(self: Any, test: Any, other: Any, needs_all: bool = True) -> Any:
        if isinstance(other, (int, float)):
            return Mask((test(item, other) for item in self), needs_all)
        if len(self) != len(other):
            return Mask((not needs_all,), needs_all)
        return Mask(map(test, self, other), needs_all)

    def __eq__(self, other: Any) -> Any:
        return self._compared(operator.eq, other)

    def __ne__(self, other: Any) -> Any:
        return self._compared(operator.ne, other, needs_all=False)

    def __lt__(self, other: Any) -> Any:
        return self._compared(operator.lt, other)

    def __le__(self, other: Any) -> Any:
        return self._compared(operator.le, other)

    def __gt__(self, other: Any) -> Any:
        return self._compared(operator.gt, other)

    def __ge__(self, other: Any) -> Any:
        return self._compared(operator.ge, other)


class List(Frozen, _Totals):
    """It is a deque too: taking the first item only moves the start."""

    def __init__(self, items: Any = ()) -> None:
        self.items: Any = Buffer(_FIRST_ROOM)
        self.size = 0
        self.room = _FIRST_ROOM
        for item in items:
            self.append(item)

    def __len__(self) -> int:
        return self.size

    def __iter__(self) -> Iterator[Any]:
        at = 0
        while at < self.size:
            yield self.items[at]
            at += 1

    def __getitem__(self, index: Any) -> Any:
        return self.sliced(index) if isinstance(index, Slice) else self.items[checked_index(index, self.size)]

    def __setitem__(self, index: Any, value: Any) -> None:
        if not isinstance(index, Slice):
            self.items[checked_index(index, self.size)] = value
        elif index.step is None:
            places = indices(index, self.size)
            rest = [*value, *self[max(places.start, places.stop) :]]
            self.size = places.start
            self.extend(rest)
        else:
            Array.assign(self, index, value)

    def __delitem__(self, index: Any) -> None:
        if isinstance(index, Slice):
            places = indices(index, self.size)
            self[:] = [item for at, item in enumerate(self) if at not in places]
        else:
            self.pop(index)

    def __iadd__(self, items: Any) -> "List":
        self.extend(items)
        return self

    def __imul__(self, times: int) -> "List":
        self[:] = self * times
        return self

    def append(self, item: Any) -> None:
        if self.size == self.room:
            self.room = 2 * self.size + _FIRST_ROOM
            self.items = grown(self.items, self.size, self.room)
        self.items[self.size] = item
        self.size += 1

    def extend(self, items: Any) -> None:
        if isinstance(items, list):  # It may be this list.
            for at in range(len(items)):
                self.append(items[at])
        else:
            for item in items:
                self.append(item)

    def insert(self, index: int, item: Any) -> None:
        place = indices(Slice(index, None, None), self.size).start
        self.append(item)
        for at in range(self.size - 1, place, -1):
            self.items[at] = self.items[at - 1]
        self.items[place] = item

    def pop(self, index: int = -1) -> Any:
        if self.size == 0:
            raise IndexError("pop from an empty list")
        place = checked_index(index, self.size)
        item = self.items[place]
        self.size -= 1
        if place == 0 and self.size > 0:
            self.items = self.items[1:]
            self.room -= 1
        else:
            for at in range(place, self.size):
                self.items[at] = self.items[at + 1]
        return item

    def popleft(self) -> Any:
        return self.pop(0)

    def appendleft(self, item: Any) -> None:
        self.insert(0, item)

    def remove(self, item: Any) -> None:
        self.pop(self.index(item))

    def clear(self) -> None:
        self.size = 0

    def reverse(self) -> None:
        for at in range(self.size // 2):
            other = self.size - 1 - at
            self.items[at], self.items[other] = self.items[other], self.items[at]

    def sort(self, *, key: Any = None, reverse: bool = False) -> None:
        items = self.copy()
        keys = items if key is None else [key(item) for item in items]
        order = _sorted_order(keys.items, self.size, reverse)  # type: ignore[union-attr]
        for at in range(self.size):
            self.items[at] = items.items[order[at]]


class Mask(List):
    """An array's comparison. Its truth is that of the same comparison of lists."""

    def __init__(self, items: Any, needs_all: bool) -> None:
        List.__init__(self, items)
        self.needs_all = needs_all

    def __bool__(self) -> bool:
        return all(self) if self.needs_all else any(self)

    def __and__(self, other: Any) -> "Mask":
        return Mask(map(operator.and_, self, other), True)

    def __or__(self, other: Any) -> "Mask":
        return Mask(map(operator.or_, self, other), True)


def grown(old: Buffer, used: int, size: int) -> Buffer:
    new = Buffer(size, old)
    at = 0
    while at < used:
        new[at] = old[at]
        at += 1
    return new


def refill(target: List, items: Any) -> None:
    """Sets up a List whose type is known already."""
    target.items = Buffer(_FIRST_ROOM, target.items)
    target.size = 0
    target.room = _FIRST_ROOM
    for item in items:
        target.append(item)


def _sorted_order(keys: Buffer, size: int, reverse: bool) -> Buffer:
    """A stable merge sort of the indices."""
    order = Buffer(size)
    merged = Buffer(size, order)
    for at in range(size):
        order[at] = at
    width = 1
    while width < size:
        for start in range(0, size, 2 * width):
            left = start
            right = middle = min(start + width, size)
            end = min(middle + width, size)
            for at in range(start, end):
                takes_right = left == middle
                if right < end and not takes_right:
                    low, high = (left, right) if reverse else (right, left)
                    takes_right = keys[order[low]] < keys[order[high]]
                merged[at] = order[right if takes_right else left]
                right += takes_right
                left += not takes_right
        order, merged = merged, order
        width *= 2
    return order
