"""What a call does, for each kind of callee."""

import ast
import dataclasses
import enum
import functools
import importlib
import inspect
import math
import types
from collections.abc import Sequence
from typing import Any

import numba
import numpy as np

from selfplay.native.compiler import numba_library
from selfplay.native.compiler.attributes import get_attribute, is_generated, set_attribute, special_method
from selfplay.native.compiler.conversions import Converter, is_number
from selfplay.native.compiler.flow import for_each_option
from selfplay.native.compiler.folding import are_constants, fold
from selfplay.native.compiler.frames import RUNTIME, Frame
from selfplay.native.compiler.inference import type_of
from selfplay.native.compiler.intrinsics import INTRINSICS, as_squares, new_struct
from selfplay.native.compiler.iteration import inlined_frame, run_body
from selfplay.native.compiler.kinds import ConstantType, SpanType
from selfplay.native.compiler.operators import BUILDS_TEXT
from selfplay.native.compiler.routines import call_routine, emit_call, function_type
from selfplay.native.compiler.syntax import Scope, defaults_of, scope_of
from selfplay.native.compiler.values import (
    NONE,
    ChoiceType,
    ClosureType,
    Constant,
    MethodType,
    PointerType,
    SequenceType,
    Value,
    describe,
    value_of,
)
from selfplay.native.fingerprint import is_compilable, is_ours, unwrapped
from selfplay.native.runtime import FOR_ARRAYS, REPLACEMENTS, functions
from selfplay.native.squares import is_squares
from selfplay.native.structs import is_struct

Keywords = dict[str, Value]
_PURE = {abs, bin, bool, chr, divmod, float, frozenset, getattr, hasattr, int, len, max, min, ord, pow}
_PURE |= {range, round, slice, str, sum, tuple, type}
_PURE_METHODS = {"count", "get", "index", "items", "keys", "values"}
_ADVICE = {
    "random": "a position must always give the same result; make a roll or a deal a move of CHANCE",
    "time": "a position must always give the same result",
    "numpy": "it makes an array, or is not for these arguments; use a list, or make the array outside the function",
}


def call(at: Frame, callee: Value, arguments: Sequence[Value], keywords: Keywords) -> Value:
    converter = Converter(at)
    callee = converter.present(callee, "a function")
    match kind := callee.type:
        case _ if isinstance(callee, Constant):
            return _call_constant(at, unwrapped(callee.value), arguments, keywords)
        case MethodType():
            receiver = callee.items[0] if callee.items else value_of(kind.receiver, callee.ir)
            return _call_constant(at, kind.function, [receiver, *arguments], keywords)
        case ClosureType(is_generator=False):
            values = converter.unpack(Value(kind.values, callee.ir, callee.items))
            return _call_python(at, kind.scope, kind.function, dict(zip(kind.names, values)), arguments, keywords)
        case ChoiceType():
            return for_each_option(at, callee, lambda option: call(at, option, arguments, keywords))
        case PointerType():
            held = [converter.convert(*pair) for pair in zip(arguments, kind.parameters, strict=True)]
            address = at.builder.bitcast(callee.ir, function_type(kind.parameters).as_pointer())
            return emit_call(at, address, kind.parameters, held, kind.result, can_fail=True)
        case numba.types.BoundFunction():
            return _call_numba(at, callee, arguments, keywords)
    if method := special_method(at, callee, "__call__"):
        return _call_constant(at, method, [callee, *arguments], keywords)
    raise at.refusal(f"{describe(kind)} cannot be called")


def _call_constant(at: Frame, function: Any, arguments: Sequence[Value], keywords: Keywords) -> Value:
    given = [*arguments, *keywords.values()]
    if not callable(function):
        raise at.refusal(f"{describe(type_of(at.program, Constant(function)))} cannot be called")
    if _is_pure(function):
        if are_constants(*given):
            return _fold_call(at, function, arguments, keywords)
        if function in (ord, str, hasattr) or isinstance(getattr(function, "__self__", None), str):
            return _call_on_text(at, function, arguments, keywords)
    if isinstance(function, types.FunctionType) and function not in INTRINSICS and is_compilable(function):
        if module := getattr(function, "lowered_in", None):
            return _call_primitive(at, module, function, arguments, keywords)
        return _call_python(at, scope_of(function), function, {}, arguments, keywords)
    if isinstance(function, types.MethodType) and is_compilable(function.__func__):
        return _call_constant(at, function.__func__, [Constant(function.__self__), *arguments], keywords)
    if isinstance(function, functools.partial):
        fixed = {name: Constant(value) for name, value in function.keywords.items()}
        return _call_constant(at, function.func, [*map(Constant, function.args), *arguments], fixed | keywords)
    if function in INTRINSICS:
        _check_arguments(at, function.__name__, INTRINSICS[function], [at, *arguments], keywords)
        return INTRINSICS[function](at, *arguments, **keywords)
    is_for_numpy = (
        function in FOR_ARRAYS and arguments and isinstance(type_of(at.program, arguments[0]), numba.types.Array)
    )
    if function in REPLACEMENTS and not is_for_numpy:
        return _call_constant(at, REPLACEMENTS[function], arguments, keywords)
    if isinstance(function, type) and is_compilable(function):
        return _construct(at, function, arguments, keywords)
    if isinstance(
        owner := getattr(function, "__self__", None), list | tuple | dict | set | frozenset | range | np.ndarray
    ):
        return call(
            at, get_attribute(at, Converter(at).runtime(Constant(owner)), function.__name__), arguments, keywords
        )
    if method := special_method(at, Constant(function), "__call__"):
        return _call_constant(at, method, [Constant(function), *arguments], keywords)
    return _call_numba(at, function, arguments, keywords)


def _call_on_text(at: Frame, function: Any, arguments: Sequence[Value], keywords: Keywords) -> Value:
    """Makes the call while compiling, for each text that the arguments may be."""
    index = next((index for index, value in enumerate(arguments) if isinstance(value.type, ChoiceType)), None)
    if index is None:
        raise at.refusal(BUILDS_TEXT)
    before, after = arguments[:index], arguments[index + 1 :]
    return for_each_option(
        at, arguments[index], lambda it: _call_constant(at, function, [*before, it, *after], keywords)
    )


def _is_pure(function: Any) -> bool:
    """Whether a call with constant arguments can be made while compiling."""
    owner = getattr(function, "__self__", None)
    if isinstance(function, types.MethodType):  # Such as a Grid's.
        return is_ours(function.__func__) and dataclasses.is_dataclass(owner)
    if isinstance(owner, list | tuple | dict | range):
        return function.__name__ in _PURE_METHODS
    is_simple_class = is_squares(function) or isinstance(function, enum.EnumMeta)
    return function in _PURE or owner is math or isinstance(owner, str | int | float) or is_simple_class


def _fold_call(at: Frame, function: Any, arguments: Sequence[Value], keywords: Keywords) -> Value:
    result = fold(at, function, *arguments, **keywords)
    is_view = isinstance(result.value, type({}.items()) | type({}.values()))
    return (
        fold(at, list, result)
        if is_view
        else Constant(function.__self__)
        if isinstance(result.value, type({}.keys()))
        else result
    )


def _check_arguments(at: Frame, name: str, function: Any, arguments: Sequence[Any], keywords: Keywords) -> Any:
    try:
        return _signature(function).bind(*arguments, **keywords)
    except TypeError as error:
        raise at.refusal(f"{name}(): {error}") from None


_signature = functools.lru_cache(1024)(inspect.signature)


def _call_python(
    at: Frame, scope: Scope, function: Any, captured: dict[Any, Value], arguments: Sequence[Value], keywords: Keywords
) -> Value:
    """`captured` also has the defaults of an inner function, under its own scope."""
    given = {name: value for name, value in captured.items() if name[0] is not scope}
    given |= {(scope, name): value for name, value in _bind(at, scope, function, captured, arguments, keywords).items()}
    if scope.is_generator:
        packed = Converter(at).pack(list(given.values()))
        return Value(
            ClosureType(scope, function, tuple(given), packed.type, is_generator=True), packed.ir, packed.items
        )
    if (function.__module__ or "").startswith(RUNTIME):
        return run_body(inlined_frame(at, scope, function, given))
    return call_routine(at, scope, function, given)


@functools.cache
def _parameters(scope: Scope) -> inspect.Signature:
    declared, kinds, defaults = scope.node.args, inspect.Parameter, defaults_of(scope.node)
    groups: list[tuple[Any, list[ast.arg]]] = [
        (kinds.POSITIONAL_ONLY, declared.posonlyargs),
        (kinds.POSITIONAL_OR_KEYWORD, declared.args),
        (kinds.VAR_POSITIONAL, [declared.vararg] if declared.vararg else []),
        (kinds.KEYWORD_ONLY, declared.kwonlyargs),
    ]
    return inspect.Signature(
        [
            kinds(one.arg, kind, default=None if one.arg in defaults else kinds.empty)
            for kind, group in groups
            for one in group
        ]
    )


def _bind(
    at: Frame, scope: Scope, function: Any, captured: dict[Any, Value], arguments: Sequence[Value], keywords: Keywords
) -> Keywords:
    """Each parameter's value, in order."""
    declared = scope.node.args
    if (
        not keywords
        and len(arguments) == len(declared.args)
        and not (declared.vararg or declared.kwonlyargs or declared.posonlyargs or declared.kwarg)
    ):
        return {parameter.arg: value for parameter, value in zip(declared.args, arguments)}
    if declared.kwarg:
        raise at.refusal(f"{scope.name}() takes **{declared.kwarg.arg}, which cannot be compiled; name each argument")
    try:
        given = _parameters(scope).bind(*arguments, **keywords).arguments
    except TypeError as error:
        name = function.__qualname__.partition(".")[0].lower() if scope.name == "__init__" else scope.name
        raise at.refusal(f"{name.rstrip('_')}(): {error}") from None
    bound = {}
    for name, parameter in _parameters(scope).parameters.items():
        if parameter.kind is parameter.VAR_POSITIONAL:
            bound[name] = Converter(at).pack(given.get(name, ()))
        else:
            bound[name] = (
                given.get(name)
                or captured.get((scope, name))
                or Constant(_signature(function).parameters[name].default)
            )
    return bound


def _construct(at: Frame, cls: Any, arguments: Sequence[Value], keywords: Keywords) -> Value:
    converter = Converter(at)
    if is_squares(cls):
        return as_squares(at, cls.capacity, *arguments)
    if isinstance(cls, enum.EnumMeta):
        return at.call(functions.enum_member, Constant(cls), *arguments)
    if hasattr(cls, "_field_defaults"):
        bound = _check_arguments(at, cls.__name__, cls, arguments, keywords).arguments
        return converter.pack([bound.get(name) or Constant(cls._field_defaults[name]) for name in cls._fields], cls)
    if is_struct(cls):
        if arguments:
            raise at.refusal(f"{cls.__name__}() takes its fields by name")
        instance = new_struct(at, cls)
        for name, value in keywords.items():
            set_attribute(at, instance, name, value)
        return instance
    instance = converter.new_object(at.program.object_type(at.site, cls))
    if hasattr(cls, "__dataclass_fields__") and is_generated(cls.__init__):
        _fill_dataclass(at, instance, _check_arguments(at, cls.__name__, cls, arguments, keywords).arguments)
    elif initialise := special_method(at, instance, "__init__"):
        _call_constant(at, initialise, [instance, *arguments], keywords)
    return instance


def _fill_dataclass(at: Frame, instance: Value, given: Keywords) -> None:
    for field in dataclasses.fields(instance.type.cls):
        with at.apart(field.name):
            if field.name in given:
                set_attribute(at, instance, field.name, given[field.name])
            elif field.default_factory is not dataclasses.MISSING:
                set_attribute(at, instance, field.name, at.call(field.default_factory))
            elif field.default is not dataclasses.MISSING:
                set_attribute(at, instance, field.name, Constant(field.default))
    if finish := special_method(at, instance, "__post_init__"):
        at.call(finish, instance)


def _call_primitive(at: Frame, module: str, function: Any, arguments: Sequence[Value], keywords: Keywords) -> Value:
    name = function.__name__
    values = [
        Converter(at).present(v) for v in _check_arguments(at, name, function, arguments, keywords).arguments.values()
    ]
    kinds = [type_of(at.program, value) for value in values]
    kinds = [
        ConstantType(v.value) if isinstance(k, ChoiceType) and not is_number(k) else k for v, k in zip(values, kinds)
    ]
    try:
        signature, emit = getattr(importlib.import_module(module), name)(*kinds)
    except (TypeError, AttributeError):
        raise at.refusal(
            f"{name}() cannot take {' and '.join(describe(type_of(at.program, v)) for v in values)}"
        ) from None
    wanted = zip(values, signature.args)
    held = emit(
        at, at.builder, *(None if isinstance(k, ConstantType) else Converter(at).convert(v, k) for v, k in wanted)
    )
    result = value_of(signature.return_type or NONE, held)
    result.is_square = name in ("lowest", "highest")
    return result


def _call_numba(at: Frame, function: Any, arguments: Sequence[Value], keywords: Keywords) -> Value:
    def for_numba(value: Value) -> Any:
        kind = type_of(at.program, value)
        if isinstance(value, Constant) and not is_number(kind):
            return np.array(value.value) if isinstance(kind, SequenceType) else value.value
        value = Converter(at).runtime(Converter(at).present(value))
        if isinstance(value.type, SpanType):
            raise numba_library.Unsupported
        return value

    name = getattr(function, "__name__", "this method")
    module = (getattr(function, "__module__", None) or type(getattr(function, "__self__", function)).__module__).lstrip(
        "_"
    )
    try:
        if module.partition(".")[0] in ("random", "time") or module.startswith("numpy.random"):
            raise at.refusal(f"{name}() cannot be compiled: {_ADVICE['time' if module == 'time' else 'random']}")
        return numba_library.call(
            at, function, list(map(for_numba, arguments)), {n: for_numba(v) for n, v in keywords.items()}
        )
    except numba_library.Unsupported:
        advice = _ADVICE.get(module.partition(".")[0], "write it with loops, or work it out outside the function")
        raise at.refusal(
            BUILDS_TEXT if function in (bin, chr, format, repr) else f"{name}() cannot be compiled: {advice}"
        ) from None
