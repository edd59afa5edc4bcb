"""Python's lists, sets, dicts and built-in functions, written in Python that compiles.

The compiler inlines a function from here wherever a user's code calls its namesake. `isinstance`, and the length of a
tuple, are known while compiling, so a function may have a branch for each type.
"""

import collections
import functools
import heapq
import itertools
import math
import operator
from typing import Any

import numpy as np

from selfplay.native.runtime import dicts, functions, iterators, lists, sets

STANDS_FOR: dict[type, type] = {
    lists.List: list,
    lists.Mask: list,
    sets.Set: set,
    dicts.Dict: dict,
    dicts.DefaultDict: collections.defaultdict,
    dicts.Counter: collections.Counter,
}
# Numba has these for NumPy's own arrays.
FOR_ARRAYS: dict[Any, Any] = {np.sum: sum, np.any: any, np.all: all, np.max: max, np.min: min, np.array: list}
FOR_ARRAYS |= {np.count_nonzero: functions.count_nonzero, np.array_equal: functions.array_equal}
REPLACEMENTS: dict[Any, Any] = {
    **{theirs: ours for ours, theirs in reversed(STANDS_FOR.items())},
    **FOR_ARRAYS,
    collections.deque: lists.List,
    frozenset: sets.Set,
    dict.fromkeys: dicts.from_keys,
    all: functions.all_,
    any: functions.any_,
    divmod: functions.divmod_,
    hash: functions.hash_,
    next: functions.next_,
    pow: functions.pow_,
    sorted: functions.sorted_,
    sum: functions.sum_,
    math.prod: functions.prod,
    functools.reduce: functions.reduce,
    operator.itemgetter: functions.itemgetter,
    heapq.heapify: functions.heapify,
    heapq.heappop: functions.heappop,
    heapq.heappush: functions.heappush,
    enumerate: iterators.enumerate_,
    filter: iterators.filter_,
    iter: iterators.iter_,
    map: iterators.map_,
    reversed: iterators.reversed_,
    zip: iterators.zip_,
    itertools.chain: iterators.concatenated,
    itertools.chain.from_iterable: iterators.flattened,
    **{getattr(itertools, name): getattr(iterators, name) for name in iterators.FROM_ITERTOOLS},
}
