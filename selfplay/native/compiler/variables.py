"""Reads and assigns names: local variables, those of outer functions, and globals."""

import builtins
from typing import Any

from selfplay.native.compiler.attributes import get_attribute, set_attribute
from selfplay.native.compiler.conversions import Converter
from selfplay.native.compiler.flow import current
from selfplay.native.compiler.frames import Frame, Refusal
from selfplay.native.compiler.inference import Conflict
from selfplay.native.compiler.intrinsics import is_view
from selfplay.native.compiler.syntax import Scope, defaults_of
from selfplay.native.compiler.values import (
    FAULTY,
    NOTHING,
    UNBOUND,
    ClosureType,
    Constant,
    OptionalType,
    Value,
    value_of,
)
from selfplay.native.runtime.records import Box


def receive(at: Frame, variables: dict[tuple[Scope, str], Value]) -> None:
    at.captured = {name: value for name, value in variables.items() if name[0] is not at.scope}
    for name in at.scope.boxed:
        at.captured[at.scope, name] = Converter(at).new_object(at.program.object_type((at.path, name), Box))
    for (scope, name), value in variables.items():
        if scope is at.scope:
            assign(at, name, value)


def assign(at: Frame, name: str, value: Value) -> None:
    owner = at.scope.owner_of(name)
    if owner is None:
        raise at.refusal(f"{name} lives outside the compiled code, and cannot be changed in it; keep it in the state")
    if name not in owner.boxed:
        at.variables[name] = value
    elif value is not FAULTY:
        set_attribute(at, at.captured[owner, name], name, value)


def _held(at: Frame, owner: Scope, name: str) -> Value:
    """What a variable holds, or its box, whether or not it has been assigned."""
    if (owner, name) in at.captured:
        return at.captured[owner, name]
    try:
        value = current(at, at.variables.get(name, NOTHING))
    except Conflict as conflict:
        raise at.refusal(f"{name} is given {conflict}; use a variable for each") from None
    if value is FAULTY:
        raise Refusal
    return value


def read(at: Frame, name: str) -> Value:
    owner = at.scope.owner_of(name)
    if owner is None:
        return Constant(_global(at, name))
    if name in owner.definitions:
        return closure(at, owner.definitions[name])
    value = _held(at, owner, name)
    unassigned = f"{name} is read before it is given a value"
    if name in owner.boxed:
        if name not in value.type.fields:
            at.fail(UnboundLocalError, unassigned)
        return get_attribute(at, value, name)
    if value is NOTHING and owner is at.scope:
        raise at.refusal(unassigned)
    if value.type is UNBOUND:
        at.fail(UnboundLocalError, unassigned)
    if isinstance(value.type, OptionalType) and value.type.absent is UNBOUND:
        at.require(at.builder.extract_value(value.ir, 1), UnboundLocalError, unassigned)
        value = value_of(value.type.item, at.builder.extract_value(value.ir, 0))
    if isinstance(value.type, ClosureType) and value.type.is_generator and at.is_users and not is_view(value.type):
        is_repeated = owner is not at.scope or (at.loops and name not in at.loops[-1].merges)
        if is_repeated or at.scope.reads[name] > max(at.scope.assignments[name], 1):
            raise at.refusal(f"{name} is a generator, which can be used in only one place; make a list of it")
    return value


def _global(at: Frame, name: str) -> Any:
    function = at.function
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or ()))
    if name in cells:
        return cells[name].cell_contents
    for names in (function.__globals__, vars(builtins)):
        if name in names:
            return names[name]
    raise at.refusal(f"name {name!r} is not defined")


def closure(at: Frame, scope: Scope) -> Value:
    """An inner function, with the present values of its defaults and of the variables that it takes from outside."""
    values = {(owner, name): _held(at, owner, name) for owner, name in scope.captures}
    values |= {(scope, name): at.evaluate(default) for name, default in defaults_of(scope.node).items()}
    packed = Converter(at).pack(list(values.values()))
    return Value(ClosureType(scope, at.function, tuple(values), packed.type), packed.ir, packed.items)
