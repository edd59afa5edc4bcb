"""The built-in iterators, and those of `itertools`."""

import operator
from collections.abc import Iterator
from typing import Any

from selfplay.native.runtime.hooks import map_tuple
from selfplay.native.runtime.lists import Array
from selfplay.native.runtime.ranges import Range

FROM_ITERTOOLS = ["accumulate", "combinations", "count", "dropwhile", "groupby", "islice", "pairwise", "permutations"]
FROM_ITERTOOLS += ["product", "takewhile"]
_ENDLESS = 2**62  # The guard of a range's loop ends it long before.


def indexable(items: Any) -> Any:
    return items if isinstance(items, (list, tuple, Array, Range)) else list(items)


def unpackable(items: Any, names: int, has_star: bool) -> Any:
    listed = indexable(items)
    if len(listed) < names - 1 if has_star else len(listed) != names:
        raise ValueError(f"{len(listed)} values cannot be unpacked into {names} names")
    return listed


def iter_(items: Any) -> Iterator[Any]:
    yield from items


def enumerate_(items: Any, start: int = 0) -> Iterator[Any]:
    for item in items:
        yield start, item
        start += 1


def reversed_(items: Any) -> Iterator[Any]:
    listed = indexable(items)
    for at in range(len(listed) - 1, -1, -1):
        yield listed[at]


def zip_(first: Any, *others: Any, strict: bool = False) -> Iterator[Any]:
    columns = map_tuple(indexable, others)
    at = 0
    for item in first:
        if at >= min(_ENDLESS, _ENDLESS, *map_tuple(len, columns)):
            at = -1
            break
        yield item, *map_tuple(operator.getitem, columns, at)
        at += 1
    if strict and any(length != at for length in map_tuple(len, columns)):
        raise ValueError("the arguments of zip() differ in length")


def transposed(rows: Any) -> Iterator[Any]:
    """`zip(*rows)`."""
    listed = [indexable(row) for row in rows]
    for at in range(min((len(row) for row in listed), default=0)):
        yield tuple(row[at] for row in listed)


def map_(function: Any, *columns: Any) -> Iterator[Any]:
    for arguments in zip(*columns):
        yield function(*arguments)


def filter_(test: Any, items: Any) -> Iterator[Any]:
    for item in items:
        if item if test is None else test(item):
            yield item


def concatenated(*parts: Any) -> Iterator[Any]:
    if len(parts) > 0:
        yield from parts[0]
        yield from concatenated(*parts[1:])


def flattened(parts: Any) -> Iterator[Any]:
    for part in parts:
        yield from part


def count(start: int = 0, step: int = 1) -> Iterator[int]:
    for at in range(_ENDLESS):
        yield start + at * step


def islice(items: Any, *bounds: Any) -> Iterator[Any]:
    places = range(*bounds) if bounds[min(len(bounds) - 1, 1)] is not None else range(bounds[0], _ENDLESS)
    if places.stop > 0:
        for at, item in enumerate(items):
            if at in places:
                yield item
            if at + 1 >= places.stop:
                break


def takewhile(test: Any, items: Any) -> Iterator[Any]:
    for item in items:
        if not test(item):
            break
        yield item


def dropwhile(test: Any, items: Any) -> Iterator[Any]:
    is_dropping = True
    for item in items:
        is_dropping = is_dropping and bool(test(item))
        if not is_dropping:
            yield item


def pairwise(items: Any) -> Iterator[Any]:
    listed = indexable(items)
    for at in range(1, len(listed)):
        yield listed[at - 1], listed[at]


def accumulate(items: Any, function: Any = operator.add) -> Iterator[Any]:
    listed = indexable(items)
    for at in range(len(listed)):
        total: Any = function(total, listed[at]) if at else listed[0]  # noqa: F821
        yield total


def groupby(items: Any, key: Any = None) -> Iterator[Any]:
    listed = list(items)
    keys = listed if key is None else [key(item) for item in listed]
    start = 0
    for at in range(1, len(listed) + 1):
        if at == len(listed) or keys[at] != keys[start]:
            yield keys[start], listed[start:at]
            start = at


def product(*pools: Any, repeat: int = 1) -> Any:
    return _product(_repeated(map_tuple(indexable, pools), repeat))


def _repeated(pools: Any, times: int) -> Any:
    return () if times == 0 else (*pools, *_repeated(pools, times - 1))


def _product(pools: Any) -> Iterator[Any]:
    if len(pools) == 0:
        yield ()
    else:
        for head in _product(pools[:-1]):
            for item in pools[-1]:
                yield *head, item


def combinations(items: Any, r: int) -> Iterator[Any]:
    yield from _selections(indexable(items), r, True)


def permutations(items: Any, r: Any = None) -> Iterator[Any]:
    pool = indexable(items)
    yield from _selections(pool, len(pool) if r is None else r, False)


def _selections(pool: Any, size: int, rising: bool) -> Iterator[Any]:
    """Tuples of different items, by backtracking over their indices."""
    chosen: list[int] = []
    candidate = 0
    while True:
        if len(chosen) == size:
            yield tuple(pool[at] for at in chosen)
            candidate = len(pool)
        if candidate >= len(pool):
            if not chosen:
                return
            candidate = chosen.pop() + 1
        elif candidate in chosen:
            candidate += 1
        else:
            chosen.append(candidate)
            candidate = candidate + 1 if rising else 0
