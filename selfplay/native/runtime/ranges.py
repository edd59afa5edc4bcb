"""Ranges and slices."""

from typing import Any, NamedTuple

from selfplay.native.runtime.hooks import checked_index


class Slice(NamedTuple):
    start: Any
    stop: Any
    step: Any


class Range(NamedTuple):
    start: int
    stop: int
    step: int

    def __len__(self) -> int:
        return max(0, -((self.start - self.stop) // self.step))

    def __contains__(self, number: Any) -> bool:
        if number is None:
            return False
        is_inside = self.start <= number < self.stop if self.step > 0 else self.stop < number <= self.start
        return bool(is_inside and (number - self.start) % self.step == 0)

    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, Slice):
            return self.start + self.step * checked_index(index, len(self))
        part = indices(index, len(self))
        return range(self.start + self.step * part.start, self.start + self.step * part.stop, self.step * part.step)


def indices(cut: Any, length: int) -> range:
    """Those that a slice takes."""
    step = 1 if cut.step is None else cut.step
    first, last = (0, length) if step > 0 else (length - 1, -1)
    start = first if cut.start is None else _clamped(cut.start, length, step)
    stop = last if cut.stop is None else _clamped(cut.stop, length, step)
    return range(start, stop, step)


def _clamped(bound: int, length: int, step: int) -> int:
    lowest = 0 if step > 0 else -1
    return max(bound + length, lowest) if bound < 0 else min(bound, length + lowest)
