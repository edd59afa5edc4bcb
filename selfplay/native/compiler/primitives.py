"""Machine code for native/primitives.py. Each function takes argument types and gives a signature and its lowering."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils, types

from selfplay.native.compiler.kinds import (
    ADDRESS,
    DOUBLE,
    SQUARES,
    WORD,
    SpanType,
    SquaresType,
    StructType,
    make_span,
    offset_address,
    resized,
    span_parts,
)
from selfplay.native.machine import CLOCK_ID, CLOCK_SYMBOL
from selfplay.native.structs import size_of

_INT32 = ir.IntType(32)


def _set_type(given: Any) -> SquaresType:
    return given if isinstance(given, SquaresType) else SQUARES


def lowest(squares: Any) -> Any:
    def emit(at: Any, builder: Any, bits: Any) -> Any:
        return resized(builder, builder.cttz(bits, cgutils.false_bit), WORD)

    return types.int64(_set_type(squares)), emit


def highest(squares: Any) -> Any:
    def emit(at: Any, builder: Any, bits: Any) -> Any:
        return builder.sub(WORD(bits.type.width - 1), resized(builder, builder.ctlz(bits, cgutils.false_bit), WORD))

    return types.int64(_set_type(squares)), emit


def flip(squares: Any) -> Any:
    return SQUARES(SQUARES), lambda at, builder, bits: builder.bswap(bits)


def _intrinsic(name: str, kind: Any) -> Any:
    def emit(at: Any, builder: Any, *values: Any) -> Any:
        shape = ir.FunctionType(kind, [kind] * len(values))
        return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), values)

    return emit


def extract_bits(bits: Any, mask: Any) -> Any:
    return SQUARES(SQUARES, SQUARES), _intrinsic("llvm.x86.bmi.pext.64", WORD)


def deposit_bits(bits: Any, mask: Any) -> Any:
    return SQUARES(SQUARES, SQUARES), _intrinsic("llvm.x86.bmi.pdep.64", WORD)


def local(kind: Any) -> Any:
    def emit(at: Any, builder: Any, _: Any) -> Any:
        with builder.goto_entry_block():
            words = builder.alloca(ir.ArrayType(WORD, size_of(kind.value) // 8))
        address = builder.bitcast(words, ADDRESS)
        cgutils.memset(builder, address, WORD(size_of(kind.value)), 0)
        return address

    return StructType(kind.value)(kind), emit


def view_as(kind: Any, struct: Any) -> Any:
    return StructType(kind.value)(kind, struct), lambda at, builder, _, address: address


def struct_at(kind: Any, memory: Any, offset: Any) -> Any:
    def emit(at: Any, builder: Any, _: Any, span: Any, offset: Any) -> Any:
        start, length = span_parts(builder, span)
        at.check(builder.icmp_unsigned("<", offset, length), IndexError, "an offset is out of range")
        return offset_address(builder, start, offset)

    return StructType(kind.value)(kind, memory, types.int64), emit


def words_of(struct: Any) -> Any:
    words = size_of(struct.kind) // 8
    return SpanType(int)(struct), lambda at, builder, address: make_span(builder, address, words)


def copy(target: Any, source: Any) -> Any:
    def emit(at: Any, builder: Any, to: Any, origin: Any) -> None:
        cgutils.raw_memcpy(builder, to, origin, WORD(size_of(target.kind)), 1, align=8)

    return types.none(target, target), emit


def clear(target: Any) -> Any:
    def emit(at: Any, builder: Any, value: Any) -> None:
        if isinstance(target, SpanType):
            start, length = span_parts(builder, value)
            cgutils.memset(builder, start, builder.mul(length, WORD(target.stride)), 0)
        else:
            cgutils.memset(builder, value, WORD(size_of(target.kind)), 0)

    return types.none(target), emit


def prefetch(target: Any) -> Any:
    def emit(at: Any, builder: Any, value: Any) -> None:
        address = span_parts(builder, value)[0] if isinstance(target, SpanType) else value
        kind = ir.FunctionType(ir.VoidType(), [ADDRESS, _INT32, _INT32, _INT32])
        for_reading, keep_close, as_data = _INT32(0), _INT32(3), _INT32(1)
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, for_reading, keep_close, as_data])

    return types.none(target), emit


def is_raised(flag: Any) -> Any:
    def emit(at: Any, builder: Any, span: Any) -> Any:
        word = builder.bitcast(span_parts(builder, span)[0], WORD.as_pointer())
        return cgutils.is_not_null(builder, builder.load_atomic(word, "monotonic", 8))

    return types.boolean(SpanType(int)), emit


def float_bits(value: Any) -> Any:
    def emit(at: Any, builder: Any, value: Any) -> Any:
        return builder.sext(builder.bitcast(builder.fptrunc(value, ir.FloatType()), _INT32), WORD)

    return types.int64(types.float64), emit


def float_from_bits(bits: Any) -> Any:
    def emit(at: Any, builder: Any, bits: Any) -> Any:
        return builder.fpext(builder.bitcast(builder.trunc(bits, _INT32), ir.FloatType()), DOUBLE)

    return types.float64(types.int64), emit


def seconds_now() -> Any:
    def emit(at: Any, builder: Any) -> Any:
        reading = cgutils.alloca_once(builder, ir.ArrayType(WORD, 2))  # struct timespec
        clock = cgutils.get_or_insert_function(builder.module, ir.FunctionType(_INT32, [_INT32, ADDRESS]), CLOCK_SYMBOL)
        builder.call(clock, [_INT32(CLOCK_ID), builder.bitcast(reading, ADDRESS)])
        seconds, nanoseconds = (builder.sitofp(part, DOUBLE) for part in span_parts(builder, builder.load(reading)))
        return builder.fadd(seconds, builder.fmul(nanoseconds, DOUBLE(1e-9)))

    return types.float64(), emit
