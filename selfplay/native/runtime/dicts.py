"""Dicts: entries in the order of their insertion, and a hash table of their numbers."""

from collections.abc import Iterator
from typing import Any

from selfplay.native.runtime.hashing import hash_of
from selfplay.native.runtime.hooks import is_given
from selfplay.native.runtime.lists import Buffer, grown
from selfplay.native.runtime.sets import CHANGES_A_CONSTANT
from selfplay.native.squares import Squares

_FIRST_ROOM = 8
_SPREAD = Squares(0x9E3779B97F4A7C15)


class Dict:
    def __init__(self, items: Any = ()) -> None:
        self.entry_keys = Buffer(_FIRST_ROOM)
        self.entry_values = Buffer(_FIRST_ROOM)
        self.hashes = Buffer(_FIRST_ROOM)
        self.is_live = Buffer(_FIRST_ROOM)
        self.table = Buffer(2 * _FIRST_ROOM)  # twice as long as there is room for entries
        self.room = _FIRST_ROOM
        self.entries = 0  # deleted ones too
        self.size = 0
        self.is_constant = False
        self._rebuild_table()
        self.update(items)

    def _probes(self, code: Squares) -> Iterator[int]:
        at = int(code * _SPREAD >> 32)
        while True:
            yield at & 2 * self.room - 1
            at += 1

    def _enter(self, entry: int) -> None:
        for at in self._probes(self.hashes[entry]):
            if self.table[at] < 0:
                self.table[at] = entry
                break

    def _rebuild_table(self) -> None:
        for at in range(2 * self.room):
            self.table[at] = -1
        for entry in range(self.entries):
            self._enter(entry)

    def _find(self, key: Any) -> int:
        """The number of the key's entry; -1 if it has none."""
        code = hash_of(key)
        for at in self._probes(code):
            entry: int = self.table[at]
            if entry < 0 or (self.hashes[entry] == code and self.is_live[entry] and self.entry_keys[entry] == key):
                break
        return entry

    def _require_changeable(self) -> None:
        if self.is_constant:
            raise TypeError(CHANGES_A_CONSTANT)

    def __len__(self) -> int:
        return self.size

    def __contains__(self, key: Any) -> bool:
        return self._find(key) >= 0

    def __getitem__(self, key: Any) -> Any:
        entry = self._find(key)
        return self._missing(key) if entry < 0 else self.entry_values[entry]

    def _missing(self, key: Any) -> Any:
        raise KeyError(f"{key} is not in the dict")

    def __setitem__(self, key: Any, value: Any) -> None:
        self._require_changeable()
        entry = self._find(key)
        if entry < 0:
            entry = self.entries
            if entry == self.room:
                self._grow()
            self.entry_keys[entry] = key
            self.hashes[entry] = hash_of(key)
            self.is_live[entry] = True
            self.entries += 1
            self.size += 1
            self._enter(entry)
        self.entry_values[entry] = value

    def _grow(self) -> None:
        self.room *= 4
        self.entry_keys = grown(self.entry_keys, self.entries, self.room)
        self.entry_values = grown(self.entry_values, self.entries, self.room)
        self.hashes = grown(self.hashes, self.entries, self.room)
        self.is_live = grown(self.is_live, self.entries, self.room)
        self.table = Buffer(2 * self.room, self.table)
        self._rebuild_table()

    def __delitem__(self, key: Any) -> None:
        self.pop(key)

    def __eq__(self, other: Any) -> bool:
        if not isinstance(other, dict):
            return False
        return self.size == len(other) and all(key in other and other[key] == value for key, value in self.items())

    def _live_entries(self) -> Iterator[int]:
        size, entry = self.size, 0
        while entry < self.entries:
            if self.is_live[entry]:
                yield entry
                if self.size != size:
                    raise RuntimeError("the dict changed size during a loop over it")
            entry += 1

    def __iter__(self) -> Iterator[Any]:
        for entry in self._live_entries():
            yield self.entry_keys[entry]

    def keys(self) -> "Dict":
        return self

    def values(self) -> Iterator[Any]:
        for entry in self._live_entries():
            yield self.entry_values[entry]

    def items(self) -> Iterator[Any]:
        for entry in self._live_entries():
            yield self.entry_keys[entry], self.entry_values[entry]

    def get(self, key: Any, default: Any = None) -> Any:
        entry = self._find(key)
        return default if entry < 0 else self.entry_values[entry]

    def setdefault(self, key: Any, default: Any = None) -> Any:
        if key not in self:
            self[key] = default
        return self[key]

    def pop(self, key: Any, default: Any = ...) -> Any:
        self._require_changeable()
        entry = self._find(key)
        if entry < 0:
            return default if is_given(default) else Dict._missing(self, key)
        self.is_live[entry] = False
        self.size -= 1
        return self.entry_values[entry]

    def update(self, items: Any) -> None:
        for key, value in items.items() if isinstance(items, dict) else items:
            self[key] = value

    def clear(self) -> None:
        self._require_changeable()
        self.entries = self.size = 0
        self._rebuild_table()

    def copy(self) -> "Dict":
        return Dict(self)


class DefaultDict(Dict):
    def __init__(self, factory: Any, items: Any = ()) -> None:
        Dict.__init__(self, items)
        self.factory = factory

    def _missing(self, key: Any) -> Any:
        value = self.factory()
        if not self.is_constant:
            self[key] = value
        return value

    def copy(self) -> "Dict":
        return DefaultDict(self.factory, self)


class Counter(Dict):
    def _missing(self, key: Any) -> int:
        return 0

    def update(self, items: Any) -> None:
        for key in items:
            self[key] += items[key] if isinstance(items, dict) else 1

    def copy(self) -> "Dict":
        return Counter(self)

    def total(self) -> Any:
        return sum(self.values())

    def most_common(self, count: Any = None) -> list[Any]:
        return sorted(self.items(), key=lambda item: item[1], reverse=True)[:count]


def from_keys(keys: Any, value: Any = None) -> Dict:
    return Dict((key, value) for key in keys)


def constant_dict(items: Any) -> Dict:
    """For Python only."""
    factory = getattr(items, "default_factory", None)
    result = (
        DefaultDict(factory, items) if factory else Counter(items) if hasattr(items, "most_common") else Dict(items)
    )
    result.is_constant = True
    return result
