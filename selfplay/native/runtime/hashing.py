"""Hashes of keys. Those of numbers and tuples equal CPython's, so that a set has the order that it has there."""

import dataclasses
from typing import Any

from selfplay.native.runtime.hooks import constant_hash, is_dataclass, present
from selfplay.native.squares import Squares

_MODULUS = 2**61 - 1
_NONE = Squares(0xFCA86420)
# The primes of xxHash, which CPython uses for tuples.
_PRIME_1 = Squares(11400714785074694791)
_PRIME_2 = Squares(14029467366897019727)
_PRIME_5 = Squares(2870177450012600261)


def hash_of(key: Any) -> Squares:
    if key is None:
        return _NONE
    key = present(key)
    if isinstance(key, float):
        return _of_integer(int(key))
    if isinstance(key, int):
        return _of_integer(key)
    if isinstance(key, tuple):
        total = _PRIME_5
        for item in key:
            total += hash_of(item) * _PRIME_2
            total = (total << 31 | total >> 33) * _PRIME_1
        return total + (_PRIME_5 ^ 3527539 ^ len(key))
    if isinstance(key, (set, frozenset)):
        total = Squares(len(key))
        for item in key:
            total += hash_of(item) * _PRIME_1
        return total
    return hash_of(dataclasses.astuple(key)) if is_dataclass(key) else constant_hash(key)


def _of_integer(number: int) -> Squares:
    rest = abs(number)
    if 0 <= number < _MODULUS:
        return Squares(rest)
    while rest >= _MODULUS:
        rest = (rest >> 61) + (rest & _MODULUS) if rest > _MODULUS else 0
    return Squares(rest if number > 0 else -2 if rest == 1 else -rest)
