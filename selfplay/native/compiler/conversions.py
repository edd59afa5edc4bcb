"""Puts constants into machine code, and converts values from one type to another."""

import functools
import hashlib
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types

from selfplay.native import machine
from selfplay.native.compiler import numba_library
from selfplay.native.compiler.frames import Frame, static
from selfplay.native.compiler.inference import ITEM, constant_form, is_numeric_choice, type_of
from selfplay.native.compiler.kinds import (
    ADDRESS,
    BYTE,
    DOUBLE,
    WORD,
    SpanType,
    SquaresType,
    StructType,
    load_number,
    make_span,
    offset_address,
    resized,
    span_parts,
    tagged,
)
from selfplay.native.compiler.values import (
    BIT,
    BOOL,
    FLOAT,
    INT,
    MIXED,
    NONE,
    NUMBERS,
    WIDE,
    ChoiceType,
    Constant,
    CustomType,
    ObjectType,
    OptionalType,
    SequenceType,
    TupleType,
    Value,
    describe,
    llvm_type,
    value_of,
)
from selfplay.native.runtime.lists import Buffer, List, refill

_DTYPES = {BOOL: np.bool_, INT: np.int64, FLOAT: np.float64, MIXED: np.float64}


@functools.cache
def size_in_bytes(kind: Any) -> int:
    """Of an LLVM type."""
    return int(kind.get_abi_size(machine.target_machine().target_data))


def object_struct(kind: ObjectType) -> Any:
    """An object in memory: a bit for each field that has been set, and the fields."""
    return ir.LiteralStructType([WORD, *map(llvm_type, kind.fields.values())])


def is_number(kind: Any) -> bool:
    return kind in NUMBERS or isinstance(kind, SquaresType) or is_numeric_choice(kind)


def count_up(at: Frame, count: Any, body: Callable[[Any], None]) -> None:
    """A loop of the compiler's own, from 0 to `count` - 1."""
    with cgutils.for_range(at.builder, count) as loop:
        body(loop.index)


class Converter:
    def __init__(self, at: Frame) -> None:
        self.at = at
        self.builder = at.builder
        self.program = at.program

    def runtime(self, value: Value) -> Value:
        """The value with a type, even if it is a Constant."""
        if not isinstance(value, Constant):
            return value
        kind = type_of(self.program, value)
        return Value(kind, self.convert(value, kind))

    def convert(self, value: Value, target: Any) -> Any:
        """The LLVM value as the target type. A None where there must be none raises when it is run."""
        source = type_of(self.program, value)
        if isinstance(target, OptionalType):
            return self._to_optional(value, source, target)
        if target is BOOL and not is_number(source):
            return self.convert(self.at.call(bool, value), BOOL)
        if (source is NONE and target is not NONE) or isinstance(source, OptionalType):
            return self.convert(self.present(value, describe(target)), target)
        if isinstance(value, Constant):
            if source == target or (is_number(source) and source is not FLOAT and is_number(target)):
                return self.constant(value.value, target)
            value = self.runtime(value)
        if source == target:
            return value.ir
        if is_number(source) and is_number(target) and not isinstance(target, ChoiceType):
            return self._number(value, target)
        return self._compound(value, target)

    def present(self, value: Value, wanted: str = "a value") -> Value:
        """A value that is being used, and so must not be None."""
        if isinstance(value, Constant) and value.value is None:
            self.at.fail(TypeError, f"None is used where {wanted} is needed")
        if not isinstance(value.type, OptionalType):
            return value
        self.at.require(self.builder.extract_value(value.ir, 1), TypeError, f"None is used where {wanted} is needed")
        return value_of(value.type.item, self.builder.extract_value(value.ir, 0))

    def pack(self, items: Sequence[Value], cls: Any = tuple) -> Value:
        """A tuple of the values."""
        kind = TupleType(tuple(type_of(self.program, item) for item in items), cls)
        return Value(kind, self._struct([self.convert(*pair) for pair in zip(items, kind.items)]), list(items))

    def unpack(self, value: Value) -> list[Value]:
        """The items of a value of a TupleType."""
        if isinstance(value, Constant):
            return [Constant(item) for item in constant_form(self.program, value.value)[0]]
        if value.items is not None:
            return value.items
        return [value_of(kind, self.builder.extract_value(value.ir, at)) for at, kind in enumerate(value.type.items)]

    def element(self, sequence: Value, index: Any) -> Value:
        """An item of a Span or a SequenceType, with no check of the index."""
        kind, builder = sequence.type, self.builder
        start = span_parts(builder, sequence.ir)[0]
        if isinstance(kind, SpanType):
            address = offset_address(builder, start, builder.mul(index, WORD(kind.stride)))
            is_struct = isinstance(kind.item_type, StructType)
            return Value(kind.item_type, address if is_struct else load_number(builder, kind.element, address))
        if kind.row_shape:
            row = self.item_address(start, kind.item, builder.mul(index, WORD(math.prod(kind.row_shape))))
            return Value(kind.element, make_span(builder, builder.bitcast(row, ADDRESS), kind.row_shape[0]))
        return self.load(kind.item, self.item_address(start, kind.item, index))

    def item_address(self, start: Any, kind: Any, index: Any) -> Any:
        return self.builder.gep(self.builder.bitcast(start, llvm_type(kind).as_pointer()), [index], inbounds=True)

    def load(self, kind: Any, address: Any) -> Value:
        if kind is None:
            self.at.fail(IndexError, "there is nothing in it")
        return value_of(kind, self.builder.load(address))

    def sequence(self, target: SequenceType, length: Any, item_at: Callable[[Any], Value]) -> Any:
        """A new value of a SequenceType, in the arena."""
        start = self.at.allocate(length, size_in_bytes(llvm_type(target.item)))

        def copy(index: Any) -> None:
            self.builder.store(self.convert(item_at(index), target.item), self.item_address(start, target.item, index))

        if target.item is not None:
            count_up(self.at, length, copy)
        return make_span(self.builder, start, length)

    def new_object(self, kind: ObjectType) -> Value:
        address = self.at.allocate(WORD(1), size_in_bytes(object_struct(kind)))
        self.builder.store(WORD(0), self.builder.bitcast(address, WORD.as_pointer()))
        return Value(kind, address)

    def _struct(self, parts: list[Any]) -> Any:
        if all(isinstance(part, ir.Constant) for part in parts):
            return ir.Constant.literal_struct(parts)
        return cgutils.make_anonymous_struct(self.builder, parts)

    def _to_optional(self, value: Value, source: Any, target: OptionalType) -> Any:
        if source == target:
            return value.ir
        if source is target.absent:
            return llvm_type(target)(None)
        if not (isinstance(source, OptionalType) and source.absent is target.absent):
            return self._struct([self.convert(value, target.item), BIT(1)])
        slot = self.at.variable(llvm_type(target))
        self.builder.store(llvm_type(target)(None), slot)
        with self.builder.if_then(self.builder.extract_value(value.ir, 1)):
            self.builder.store(
                self.convert(value_of(source.item, self.builder.extract_value(value.ir, 0)), target), slot
            )
        return self.builder.load(slot)

    def _number(self, value: Value, target: Any) -> Any:
        builder, source, held = self.builder, value.type, value.ir
        wanted = llvm_type(target)
        if isinstance(source, ChoiceType):
            table = [int(source.options.get(number, 0)) for number in range(max(source.numbers) + 1)]
            return self.convert(self.element(self.runtime(Constant(table)), held), target)
        if target is BOOL:
            return (
                builder.fcmp_unordered("!=", held, DOUBLE(0))
                if held.type == DOUBLE
                else cgutils.is_not_null(builder, held)
            )
        if isinstance(source, SquaresType) and (
            wanted == DOUBLE or (isinstance(target, SquaresType) and source != target)
        ):
            raise self.at.refusal(f"a set of squares is used where {describe(target)} is needed; len() counts it")
        if value.is_square and isinstance(target, SquaresType):
            self.at.remark(
                "warning", "a square's number is used as a set of squares; write only(square), or `square in squares`"
            )
        if held.type == DOUBLE:
            return held if wanted == DOUBLE else builder.sext(builder.fptosi(held, WORD), wanted)
        if wanted == DOUBLE:
            return self._wide_to_float(held) if source is WIDE else builder.sitofp(builder.zext(held, WORD), DOUBLE)
        is_signed = source in (INT, WIDE) and held.type.width < wanted.width
        return builder.sext(held, wanted) if is_signed else resized(builder, held, wanted)

    def _wide_to_float(self, held: Any) -> Any:
        builder = self.builder
        low = builder.trunc(held, WORD)
        high = builder.trunc(builder.ashr(builder.sub(held, builder.sext(low, held.type)), held.type(64)), WORD)
        return builder.fadd(builder.fmul(builder.sitofp(high, DOUBLE), DOUBLE(2.0**64)), builder.sitofp(low, DOUBLE))

    def _compound(self, value: Value, target: Any) -> Any:
        source = value.type
        match source, target:
            case ChoiceType(), ChoiceType():
                return value.ir
            case StructType(), StructType() if issubclass(source.kind, target.kind):
                return value.ir
            case SpanType(), SpanType() if source.element == target.element:
                return value.ir
            case TupleType(), TupleType() if len(source.items) == len(target.items):
                return self._struct([self.convert(*pair) for pair in zip(self.unpack(value), target.items)])
            case TupleType(), SequenceType():
                items = [self.convert(item, target.item) for item in self.unpack(value)]
                start = self.at.allocate(WORD(len(items)), size_in_bytes(llvm_type(target.item)))
                for index, item in enumerate(items):
                    self.builder.store(item, self.item_address(start, target.item, WORD(index)))
                return make_span(self.builder, start, len(items))
            case SequenceType(), SequenceType() if (source.item, source.row_shape) == (target.item, target.row_shape):
                return value.ir
            case SequenceType(item=None), SequenceType():
                return value.ir
            case SequenceType() | SpanType(), SequenceType():
                length = span_parts(self.builder, value.ir)[1]
                return self.sequence(target, length, functools.partial(self.element, value))
            case TupleType() | SequenceType() | SpanType(), ObjectType() if target.cls is List:
                copy = self.new_object(target)
                self.at.call(refill, copy, value)
                return copy.ir
            case CustomType(), _:
                raise self.at.refusal(f"{describe(source)} cannot be read; keep the count in a variable of your own")
        advice = "; pack it into one, as in 100 * a + b, and unpack it with divmod()" * (
            isinstance(source, TupleType) and target is INT
        )
        raise self.at.refusal(f"{describe(source)} is used where {describe(target)} is needed{advice}")

    def constant(self, value: Any, kind: Any) -> Any:
        """A constant, as an LLVM constant of a type that holds it."""
        if isinstance(kind, OptionalType):
            is_there = value is not None
            return self._struct([self.constant(value, kind.item), BIT(1)]) if is_there else llvm_type(kind)(None)
        if isinstance(kind, ChoiceType):
            return WORD(*self.program.choice_type(value).numbers)
        if kind in NUMBERS or isinstance(kind, SquaresType):
            held = llvm_type(kind)
            half = 1 << getattr(held, "width", 1) - 1
            return held(
                float(value)
                if held == DOUBLE
                else int(bool(value))
                if held == BIT
                else (int(value) + half) % (2 * half) - half
            )
        value = constant_form(self.program, value)[0]
        match kind:
            case TupleType():
                return ir.Constant.literal_struct([self.constant(*pair) for pair in zip(value, kind.items)])
            case StructType():
                return self._linked(value)
            case types.Array():
                return numba_library.constant(self.at, value, kind)
            case SpanType() | SequenceType() | ObjectType():
                key = id(value), kind
                if key not in self.program.statics:
                    self.program.statics[key] = self._in_memory(value, kind)
                return self.program.statics[key]
        return BYTE(0)

    def _linked(self, value: Any) -> Any:
        module, name = self.builder.module, machine.LINKED_PREFIX + type(value).__name__
        if name not in module.globals:
            variable = cgutils.add_global_variable(module, ADDRESS, name)
            variable.linkage = "weak"
            variable.initializer = ADDRESS(None)
        return tagged(self.builder, self.builder.load(module.globals[name]), "reference")

    def _in_memory(self, value: Any, kind: Any) -> Any:
        if isinstance(kind, SpanType):
            return ir.Constant.literal_struct([self._bytes(value.values.tobytes()), WORD(len(value))])
        if isinstance(kind, SequenceType):
            items = list(value)
            for _ in kind.row_shape:
                items = [item for row in items for item in row]
            return ir.Constant.literal_struct([self._array(items, kind.item), WORD(len(value))])
        if kind.cls is Buffer:
            return self._array(value, kind.fields.get(ITEM))
        if kind.cls is List:
            raise self.at.refusal("a constant table of lists is mixed with lists that are made here; copy its lists")
        fields = [self.constant(getattr(value, name), field) for name, field in kind.fields.items()]
        return static(self.builder.module, ir.Constant.literal_struct([WORD(-1), *fields]))

    def _array(self, items: list[Any], kind: Any) -> Any:
        """An item that is `...` is one that a Buffer does not use."""
        if kind in _DTYPES:
            return self._bytes(np.array([0 if item is ... else item for item in items], _DTYPES[kind]).tobytes())
        constants = [llvm_type(kind)(None) if item is ... else self.constant(item, kind) for item in items]
        return static(self.builder.module, ir.ArrayType(llvm_type(kind), len(items))(constants))

    def _bytes(self, data: bytes) -> Any:
        key = hashlib.sha256(data).digest()
        if key not in self.program.statics:
            self.program.statics[key] = static(self.builder.module, cgutils.make_bytearray(data), alignment=64)
        return self.program.statics[key]
