"""Attributes: the fields of Structs and objects, methods, and the attributes of constants."""

import dataclasses
import functools
import inspect
import types
import typing
from typing import Any

import numba
from llvmlite import ir

from selfplay.native.compiler import numba_library
from selfplay.native.compiler.conversions import Converter, is_number, object_struct
from selfplay.native.compiler.flow import for_each_option
from selfplay.native.compiler.folding import fold
from selfplay.native.compiler.frames import RUNTIME, Frame
from selfplay.native.compiler.inference import Conflict, type_of, widen
from selfplay.native.compiler.kinds import (
    WORD,
    SpanType,
    StructType,
    load_number,
    make_span,
    numba_type,
    offset_address,
    store_number,
    tagged,
)
from selfplay.native.compiler.values import (
    WIDE,
    ChoiceType,
    ClosureType,
    Constant,
    CustomType,
    MethodType,
    ObjectType,
    PointerType,
    SequenceType,
    TupleType,
    Value,
    describe,
    llvm_type,
    parts_of,
)
from selfplay.native.faults import status_for
from selfplay.native.fingerprint import is_compilable, is_ours
from selfplay.native.runtime import records
from selfplay.native.runtime.lists import Array, FixedTuple, Frozen
from selfplay.native.runtime.sets import CHANGES_A_CONSTANT
from selfplay.native.structs import Field, field_type, fields_of, is_function_pointer
from selfplay.storage.errors import unknown

_MISSING = object()
_INDEX = ir.IntType(32)


def _classes_of(kind: Any) -> tuple[Any, ...]:
    """Where the methods of a type are."""
    match kind:
        case ObjectType(cls=cls) | StructType(kind=cls):
            return (cls, records.Dataclass) if dataclasses.is_dataclass(cls) else (cls,)
        case TupleType():
            return kind.cls, records.NamedTuple if kind.cls is not tuple else FixedTuple
        case SequenceType():
            return (Frozen,)
        case SpanType() | numba.types.Array():
            return (Array,)
        case ChoiceType() if len(kind.numbers) == 1:
            return (type(*kind.options.values()),)
    return (records.Number,) if is_number(kind) else ()


def _member(kind: Any, name: str) -> Any:
    """What the type's class has under this name, unless that is code that we cannot compile."""
    for cls in _classes_of(kind):
        for base in cls.__mro__:
            if name in vars(base) and is_compilable(base):
                member = vars(base)[name]
                is_code = isinstance(member, types.FunctionType)
                if not is_code or (is_compilable(member) and not is_generated(member)):
                    return member
    return _MISSING


def is_generated(function: Any) -> bool:
    """Whether `dataclass` wrote it."""
    return bool(function.__code__.co_qualname.startswith("__create_fn__"))


def special_method(at: Frame, value: Value, name: str) -> Any:
    member = _member(type_of(at.program, value), name)
    return member if isinstance(member, types.FunctionType) else None


def _bound(at: Frame, function: Any, receiver: Value) -> Value:
    held = Converter(at).runtime(receiver)
    return Value(MethodType(function, held.type), held.ir, [receiver])


def get_attribute(at: Frame, value: Value, name: str) -> Value:
    value = Converter(at).present(value, f"something with .{name}")
    if isinstance(value, Constant):
        if (found := _of_constant(at, value, name)) is not None:
            return found
        value = Converter(at).runtime(value)
    kind: Any = value.type
    match kind:
        case CustomType() as custom:
            return custom.attribute(at, value, name)
        case ChoiceType():
            return for_each_option(at, value, lambda option: get_attribute(at, option, name))
        case StructType() if name in fields_of(kind.kind):
            return _get_field(at, value, fields_of(kind.kind)[name])
        case ObjectType() if name in kind.fields:
            return _get_object_field(at, value, name)
        case TupleType() if name in getattr(kind.cls, "_fields", ()):
            return Converter(at).unpack(value)[int(kind.cls._fields.index(name))]
        case numba.types.Array() if name not in ("tolist", "copy"):
            return numba_library.attribute(at, value, name)
    return _class_attribute(at, value, name)


def _class_attribute(at: Frame, value: Value, name: str) -> Value:
    kind = value.type
    member = _member(kind, name)
    if isinstance(member, types.FunctionType):
        return _bound(at, member, value)
    if isinstance(member, property):
        return at.call(member.fget, value)
    if member is not _MISSING:
        return fold(at, getattr, Constant(_classes_of(kind)[0]), Constant(name))
    if isinstance(kind, StructType):
        raise at.refusal(unknown(f"field of {kind.name}", name, fields_of(kind.kind)))
    if isinstance(kind, ObjectType) and not kind.cls.__module__.startswith(RUNTIME):
        raise at.refusal(unknown(f"attribute of {kind.cls.__name__}", name, kind.fields))
    if isinstance(kind, SequenceType | TupleType) and hasattr(list, name):
        raise at.refusal(CHANGES_A_CONSTANT)
    advice = "; its length is fixed, and list() makes a list of it" * isinstance(kind, SpanType)
    raise at.refusal(f"{describe(kind)} has no .{name} in compiled code{advice}")


def _of_constant(at: Frame, value: Constant, name: str) -> Value | None:
    """None if it must be looked up as in a value that is made at run time."""
    if isinstance(type_of(at.program, value), StructType):
        return None
    declared = inspect.getattr_static(value.value, name, None)
    getter: Any = declared.fget if isinstance(declared, property) and not isinstance(value.value, type) else None
    if is_compilable(getter) and not is_ours(getter):
        return at.call(getter, value)
    if not hasattr(value.value, name) and not isinstance(type_of(at.program, value), ChoiceType):
        return None
    return fold(at, getattr, value, Constant(name))


def set_attribute(at: Frame, value: Value, name: str, stored: Value) -> None:
    value = Converter(at).present(value, f"something with .{name}")
    if isinstance(value, Constant) and isinstance(type_of(at.program, value), StructType):
        value = Converter(at).runtime(value)
    kind = value.type
    if isinstance(kind, CustomType):
        kind.store(at, value, stored)
    elif isinstance(kind, ObjectType):
        _set_object_field(at, value, name, stored)
    elif isinstance(kind, StructType):
        if name not in fields_of(kind.kind):
            raise at.refusal(
                unknown(f"field of {kind.name}", name, fields_of(kind.kind)) + ", or declare it in the class"
            )
        _set_field(at, value, fields_of(kind.kind)[name], stored)
    else:
        is_constant = isinstance(value, Constant) or isinstance(kind, ChoiceType)
        raise at.refusal(CHANGES_A_CONSTANT if is_constant else f"the attributes of {describe(kind)} cannot be changed")


@functools.cache
def _field_type(kind: Any, name: str) -> Any:
    annotation = field_type(kind, name)
    if not is_function_pointer(annotation):
        return numba_type(annotation)
    parameters, result = typing.get_args(annotation)
    return PointerType(tuple(map(numba_type, parameters)), numba_type(result))


def _get_field(at: Frame, struct: Value, field: Field) -> Value:
    builder, owner = at.builder, struct.type.kind
    kind = _field_type(owner, field.name)
    place = offset_address(builder, struct.ir, field.offset)
    if field.length is not None:
        return Value(kind, make_span(builder, place, field.length))
    if field.dtype is None:
        return Value(
            kind, tagged(builder, builder.load(builder.bitcast(place, llvm_type(kind).as_pointer())), "reference")
        )
    held = load_number(builder, field.kind, place)
    if at.is_users and at.program.unsigned_fields.get(field):
        return Value(WIDE, builder.zext(held, llvm_type(WIDE)))
    is_our_number = (
        at.is_users and field.kind is int and owner.__module__.startswith("selfplay.")
    )  # Ours keep sets as Squares.
    return Value(kind, held, is_square=is_our_number)


def _set_field(at: Frame, struct: Value, field: Field, stored: Value) -> None:
    builder, kind = at.builder, _field_type(struct.type.kind, field.name)
    if field.length is not None:
        at.call(Array.assign, _get_field(at, struct, field), Constant(slice(None)), stored)
        return
    place = offset_address(builder, struct.ir, field.offset)
    held = Converter(at).convert(stored, kind)
    if field.dtype is None:
        tagged(builder, builder.store(held, builder.bitcast(place, held.type.as_pointer())), "reference")
        return
    if at.is_users and field.kind is int:
        _note_sign(at, field, stored)
    store_number(builder, field.kind, place, held)


def _note_sign(at: Frame, field: Field, stored: Value) -> None:
    """An int field is a mask, and is read without a sign, if it is given wide numbers and no negative constant."""
    unsigned = at.program.unsigned_fields
    before = bool(unsigned.get(field))
    if isinstance(stored, Constant) and stored.value < 0:
        unsigned[field] = False
    elif type_of(at.program, stored) is WIDE:
        unsigned.setdefault(field, True)
    at.program.has_learned |= bool(unsigned.get(field)) != before
    warn_if_cut(at, stored)


def warn_if_cut(at: Frame, stored: Value) -> None:
    """Has the caller in Python warn, if a number that is being stored does not fit in 64 bits."""
    if type_of(at.program, stored) is WIDE:
        builder, wide = at.builder, llvm_type(WIDE)
        shifted = builder.add(Converter(at).convert(stored, WIDE), wide(2**63))
        with at.unlikely(builder.icmp_unsigned(">=", shifted, wide(3 * 2**63))):
            builder.store(WORD(status_for(*at.place)), builder.context_word("cut_short"))


def _object_field(at: Frame, value: Value, name: str) -> tuple[Any, Any, Any]:
    """The address of the bits that say which fields are set, this field's bit, and its address."""
    number = list(value.type.fields).index(name)
    struct = at.builder.bitcast(value.ir, object_struct(value.type).as_pointer())
    bits, field = (at.builder.gep(struct, [_INDEX(0), _INDEX(n)], inbounds=True) for n in (0, number + 1))
    return bits, WORD(1 << min(number, 62)), field


def _is_trusted(kind: ObjectType) -> bool:
    """Whether its fields are always set before they are read."""
    return kind.cls.__module__.startswith(RUNTIME) and kind.cls is not records.Box


def _get_object_field(at: Frame, value: Value, name: str) -> Value:
    builder = at.builder
    bits, bit, address = _object_field(at, value, name)
    if not _is_trusted(value.type):
        is_set = builder.icmp_unsigned("!=", builder.and_(builder.load(bits), bit), WORD(0))
        at.require(is_set, AttributeError, f"{name} is read before it is given a value")
    return Converter(at).load(value.type.fields[name], address)


def hold(at: Frame, owner: ObjectType, name: str, stored: Value, subject: str) -> Any:
    """Widens a field's type to hold the value, and gives the value as that type."""
    kind = type_of(at.program, stored)
    if any(isinstance(part, ClosureType) and part.is_generator for part in parts_of(kind)):
        raise at.refusal("a generator cannot be stored; make a list of it")
    try:
        widen(at.program, owner, name, kind)
    except Conflict as conflict:
        raise at.refusal(f"{subject} would hold {conflict}; keep to one type, or None") from None
    return Converter(at).convert(stored, owner.fields[name])


def _set_object_field(at: Frame, value: Value, name: str, stored: Value) -> None:
    held = hold(at, value.type, name, stored, name)
    bits, bit, address = _object_field(at, value, name)
    at.builder.store(held, address)
    if not _is_trusted(value.type):
        at.builder.store(at.builder.or_(at.builder.load(bits), bit), bits)
