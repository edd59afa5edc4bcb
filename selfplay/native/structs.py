"""Records and arrays that Python and compiled code share by address."""

import collections.abc
import functools
import inspect
import typing
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Generic, Protocol, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from selfplay.native.squares import Squares, is_squares

T = TypeVar("T")
S = TypeVar("S", bound="Struct")

# Narrow numbers exist only in memory: compiled code reads each as a 64-bit int or float.
Int8 = Annotated[int, "int8"]
Byte = Annotated[int, "uint8"]
Int16 = Annotated[int, "int16"]
UInt16 = Annotated[int, "uint16"]
Int32 = Annotated[int, "int32"]
Float32 = Annotated[float, "float32"]

_DTYPES = {int: "int64", float: "float64", bool: "bool", Squares: "uint64"}
_CACHE_LINE = 64


class Span(Protocol[T]):
    """A run of numbers or Structs. Python gives one as a NumPy array or a `Block`.

    Compiled code may index it (never from the end), slice it, loop over it and take its length.
    """

    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[T]: ...
    @typing.overload
    def __getitem__(self, index: int, /) -> T: ...
    @typing.overload
    def __getitem__(self, index: slice, /) -> "Span[T]": ...
    def __setitem__(self, index: int, value: T, /) -> None: ...


@dataclass(frozen=True)
class _Inline:
    length: int


def array(length: int) -> Any:
    """Declares a field that holds `length` numbers inside the Struct itself: `cells: Span[Int8] = array(9)`."""
    return _Inline(length)


@functools.cache
def dtype_of(kind: Any) -> np.dtype[Any] | None:
    """How a number of this kind lies in memory; None for anything that is not a number."""
    if typing.get_origin(kind) is Annotated:
        declared: np.dtype[Any] = np.dtype(kind.__metadata__[0])
        return declared
    if is_squares(kind) and kind is not Squares:
        return np.dtype(f"V{kind.capacity // 8}")
    return np.dtype(_DTYPES[kind]) if isinstance(kind, type) and kind in _DTYPES else None


def _stored(value: Any, dtype: Any) -> Any:
    """A number, or each of a list, as NumPy takes it. A set of more than 64 squares is raw bytes."""
    if isinstance(value, list):
        return [_stored(item, dtype) for item in value]
    if dtype.kind == "V" and isinstance(value, int):
        return value.to_bytes(dtype.itemsize, "little")
    return int(value) if isinstance(value, Squares) else value


def number_from(kind: Any, stored: Any) -> Any:
    """An element of a NumPy array of this kind, as Python's own number or set of squares."""
    value = stored.item()
    value = int.from_bytes(value, "little") if isinstance(value, bytes) else value
    return kind(value) if is_squares(kind) else value


@functools.cache
def element_of(kind: Any) -> Any:
    """What a Span holds; None for anything that is not a Span."""
    return typing.get_args(kind)[0] if typing.get_origin(kind) is Span else None


def is_struct(kind: Any) -> typing.TypeGuard[type["Struct"]]:
    return isinstance(kind, type) and issubclass(kind, Struct)


@functools.cache
def is_function_pointer(kind: Any) -> bool:
    return typing.get_origin(kind) is collections.abc.Callable


def address_of(value: Any) -> int:
    """Where a NumPy array, Struct, Block or compiled function lies."""
    return int(value.ctypes.data if isinstance(value, np.ndarray) else value.address)


def checked_address(kind: Any, value: Any) -> int:
    """The address of a value that compiled code will take for a Struct, Span or `Callable` of this type."""
    element = element_of(kind)
    if element is None and is_function_pointer(kind):
        parameters, result = typing.get_args(kind)
        fits = getattr(value, "signature", None) == (parameters, result or type(None))
    elif element is None:
        fits = isinstance(value, kind)
    elif is_struct(element):
        fits = isinstance(value, Block) and issubclass(value.kind, element) and value.kind._size == element._size
    elif isinstance(value, np.ndarray):
        if not (value.dtype == dtype_of(element) and value.flags.c_contiguous and value.ndim == 1):
            raise TypeError(f"a contiguous row of {dtype_of(element)} is needed, not {value.dtype} {value.shape}")
        fits = True
    else:
        fits = False
    if not fits:
        raise TypeError(f"{kind} is needed, not {getattr(value, 'signature', type(value))}")
    return address_of(value)


def aligned_bytes(size: int) -> NDArray[np.uint8]:
    """Zeroed memory on cache lines of its own, so that two threads never share one."""
    raw = np.zeros(size + 2 * _CACHE_LINE, np.uint8)
    start = -raw.ctypes.data % _CACHE_LINE
    return raw[start : start + size]


class Field:
    """One field of a Struct: a number, an inline array, or a reference to a Span, Struct or compiled function."""

    def __init__(self, name: str, kind: Any, length: int | None, after: int) -> None:
        self.name, self.kind, self.length = name, kind, length
        self.dtype = dtype_of(kind if length is None else element_of(kind))
        refers = isinstance(kind, str) or element_of(kind) or is_struct(kind) or is_function_pointer(kind)
        if self.dtype is None and (length is not None or not refers):
            raise TypeError(f"field {name!r} must be an int, float, bool, Squares or array(n) of them")
        size = self.dtype.itemsize if self.dtype is not None else 8
        self.offset = after + -after % min(size, 8)
        is_reference_to_span = length is None and element_of(kind) is not None
        self.end = self.offset + size * (2 if is_reference_to_span else 1 if length is None else length)

    def __get__(self, struct: "Struct | None", owner: type) -> Any:
        if struct is None:
            return self
        if self.dtype is None:
            return struct._referents[struct.address + self.offset]
        values = struct._memory[self.offset : self.end].view(self.dtype)
        if self.length is not None:
            return values
        return number_from(self.kind, values)

    def __set__(self, struct: "Struct", value: Any) -> None:
        memory = struct._memory[self.offset : self.end]
        if self.dtype is not None:
            memory.view(self.dtype)[:] = _stored(value, self.dtype)
            return
        address = checked_address(field_type(typing.cast(Any, type(struct)), self.name), value)
        memory.view(np.uint64)[:] = (address, len(value)) if element_of(self.kind) else address
        struct._referents[struct.address + self.offset] = value


class Struct:
    """A record with the fields that its annotations declare, all zero at first. Its methods compile too.

    A field that is a Span, a Struct or a `Callable` refers to one, and keeps alive whatever Python puts there.
    """

    _fields: ClassVar[dict[str, Field]] = {}
    _size: ClassVar[int] = 0

    def __init_subclass__(cls) -> None:
        declared = dict(inspect.get_annotations(cls))
        declared |= {n: Span[int] for n, v in vars(cls).items() if isinstance(v, _Inline) and n not in declared}
        cls._fields = dict(cls._fields)
        end = cls._size
        for name, kind in declared.items():
            inline = vars(cls).get(name)
            field = Field(name, kind, inline.length if isinstance(inline, _Inline) else None, end)
            cls._fields[name], end = field, field.end
            setattr(cls, name, field)
        cls._size = end + -end % 8

    def __init__(self, **values: Any) -> None:
        self._attach(aligned_bytes(self._size), {})
        for name, value in values.items():
            self._fields[name].__set__(self, value)

    def _attach(self, memory: NDArray[np.uint8], referents: dict[int, Any]) -> Self:
        self._memory, self._referents, self.address = memory, referents, address_of(memory)
        return self


class Linked(Struct):
    """A Struct that a compiled function may use from its closure or globals, one instance of each class to a program.

    Its address is filled in when the code is loaded, so programs that differ only in its contents share one build.
    """


def size_of(kind: type[Struct]) -> int:
    """The bytes that a Struct takes, a multiple of eight."""
    return kind._size


def fields_of(kind: type[Struct]) -> dict[str, Field]:
    return kind._fields


@functools.cache
def field_type(kind: Any, name: str) -> Any:
    """A field's annotation, with any Struct that it names in quotes looked up."""
    field = fields_of(kind)[name]
    if field.dtype is not None:
        return field.kind
    return typing.get_type_hints(kind, localns={kind.__name__: kind}, include_extras=True)[name]


def word_numbers(kind: type[Struct], names: Iterable[str]) -> tuple[int, ...]:
    """The 64-bit words of a Struct that these fields lie in."""
    fields = [kind._fields[name] for name in names]
    return tuple(sorted({word for field in fields for word in range(field.offset // 8, (field.end + 7) // 8)}))


def bytes_of(struct: Struct) -> NDArray[np.uint8]:
    """A Struct's own memory."""
    return struct._memory


def from_bytes(kind: type[S], data: NDArray[np.uint8]) -> S:
    """A new Struct of plain numbers, copied from `data`."""
    struct = kind()
    struct._memory[:] = data
    return struct


class Block(Generic[S]):
    """Structs side by side in memory, to give where a `Span` of them is wanted."""

    def __init__(self, kind: type[S], length: int) -> None:
        self.kind = kind
        self.memory = aligned_bytes(length * kind._size).reshape(length, kind._size)
        self.address = address_of(self.memory)
        self._referents: dict[int, Any] = {}

    def __len__(self) -> int:
        return len(self.memory)

    def __getitem__(self, index: Any) -> Any:
        return self.kind.__new__(self.kind)._attach(self.memory[index], self._referents)

    def __setitem__(self, index: int, value: S) -> None:
        """Copies in a Struct of plain numbers."""
        checked_address(self.kind, value)
        self.memory[index] = value._memory

    def __iter__(self) -> Iterator[S]:
        return (self[index] for index in range(len(self)))


class Table(Generic[T]):
    """Constants that compiled code reads as a Span: `KNIGHT_ATTACKS = Table(Squares, ...)`."""

    def __init__(self, kind: type[T] | Any, values: Iterable[T]) -> None:
        self.kind = kind
        dtype = dtype_of(typing.cast(Any, kind))
        self.values = np.array(_stored(list(values), dtype), dtype)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, index: int) -> T:
        return typing.cast(T, number_from(self.kind, self.values[index]))

    def __iter__(self) -> Iterator[T]:
        return (self[index] for index in range(len(self)))
