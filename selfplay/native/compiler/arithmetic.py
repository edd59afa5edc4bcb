"""The operators of numbers and of sets of squares."""

import operator
from typing import Any

from numba.core import cgutils

from selfplay.native.compiler import numba_library
from selfplay.native.compiler.conversions import Converter
from selfplay.native.compiler.frames import Frame
from selfplay.native.compiler.inference import is_numeric_choice, join, type_of
from selfplay.native.compiler.kinds import DOUBLE, SQUARES, WORD, SquaresType, resized
from selfplay.native.compiler.values import (
    BOOL,
    FLOAT,
    INT,
    INTEGERS,
    MIXED,
    WIDE,
    Constant,
    Value,
    describe,
    llvm_type,
)
from selfplay.native.faults import NUMBER
from selfplay.native.runtime.functions import integer_power, wide_divmod

_INSTRUCTIONS = {"+": "add", "-": "sub", "*": "mul", "&": "and_", "|": "or_", "^": "xor"}
_FLOAT_INSTRUCTIONS = {"+": "fadd", "-": "fsub", "*": "fmul", "/": "fdiv"}
_FROM_NUMBA = {"//": operator.floordiv, "%": operator.mod, "**": operator.pow}
_LONGEST_SHIFT = 126


def number_type(at: Frame, value: Value) -> Any:
    kind = type_of(at.program, value)
    return INT if is_numeric_choice(kind) else kind


def whole(at: Frame, value: Value, role: str) -> Any:
    """A value that must be a whole number, such as an index, in 64 bits."""
    converter = Converter(at)
    value = converter.present(value, "a whole number")
    kind = number_type(at, value)
    if kind is MIXED:
        held = converter.convert(value, INT)
        is_whole = at.builder.fcmp_ordered("==", at.builder.sitofp(held, DOUBLE), value.ir)
        at.require(is_whole, TypeError, f"{role} must be a whole number, not a float")
        return held
    if kind not in INTEGERS:
        advice = "; use // or int()" if kind is FLOAT else "; lowest() gives a square" * isinstance(kind, SquaresType)
        raise at.refusal(f"{role} must be a whole number, not {describe(kind)}{advice}")
    return converter.convert(value, INT)


def square_in(at: Frame, square: Value, kind: SquaresType) -> Any:
    """A square or a shift, as an integer as wide as the set."""
    held, last = whole(at, square, "a square or shift"), kind.integer.width - 1
    message = f"a square or shift is {NUMBER}, not 0 to {last}"
    at.check(at.builder.icmp_unsigned("<=", held, WORD(last)), IndexError, message, held)
    return resized(at.builder, held, kind.integer)


def _common_type(at: Frame, left: Value, right: Value, keeps_squares: bool) -> Any:
    kinds = number_type(at, left), number_type(at, right)
    sets = [kind for kind in kinds if isinstance(kind, SquaresType)]
    if not sets:
        return join(at.program, *kinds)
    if FLOAT in kinds or MIXED in kinds or len(set(sets)) > 1 or not (keeps_squares or sets[0] is SQUARES):
        raise at.refusal(f"{describe(kinds[0])} and {describe(kinds[1])} do not go together here; len() counts a set")
    return sets[0] if keeps_squares else WIDE


def binary(at: Frame, symbol: str, left: Value, right: Value) -> Value:
    if symbol in ("<<", ">>"):
        return _shift(at, symbol, left, right)
    converter = Converter(at)
    kind = _common_type(at, left, right, keeps_squares=symbol in _INSTRUCTIONS)
    if kind in (FLOAT, MIXED) and symbol in "&|^":
        left, right = (Value(INT, whole(at, side, f"each side of {symbol}")) for side in (left, right))
        kind = INT
    if kind in (FLOAT, MIXED) or symbol == "/":
        is_float = symbol == "/" or FLOAT in (number_type(at, left), number_type(at, right))
        return Value(FLOAT if is_float else MIXED, _float_binary(at, symbol, left, right))
    kind = INT if kind is BOOL and symbol not in "&|^" else kind
    if symbol == "**":
        return _power(at, kind, left, right)
    first, second = converter.convert(left, kind), converter.convert(right, kind)
    if symbol in ("//", "%"):
        result = Value(kind, _divide(at, symbol, first, second, right))
    else:
        result = Value(kind, getattr(at.builder, _INSTRUCTIONS[symbol])(first, second))
    result.is_square = symbol in "+-" and left.is_square and isinstance(right, Constant)
    is_small = isinstance(right, Constant) and 0 <= right.value < 2**63 and symbol in ("&", "%")
    return Value(INT, converter.convert(result, INT)) if kind is WIDE and is_small else result


def _float_binary(at: Frame, symbol: str, left: Value, right: Value) -> Any:
    first, second = Converter(at).convert(left, FLOAT), Converter(at).convert(right, FLOAT)
    if symbol == "**" and isinstance(right, Constant) and right.value == 2:
        return at.builder.fmul(first, first)
    if symbol in _FROM_NUMBA:
        return numba_library.call(at, _FROM_NUMBA[symbol], [Value(FLOAT, first), Value(FLOAT, second)], {}).ir
    if symbol == "/":
        at.check(at.builder.fcmp_unordered("!=", second, DOUBLE(0)), ZeroDivisionError, "division by zero")
    return getattr(at.builder, _FLOAT_INSTRUCTIONS[symbol])(first, second)


def _power(at: Frame, kind: Any, base: Value, exponent: Value) -> Value:
    if isinstance(exponent, Constant) and exponent.value < 0:
        return Value(FLOAT, _float_binary(at, "**", base, exponent))
    if isinstance(base, Constant) and base.value == 2:
        return _shift(at, "<<", Constant(1), exponent)
    if isinstance(exponent, Constant) and exponent.value == 2:
        return binary(at, "*", base, base)
    return at.call(integer_power, Value(kind, Converter(at).convert(base, kind)), exponent)


def _divide(at: Frame, symbol: str, first: Any, second: Any, divisor: Value) -> Any:
    """Python's `//` or `%`, which round down."""
    builder, integer = at.builder, first.type
    known = int(divisor.value) if isinstance(divisor, Constant) else 0
    if known > 0 and known.bit_count() == 1:
        return (
            builder.and_(first, integer(known - 1))
            if symbol == "%"
            else builder.ashr(first, integer(known.bit_length() - 1))
        )
    if integer.width > 64:
        pair = at.call(wide_divmod, Value(WIDE, first), Value(WIDE, second))
        return Converter(at).convert(Converter(at).unpack(pair)[symbol == "%"], WIDE)
    if known <= 0:
        is_zero = cgutils.is_null(builder, second)
        at.check(builder.not_(is_zero), ZeroDivisionError, "division by zero")
        overflows = builder.and_(
            builder.icmp_signed("==", second, integer(-1)),
            builder.icmp_signed("==", first, integer(-(1 << integer.width - 1))),
        )
        second = builder.select(builder.or_(is_zero, overflows), integer(1), second)  # Either would trap.
    quotient = builder.sdiv(first, second)
    remainder = builder.sub(first, builder.mul(quotient, second))
    signs_differ = builder.icmp_signed("<", builder.xor(remainder, second) if known <= 0 else remainder, integer(0))
    rounded_up = builder.and_(cgutils.is_not_null(builder, remainder), signs_differ)
    if symbol == "%":
        return builder.add(remainder, builder.select(rounded_up, second, integer(0)))
    return builder.sub(quotient, builder.zext(rounded_up, integer))


def _shift(at: Frame, symbol: str, left: Value, right: Value) -> Value:
    builder, converter, kind = at.builder, Converter(at), number_type(at, left)
    if isinstance(kind, SquaresType):
        instruction = builder.shl if symbol == "<<" else builder.lshr
        return Value(kind, instruction(converter.convert(left, kind), square_in(at, right, kind)))
    is_short = isinstance(right, Constant) and isinstance(right.value, int) and 0 <= right.value < 32
    if kind is not WIDE:
        left = Value(INT, whole(at, left, "what is shifted"))
        kind = WIDE if symbol == "<<" and at.is_users and not is_short else INT
    held, places, integer = converter.convert(left, kind), whole(at, right, "a shift"), llvm_type(kind)
    if at.is_users and not is_short:
        if symbol == "<<":
            message = f"a shift is {NUMBER}, not 0 to {_LONGEST_SHIFT}; for a larger set of cells, use set()"
            at.require(builder.icmp_unsigned("<=", places, WORD(_LONGEST_SHIFT)), ValueError, message, places)
        else:
            at.require(builder.icmp_signed(">=", places, WORD(0)), ValueError, "negative shift count")
            last = WORD(integer.width - 1)
            places = builder.select(builder.icmp_unsigned("<", places, last), places, last)
    return Value(kind, (builder.shl if symbol == "<<" else builder.ashr)(held, builder.zext(places, integer)))


def unary(at: Frame, symbol: str, value: Value) -> Value:
    converter, kind = Converter(at), number_type(at, value)
    if symbol == "~":
        if kind is WIDE or isinstance(kind, SquaresType):
            return Value(kind, at.builder.not_(value.ir))
        return Value(INT, at.builder.not_(whole(at, value, "the operand of ~")))
    kind = INT if kind is BOOL else WIDE if kind is SQUARES else kind
    held = converter.convert(value, kind)
    return Value(
        kind, held if symbol == "+" else at.builder.fneg(held) if held.type == DOUBLE else at.builder.neg(held)
    )


def compare(at: Frame, symbol: str, left: Value, right: Value) -> Value:
    kind = _common_type(at, left, right, keeps_squares=symbol in ("==", "!="))
    kind = INT if kind is BOOL else kind
    first, second = Converter(at).convert(left, kind), Converter(at).convert(right, kind)
    if first.type != DOUBLE:
        return Value(BOOL, at.builder.icmp_signed(symbol, first, second))
    return Value(
        BOOL, (at.builder.fcmp_unordered if symbol == "!=" else at.builder.fcmp_ordered)(symbol, first, second)
    )
