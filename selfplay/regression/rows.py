"""Positions' features, packed for the regression at four bytes each.

An entry is a slot (see evaluation/layout.py) in its upper 24 bits and a small whole value in its lower 8. Any other
value is marked by 0 there, and follows as the bits of a 32-bit float.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from selfplay.evaluation.evaluator import MOST_FEATURES, Recorder
from selfplay.native.build import lazily_built
from selfplay.native.primitives import float_bits, float_from_bits, struct_at
from selfplay.native.structs import Byte, Float32, Int32, Span, Struct
from selfplay.rules.contract import State
from selfplay.storage.errors import SelfplayError

_ENTRIES_A_CHUNK = 2**20


@dataclass(frozen=True)
class Samples:
    """Positions to learn from."""

    states: NDArray[np.uint8]  # [position]: its bytes
    turns: NDArray[np.int32]  # whose turn it is
    viewers: NDArray[np.int32]  # the seat that Eval and the target are for
    targets: NDArray[np.float32]  # from -1 to 1 for the logistic link, else in points
    games: NDArray[np.int64]  # equal for positions of one game

    def __len__(self) -> int:
        return len(self.targets)

    def where(self, chosen: NDArray[np.bool_] | slice) -> "Samples":
        return Samples(*(np.ascontiguousarray(column[chosen]) for column in vars(self).values()))


class Rows(Struct):
    """A chunk of rows."""

    entries: Span[Int32]
    ends: Span[Int32]  # where each row's entries end
    phases: Span[Float32]
    targets: Span[Float32]
    games: Span[int]
    importances: Span[float]  # how much each row counts; if empty, once


def put_entry(entries: Span[Int32], at: int, slot: int, value: float) -> int:
    """Gives the place of the next entry."""
    if not abs(value) < 1e30:
        raise SelfplayError("a feature's value is not a finite number")
    if -128 <= value <= 127 and value == int(value) and value != 0:
        entries[at] = slot << 8 | int(value) & 0xFF
        return at + 1
    entries[at] = slot << 8
    entries[at + 1] = float_bits(value)
    return at + 2


def get_entry(entries: Span[Int32], at: int) -> tuple[int, float, int]:
    """The slot, the value, and the place of the next entry."""
    entry = entries[at]
    small = entry << 56 >> 56
    if small:
        return entry >> 8, float(small), at + 1
    return entry >> 8, float_from_bits(entries[at + 1]), at + 2


def put_row(recorder: Recorder, count: int, rows: Rows, row: int) -> None:
    """Appends the `count` features that the recorder has just listed."""
    end = rows.ends[row - 1] if row else 0
    for at in range(count):
        end = put_entry(rows.entries, end, recorder.accumulator.touched[at], recorder.values[at])
    rows.ends[row] = end
    rows.phases[row] = recorder.views.phase


def _pack(recorder: Recorder, states: Span[Byte], turns: Span[Int32], viewers: Span[Int32], rows: Rows) -> int:
    """Packs as many positions as there is room for, and gives their number."""
    state_bytes = len(states) // len(turns)
    for row in range(len(turns)):
        if row and rows.ends[row - 1] + 2 * MOST_FEATURES > len(rows.entries):
            return row
        count = recorder.list_features(struct_at(State, states, row * state_bytes), turns[row], viewers[row])
        put_row(recorder, count, rows, row)
    return len(turns)


compiled_pack = lazily_built("the packing of features", _pack)


def pack_rows(recorder: Recorder, samples: Samples) -> list[Rows]:
    chunks = []
    done = 0
    entries = np.empty(_ENTRIES_A_CHUNK, np.int32)
    ends, phases = np.empty(len(samples), np.int32), np.empty(len(samples), np.float32)
    scratch = Rows(entries=entries, ends=ends, phases=phases)
    while done < len(samples):
        count = compiled_pack()(
            recorder, samples.states[done:].ravel(), samples.turns[done:], samples.viewers[done:], scratch
        )
        own: dict[str, Any] = {"entries": entries[: ends[count - 1]], "ends": ends[:count], "phases": phases[:count]}
        own |= {"targets": samples.targets[done : done + count], "games": samples.games[done : done + count]}
        chunks.append(Rows(**{name: column.copy() for name, column in own.items()}))
        done += count
    return chunks
