"""Weights by name."""

import logging
import sys
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from selfplay.evaluation.layout import Layout
from selfplay.storage.errors import SelfplayError, quoted
from selfplay.storage.limits import MAX_WEIGHT_SIZE, real_number

Vector = NDArray[np.float64]

_log = logging.getLogger("selfplay")
_ADVICE = "a model never changes, so make a new one with model.with_weights({name: value})"
# The caller's expression, `self` and getrefcount's argument. From Python 3.14 a variable may have no more.
_REFERENCES_TO_A_TEMPORARY = 3 if sys.version_info < (3, 14) else 0


class Weights(dict[str, float]):
    """A copy of a model's weights, which also knows a weight by its other names.

    A program may keep one and edit it, with a warning. Assigning to one that is not kept can only be a mistake.
    """

    def __init__(self, layout: Layout, vector: Vector) -> None:
        self._layout = layout
        self._names = layout.column_names()
        self._has_warned = False
        super().__init__(zip(self._names, vector.tolist()))

    def __reduce__(self) -> tuple[Any, ...]:
        return dict, (dict(self),)

    def __missing__(self, name: str) -> float:
        try:
            (column,) = self._layout.columns_of(str(name))
        except ValueError:
            raise KeyError(name) from None
        if self._names[column] not in self:
            raise KeyError(name)
        return self[self._names[column]]

    def __setitem__(self, name: str, value: float) -> None:
        if sys.getrefcount(self) <= _REFERENCES_TO_A_TEMPORARY:
            raise SelfplayError(f"model.weights is a copy, and this change would be lost: {_ADVICE}")
        self._warn_of_edit()
        super().__setitem__(name, value)

    def __delitem__(self, name: str) -> None:
        self._warn_of_edit()
        super().__delitem__(name)

    def pop(self, *arguments: Any) -> Any:
        self._warn_of_edit()
        return super().pop(*arguments)

    def update(self, *arguments: Any, **named: float) -> None:
        self._warn_of_edit()
        super().update(*arguments, **named)

    def clear(self) -> None:
        self._warn_of_edit()
        super().clear()

    def _warn_of_edit(self) -> None:
        if not self._has_warned:
            self._has_warned = True
            _log.warning("only your copy of model.weights is changed: %s", _ADVICE)


class WeightSetter:
    """Sets the weights of a vector by name. Two names for one weight must not disagree."""

    def __init__(self, layout: Layout, vector: Vector) -> None:
        self._layout = layout
        self._vector = vector
        self._names: dict[int, str] = {}  # by which each column was set

    def knows(self, name: str) -> bool:
        try:
            return bool(self._layout.columns_of(name))
        except SelfplayError:
            return False

    def set(self, name: str, given: Any) -> None:
        """`given` is a number, or has one for each phase."""
        columns = self._layout.columns_of(name)
        values = list(given) if isinstance(given, Iterable) and not isinstance(given, str | Mapping) else [given]
        if len(values) not in (1, len(columns)):
            several = f", or one for each of {', '.join(map(str, self._layout.phases))}" * (len(columns) > 1)
            raise SelfplayError(f"{quoted(name)} takes one number{several}")
        for column, value in zip(columns, values * len(columns)):
            weight = real_number(f"the weight of {quoted(name)}", value, -MAX_WEIGHT_SIZE, MAX_WEIGHT_SIZE)
            if column in self._names and self._vector[column] != weight:
                earlier = quoted(self._names[column])
                raise SelfplayError(f"{quoted(name)} is given twice, and differently: {earlier} is the same weight")
            self._names[column] = name
            self._vector[column] = weight
