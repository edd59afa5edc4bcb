"""Calls in compiled code: to a Python function, a Struct's method, a primitive, or through a `Callable` field."""

import functools
import importlib
import inspect
import types as python_types
import typing
from contextvars import ContextVar
from typing import Any

from numba.core import cgutils, errors, types
from numba.core.datamodel import models
from numba.core.typing.templates import Signature
from numba.extending import lower_builtin, register_model

from selfplay.native.compiler.kinds import SpanType, SquaresType, numba_type
from selfplay.native.fingerprint import is_ours

program: ContextVar[Any] = ContextVar("program")  # the Program that is being compiled


class CalleeType(types.Callable):
    """Something to call. It passes itself to the lowering as the call's receiver."""

    def signature_for(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        raise NotImplementedError

    def emit_call(self, context: Any, builder: Any, signature: Any, values: list[Any]) -> Any:
        """The first of `values`, and of the signature's arguments, is the callee itself."""
        raise NotImplementedError

    def get_call_type(self, context: Any, arguments: Any, keywords: Any) -> Any:
        signature = self.signature_for(tuple(arguments), dict(keywords))
        for given, wanted in zip(arguments, signature.args):
            if context.can_convert(given, wanted) is None and not (
                isinstance(given, SquaresType) and isinstance(wanted, types.Integer | types.Boolean)
            ):
                raise errors.TypingError(f"{self.name}() takes {wanted} where it is given {types.unliteral(given)}")
        return signature.replace(recvr=self)

    def get_call_signatures(self) -> Any:
        return (), True

    def get_impl_key(self, signature: Any) -> Any:
        return CalleeType


@lower_builtin(CalleeType, CalleeType, types.VarArg(types.Any))
def _call(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    result = signature.args[0].emit_call(context, builder, signature, list(values))
    return context.get_dummy_value() if result is None else result


def call_and_propagate(context: Any, builder: Any, callee: Any, result: Any, kinds: Any, values: Any) -> Any:
    status, value = context.call_conv.call_function(builder, callee, result, kinds, values)
    with cgutils.if_unlikely(builder, status.is_error):
        context.call_conv.return_status_propagate(builder, status)
    return value


@functools.cache
def declared_types(function: python_types.FunctionType) -> dict[str, Any]:
    """The compiled types of the annotated parameters and result. A user's annotations are never relied on."""
    if not is_ours(function):
        return {}
    hints = {name: hint for name, hint in function.__annotations__.items() if not isinstance(hint, str)}
    return {name: kind for name, hint in hints.items() if (kind := numba_type(hint)) is not None}


def _widened(kind: Any) -> Any:
    kind = types.unliteral(kind)
    return types.int64 if isinstance(kind, types.Integer) else kind


class FunctionType(CalleeType):
    """A Python function or, with `owner`, a method whose value is the address of its Struct."""

    def __init__(self, function: Any, owner: Any = None) -> None:
        self.function, self.owner = function, owner
        self.receiver = () if owner is None else (owner,)
        super().__init__(function.__name__)

    @property
    def key(self) -> Any:
        return self.function, self.owner

    def signature_for(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        parameters = list(inspect.signature(self.function).parameters.values())[len(self.receiver) :]
        python_signature = inspect.Signature(parameters)
        try:
            given = python_signature.bind(*arguments, **keywords).arguments
        except TypeError as error:
            raise errors.TypingError(f"{self.name}(): {error}") from None
        declared = declared_types(self.function)
        kinds = []
        for parameter in parameters:
            actual = given.get(parameter.name) or numba_type(type(parameter.default))
            is_table = isinstance(actual, SpanType) and not actual.writable
            kinds.append(actual if is_table else declared.get(parameter.name) or _widened(actual))
        result = program.get().result_type(self.function, (*self.receiver, *kinds))
        return Signature(result, tuple(kinds), None, python_signature)

    def emit_call(self, context: Any, builder: Any, signature: Any, values: list[Any]) -> Any:
        kinds = (*self.receiver, *signature.args[1:])
        values = values if self.receiver else values[1:]
        symbol = program.get().symbol(self.function, kinds)
        shape = context.call_conv.get_function_type(signature.return_type, kinds)
        callee = cgutils.get_or_insert_function(builder.module, shape, symbol)
        return call_and_propagate(context, builder, callee, signature.return_type, kinds, values)


class PrimitiveType(CalleeType):
    def __init__(self, module: str, name: str, *fixed: Any) -> None:
        self.define = functools.partial(getattr(importlib.import_module(module), name), *fixed)
        super().__init__(name)

    @property
    def key(self) -> Any:
        return self.define.func, self.define.args

    def signature_for(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        try:
            return self.define(*arguments, **keywords)[0]
        except (TypeError, AttributeError):
            raise errors.TypingError(f"{self.name}() cannot take ({', '.join(map(str, arguments))})") from None

    def emit_call(self, context: Any, builder: Any, signature: Any, values: list[Any]) -> Any:
        return self.define(*signature.args[1:])[1](context, builder, *values[1:])


class PointerType(CalleeType):
    """The address of a function that was compiled apart."""

    def __init__(self, annotation: Any) -> None:
        parameters, result = typing.get_args(annotation)
        self.signature = numba_type(result)(*map(numba_type, parameters))
        super().__init__(f"function{self.signature.args}")

    @property
    def key(self) -> Any:
        return self.signature

    def signature_for(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        if keywords or len(arguments) != len(self.signature.args):
            raise errors.TypingError(f"wrong arguments for a {self.name}")
        return self.signature

    def emit_call(self, context: Any, builder: Any, signature: Any, values: list[Any]) -> Any:
        result, kinds = self.signature.return_type, self.signature.args
        callee = builder.bitcast(values[0], context.call_conv.get_function_type(result, kinds).as_pointer())
        return call_and_propagate(context, builder, callee, result, kinds, values[1:])


for _kind in (FunctionType, PrimitiveType, PointerType):
    register_model(_kind)(models.OpaqueModel)
