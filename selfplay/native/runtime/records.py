"""The methods of numbers, named tuples and dataclasses."""

import dataclasses
from typing import Any

from selfplay.native.runtime import hooks
from selfplay.native.runtime.lists import FixedTuple


class Box:
    """Holds a variable that an inner function assigns."""


class Number:
    bit_count = hooks.bit_count
    bit_length = hooks.bit_length

    @property
    def value(self) -> Any:
        """Of a member of an IntEnum."""
        return self

    def item(self) -> Any:
        """Of an element of an array."""
        return self


class NamedTuple(FixedTuple):
    _replace = hooks.replace


class Dataclass:
    def __eq__(self: Any, other: Any) -> bool:
        return hooks.is_dataclass(other) and dataclasses.astuple(self) == dataclasses.astuple(other)

    def __lt__(self: Any, other: Any) -> bool:
        return dataclasses.astuple(self) < dataclasses.astuple(other)

    def __le__(self: Any, other: Any) -> bool:
        return dataclasses.astuple(self) <= dataclasses.astuple(other)
