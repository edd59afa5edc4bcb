"""Truth, and Python's binary and comparison operators, for every type."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir

from selfplay.native.compiler import arithmetic
from selfplay.native.compiler.attributes import special_method
from selfplay.native.compiler.conversions import Converter, is_number
from selfplay.native.compiler.flow import choose, for_each_option
from selfplay.native.compiler.folding import are_constants, fold
from selfplay.native.compiler.frames import Frame
from selfplay.native.compiler.inference import type_of
from selfplay.native.compiler.kinds import SpanType, SquaresType, StructType
from selfplay.native.compiler.values import (
    BOOL,
    NONE,
    ChoiceType,
    Constant,
    CustomType,
    ObjectType,
    OptionalType,
    SequenceType,
    TupleType,
    Value,
    describe,
    value_of,
)
from selfplay.native.runtime.functions import contains
from selfplay.native.runtime.sets import CHANGES_A_CONSTANT

BINARY = {"+": "add", "-": "sub", "*": "mul", "/": "truediv", "//": "floordiv", "%": "mod", "**": "pow"}
BINARY |= {"&": "and", "|": "or", "^": "xor", "<<": "lshift", ">>": "rshift", "@": "matmul"}
COMPARISONS = {"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
_MIRRORED = {"==": "eq", "!=": "ne", "<": "gt", "<=": "ge", ">": "lt", ">=": "le"}
BUILDS_TEXT = "text cannot be built in compiled code, only chosen and compared; use numbers, or tuples of them"


def unless_none(at: Frame, value: Value, if_present: Callable[[Value], Value], if_none: Callable[[], Value]) -> Value:
    """Two paths for a value of an OptionalType."""
    held, is_there = (at.builder.extract_value(value.ir, part) for part in range(2))
    return choose(at, Value(BOOL, is_there), lambda: if_present(value_of(value.type.item, held)), if_none).result()


def truth(at: Frame, value: Value) -> Value:
    kind = value.type
    if isinstance(value, Constant):
        return fold(at, bool, value)
    if is_number(kind):
        return Value(BOOL, Converter(at).convert(value, BOOL))
    if isinstance(kind, OptionalType):
        return unless_none(at, value, lambda present: truth(at, present), lambda: Constant(False))
    if isinstance(kind, ChoiceType):
        return for_each_option(at, value, lambda option: truth(at, option))
    if isinstance(kind, CustomType):
        Converter(at).convert(value, NONE)
    if method := special_method(at, value, "__bool__"):
        return at.call(method, value)
    if isinstance(kind, TupleType | SequenceType | SpanType) or special_method(at, value, "__len__"):
        return truth(at, at.call(len, value))
    return Constant(True)


def negation(at: Frame, value: Value) -> Value:
    value = truth(at, value)
    return Constant(not value.value) if isinstance(value, Constant) else Value(BOOL, at.builder.not_(value.ir))


def binary(at: Frame, symbol: str, left: Value, right: Value, in_place: bool = False) -> Value:
    name = BINARY[symbol]
    if isinstance(left.type, CustomType) and in_place:
        return left.type.update(at, left, symbol, right)
    if in_place and isinstance(left.value, list | set | dict):
        raise at.refusal(CHANGES_A_CONSTANT)
    if are_constants(left, right) and not any(isinstance(side.value, list | set | dict) for side in (left, right)):
        return fold(at, getattr(operator, f"__{name}__"), left, right)
    converter = Converter(at)
    left, right = (converter.present(side, f"a value for {symbol}") for side in (left, right))
    kinds = type_of(at.program, left), type_of(at.program, right)
    if all(map(is_number, kinds)) and symbol != "@":
        return arithmetic.binary(at, symbol, left, right)
    for prefix, first, second in [("i", left, right)] * in_place + [("", left, right), ("r", right, left)]:
        if method := special_method(at, first, f"__{prefix}{name}__"):
            return at.call(method, first, second)
    if "text" in map(describe, kinds):
        raise at.refusal(BUILDS_TEXT)
    raise _impossible(at, symbol, left, right)


def _impossible(at: Frame, symbol: str, left: Value, right: Value) -> Exception:
    for side in (left, right):
        if isinstance(side.type, CustomType):
            Converter(at).convert(side, NONE)
    first, second = (type_of(at.program, side) for side in (left, right))
    advice = "; list() makes a list of an array" * (isinstance(first, SpanType) or isinstance(second, SpanType))
    return at.refusal(f"{symbol} is not possible between {describe(first)} and {describe(second)}{advice}")


def compare(at: Frame, symbol: str, left: Value, right: Value) -> Value:
    if are_constants(left, right):
        return fold(at, getattr(operator, COMPARISONS[symbol]), left, right)
    is_equality = symbol in ("==", "!=")
    if not is_equality:
        left, right = (Converter(at).present(side, f"a value for {symbol}") for side in (left, right))
    elif isinstance(left.type, OptionalType):
        return unless_none(
            at, left, lambda it: compare(at, symbol, it, right), lambda: compare(at, symbol, Constant(None), right)
        )
    elif isinstance(right.type, OptionalType):
        return compare(at, symbol, right, left)
    kinds = type_of(at.program, left), type_of(at.program, right)
    if all(map(is_number, kinds)):
        return arithmetic.compare(at, symbol, left, right)
    if is_equality and NONE in kinds:
        return Constant(symbol == "!=")
    if is_equality and all(describe(kind) == "text" for kind in kinds):
        return Value(BOOL, at.builder.icmp_signed(symbol, *(Converter(at).runtime(side).ir for side in (left, right))))
    if isinstance(left.type, ChoiceType):
        return for_each_option(at, left, lambda option: compare(at, symbol, option, right))
    if isinstance(right.type, ChoiceType):
        return for_each_option(at, right, lambda option: compare(at, symbol, left, option))
    return _compare_by_method(at, symbol, left, right)


def _compare_by_method(at: Frame, symbol: str, left: Value, right: Value) -> Value:
    if method := special_method(at, left, f"__{COMPARISONS[symbol]}__"):
        return at.call(method, left, right)
    if method := special_method(at, right, f"__{_MIRRORED[symbol]}__"):
        return at.call(method, right, left)
    if symbol == "!=":
        return negation(at, compare(at, "==", left, right))
    if symbol == "==" and not any(isinstance(side.type, CustomType) for side in (left, right)):
        return is_same(at, left, right)
    raise _impossible(at, symbol, left, right)


def is_same(at: Frame, left: Value, right: Value) -> Value:
    """What `is` does. Numbers are the same if they are equal."""
    if are_constants(left, right):
        return Constant(
            left.value is right.value or (type(left.value) is type(right.value) is int and left.value == right.value)
        )
    if isinstance(left.type, OptionalType):
        return unless_none(at, left, lambda it: is_same(at, it, right), lambda: is_same(at, Constant(None), right))
    if isinstance(right.type, OptionalType):
        return is_same(at, right, left)
    first, second = type_of(at.program, left), type_of(at.program, right)
    if is_number(first) and is_number(second):
        return arithmetic.compare(at, "==", left, right) if (first is BOOL) == (second is BOOL) else Constant(False)
    if type(first) is type(second) and isinstance(first, ObjectType | StructType | ChoiceType):
        return Value(BOOL, at.builder.icmp_unsigned("==", *(Converter(at).runtime(side).ir for side in (left, right))))
    if type(first) is type(second) and isinstance(first, TupleType | SequenceType | SpanType):
        raise at.refusal(f"`is` cannot compare {describe(first)} with another; use ==")
    return Constant(False)


def is_in(at: Frame, item: Value, container: Value) -> Value:
    if are_constants(item, container):
        return fold(at, operator.contains, container, item)
    container = Converter(at).present(container, "something to look in")
    kind: Any = type_of(at.program, container)
    if isinstance(kind, SquaresType):
        shifted = at.builder.lshr(Converter(at).convert(container, kind), arithmetic.square_in(at, item, kind))
        return Value(BOOL, at.builder.trunc(shifted, ir.IntType(1)))
    if isinstance(container.type, ChoiceType):
        return for_each_option(at, container, lambda option: is_in(at, item, option))
    if isinstance(container.value, str) and isinstance(item.type, ChoiceType):
        return for_each_option(at, item, lambda option: is_in(at, option, container))
    return at.call(special_method(at, container, "__contains__") or contains, container, item)
