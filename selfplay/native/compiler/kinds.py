"""The types that annotations declare: Squares, Spans and Structs, and how each is read and written."""

import functools
import typing
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types

from selfplay.native.squares import is_squares
from selfplay.native.structs import dtype_of, element_of, is_struct, size_of

BYTE, WORD, DOUBLE = ir.IntType(8), ir.IntType(64), ir.DoubleType()
ADDRESS = BYTE.as_pointer()


class SquaresType(types.Type):
    def __init__(self, capacity: int = 64) -> None:
        self.integer = ir.IntType(capacity)
        super().__init__("Squares" if capacity == 64 else f"Squares{capacity}")


class SpanType(types.Type):
    """The address of the first element, and their number."""

    def __init__(self, element: Any, writable: bool = True) -> None:
        self.element, self.writable = element, writable
        self.item_type = numba_type(element)
        dtype = dtype_of(element)
        self.stride = size_of(element) if dtype is None else dtype.itemsize
        super().__init__(f"{'Span' if writable else 'Table'}[{self.item_type if dtype is None else dtype}]")

    @property
    def key(self) -> Any:
        return self.element, self.writable


class StructType(types.Type):
    """The address of a Struct."""

    def __init__(self, kind: type[Any]) -> None:
        self.kind: Any = kind
        super().__init__(kind.__name__)

    @property
    def key(self) -> Any:
        return self.kind


class ConstantType(types.Type):
    """How a primitive sees an argument that is a class or the like."""

    def __init__(self, value: Any) -> None:
        self.value = value
        super().__init__(str(getattr(value, "__name__", type(value).__name__)))

    @property
    def key(self) -> Any:
        return self.value


SQUARES = SquaresType()

_PLAIN = {int: types.int64, float: types.float64, bool: types.boolean, type(None): types.none}


def numba_type(kind: Any) -> Any:
    """The type in compiled code of a value with this annotation; None if it does not say."""
    if typing.get_origin(kind) is typing.Annotated:
        kind = kind.__origin__
    if element := element_of(kind):
        return SpanType(element) if numba_type(element) else None
    if is_squares(kind):
        return SquaresType(kind.capacity)
    if is_struct(kind):
        return StructType(kind)
    return types.none if kind is None else _PLAIN.get(kind)


@functools.cache
def _memory_type(kind: Any) -> tuple[Any, str]:
    """LLVM's type for a number in memory, and NumPy's letter for its sort."""
    dtype = dtype_of(kind)
    assert dtype is not None
    if dtype.kind == "f":
        return DOUBLE if dtype.itemsize == 8 else ir.FloatType(), "f"
    return ir.IntType(8 * dtype.itemsize), dtype.kind


def tagged(builder: Any, access: Any, sort: str) -> Any:
    """Tells LLVM that a load or store is of a "number" or of a "reference", and that the two never share memory.

    Without this, every store to an array would make it load each Span's address and length again.
    """
    access.set_metadata("tbaa", _tag(builder.module, sort))
    return access


@functools.lru_cache(4)
def _tag(module: Any, sort: str) -> Any:
    add = module.add_metadata
    kind = add([ir.MetaDataString(module, sort), add([ir.MetaDataString(module, "selfplay")]), WORD(0)])
    return add([kind, kind, WORD(0)])


def resized(builder: Any, value: Any, integer: Any) -> Any:
    """An unsigned value as an integer of another width."""
    return builder.zext(value, integer) if value.type.width < integer.width else builder.trunc(value, integer)


def load_number(builder: Any, kind: Any, address: Any) -> Any:
    """Reads a number, widened to at least 64 bits."""
    stored, sort = _memory_type(kind)
    if sort == "V":
        return tagged(builder, builder.load(builder.bitcast(address, stored.as_pointer()), align=8), "number")
    value = tagged(builder, builder.load(builder.bitcast(address, stored.as_pointer())), "number")
    if sort == "b":
        return cgutils.is_not_null(builder, value)
    if sort == "f":
        return builder.fpext(value, DOUBLE)
    return builder.sext(value, WORD) if sort == "i" else builder.zext(value, WORD)


def store_number(builder: Any, kind: Any, address: Any, value: Any) -> None:
    stored, sort = _memory_type(kind)
    narrow = {"b": builder.zext, "f": builder.fptrunc}.get(sort, builder.trunc)
    place = builder.bitcast(address, stored.as_pointer())
    tagged(builder, builder.store(narrow(value, stored), place, align=8 if sort == "V" else None), "number")


def offset_address(builder: Any, address: Any, offset: Any) -> Any:
    return builder.gep(address, [WORD(offset) if isinstance(offset, int) else offset], inbounds=True)


def make_span(builder: Any, start: Any, length: Any) -> Any:
    return cgutils.make_anonymous_struct(builder, [start, WORD(length) if isinstance(length, int) else length])


def span_parts(builder: Any, span: Any) -> tuple[Any, Any]:
    return builder.extract_value(span, 0), builder.extract_value(span, 1)
