"""Indices and slices, read and assigned."""

import operator
from typing import Any

import numba
from llvmlite import ir

from selfplay.native.compiler import numba_library
from selfplay.native.compiler.arithmetic import whole
from selfplay.native.compiler.attributes import hold, special_method, warn_if_cut
from selfplay.native.compiler.conversions import Converter
from selfplay.native.compiler.flow import for_each_option
from selfplay.native.compiler.folding import are_constants, fold
from selfplay.native.compiler.frames import Frame
from selfplay.native.compiler.inference import ITEM, Conflict, element_type, type_of
from selfplay.native.compiler.kinds import (
    ADDRESS,
    WORD,
    SpanType,
    SquaresType,
    StructType,
    make_span,
    offset_address,
    span_parts,
    store_number,
)
from selfplay.native.compiler.values import (
    INT,
    ChoiceType,
    Constant,
    CustomType,
    ObjectType,
    SequenceType,
    TupleType,
    Value,
    describe,
    llvm_type,
)
from selfplay.native.faults import NUMBER
from selfplay.native.runtime.lists import Array, Buffer, Frozen, List
from selfplay.native.runtime.ranges import Slice, indices
from selfplay.native.runtime.sets import CHANGES_A_CONSTANT


def _is_slice(at: Frame, index: Value) -> bool:
    return getattr(type_of(at.program, index), "cls", None) is Slice


def _is_buffer(kind: Any) -> bool:
    return isinstance(kind, ObjectType) and kind.cls is Buffer


def checked_index(at: Frame, index: Value, length: Any) -> Any:
    """An index from 0 to `length` - 1. Only in the package's own code is a negative one out of range."""
    builder, held = at.builder, whole(at, index, "an index")
    message = f"index {NUMBER} is out of range for a length of {NUMBER}"
    if not (at.is_users or at.is_runtime):
        at.check(builder.icmp_unsigned("<", held, length), IndexError, message, held, length)
        return held
    slot = at.variable(WORD)
    builder.store(held, slot)
    with at.unlikely(builder.icmp_unsigned(">=", held, length)):
        from_end = builder.add(held, length)
        at.require(builder.icmp_unsigned("<", from_end, length), IndexError, message, held, length)
        builder.store(from_end, slot)
    return builder.load(slot)


def in_memory(at: Frame, value: Value) -> Value:
    """A tuple's items side by side, to be indexed or looped over at once. Raises Conflict if their types differ."""
    converter = Converter(at)
    if isinstance(value, Constant):
        kind = SequenceType(element_type(at.program, type_of(at.program, value)))
        return Value(kind, converter.constant(value.value, kind))
    kind = SequenceType(element_type(at.program, value.type))
    items = [converter.convert(item, kind.item) for item in converter.unpack(value)]
    start = at.builder.bitcast(at.variable(ir.ArrayType(llvm_type(kind.item), len(items))), ADDRESS)
    for index, item in enumerate(items):
        at.builder.store(item, converter.item_address(start, kind.item, WORD(index)))
    return Value(kind, make_span(at.builder, start, len(items)))


def get_item(at: Frame, value: Value, index: Value) -> Value:
    converter = Converter(at)
    value = converter.present(value, "something to index")
    kind = type_of(at.program, value)
    is_table = isinstance(kind, SequenceType | CustomType) or getattr(kind, "cls", None) is List
    if is_table and isinstance(type_of(at.program, index), TupleType) and not _is_slice(at, index):
        for part in converter.unpack(index):
            value = get_item(at, value, part)
        return value
    if are_constants(value, index) and not isinstance(kind, StructType):
        is_copy = isinstance(index.value, slice) and not isinstance(value.value, tuple | str | range)
        if not is_copy and not hasattr(value.value, "default_factory"):
            return fold(at, operator.getitem, value, index)
    if method := special_method(at, value, "__getitem__"):
        return at.call(method, value, index)
    match kind:
        case CustomType():
            return kind.item(at, value, index)
        case ChoiceType() if not isinstance(value, Constant):
            return for_each_option(at, value, lambda option: get_item(at, option, index))
        case ChoiceType() if isinstance(index.type, ChoiceType):
            return for_each_option(at, index, lambda option: get_item(at, value, option))
        case ChoiceType() if isinstance(value.value, str | bytes) and not _is_slice(at, index):
            return get_item(at, fold(at, list, value), index)
        case TupleType():
            return _item_of_tuple(at, value, index)
        case SpanType() | SequenceType():
            value = converter.runtime(value)
            if _is_slice(at, index):
                return _slice(at, value, index)
            return converter.element(value, checked_index(at, index, span_parts(at.builder, value.ir)[1]))
        case ObjectType() if _is_buffer(kind):
            return _item_of_buffer(at, converter.runtime(value), index)
        case numba.types.Array():
            return _item_of_array(at, converter.runtime(value), index)
    advice = "; write `square in squares`, or loop over it" * isinstance(kind, SquaresType)
    raise at.refusal(f"{describe(kind)} cannot be indexed{advice}")


def _item_of_tuple(at: Frame, value: Value, index: Value) -> Value:
    converter = Converter(at)
    if isinstance(index, Constant):
        items = converter.unpack(value)
        chosen = fold(at, operator.getitem, Constant(range(len(items))), index).value
        return converter.pack([items[n] for n in chosen]) if isinstance(chosen, range) else items[chosen]
    if _is_slice(at, index):
        return at.call(Frozen.sliced, value, index)
    try:
        return get_item(at, in_memory(at, value), index)
    except Conflict as conflict:
        raise at.refusal(f"this tuple holds {conflict}, so its index must be a constant") from None


def _item_of_buffer(at: Frame, buffer: Value, index: Value) -> Value:
    converter, kind = Converter(at), buffer.type.fields.get(ITEM)
    if _is_slice(at, index):
        rest = converter.item_address(buffer.ir, kind, converter.convert(converter.unpack(index)[0], INT))
        return Value(buffer.type, at.builder.bitcast(rest, ADDRESS))
    return converter.load(kind, converter.item_address(buffer.ir, kind, converter.convert(index, INT)))


def _item_of_array(at: Frame, array: Value, index: Value) -> Value:
    """Of a NumPy array."""
    converter = Converter(at)

    def for_numba(part: Value, axis: int) -> Value:
        if _is_slice(at, part):
            bounds = [bound.value if isinstance(bound, Constant) else bound for bound in converter.unpack(part)]
            return numba_library.call(at, slice, bounds[:2] if bounds[2] is None else bounds, {})
        return Value(INT, checked_index(at, part, shape[axis].ir))

    shape = converter.unpack(numba_library.attribute(at, array, "shape"))
    is_several = isinstance(type_of(at.program, index), TupleType) and not _is_slice(at, index)
    given = converter.unpack(index) if is_several else [index]
    if len(given) > len(shape):
        raise at.refusal(f"this array takes at most {len(shape)} indices")
    parts = [for_numba(part, axis) for axis, part in enumerate(given)]
    return numba_library.call(at, operator.getitem, [array, converter.pack(parts) if is_several else parts[0]], {})


def _slice(at: Frame, value: Value, cut: Value) -> Value:
    """A slice of a Span is a view, as NumPy's is."""
    converter, builder = Converter(at), at.builder
    first, last, step = converter.unpack(cut)
    if isinstance(value.type, SequenceType) or not (isinstance(step, Constant) and step.value is None):
        return at.call(Frozen.sliced, value, cut)
    address, length = span_parts(builder, value.ir)
    if at.is_users or at.is_runtime:
        if all(isinstance(bound, Constant) and bound.value is None for bound in (first, last)):
            at.remark("warning", "[:] of an array is not a copy, as in NumPy; list() makes one")
        start, stop, _ = (
            converter.convert(n, INT) for n in converter.unpack(at.call(indices, cut, Value(INT, length)))
        )
        stop = builder.select(builder.icmp_signed("<", stop, start), start, stop)
    else:
        start, stop = (
            default if isinstance(bound, Constant) and bound.value is None else whole(at, bound, "a slice's bound")
            for bound, default in ((first, WORD(0)), (last, length))
        )
        stop = builder.select(builder.icmp_signed("<", stop, length), stop, length)
        is_ordered = builder.and_(builder.icmp_unsigned("<=", start, stop), builder.icmp_signed(">=", stop, WORD(0)))
        at.check(is_ordered, IndexError, "a slice is out of range")
    address = offset_address(builder, address, builder.mul(start, WORD(value.type.stride)))
    return Value(value.type, make_span(builder, address, builder.sub(stop, start)))


def set_item(at: Frame, value: Value, index: Value, stored: Value) -> None:
    converter = Converter(at)
    value = converter.present(value, "something to index")
    kind = value.type
    if isinstance(value, Constant) or isinstance(kind, ChoiceType | numba.types.Array):
        raise at.refusal(CHANGES_A_CONSTANT)
    if isinstance(kind, CustomType):
        kind.store(at, value, stored)
    elif _is_buffer(kind):
        held = hold(at, kind, ITEM, stored, "this list, set or dict")
        at.builder.store(held, converter.item_address(value.ir, kind.fields[ITEM], converter.convert(index, INT)))
    elif isinstance(kind, SpanType) and kind.writable and not isinstance(kind.item_type, StructType):
        _set_element(at, value, index, stored)
    elif method := special_method(at, value, "__setitem__"):
        at.call(method, value, index, stored)
    elif isinstance(kind, SpanType) or getattr(kind, "cls", None) is list:
        raise at.refusal(CHANGES_A_CONSTANT)
    else:
        raise at.refusal(f"the items of {describe(kind)} cannot be changed; use a list")


def _set_element(at: Frame, span: Value, index: Value, stored: Value) -> None:
    if _is_slice(at, index):
        at.call(Array.assign, span, index, stored)
        return
    builder, kind = at.builder, span.type
    held = Converter(at).convert(stored, kind.item_type)
    start, length = span_parts(builder, span.ir)
    address = offset_address(builder, start, builder.mul(checked_index(at, index, length), WORD(kind.stride)))
    if at.is_users and kind.element is int:
        warn_if_cut(at, stored)
    store_number(builder, kind.element, address, held)
