"""The operators of Squares and Spans."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.imputils import RefType, iternext_impl
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

from selfplay.native.compiler.kinds import (
    ADDRESS,
    WORD,
    IteratorType,
    SpanType,
    SquaresType,
    StructType,
    load_number,
    make_span,
    offset_address,
    raise_unless,
    resized,
    span_parts,
    store_number,
)

Lowering = Callable[[Any, Any, Any, Any], Any]
WHOLE = (types.Integer, types.Boolean)


def operation(symbol: Any, accepts: tuple[Any, ...], signature: Callable[..., Any]) -> Callable[[Lowering], Lowering]:
    """Defines `symbol` for arguments of the classes in `accepts`. `signature` maps their types to the one to use."""

    class Typing(AbstractTemplate):
        key = symbol

        def generic(self, arguments: Any, keywords: Any) -> Any:
            fits = len(arguments) == len(accepts) and all(map(isinstance, arguments, accepts))
            return signature(*arguments) if fits and not keywords else None

    infer_global(symbol)(Typing)
    # The signature casts the rest, so the first argument alone, if it is one of ours, picks the lowering.
    first = accepts[0] if isinstance(accepts[0], type) else SquaresType
    rest = [kind if kind is types.SliceType else types.Any for kind in accepts[1:]]
    register: Callable[[Lowering], Lowering] = lower_builtin(symbol, first, *rest)
    return register


def _define_binary(symbol: Any, result: Any, emit: Callable[[Any, Any, Any], Any]) -> None:
    """An operator between two Squares, or a Squares and an integer in either order. No `result` is the set's."""

    def signature(left: Any, right: Any) -> Any:
        sets = {kind for kind in (left, right) if isinstance(kind, SquaresType)}
        return next((result or kind)(kind, kind) for kind in sets) if len(sets) == 1 else None

    either = (SquaresType, types.Integer)
    operation(symbol, (either, either), signature)(lambda context, builder, _, values: emit(builder, *values))


def _define_shift(symbol: Any, instruction: str) -> None:
    @operation(symbol, (SquaresType, WHOLE), lambda squares, places: squares(squares, types.int64))
    def shift(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return getattr(builder, instruction)(values[0], _checked_square(context, builder, *values))


def _checked_square(context: Any, builder: Any, squares: Any, square: Any) -> Any:
    """The square, as an integer as wide as the set."""
    last = squares.type.width - 1
    raise_unless(
        context, builder, builder.icmp_unsigned("<=", square, WORD(last)), f"a square or shift is not 0 to {last}"
    )
    return resized(builder, square, squares.type)


def _define_unary(symbol: Any, result: Any, emit: Callable[[Any, Any], Any]) -> None:
    define = operation(symbol, (SquaresType,), lambda squares: (result or squares)(squares))
    define(lambda context, builder, _, values: emit(builder, values[0]))


for _name in ("and_", "or_", "xor", "add", "sub", "mul"):
    for _symbol in (getattr(operator, _name), getattr(operator, "i" + _name.rstrip("_"))):
        _define_binary(_symbol, None, getattr(ir.IRBuilder, _name))
_define_binary(operator.eq, types.boolean, lambda builder, left, right: builder.icmp_unsigned("==", left, right))
_define_binary(operator.ne, types.boolean, lambda builder, left, right: builder.icmp_unsigned("!=", left, right))
for _symbol in (operator.lshift, operator.ilshift):
    _define_shift(_symbol, "shl")
for _symbol in (operator.rshift, operator.irshift):
    _define_shift(_symbol, "lshr")
_define_unary(operator.invert, None, ir.IRBuilder.not_)
_define_unary(operator.not_, types.boolean, cgutils.is_null)
_define_unary(bool, types.boolean, cgutils.is_not_null)
_define_unary(len, types.int64, lambda builder, value: resized(builder, builder.ctpop(value), WORD))
_define_unary(int, types.int64, lambda builder, value: resized(builder, value, WORD))


@operation(operator.contains, (SquaresType, types.Integer), lambda squares, square: types.boolean(squares, types.int64))
def _contains(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.trunc(builder.lshr(values[0], _checked_square(context, builder, *values)), ir.IntType(1))


@operation(len, (SpanType,), lambda span: types.int64(span))
def _span_length(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return span_parts(builder, values[0])[1]


def _element_address(context: Any, builder: Any, kind: SpanType, span: Any, index: Any) -> Any:
    start, length = span_parts(builder, span)
    raise_unless(context, builder, builder.icmp_unsigned("<", index, length), "an index is out of range")
    return offset_address(builder, start, builder.mul(index, WORD(kind.stride)))


def _element_at(builder: Any, kind: SpanType, address: Any) -> Any:
    return address if isinstance(kind.item_type, StructType) else load_number(builder, kind.element, address)


@operation(operator.getitem, (SpanType, WHOLE), lambda span, index: span.item_type(span, types.int64))
def _get_element(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kind = signature.args[0]
    return _element_at(builder, kind, _element_address(context, builder, kind, *values))


def _set_signature(span: SpanType, index: Any, value: Any) -> Any:
    return types.none(span, types.int64, span.item_type) if span.writable else None


@operation(operator.setitem, (SpanType, WHOLE, (*WHOLE, types.Float, SquaresType)), _set_signature)
def _set_element(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    kind, (span, index, value) = signature.args[0], values
    store_number(builder, kind.element, _element_address(context, builder, kind, span, index), value)
    return context.get_dummy_value()


@operation(operator.getitem, (SpanType, types.SliceType), lambda span, cut: None if cut.has_step else span(span, cut))
def _get_slice(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    start, length = span_parts(builder, values[0])
    cut = context.make_helper(builder, signature.args[1], values[1])
    stop = builder.select(builder.icmp_signed("<", cut.stop, length), cut.stop, length)
    ordered = builder.and_(builder.icmp_unsigned("<=", cut.start, stop), builder.icmp_signed(">=", stop, WORD(0)))
    raise_unless(context, builder, ordered, "a slice is out of range")
    first = offset_address(builder, start, builder.mul(cut.start, WORD(signature.args[0].stride)))
    return make_span(builder, first, builder.sub(stop, cut.start))


@lower_builtin("getiter", SquaresType)
@lower_builtin("getiter", SpanType)
def _start_iterating(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return builder.bitcast(cgutils.alloca_once_value(builder, values[0]), ADDRESS)


@lower_builtin("iternext", IteratorType)
@iternext_impl(RefType.UNTRACKED)
def _next_item(context: Any, builder: Any, signature: Any, values: Any, result: Any) -> None:
    kind = signature.args[0].source
    slot = builder.bitcast(values[0], context.get_value_type(kind).as_pointer())
    rest = builder.load(slot)
    is_set = isinstance(kind, SquaresType)
    has_more = cgutils.is_not_null(builder, rest if is_set else span_parts(builder, rest)[1])
    result.set_valid(has_more)
    with builder.if_then(has_more):
        if is_set:
            result.yield_(resized(builder, builder.cttz(rest, cgutils.true_bit), WORD))
            builder.store(builder.and_(rest, builder.sub(rest, rest.type(1))), slot)
        else:
            start, length = span_parts(builder, rest)
            result.yield_(_element_at(builder, kind, start))
            following = offset_address(builder, start, kind.stride)
            builder.store(make_span(builder, following, builder.sub(length, WORD(1))), slot)
