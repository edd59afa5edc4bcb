"""LLVM functions: one for each Python function and set of argument types, and the calls to them.

Each is `status = f(&result, &context, arguments...)`, with a Span as its address and length, and a bool as a byte.
"""

import functools
import types
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from llvmlite import ir
from numba.core import cgutils

from selfplay.native.compiler.conversions import Converter
from selfplay.native.compiler.frames import STATUS, Frame, Program, Refusal, Routine, Unreachable
from selfplay.native.compiler.inference import Conflict, join, type_of
from selfplay.native.compiler.iteration import run_body
from selfplay.native.compiler.kinds import ADDRESS, BYTE, WORD, SpanType, StructType, make_span, numba_type, span_parts
from selfplay.native.compiler.syntax import Scope
from selfplay.native.compiler.values import (
    BIT,
    BOOL,
    NONE,
    CustomType,
    ObjectType,
    SequenceType,
    Value,
    describe,
    llvm_type,
    parts_of,
    value_of,
)
from selfplay.native.fingerprint import is_ours

MAX_ATTEMPTS = 25
NO_SETTLED_TYPE = "a value here has no one type, as when a tuple is put into itself; use a list"
_MAX_DEPTH = 1000  # of recursion in a user's function, as in Python
_MAX_VARIANTS = 6  # of a recursive function, for arguments of different types
_MAX_NESTING = 100  # of functions being compiled
Parameters = tuple[tuple[tuple[Scope, str], Any], ...]  # each variable with its type


@functools.cache
def declared_types(function: types.FunctionType) -> dict[str, Any]:
    """The compiled types of the annotated parameters and result. A user's annotations are never relied on."""
    if not is_ours(function):
        return {}
    hints = {name: hint for name, hint in function.__annotations__.items() if not isinstance(hint, str)}
    return {name: kind for name, hint in hints.items() if (kind := numba_type(hint)) is not None}


def _passed_as(kind: Any) -> list[Any]:
    return [ADDRESS, WORD] if isinstance(kind, SpanType) else [BYTE if kind is BOOL else llvm_type(kind)]


def function_type(kinds: Sequence[Any]) -> Any:
    return ir.FunctionType(STATUS, [ADDRESS, ADDRESS, *(part for kind in kinds for part in _passed_as(kind))])


def routine_for(walker: type[Frame], program: Program, scope: Scope, function: Any, parameters: Parameters) -> Routine:
    """Compiles it, unless that is done or under way."""
    key = scope, function, parameters
    if key in program.routines:
        return program.routines[key]
    kinds = [kind for _, kind in parameters]
    llvm_function = ir.Function(program.module, function_type(kinds), f"{scope.name}.{len(program.module.globals)}")
    llvm_function.args[0].add_attribute("noalias")
    if hasattr(function, "always_inline") or any(isinstance(k, CustomType) and k.always_inline for k in kinds):
        llvm_function.attributes.add("alwaysinline")
    routine = program.routines[key] = Routine(scope, function, parameters, llvm_function)
    declared = declared_types(function).get("return") if scope.parent is None else None
    routine.declared_result = declared
    routine.result = declared or program.learned.get(key)
    program.in_progress.append(routine)
    for attempt in range(MAX_ATTEMPTS):
        routine.restart()
        frame = walker(program, routine, scope, function)
        try:
            _write(frame, key)
            if routine.must_restart and attempt == MAX_ATTEMPTS - 1:
                raise frame.refusal(NO_SETTLED_TYPE)
        except Refusal as refusal:
            frame.record(refusal)
        if not routine.must_restart:
            break
    program.in_progress.pop()
    return routine


def _write(frame: Frame, key: Any) -> None:
    routine, builder, program = frame.routine, frame.builder, frame.program
    mark = builder.load(builder.context_word("top"))
    body = frame.new_block()
    builder.branch(body)
    builder.position_at_end(body)
    arguments = iter(routine.llvm_function.args[2:])
    with suppress(Unreachable):
        frame.receive({name: _received(builder, kind, arguments) for name, kind in routine.parameters})
        result = run_body(frame)
        kind = type_of(program, result)
        if routine.is_recursive and not routine.declared_result:
            try:
                kind = join(program, routine.result, kind)
            except Conflict as conflict:
                raise frame.refusal(f"the result may be {conflict}; keep to one type, or None") from None
            program.has_learned |= kind != routine.result
            program.learned[key] = kind
        if not routine.must_restart:
            routine.result = routine.declared_result or kind
        held = Converter(frame).convert(result, routine.declared_result or kind)
        if routine.result is not NONE:
            held = builder.zext(held, BYTE) if held.type == BIT else held
            builder.store(
                held,
                builder.bitcast(routine.llvm_function.args[0], held.type.as_pointer()),
                align=1 if held.type == BYTE else 8,
            )
        if routine.allocates and not _may_keep_memory(routine):
            builder.store(mark, builder.context_word("top"))
            routine.allocates = False
        builder.ret(STATUS(0))
    for edge in routine.edges:
        builder.position_at_end(edge.block)
        if not edge.block.is_terminated:
            builder.branch(edge.target)


def _may_keep_memory(routine: Routine) -> bool:
    """Whether what it allocates can outlive it: in its result, or in an object that it was given."""
    given = [part for _, kind in routine.parameters for part in parts_of(kind)]
    holds_address = ObjectType | SequenceType | SpanType | StructType
    return any(isinstance(k, ObjectType) for k in given) or any(
        isinstance(k, holds_address) for k in parts_of(routine.result)
    )


def _received(builder: Any, kind: Any, arguments: Any) -> Value:
    if isinstance(kind, SpanType):
        return Value(kind, make_span(builder, next(arguments), next(arguments)))
    return value_of(kind, builder.trunc(next(arguments), BIT) if kind is BOOL else next(arguments))


def call_routine(at: Frame, scope: Scope, function: Any, given: dict[tuple[Scope, str], Value]) -> Value:
    program = at.program
    if len(program.in_progress) > _MAX_NESTING:
        raise at.refusal(NO_SETTLED_TYPE)
    kinds = _parameter_types(at, scope, function, given)
    held = [Converter(at).convert(*pair) for pair in zip(given.values(), kinds)]
    callee = routine_for(type(at), program, scope, function, tuple(zip(given, kinds)))
    at.routine.callees.append(callee)
    at.routine.allocates |= callee.allocates
    is_users, is_recursive = not is_ours(function), callee in program.in_progress
    callee.is_recursive |= is_recursive
    at.last_callee = callee if is_users else at.last_callee
    if callee.is_faulty and not is_recursive:
        raise Refusal
    if is_recursive and is_users:
        _change_depth(at, 1)
    can_fail = is_recursive or callee.builder.can_fail
    result = emit_call(at, callee.llvm_function, kinds, held, callee.result, can_fail)
    if is_recursive and is_users:
        _change_depth(at, -1)
    return result


def _parameter_types(at: Frame, scope: Scope, function: Any, given: dict[tuple[Scope, str], Value]) -> list[Any]:
    declared = declared_types(function) if scope.parent is None else {}
    kinds = [type_of(at.program, value) for value in given.values()]
    is_table = [isinstance(kind, SpanType) and not kind.writable for kind in kinds]
    kinds = [kind if keep else declared.get(name, kind) for (_, name), kind, keep in zip(given, kinds, is_table)]
    earlier = [
        r for r in at.program.in_progress if r.scope is scope and r.function is function and not is_ours(function)
    ]
    for running in reversed(earlier):  # Unless they are merged, each new list would make a new routine, without end.
        before = [kind for _, kind in running.parameters]
        if list(map(_outline, before)) == list(map(_outline, kinds)) or len(earlier) >= _MAX_VARIANTS:
            with suppress(Conflict):
                return [join(at.program, *pair) for pair in zip(before, kinds)]
    return kinds


def _outline(kind: Any, depth: int = 6) -> Any:
    """A type without the identity of its objects."""
    if isinstance(kind, ObjectType):
        return kind.cls, depth and [_outline(field, depth - 1) for field in kind.fields.values()]
    return [_outline(part, depth) if isinstance(part, ObjectType) else describe(part) for part in parts_of(kind)]


def _change_depth(at: Frame, change: int) -> None:
    place = at.builder.context_word("depth")
    depth = at.builder.add(at.builder.load(place), WORD(change))
    at.builder.store(depth, place)
    if change > 0:
        message = f"this recursion seems endless: it went {_MAX_DEPTH:,} calls deep"
        at.require(at.builder.icmp_signed("<", depth, WORD(_MAX_DEPTH)), RecursionError, message)


def emit_call(at: Frame, callee: Any, kinds: Sequence[Any], held: list[Any], result: Any, can_fail: bool) -> Value:
    builder = at.builder
    arguments: list[Any] = []
    for kind, value in zip(kinds, held):
        arguments += (
            span_parts(builder, value)
            if isinstance(kind, SpanType)
            else [builder.zext(value, BYTE) if kind is BOOL else value]
        )
    slot = ADDRESS(None) if result is NONE else at.variable(BYTE if result is BOOL else llvm_type(result))
    status = builder.call(callee, [builder.bitcast(slot, ADDRESS), builder.function.args[1], *arguments])
    if can_fail:
        with at.unlikely(cgutils.is_not_null(builder, status)):
            builder.return_failure(status)
    if result is None:  # It never returns, or that is all that is known so far.
        builder.unreachable()
        raise Unreachable
    if result is NONE:
        return value_of(NONE, None)
    return value_of(result, builder.trunc(builder.load(slot), BIT) if result is BOOL else builder.load(slot))
