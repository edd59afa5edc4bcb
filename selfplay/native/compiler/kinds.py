"""Numba's types for our Squares, Spans, Structs and constants, and how each is read and written."""

import functools
import typing
from typing import Any

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.datamodel import models
from numba.core.typeconv import Conversion
from numba.extending import lower_cast, register_model

from selfplay.native.squares import is_squares
from selfplay.native.structs import dtype_of, element_of, is_struct, size_of

BYTE, WORD, DOUBLE = ir.IntType(8), ir.IntType(64), ir.DoubleType()
ADDRESS = BYTE.as_pointer()


class SquaresType(types.IterableType):
    def __init__(self, capacity: int = 64) -> None:
        self.integer = ir.IntType(capacity)
        super().__init__("Squares" if capacity == 64 else f"Squares{capacity}")

    @property
    def iterator_type(self) -> "IteratorType":
        return IteratorType(self, types.int64)

    def unify(self, context: Any, other: Any) -> Any:
        return self if isinstance(other, types.Integer) else None

    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, types.Integer) else None


class SpanType(types.IterableType):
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

    @property
    def iterator_type(self) -> "IteratorType":
        return IteratorType(self, self.item_type)

    def can_convert_to(self, context: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, SpanType) and other.element == self.element else None


class IteratorType(types.SimpleIteratorType):
    """The address of what is left of a Squares or a Span."""

    def __init__(self, source: Any, item_type: Any) -> None:
        self.source = source
        super().__init__(f"iterator over {source}", item_type)


class StructType(types.Type):
    """The address of a Struct."""

    def __init__(self, kind: type[Any]) -> None:
        self.kind: Any = kind
        super().__init__(kind.__name__)

    @property
    def key(self) -> Any:
        return self.kind

    def can_convert_to(self, context: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, StructType) and issubclass(self.kind, other.kind) else None


class ConstantType(types.Type):
    """A Python value that is known while compiling, such as a Struct's class."""

    def __init__(self, value: Any) -> None:
        self.value = value
        super().__init__(str(getattr(value, "__name__", type(value).__name__)))

    @property
    def key(self) -> Any:
        return self.value


SQUARES = SquaresType()
register_model(StructType)(models.OpaqueModel)
register_model(ConstantType)(models.OpaqueModel)
register_model(SquaresType)(lambda manager, kind: models.PrimitiveModel(manager, kind, kind.integer))
register_model(IteratorType)(models.OpaqueModel)
register_model(SpanType)(
    lambda manager, kind: models.StructModel(manager, kind, [("start", types.voidptr), ("length", types.int64)])
)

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
    add = builder.module.add_metadata
    kind = add([ir.MetaDataString(builder.module, sort), add([ir.MetaDataString(builder.module, "selfplay")]), WORD(0)])
    access.set_metadata("tbaa", add([kind, kind, WORD(0)]))
    return access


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


def raise_unless(context: Any, builder: Any, condition: Any, message: str) -> None:
    """In checked code, raises IndexError where `condition` is false."""
    if context.enable_boundscheck:
        with cgutils.if_unlikely(builder, builder.not_(condition)):
            context.call_conv.return_user_exc(builder, IndexError, (message,))


@lower_cast(SpanType, SpanType)
@lower_cast(StructType, StructType)
def _same_value(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    return value


@lower_cast(types.IntegerLiteral, SquaresType)
@lower_cast(types.Integer, SquaresType)
def _integer_to_squares(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    return builder.sext(context.cast(builder, value, source, types.int64), target.integer)


@lower_cast(SquaresType, types.Integer)
def _squares_to_integer(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    return context.cast(builder, resized(builder, value, WORD), types.int64, target)


@lower_cast(SquaresType, types.Boolean)
def _squares_to_boolean(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    return cgutils.is_not_null(builder, value)
