"""Built-in functions, and those of `functools`, `heapq` and `copy`."""

import copy
from typing import Any

from selfplay.native.runtime.hashing import hash_of
from selfplay.native.runtime.hooks import fixed_tuple, is_given, map_tuple, narrowed
from selfplay.native.runtime.lists import Array


def contains(items: Any, wanted: Any) -> bool:
    for item in items:
        if item == wanted:
            return True
    return False


def any_(items: Any) -> bool:
    for item in items:
        if item:
            return True
    return False


def all_(items: Any) -> bool:
    for item in items:
        if not item:
            return False
    return True


def sum_(items: Any, start: Any = 0) -> Any:
    for item in items:
        start = start + item
    return start


def prod(items: Any, *, start: Any = 1) -> Any:
    for item in items:
        start = start * item
    return start


def count_items(items: Any) -> int:
    return sum(1 for _ in items)


def count_nonzero(items: Any) -> int:
    return sum(1 for item in items if item)


def array_equal(first: Any, second: Any) -> bool:
    return list(first) == list(second)


def extreme(is_max: bool, items: Any, *, key: Any = None, default: Any = ...) -> Any:
    """`min` or `max`."""
    is_first = True
    for item in items:
        rank = item if key is None else key(item)
        if is_first or (best_rank < rank if is_max else rank < best_rank):  # type: ignore[has-type]  # noqa: F821
            best = item
            best_rank = rank  # noqa: F841
            is_first = False
    if not is_first:
        return best
    if is_given(default):
        return default
    raise ValueError("min() or max() is given no items; give it a default")


def next_(items: Any, default: Any = ...) -> Any:
    for item in items:
        return item
    if is_given(default):
        return default
    raise RuntimeError("next() found no item; give it a default")


def reduce(function: Any, items: Any, initial: Any = ...) -> Any:
    if not is_given(initial):
        listed = list(items)
        return reduce(function, listed[1:], listed[0])
    for item in items:
        initial = function(initial, item)
    return initial


def sorted_(items: Any, *, key: Any = None, reverse: bool = False) -> list[Any]:
    result = list(items)
    result.sort(key=key, reverse=reverse)
    return result


def divmod_(number: Any, divisor: Any) -> tuple[Any, Any]:
    return number // divisor, number % divisor


def wide_divmod(number: int, divisor: int) -> tuple[int, int]:
    """Long division of 128-bit numbers, for which LLVM would call a library that we do not have."""
    if narrowed(number) == number and narrowed(divisor) == divisor:
        return divmod(narrowed(number), narrowed(divisor))
    if divisor == 0:
        raise ZeroDivisionError("division by zero")
    rest, size = abs(number), abs(divisor)
    quotient = rest - rest
    for place in range(rest.bit_length() - size.bit_length(), -1, -1):
        quotient += quotient
        if rest >= size << place:
            rest -= size << place
            quotient += 1
    if (number < 0) != (divisor < 0):
        quotient = -quotient - (rest != 0)
    return quotient, number - quotient * divisor


def pow_(base: Any, exponent: Any) -> Any:
    return base**exponent


def integer_power(base: int, exponent: int) -> int:
    if exponent < 0 and abs(base) != 1:
        raise ValueError("a whole number to a negative power is a float; write float(base) ** exponent")
    result, exponent = 1, abs(exponent)
    while exponent:
        result *= base if exponent & 1 else 1
        base *= base
        exponent >>= 1
    return result


def hash_(value: Any) -> int:
    return int(hash_of(value))


def itemgetter(index: Any) -> Any:
    return lambda items: items[index]


def enum_member(members: Any, value: Any) -> Any:
    for member in members:
        if member.value == value or member is value:
            return member
    raise ValueError(f"{value} is not the value of a member of the enum")


def shallow_copy(value: Any) -> Any:
    return value.copy() if isinstance(value, (list, set, dict, Array)) else value


def deep_copy(value: Any) -> Any:
    if fixed_tuple(value) and not isinstance(value, list):
        return map_tuple(copy.deepcopy, value)
    if isinstance(value, list):
        return [copy.deepcopy(item) for item in value]
    if isinstance(value, dict):
        return {key: copy.deepcopy(item) for key, item in value.items()}
    return shallow_copy(value)


def heappush(heap: Any, item: Any) -> None:
    at = len(heap)
    heap.append(item)
    while at > 0 and item < heap[at - 1 >> 1]:
        heap[at] = heap[at - 1 >> 1]
        at = at - 1 >> 1
    heap[at] = item


def heappop(heap: Any) -> Any:
    least = heap[0]
    heap[0] = heap[-1]
    heap.pop()
    _sift_down(heap, 0)
    return least


def heapify(heap: Any) -> None:
    for at in range(len(heap) // 2 - 1, -1, -1):
        _sift_down(heap, at)


def _sift_down(heap: Any, at: int) -> None:
    while (child := 2 * at + 1) < len(heap):
        child += child + 1 < len(heap) and not heap[child] < heap[child + 1]
        if heap[at] < heap[child]:
            break
        heap[at], heap[child] = heap[child], heap[at]
        at = child
