"""Presents the globals that a function mentions to Numba, in forms that it can type."""

import hashlib
import types as python_types
from collections.abc import Sequence
from typing import Any

import numpy as np
from numba.core import cgutils
from numba.core.imputils import lower_constant
from numba.extending import typeof_impl

from selfplay.native.compiler import primitives
from selfplay.native.compiler.calls import CalleeType, FunctionType, PrimitiveType
from selfplay.native.compiler.kinds import ADDRESS, ConstantType, SpanType, SquaresType, StructType, make_span, tagged
from selfplay.native.fingerprint import is_compilable, names_in
from selfplay.native.machine import LINKED_PREFIX
from selfplay.native.squares import Squares, is_squares
from selfplay.native.structs import Linked, Table, is_struct


class _Typed:
    """Stands for a global whose type says all there is to know of it."""

    def __init__(self, kind: Any) -> None:
        self._numba_type_ = kind


typeof_impl.register(Squares)(lambda value, context: SquaresType(value.capacity))
typeof_impl.register(Linked)(lambda value, context: StructType(type(value)))
typeof_impl.register(Table)(lambda value, context: SpanType(value.kind, writable=False))


@lower_constant(CalleeType)
@lower_constant(ConstantType)
def _no_value(context: Any, builder: Any, kind: Any, value: Any) -> Any:
    return context.get_dummy_value()


@lower_constant(SquaresType)
def _squares(context: Any, builder: Any, kind: Any, value: Squares) -> Any:
    return kind.integer(int(value))


@lower_constant(StructType)
def _linked(context: Any, builder: Any, kind: Any, value: Linked) -> Any:
    name = LINKED_PREFIX + type(value).__name__
    if name not in builder.module.globals:
        variable = cgutils.add_global_variable(builder.module, ADDRESS, name)
        variable.linkage = "weak"
        variable.initializer = ADDRESS(None)
    return tagged(builder, builder.load(builder.module.globals[name]), "reference")


@lower_constant(SpanType)
def _table(context: Any, builder: Any, kind: Any, table: Table[Any]) -> Any:
    data = table.values.tobytes()
    name = "table." + hashlib.sha256(data).hexdigest()[:16]
    if name not in builder.module.globals:
        constant = cgutils.global_constant(builder.module, name, cgutils.make_bytearray(data), linkage="linkonce_odr")
        constant.align = 64
    return make_span(builder, builder.bitcast(builder.module.globals[name], ADDRESS), len(table))


def _presented(value: Any, names: Sequence[str]) -> Any:
    value = getattr(value, "py_func", value)
    if is_squares(value):
        return _Typed(PrimitiveType(primitives.__name__, "as_squares", value.capacity))
    if is_struct(value) or hasattr(value, "is_compile_time_constant"):
        return _Typed(ConstantType(value))
    if isinstance(value, python_types.FunctionType) and is_compilable(value):
        module = getattr(value, "lowered_in", None)
        return _Typed(PrimitiveType(module, value.__name__) if module else FunctionType(value))
    if isinstance(value, python_types.ModuleType) and is_compilable(value):
        stand_in = python_types.ModuleType(value.__name__)
        for name in set(names) & vars(value).keys():
            setattr(stand_in, name, _presented(vars(value)[name], [other for other in names if other != name]))
        return stand_in
    return _as_array(value) if isinstance(value, list) and value else value


def _as_array(values: list[Any]) -> Any:
    """A user's list of numbers, of equal rows of numbers or of Squares, in a form that compiles."""
    if all(isinstance(value, Squares) for value in values):
        return Table(type(values[0]), values)
    try:
        numbers = np.array(values)
    except ValueError:
        return values
    return numbers if numbers.dtype.kind in "biuf" else values


def for_numba(function: python_types.FunctionType) -> python_types.FunctionType:
    """A copy of the function whose globals and closure Numba understands."""
    names = names_in(function)
    scope = function.__globals__
    presented = {name: _presented(scope[name], names) for name in names if name in scope}
    presented |= {"__name__": "builtins", "__builtins__": scope["__builtins__"]}
    cells = tuple(python_types.CellType(_presented(cell.cell_contents, names)) for cell in function.__closure__ or ())
    return python_types.FunctionType(function.__code__, presented, function.__name__, None, cells)
