"""Loops over each kind of iterable. The loop's body is a callback, and a generator is inlined around it."""

import enum
from collections.abc import Collection
from contextlib import suppress
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types

from selfplay.native.compiler import numba_library
from selfplay.native.compiler.attributes import special_method
from selfplay.native.compiler.conversions import Converter
from selfplay.native.compiler.flow import Junction, for_each_option
from selfplay.native.compiler.folding import fold
from selfplay.native.compiler.frames import Body, Frame, Unreachable
from selfplay.native.compiler.inference import Conflict, type_of
from selfplay.native.compiler.kinds import WORD, SpanType, SquaresType, resized, span_parts
from selfplay.native.compiler.subscripts import in_memory
from selfplay.native.compiler.syntax import COMPREHENSION
from selfplay.native.compiler.values import (
    INT,
    ChoiceType,
    ClosureType,
    Constant,
    ObjectType,
    SequenceType,
    TupleType,
    Value,
    describe,
    parts_of,
)
from selfplay.native.fingerprint import is_compilable
from selfplay.native.runtime.ranges import Range
from selfplay.storage.loop_guard import ENDLESS, MAX_ITERATIONS

_MAX_DEPTH = 60  # of inlined functions
_MAX_UNROLLED = 8


def inlined_frame(at: Frame, scope: Any, function: Any, variables: dict[Any, Value]) -> Frame:
    """`variables` are by scope and name."""
    frame = type(at)(at.program, at.routine, scope, function, at)
    callers = [frame]
    while callers[-1].caller:
        callers.append(callers[-1].caller)
    if len(callers) > _MAX_DEPTH:
        raise at.refusal("a generator cannot call itself, nor a list hold itself; return a list from a function")
    frame.receive(variables)
    return frame


def run_body(frame: Frame) -> Value:
    """Compiles a function's statements, and gives its result."""
    frame.returns = Junction(frame)
    with suppress(Unreachable):
        frame.run(frame.scope.node.body)
        frame.returns.arrive(Constant(None))
    frame.node = frame.scope.node
    result: Value = frame.returns.result(f"the result of {frame.scope.name}()")
    return result


def for_each(at: Frame, iterable: Value, body: Body) -> None:
    converter = Converter(at)
    iterable = converter.present(iterable, "something to loop over")
    if isinstance(iterable.type, ChoiceType) and all(map(_is_built_in_iterable, iterable.type.options.values())):
        iterable = for_each_option(at, iterable, lambda option: fold(at, list, option))
    kind = type_of(at.program, iterable)
    if isinstance(kind, ObjectType | ChoiceType) and _is_built_in_iterable(iterable.value):
        return for_each(at, fold(at, list, iterable), body)
    match kind:
        case TupleType() if kind.cls is Range:
            _over_range(at, converter.unpack(iterable), body)
        case TupleType():
            _over_tuple(at, iterable, body)
        case SpanType() | SequenceType():
            _over_sequence(at, converter.runtime(iterable), body)
        case SquaresType():
            _over_squares(at, converter.convert(iterable, kind), body)
        case ClosureType(is_generator=True):
            values = converter.unpack(Value(kind.values, iterable.ir, iterable.items))
            frame = inlined_frame(at, kind.scope, kind.function, dict(zip(kind.names, values)))
            frame.on_yield = body
            run_body(frame)
        case types.IterableType():
            step = numba_library.iterator(at, converter.runtime(iterable))
            _loop(at, step, body)
        case _ if method := special_method(at, iterable, "__iter__"):
            for_each(at, at.call(method, iterable), body)
        case _:
            advice = "; use range(), or only(square) for the set of one square" * (kind is INT)
            raise at.refusal(f"{describe(kind)} cannot be looped over{advice}")


def _is_built_in_iterable(value: Any) -> bool:
    """Such as a text, a set or an enum's class. An iterator is not, as it would be used up."""
    is_collection = isinstance(value, Collection) and not is_compilable(type(value).__iter__)
    return is_collection or isinstance(value, enum.EnumMeta)


def _loop(at: Frame, step: Any, body: Any, unrolled: bool = False) -> None:
    """`step` gives whether to go on, and what to give to `body`."""
    builder = at.builder
    start, inside, end = at.new_block(), at.new_block(), at.new_block()
    builder.branch(start)
    builder.position_at_end(start)
    goes_on, state = step()
    builder.cbranch(goes_on, inside, end)
    builder.position_at_end(inside)
    with suppress(Unreachable):
        body(state)
        jump = builder.branch(start)
        if unrolled:
            module = builder.module
            hints = module.add_metadata([ir.MetaDataString(module, f"loop {len(module.metadata)}")])
            hints.operands = hints, module.add_metadata([ir.MetaDataString(module, "llvm.loop.unroll.full")])
            jump.set_metadata("llvm.loop", hints)
    builder.position_at_end(end)


def _counted(at: Frame, count: Any, body: Any, unrolled: bool = False) -> None:
    builder, counter = at.builder, at.variable(WORD)
    builder.store(WORD(0), counter)

    def step() -> tuple[Any, Any]:
        index = builder.load(counter)
        builder.store(builder.add(index, WORD(1), flags=["nsw"]), counter)
        return builder.icmp_signed("<", index, count), index

    _loop(at, step, body, unrolled)


def _over_range(at: Frame, bounds: list[Value], body: Body) -> None:
    builder, step = at.builder, bounds[2]
    first, last, stride = (Converter(at).convert(bound, INT) for bound in bounds)
    counter = at.variable(WORD)
    builder.store(first, counter)
    is_guarded = at.is_runtime or (at.is_users and at.scope.name == COMPREHENSION)  # loop_guard.py has the rest

    def advance() -> tuple[Any, Any]:
        number = builder.load(counter)
        if isinstance(step, Constant):
            return builder.icmp_signed("<" if step.value > 0 else ">", number, last), number
        is_rising = builder.icmp_signed(">", stride, WORD(0))
        return builder.select(is_rising, *(builder.icmp_signed(sign, number, last) for sign in "<>")), number

    def each(number: Any) -> None:
        if is_guarded and isinstance(step, Constant):
            distance = builder.sub(number, first) if step.value > 0 else builder.sub(first, number)
            at.check(
                builder.icmp_unsigned("<", distance, WORD(MAX_ITERATIONS * abs(step.value))), RuntimeError, ENDLESS
            )
        body(Value(INT, number))
        builder.store(builder.add(number, stride, flags=["nsw"]), counter)

    _loop(at, advance, each)


def _over_tuple(at: Frame, value: Value, body: Body) -> None:
    items = Converter(at).unpack(value)
    kinds = {type_of(at.program, item) for item in items}
    has_objects = any(
        isinstance(part, ObjectType) for kind in kinds for part in parts_of(kind)
    )  # They would be merged.
    if len(items) > 1 and (len(kinds) == 1 or (len(items) > 4 and not has_objects)):
        try:
            laid_out = in_memory(at, value)
        except Conflict:
            pass
        else:
            return _over_sequence(at, laid_out, body, unrolled=len(items) <= _MAX_UNROLLED)
    for item in items:
        body(item)


def _over_sequence(at: Frame, sequence: Value, body: Body, unrolled: bool = False) -> None:
    length = span_parts(at.builder, sequence.ir)[1]
    _counted(at, length, lambda index: body(Converter(at).element(sequence, index)), unrolled)


def _over_squares(at: Frame, squares: Any, body: Body) -> None:
    builder, left = at.builder, at.variable(squares.type)
    builder.store(squares, left)

    def step() -> tuple[Any, Any]:
        rest = builder.load(left)
        return cgutils.is_not_null(builder, rest), rest

    def each(rest: Any) -> None:
        builder.store(builder.and_(rest, builder.sub(rest, rest.type(1))), left)
        body(Value(INT, resized(builder, builder.cttz(rest, cgutils.true_bit), WORD), is_square=True))

    _loop(at, step, each)
