"""Each construct that the package's own compiled code uses, against the same function run as plain Python."""

import functools
import math
from collections.abc import Callable

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from selfplay.native.build import build
from selfplay.native.primitives import flip, highest, inline, local, lowest
from selfplay.native.random import mix
from selfplay.native.squares import Squares, only, several
from selfplay.native.structs import Block, Byte, Float32, Int8, Int16, Span, Struct, Table, array, bytes_of

CASES = []
PRIMES = Table(Int16, [2, 3, 5, 7, 11, 13, 17, 19])
STEPS = ((1, 0), (0, 1), (-1, -1))


def packaged(function):
    """Only the package's own annotations are binding."""
    function.__module__ = "selfplay.example"
    return function


def case(function):
    CASES.append(packaged(function))
    return function


class Record(Struct):
    flag: bool
    small: Int8
    unsigned: Byte
    single: Float32
    squares: Squares
    row: Span[int] = array(4)

    def total(self, scale=2):
        return scale * self.small + self.row[3]


class Longer(Record):
    extra: int


class Holder(Struct):
    record: Record
    records: Span[Record]
    function: Callable[[int, int], int]


@case
def arithmetic(a: int, b: int) -> int:
    return a * b - a // (b or 1) + a % (b or 3) + abs(-a) + min(a, b) + max(a, b, 0) + sum_of(divmod(a, 7)) + b**2


def sum_of(pair):
    first, second = pair
    return first + second


@case
def bits(a: int, b: int) -> int:
    return (a & b | ~a ^ 5) + (a << (b & 15)) + (a >> (b & 63))


@case
def comparisons(a: int, b: int) -> int:
    return (a < b) + 2 * (0 <= a < b <= 99) + 4 * (not a) + 8 * (a != b and b > 0) + (a and b) + (a if a > b else -b)


@case
def floats(x: float, a: int) -> float:
    return x * a + a / 4 + math.sqrt(abs(x)) + math.floor(x) + int(x) + round(x) + x // 2 + x % 3 + min(x, a)


@case
def loops(a: int, b: int) -> int:
    total = 0
    for at in range(a % 9, b % 9 - 5, -2):
        if at == 3:
            continue
        total += at
    for across, up in STEPS:
        if across == a:
            break
        total += across * 3 + up
    else:
        total += 100
    while b > 0:
        b >>= 2
        total += 1
    return total


@inline
def scaled(value, factor=3, offset=0):
    return value * factor + offset


@case
def calls(a: int, x: float) -> float:
    return scaled(a) + scaled(x, offset=a) + scaled(factor=a, value=2)


@case
def recursion(a: int) -> int:
    return 0 if a <= 0 else a % 2 + recursion(a // 2)


@case
def square_sets(first: Squares, second: Squares, a: int) -> Squares:
    square = a & 63
    total = len(first) + lowest(first) + highest(second) + (square in second) + several(first) + (first == second)
    for each in first:
        total += each
    return (~first >> square ^ flip(second) << square | first & 255 | only(square)) * second - Squares(mix(total))


@case
def spans(numbers: Span[int], a: int) -> int:
    total = len(numbers[a % 3 : 5]) + PRIMES[a % 8]
    for at, number in enumerate(numbers[1:]):
        total += at * number
    numbers[a % 6] += total
    return total


@case
def fields(record: Record, a: int, x: float) -> int:
    record.flag = a > 0
    record.small = a % 256 - 128
    record.unsigned = a % 256
    record.single = x
    record.squares = ~only(a % 64)
    record.row[3] = a
    other = local(Longer)
    other.small = record.small
    return record.total() + other.total(scale=5) + record.unsigned + record.flag + len(record.squares)


@case
def references(holder: Holder, a: int) -> int:
    holder.records[1].row[2] = holder.function(a, 3)
    holder.record.small += 1
    return holder.records[1].row[2] + len(holder.records)


@packaged
def element(numbers: Span[int], index: int) -> int:
    return numbers[index]


@functools.cache
def compiled():
    return build("the tests of constructs", *CASES)


STRATEGIES = {
    int: st.integers(-(2**30), 2**30) | st.integers(-9, 9),
    float: st.floats(-1e6, 1e6),
    Squares: st.integers(0, 2**64 - 1).map(Squares),
    Span[int]: st.lists(st.integers(-99, 99), min_size=6, max_size=9),
    Record: st.none(),
    Holder: st.none(),
}


def fresh(kind, value):
    if kind is Holder:
        return Holder(record=Record(), records=Block(Record, 2), function=compiled()["bits"])
    return Record() if kind is Record else np.array(value) if kind == Span[int] else value


def contents(value):
    if isinstance(value, Holder):
        return contents(value.record), value.records.memory.tolist()
    return bytes_of(value).tolist() if isinstance(value, Struct) else np.asarray(value).tolist()


@pytest.mark.parametrize("function", CASES, ids=lambda function: function.__name__)
@given(data=st.data())
def test_compiled_code_gives_and_changes_what_python_does(function, data):
    kinds = [kind for name, kind in function.__annotations__.items() if name != "return"]
    values = [data.draw(STRATEGIES[kind]) for kind in kinds]
    ours, pythons = (list(map(fresh, kinds, values)) for _ in range(2))
    assert compiled()[function.__name__](*ours) == function(*pythons)
    assert list(map(contents, ours)) == list(map(contents, pythons))


@pytest.mark.parametrize("index", [-4, 3])
def test_checked_code_raises_on_a_bad_index(index):
    checked = build("a test", element, checked=True)["element"]
    assert checked(np.arange(3), 2) == 2
    with pytest.raises(IndexError):
        checked(np.arange(3), index)


@pytest.mark.parametrize(
    "misuse",
    [
        lambda: compiled()["spans"](np.arange(9, dtype=np.int8), 0),
        lambda: compiled()["spans"](np.arange(18)[::2], 0),
        lambda: compiled()["spans"](Block(Record, 9), 0),
        lambda: compiled()["fields"](Holder(), 0, 0.0),
        lambda: Holder(record=Holder()),
        lambda: Holder(record=np.zeros(9)),
        lambda: Holder(records=Block(Longer, 2)),
        lambda: Holder(records=Record()),
        lambda: Holder(function=compiled()["floats"]),
        lambda: Block(Record, 1).__setitem__(0, Holder()),
    ],
)
def test_an_address_of_the_wrong_type_never_reaches_compiled_code(misuse):
    with pytest.raises(TypeError, match="is needed"):
        misuse()
