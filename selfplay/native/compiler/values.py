"""The values that the compiler works with, and the types that it has besides those of kinds.py.

A type of None belongs to a value that never arises, such as an item of a list to which nothing is ever added.
"""

import enum
import functools
from dataclasses import dataclass, field
from typing import Any

from llvmlite import ir
from numba.core import types
from numba.core.datamodel import default_manager

from selfplay.native.compiler.kinds import ADDRESS, BYTE, DOUBLE, WORD, SpanType, SquaresType, StructType
from selfplay.native.compiler.syntax import Scope

BOOL = types.boolean
INT = types.int64
FLOAT = types.float64
NONE = types.none
BIT = ir.IntType(1)


class Special(enum.Enum):
    WIDE = "a 128-bit integer, for what may not fit in 64 signed bits: `1 << n` and masks that use bit 63"
    MIXED = "an int on some paths and a float on others, kept as a float"
    UNBOUND = "of a variable that has no value yet"
    CONSTANT = "of a Constant, which gets a type only when it is needed at run time"


WIDE = Special.WIDE
MIXED = Special.MIXED
UNBOUND = Special.UNBOUND
INTEGERS = (BOOL, INT, WIDE)  # each holds all values of those before it
NUMBERS = (*INTEGERS, FLOAT, MIXED)


@dataclass(eq=False)
class Value:
    type: Any
    ir: Any
    items: "list[Value] | None" = None  # of a tuple that was just built, so that constants in it stay known
    is_square: bool = False  # whether it is known to be a square's number, which should not be used as a set
    value: Any = None  # of a Constant


class Constant(Value):
    """Any Python object that is known while compiling."""

    def __init__(self, value: Any) -> None:
        super().__init__(Special.CONSTANT, None, value=value)


NOTHING = Value(UNBOUND, BYTE(0))
FAULTY = Value(None, None)  # stands for whatever a statement that was refused would have assigned


@dataclass(frozen=True)
class TupleType:
    items: tuple[Any, ...]
    cls: Any = tuple


@dataclass(frozen=True)
class OptionalType:
    """A value and whether it is there. If it is not, it is None, or with `absent=UNBOUND`, not yet assigned."""

    item: Any
    absent: Any = NONE


@dataclass(frozen=True)
class SequenceType:
    """The address and length of items that never change: a constant list, or a tuple of any length."""

    item: Any
    cls: Any = tuple
    row_shape: tuple[int, ...] = ()  # if given, the items are rows of this shape, which lie side by side

    @property
    def element(self) -> Any:
        return SequenceType(self.item, self.cls, self.row_shape[1:]) if self.row_shape else self.item


@dataclass(frozen=True)
class ChoiceType:
    """The number of one of several constants that have no other form at run time: texts, enums, functions."""

    numbers: frozenset[int]
    options: dict[int, Any] = field(compare=False)


@dataclass(frozen=True)
class ClosureType:
    """A function and the variables that it takes from outside. A generator is the same, with its arguments too."""

    scope: Scope
    function: Any  # the outermost Python function, which has the globals
    names: tuple[tuple[Scope, str], ...]
    values: TupleType
    is_generator: bool = False


@dataclass(frozen=True)
class MethodType:
    function: Any
    receiver: Any


@dataclass(frozen=True)
class PointerType:
    """The address of a function that was compiled apart."""

    parameters: tuple[Any, ...]
    result: Any


class ObjectType:
    """The address of an instance of a class, such as a list. The types of its fields are learned from its use.

    Each place that makes an instance has its own. Those whose instances meet are merged, and are equal from then on.
    """

    def __init__(self, cls: type, age: int) -> None:
        self.cls: Any = cls
        self.age = age
        self.merged_into: ObjectType | None = None
        self._fields: dict[str, Any] = {}

    @property
    def root(self) -> "ObjectType":
        return self.merged_into.root if self.merged_into else self

    @property
    def fields(self) -> dict[str, Any]:
        return self.root._fields

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ObjectType) and self.root is other.root

    def __hash__(self) -> int:
        return hash(self.cls)


class CustomType:
    """A type from outside the compiler, which brings its own operations. Each takes the Frame first."""

    llvm_type: Any
    description: str
    always_inline = False  # whether a function that is given one is inlined

    def attribute(self, at: Any, value: Value, name: str) -> Value:
        raise at.refusal(f"{self.description} has no attribute {name!r}")

    def item(self, at: Any, value: Value, index: Value) -> Value:
        raise at.refusal(f"{self.description} takes no index")

    def update(self, at: Any, value: Value, symbol: str, operand: Value) -> Value:
        """What `+=` and its like do."""
        raise at.refusal(f"{self.description} cannot take {symbol}=")

    def store(self, at: Any, value: Value, stored: Value) -> None:
        """What an assignment to one of its attributes or items does."""
        raise at.refusal(f"{self.description} cannot be assigned to")


_PLAIN = {BOOL: BIT, INT: WORD, WIDE: ir.IntType(128), FLOAT: DOUBLE, MIXED: DOUBLE}
_RANGE = ir.LiteralStructType([ADDRESS, WORD])


@functools.lru_cache(4096)
def llvm_type(kind: Any) -> Any:
    match kind:
        case SquaresType():
            return kind.integer
        case TupleType():
            return ir.LiteralStructType(map(llvm_type, kind.items))
        case OptionalType():
            return ir.LiteralStructType([llvm_type(kind.item), BIT])
        case SequenceType() | SpanType():
            return _RANGE
        case ObjectType() | StructType() | PointerType():
            return ADDRESS
        case ChoiceType():
            return WORD
        case ClosureType():
            return llvm_type(kind.values)
        case MethodType():
            return llvm_type(kind.receiver)
        case CustomType():
            return kind.llvm_type
    if kind in (None, NONE, UNBOUND):
        return BYTE
    return _PLAIN.get(kind) or default_manager[kind].get_value_type()


def value_of(kind: Any, held: Any) -> Value:
    """A value of this type: a Constant, if the type has only one."""
    if kind is NONE:
        return Constant(None)
    if isinstance(kind, ChoiceType) and len(kind.numbers) == 1:
        return Constant(*kind.options.values())
    return Value(kind, held)


def parts_of(kind: Any) -> list[Any]:
    """A type, and those of the values that it holds in itself."""
    match kind:
        case TupleType(items=inner) | ClosureType(values=TupleType(items=inner)):
            return [kind, *(part for item in inner for part in parts_of(item))]
        case OptionalType(item=item) | SequenceType(item=item) | MethodType(receiver=item):
            return [kind, *parts_of(item)]
    return [kind]


def describe(kind: Any) -> str:
    """A type in the user's words."""
    match kind:
        case SquaresType():
            return "a set of squares"
        case SpanType():
            return "an array"
        case OptionalType():
            return describe(kind.item) + " or None" * (kind.absent is NONE)
        case TupleType() if kind.cls is tuple:
            return f"a tuple of {len(kind.items)}"
        case TupleType(cls=cls) | SequenceType(cls=cls) | ObjectType(cls=cls) | StructType(kind=cls):
            return a_or_an(cls.__name__.lower() if cls.__module__.startswith("selfplay.native") else cls.__name__)
        case ChoiceType():
            option = next(iter(kind.options.values()))
            return "text" if isinstance(option, str) else a_or_an(type(option).__name__)
        case ClosureType(is_generator=True):
            return "a generator"
        case ClosureType() | MethodType() | PointerType():
            return "a function"
        case CustomType():
            return kind.description
    names = {BOOL: "True or False", INT: "a whole number", WIDE: "a whole number", FLOAT: "a float", NONE: "None"}
    return names.get(kind, "a number" if kind is MIXED else "a NumPy value")


def a_or_an(noun: str) -> str:
    return f"{'an' if noun[0].lower() in 'aeiou' else 'a'} {noun}"
