"""The built-in functions whose code the compiler writes itself. Each takes the Frame, then the call's Values."""

import copy
import dataclasses
import functools
import math
import operator
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils

from selfplay.native.compiler import arithmetic, numba_library, operators
from selfplay.native.compiler.attributes import get_attribute, set_attribute, special_method
from selfplay.native.compiler.conversions import Converter, is_number, size_in_bytes
from selfplay.native.compiler.flow import for_each_option
from selfplay.native.compiler.folding import fold
from selfplay.native.compiler.frames import Frame
from selfplay.native.compiler.inference import ITEM, join, type_of
from selfplay.native.compiler.kinds import DOUBLE, SQUARES, WORD, SpanType, SquaresType, StructType, resized, span_parts
from selfplay.native.compiler.subscripts import checked_index, get_item
from selfplay.native.compiler.values import (
    BOOL,
    FLOAT,
    INT,
    MIXED,
    NONE,
    NUMBERS,
    WIDE,
    ChoiceType,
    ClosureType,
    Constant,
    ObjectType,
    OptionalType,
    SequenceType,
    TupleType,
    Value,
    describe,
    llvm_type,
)
from selfplay.native.runtime import STANDS_FOR, functions, hooks, lists
from selfplay.native.runtime.ranges import Range
from selfplay.native.squares import Squares
from selfplay.native.structs import Struct, size_of

INTRINSICS: dict[Any, Callable[..., Value]] = {
    bool: lambda at, value: operators.truth(at, value),
    getattr: lambda at, value, name: _with_constant(at, name, lambda text: get_attribute(at, value, text)),
    setattr: lambda at, value, name, new: _with_constant(at, name, lambda text: set_attribute(at, value, text, new)),
    operator.getitem: get_item,
    operator.neg: lambda at, value: arithmetic.unary(at, "-", value),
    hooks.narrowed: lambda at, value: Value(INT, Converter(at).convert(value, INT)),
    hooks.present: lambda at, value: Converter(at).present(value),
    hooks.is_given: lambda at, value: Constant(value.value is not ...),
    hooks.is_dataclass: lambda at, value: Constant(_is_dataclass(type_of(at.program, value))),
    hooks.fixed_tuple: lambda at, value: Constant(isinstance(type_of(at.program, value), TupleType)),
    hooks.checked_index: lambda at, index, length: Value(
        INT, checked_index(at, index, Converter(at).convert(length, INT))
    ),
}
for _symbol, _name in operators.BINARY.items():
    INTRINSICS[getattr(operator, f"__{_name}__")] = lambda at, a, b, symbol=_symbol: operators.binary(at, symbol, a, b)
for _symbol, _name in operators.COMPARISONS.items():
    INTRINSICS[getattr(operator, _name)] = lambda at, a, b, symbol=_symbol: operators.compare(at, symbol, a, b)


def intrinsic(*stands_for: Any) -> Callable[[Any], Any]:
    def register(function: Any) -> Any:
        INTRINSICS.update(dict.fromkeys(stands_for, function))
        return function

    return register


def _is_dataclass(kind: Any) -> bool:
    return all(
        map(
            dataclasses.is_dataclass,
            kind.options.values() if isinstance(kind, ChoiceType) else [getattr(kind, "cls", None)],
        )
    )


def _with_constant(at: Frame, value: Value, handle: Callable[[Any], Value | None]) -> Value:
    if isinstance(value, Constant):
        return handle(value.value) or Constant(None)
    if not isinstance(value.type, ChoiceType):
        raise at.refusal(f"text is needed here, not {describe(value.type)}")
    return for_each_option(at, value, lambda option: handle(option.value))


@intrinsic(len)
def _len(at: Frame, value: Value) -> Value:
    value = Converter(at).present(value, "something with a length")
    if method := special_method(at, value, "__len__"):
        return at.call(method, value)
    match kind := value.type:
        case SquaresType():
            return Value(INT, resized(at.builder, at.builder.ctpop(value.ir), WORD))
        case SpanType() | SequenceType():
            return Value(INT, span_parts(at.builder, value.ir)[1])
        case TupleType():
            return Constant(len(kind.items))
        case ChoiceType():
            return for_each_option(at, value, lambda option: fold(at, len, option))
        case numba.types.Array():
            return numba_library.call(at, len, [value], {})
        case ClosureType(is_generator=True) if is_view(kind):
            return at.call(functions.count_items, value)
    if kind is INT or kind is WIDE:
        raise at.refusal("this is a number, not a set of squares; only(square) is a set, and so is Squares(mask)")
    raise at.refusal(f"{describe(kind)} has no length" + "; make a list of it" * isinstance(kind, ClosureType))


def is_view(kind: ClosureType) -> bool:
    """Whether a generator stands for a view of a dict, which can be gone through again and again."""
    return kind.function.__qualname__ in ("Dict.items", "Dict.values")


def _number(at: Frame, value: Value, name: str) -> Value:
    value = Converter(at).present(value, "a number")
    if not is_number(kind := type_of(at.program, value)):
        raise at.refusal(f"{name}() needs a number, not {describe(kind)}")
    return value


@intrinsic(int)
def _int(at: Frame, value: Value) -> Value:
    if isinstance(value.type, ChoiceType):
        return for_each_option(at, value, lambda option: fold(at, int, option))
    value = _number(at, value, "int")
    kind = WIDE if value.type is WIDE or (value.type is SQUARES and at.is_users) else INT
    return Value(kind, Converter(at).convert(value, kind), is_square=value.is_square)


@intrinsic(float)
def _float(at: Frame, value: Value) -> Value:
    return Value(FLOAT, Converter(at).convert(_number(at, value, "float"), FLOAT))


def as_squares(at: Frame, capacity: int, value: Value) -> Value:
    """What `Squares(bits)` does. A set of another capacity is cut short, or filled up with empty squares."""
    kind, value = SquaresType(capacity), _number(at, value, "Squares")
    is_set = isinstance(value.type, SquaresType)
    return Value(kind, resized(at.builder, value.ir, kind.integer) if is_set else Converter(at).convert(value, kind))


@intrinsic(abs)
def _abs(at: Frame, value: Value) -> Value:
    value = arithmetic.unary(at, "+", _number(at, value, "abs"))
    if value.type in (FLOAT, MIXED):
        return Value(value.type, _c_function(at, "llvm.fabs.f64", value))
    is_negative = at.builder.icmp_signed("<", value.ir, value.ir.type(0))
    return Value(value.type, at.builder.select(is_negative, at.builder.neg(value.ir), value.ir))


def _extreme(symbol: str, at: Frame, *given: Value, **named: Value) -> Value:
    """`min` or `max`."""
    if named or len(given) < 2 or not all(type_of(at.program, value) in NUMBERS for value in given):
        items = given[0] if len(given) == 1 else Converter(at).pack(given)
        return at.call(functions.extreme, Constant(symbol == ">"), items, **named)
    best = given[0]
    for value in given[1:]:
        kind = join(at.program, type_of(at.program, best), type_of(at.program, value))
        is_better = Converter(at).convert(operators.compare(at, symbol, value, best), BOOL)
        best = Value(
            kind, at.builder.select(is_better, Converter(at).convert(value, kind), Converter(at).convert(best, kind))
        )
    return best


INTRINSICS[min] = functools.partial(_extreme, "<")
INTRINSICS[max] = functools.partial(_extreme, ">")


@intrinsic(range)
def _range(at: Frame, first: Value, stop: Value | None = None, step: Value | None = None) -> Value:
    given = (Constant(0), first, Constant(1)) if stop is None else (first, stop, step or Constant(1))
    bounds = [
        bound if type(bound.value) is int else Value(INT, arithmetic.whole(at, bound, "an argument of range()"))
        for bound in given
    ]
    if not bounds[2].value:
        is_moving = cgutils.is_not_null(at.builder, Converter(at).convert(bounds[2], INT))
        at.require(is_moving, ValueError, "the step of range() must not be zero")
    return Converter(at).pack(bounds, Range)


@intrinsic(isinstance)
def _isinstance(at: Frame, value: Value, classes: Value) -> Value:
    kind = value.type
    if isinstance(kind, OptionalType):
        return operators.unless_none(
            at, value, lambda it: _isinstance(at, it, classes), lambda: Constant(isinstance(None, classes.value))
        )
    if isinstance(kind, ChoiceType):
        return for_each_option(at, value, lambda option: _isinstance(at, option, classes))
    if isinstance(value, Constant):
        kind = type_of(at.program, value)
        if isinstance(kind, ChoiceType) or kind is NONE or not at.is_runtime:
            return fold(at, isinstance, value, classes)
    if kind is MIXED and not at.is_runtime and isinstance(0, classes.value) != isinstance(0.0, classes.value):
        raise at.refusal("isinstance() cannot tell an int from a float in a variable that may hold either")
    plain = {BOOL: bool, INT: int, WIDE: int, FLOAT: float, MIXED: float}
    cls = plain.get(kind) or getattr(kind, "cls", None) or getattr(kind, "kind", object)
    cls = (
        Squares
        if isinstance(kind, SquaresType)
        else lists.Array
        if isinstance(kind, SpanType | numba.types.Array)
        else cls
    )
    is_tuple_in_name_only = cls is Range and classes.value is tuple
    return Constant(
        not is_tuple_in_name_only and any(issubclass(c, classes.value) for c in (cls, STANDS_FOR.get(cls, cls)))
    )


@intrinsic(tuple)
def _tuple(at: Frame, items: Value) -> Value:
    converter, kind = Converter(at), type_of(at.program, items)
    if isinstance(kind, TupleType) and kind.cls is not Range:
        return converter.pack(converter.unpack(items))
    if isinstance(kind, SequenceType):
        return Value(dataclasses.replace(kind, cls=tuple), converter.runtime(items).ir) if not kind.row_shape else items
    listed = at.call(list, items)
    buffer, size = (get_attribute(at, listed, name) for name in ("items", "size"))
    target = SequenceType(buffer.type.fields.get(ITEM))
    return Value(target, cgutils.make_anonymous_struct(at.builder, [buffer.ir, size.ir]))


@intrinsic(lists.Buffer)
def _buffer(at: Frame, size: Value, like: Value | None = None) -> Value:
    kind = type_of(at.program, like) if like else at.program.object_type(at.site, lists.Buffer)
    item_size = size_in_bytes(llvm_type(kind.fields.get(ITEM)))
    return Value(kind, at.allocate(Converter(at).convert(size, INT), item_size))


def new_struct(at: Frame, kind: type[Struct]) -> Value:
    address = at.allocate(WORD(1), size_of(kind))
    cgutils.memset(at.builder, address, WORD(size_of(kind)), 0)
    return Value(StructType(kind), address)


def _copy(is_deep: bool, at: Frame, value: Value) -> Value:
    kind = value.type
    if isinstance(kind, OptionalType):
        return operators.unless_none(at, value, functools.partial(_copy, is_deep, at), lambda: Constant(None))
    if isinstance(kind, StructType):
        twin = new_struct(at, kind.kind)
        cgutils.raw_memcpy(at.builder, twin.ir, value.ir, WORD(size_of(kind.kind)), 1, align=8)
        return twin
    if isinstance(kind, ObjectType) and kind.cls not in STANDS_FOR:
        twin = Converter(at).new_object(kind)
        for name in list(kind.fields):
            with at.apart(name):
                field = get_attribute(at, value, name)
                set_attribute(at, twin, name, _copy(is_deep, at, field) if is_deep else field)
        return twin
    return at.call(functions.deep_copy if is_deep else functions.shallow_copy, value)


INTRINSICS[copy.copy] = functools.partial(_copy, False)
INTRINSICS[copy.deepcopy] = functools.partial(_copy, True)


@intrinsic(dataclasses.astuple)
def _astuple(at: Frame, value: Value) -> Value:
    if isinstance(value.type, ChoiceType):
        return for_each_option(at, value, functools.partial(_astuple, at))
    fields = dataclasses.fields(value.value if isinstance(value, Constant) else value.type.cls)
    return Converter(at).pack([get_attribute(at, value, field.name) for field in fields if field.compare])


@intrinsic(dataclasses.replace, hooks.replace)
def _replace(at: Frame, value: Value, **changes: Value) -> Value:
    cls = type(value.value) if isinstance(value, Constant) else value.type.cls
    names = getattr(cls, "_fields", None) or [field.name for field in dataclasses.fields(cls)]
    return at.call(cls, **{name: get_attribute(at, value, name) for name in names} | changes)


@intrinsic(hooks.map_tuple)
def _map_tuple(at: Frame, function: Value, items: Value, *more: Value) -> Value:
    results = []
    for index, item in enumerate(Converter(at).unpack(items)):
        with at.apart(index):
            results.append(at.call(function, item, *more))
    return Converter(at).pack(results)


@intrinsic(hooks.refuse)
def _refuse(at: Frame, cause: Value, *values: Value) -> Value:
    raise at.refusal(cause.value.format(*(describe(type_of(at.program, value)) for value in values)))


@intrinsic(hooks.constant_hash)
def _constant_hash(at: Frame, value: Value) -> Value:
    if not isinstance(type_of(at.program, value), ChoiceType):
        raise at.refusal(f"{describe(value.type)} cannot be in a set or be a key; make a tuple of it")
    return _with_constant(at, value, lambda option: Constant(hooks.constant_hash(option)))


@intrinsic(hooks.bit_count)
def _bit_count(at: Frame, value: Value) -> Value:
    held = value.ir if isinstance(value.type, SquaresType) else _abs(at, value).ir
    return Value(INT, resized(at.builder, at.builder.ctpop(held), WORD))


@intrinsic(hooks.bit_length)
def _bit_length(at: Frame, value: Value) -> Value:
    held = value.ir if isinstance(value.type, SquaresType) else _abs(at, value).ir
    zeros = resized(at.builder, at.builder.ctlz(held, cgutils.false_bit), WORD)
    return Value(INT, at.builder.sub(WORD(held.type.width), zeros))


def _c_function(at: Frame, name: str, value: Value) -> Any:
    function = cgutils.get_or_insert_function(at.builder.module, ir.FunctionType(DOUBLE, [DOUBLE]), name)
    return at.builder.call(function, [Converter(at).convert(value, FLOAT)])


def _real(name: str, at: Frame, value: Value, base: Value | None = None) -> Value:
    result = Value(FLOAT, _c_function(at, name, value))
    return arithmetic.binary(at, "/", result, _real(name, at, base)) if base else result


def _rounded(name: str, at: Frame, value: Value, digits: Value | None = None) -> Value:
    value = _number(at, value, "round")
    if digits is not None:
        return numba_library.call(at, round, [Converter(at).runtime(part) for part in (value, digits)], {})
    whole: Value = _int(at, Value(FLOAT, _c_function(at, name, value)) if value.type in (FLOAT, MIXED) else value)
    return whole


for _name in ("sqrt", "exp", "log", "log2"):
    INTRINSICS[getattr(math, _name)] = functools.partial(_real, f"llvm.{_name}.f64")
for _name in ("tanh", "log1p"):
    INTRINSICS[getattr(math, _name)] = functools.partial(_real, _name)
for _function, _name in ((math.floor, "floor"), (math.ceil, "ceil"), (round, "rint")):
    INTRINSICS[_function] = functools.partial(_rounded, f"llvm.{_name}.f64")
