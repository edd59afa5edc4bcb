"""Sets of more than 64 squares, and Linked Structs, against the same functions run as plain Python."""

import random

import pytest

from selfplay.native import cache
from selfplay.native.build import build
from selfplay.native.primitives import highest, lowest
from selfplay.native.squares import Squares, squares_for
from selfplay.native.structs import Int8, Linked, Span, Struct, Table, array, number_from

Wide = squares_for(361)
CORNERS = Wide(1 | 1 << 360)
MASKS = Table(Wide, [Wide(-1), CORNERS])


class Sets(Struct):
    square: Int8
    first: Wide
    second: Wide
    results: Span[Wide] = array(3)


def mixed(sets: Sets) -> int:
    first, second, square = sets.first, sets.second, 3 * sets.square
    sets.results[0] = (first & ~second | CORNERS) << square ^ second >> square
    sets.results[1] = first - 1 ^ Wide(1) << square if first >> 64 << 64 else MASKS[1]
    sets.results[2] = Wide(Squares(first >> 100))
    total = len(first) + 7 * lowest(second) + 11 * highest(first) + (square in first) + 2 * (first == second)
    for member in first & second:
        total += 13 * member
    return total


def test_a_wide_set_works_as_in_python():
    mixed.__module__ = "selfplay.test"  # An entry point must be ours.
    compiled = build("a test", mixed, checked=True)["mixed"]
    chance = random.Random(1)
    for _ in range(200):
        first, second = (Wide(chance.getrandbits(384) >> chance.randrange(400)) for _ in range(2))
        sets = Sets(square=chance.randrange(128), first=first, second=second)
        plain = type("Plain", (), {"square": sets.square, "first": first, "second": second, "results": [0] * 3})
        assert compiled(sets) == mixed(plain)
        assert [number_from(Wide, each) for each in sets.results] == plain.results
    with pytest.raises(IndexError, match="0 to 383"):
        compiled(Sets(square=-1))


class Offset(Linked):
    amount: int


def adder(offset):
    def add(number: int) -> int:
        return number + offset.amount

    add.__module__ = "selfplay.test"
    return build("a test", add)["add"]


def test_programs_that_differ_in_a_linked_struct_share_a_build(monkeypatch):
    add_two = adder(Offset(amount=2))
    monkeypatch.setattr(cache, "store_code", lambda *_: pytest.fail("compiled again"))
    add_five = adder(Offset(amount=5))
    assert (add_two(1), add_five(1)) == (3, 6)
