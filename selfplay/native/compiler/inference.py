"""The type of a constant, and the least type that holds the values of two others."""

import enum
import functools
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
from numba.core.typing.typeof import Purpose, typeof

from selfplay.native.compiler.frames import Program
from selfplay.native.compiler.kinds import SpanType, SquaresType, StructType
from selfplay.native.compiler.values import (
    BOOL,
    FLOAT,
    INT,
    INTEGERS,
    MIXED,
    NONE,
    NUMBERS,
    UNBOUND,
    WIDE,
    ChoiceType,
    Constant,
    ObjectType,
    OptionalType,
    SequenceType,
    TupleType,
    Value,
    describe,
)
from selfplay.native.runtime.dicts import Dict, constant_dict
from selfplay.native.runtime.lists import Buffer, List
from selfplay.native.runtime.ranges import Range, Slice
from selfplay.native.runtime.sets import Set, constant_set
from selfplay.native.squares import Squares
from selfplay.native.structs import Linked, Table

ITEM = "item"  # the one field of a Buffer's type
_LONGEST_TUPLE = 4  # A longer constant one is kept in memory if its items are of one type.


class Conflict(Exception):
    def __init__(self, first: Any, second: Any) -> None:
        super().__init__(f"both {describe(first)} and {describe(second)}")


def type_of(program: Program, value: Value) -> Any:
    return constant_form(program, value.value)[1] if isinstance(value, Constant) else value.type


def constant_form(program: Program, value: Any) -> tuple[Any, Any]:
    """A constant as it is kept at run time, and its type."""
    if isinstance(value, np.bool_ | np.integer | np.floating):
        value = value.item()
    if value is None or type(value) in (bool, float):
        return value, NONE if value is None else BOOL if type(value) is bool else FLOAT
    if isinstance(value, Squares):
        return value, SquaresType(value.capacity)
    if isinstance(value, int) and not isinstance(value, enum.Enum) and -(2**127) <= value < 2**127:
        return value, INT if -(2**63) <= value < 2**63 else WIDE
    key = id(value)
    if key not in program.constants:
        program.constants[key] = value, (value, program.choice_type(value))  # That also ends a circle of references.
        with suppress(Conflict):
            program.constants[key] = value, _compound_form(program, value) or program.constants[key][1]
    form: tuple[Any, Any] = program.constants[key][1]
    return form


def _compound_form(program: Program, value: Any) -> tuple[Any, Any] | None:
    match value:
        case Table():
            return value, SpanType(value.kind, writable=False)
        case Linked():
            return value, StructType(type(value))
        case np.ndarray() if value.dtype.kind in "biufc":
            return value, typeof(value, Purpose.constant)
        case range():
            return constant_form(program, Range(value.start, value.stop, value.step))
        case slice():
            return constant_form(program, Slice(value.start, value.stop, value.step))
        case dict():
            return constant_form(program, constant_dict(value))
        case set() | frozenset():
            return constant_form(program, constant_set(value))
        case Buffer() | Set() | Dict():
            kind = program.object_type(id(value), type(value))
            fields = (
                [(ITEM, item) for item in value if item is not ...]
                if isinstance(value, Buffer)
                else vars(value).items()
            )
            for name, item in fields:
                widen(program, kind, name, constant_form(program, item)[1])
            return value, kind
        case tuple() | list():
            return value, _sequence_type(program, value)
    return None


def _sequence_type(program: Program, value: Any) -> Any:
    cls = list if isinstance(value, list) else tuple
    kinds = tuple(constant_form(program, item)[1] for item in value)
    if hasattr(value, "_fields") or (cls is tuple and len(value) <= _LONGEST_TUPLE):
        return TupleType(kinds, type(value))
    if len(set(kinds)) > 1 and cls is tuple and set(kinds) <= set(NUMBERS) and FLOAT in kinds:
        return TupleType(kinds)
    try:
        item = join_all(program, kinds)
    except Conflict:
        return TupleType(kinds)
    is_table = isinstance(item, SequenceType) and all(isinstance(row, cls) for row in value)
    if is_table and all(kind == item or not (item.row_shape or getattr(kind, "row_shape", ())) for kind in kinds):
        lengths = set(map(len, value))
        if len(lengths) == 1 and 0 not in lengths:
            return SequenceType(item.item, cls, (*lengths, *item.row_shape))
    return SequenceType(item, cls)


def join_all(program: Program, kinds: Iterable[Any]) -> Any:
    return functools.reduce(functools.partial(join, program), dict.fromkeys(kinds), None)


def join(program: Program, first: Any, second: Any) -> Any:
    """Raises Conflict if there is no such type. The types of two objects are merged."""
    if first is None or second is None or first == second:
        return second if first is None else first
    for absent in (UNBOUND, NONE):
        present = [_without(kind, absent) for kind in (first, second)]
        if present[0] is not first or present[1] is not second:
            return OptionalType(join(program, *present), absent)
    joined = _join_in_order(program, first, second) or _join_in_order(program, second, first)
    if joined is None:
        raise Conflict(first, second)
    return joined


def _without(kind: Any, absent: Any) -> Any:
    return None if kind is absent else kind.item if isinstance(kind, OptionalType) and kind.absent is absent else kind


def is_numeric_choice(kind: Any) -> bool:
    """Whether it is of members of an IntEnum."""
    return isinstance(kind, ChoiceType) and all(isinstance(o, int) and abs(o) < 2**63 for o in kind.options.values())


def element_type(program: Program, kind: Any) -> Any:
    """The type of the items of a tuple or a constant list."""
    if isinstance(kind, TupleType):
        return join_all(program, kind.items)
    return kind.element if isinstance(kind, SequenceType) else kind.item_type


def _is_frozen_sequence(kind: Any) -> bool:
    return isinstance(kind, TupleType | SequenceType) or (isinstance(kind, SpanType) and not kind.writable)


def _join_in_order(program: Program, first: Any, second: Any) -> Any:
    match first, second:
        case ChoiceType(), ChoiceType():
            return ChoiceType(first.numbers | second.numbers, first.options | second.options)
        case ChoiceType(), _ if is_numeric_choice(first) and second in NUMBERS:
            return join(program, INT, second)
        case SquaresType(), _ if second in (INT, WIDE):
            return first
        case TupleType(), TupleType() if len(first.items) == len(second.items):
            items = tuple(join(program, *pair) for pair in zip(first.items, second.items))
            return TupleType(items, second.cls if first.cls is tuple else first.cls)
        case SpanType(), SpanType() if first.element == second.element:
            return SpanType(first.element, writable=False)
        case StructType(), StructType() if issubclass(second.kind, first.kind):
            return first
        case ObjectType(), ObjectType() if first.cls is second.cls:
            return _merge(program, first.root, second.root)
        case ObjectType(), _ if first.cls is List and _is_frozen_sequence(second):
            widen(program, first.fields["items"], ITEM, element_type(program, second))
            return first
        case _ if _is_frozen_sequence(first) and _is_frozen_sequence(second):
            cls = list if list in (getattr(first, "cls", None), getattr(second, "cls", None)) else tuple
            return SequenceType(join(program, element_type(program, first), element_type(program, second)), cls)
    if first in INTEGERS and second in INTEGERS:
        return max(first, second, key=INTEGERS.index)
    return MIXED if first in NUMBERS and second in NUMBERS else None


def _merge(program: Program, first: ObjectType, second: ObjectType) -> ObjectType:
    kept, merged = sorted((first, second), key=lambda kind: kind.age)
    fields = dict(merged.fields)
    merged.merged_into = kept
    try:
        for name, kind in fields.items():
            widen(program, kept, name, kind)
    except Conflict:
        merged.merged_into = None
        raise
    program.has_learned |= list(fields.items()) != list(kept.fields.items())
    return kept


def widen(program: Program, owner: ObjectType, name: str, kind: Any) -> None:
    """Lets a field of an object hold this type too."""
    before = owner.fields.get(name)
    after = join(program, before, kind)
    if after != before:
        owner.fields[name] = after
        program.has_learned = True
