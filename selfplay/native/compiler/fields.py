"""The fields and methods of Structs."""

import functools
import inspect
from typing import Any

from numba.core import errors
from numba.core.imputils import lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr

from selfplay.native.compiler.calls import FunctionType, PointerType
from selfplay.native.compiler.kinds import (
    StructType,
    load_number,
    make_span,
    numba_type,
    offset_address,
    store_number,
    tagged,
)
from selfplay.native.structs import field_type, fields_of, is_function_pointer
from selfplay.storage.errors import unknown


@functools.cache
def _field_type(kind: Any, name: str) -> Any:
    annotation = field_type(kind, name)
    return PointerType(annotation) if is_function_pointer(annotation) else numba_type(annotation)


@infer_getattr
class _Attributes(AttributeTemplate):
    key = StructType

    def generic_resolve(self, struct: StructType, name: str) -> Any:
        if name in fields_of(struct.kind):
            return _field_type(struct.kind, name)
        if inspect.isfunction(method := getattr(struct.kind, name, None)):
            return FunctionType(method, struct)
        raise errors.TypingError(unknown(f"field of {struct.name}", name, fields_of(struct.kind)))


@lower_getattr_generic(StructType)
def _get(context: Any, builder: Any, struct: StructType, address: Any, name: str) -> Any:
    field = fields_of(struct.kind).get(name)
    if field is None:
        return address  # A method's value is its Struct.
    place = offset_address(builder, address, field.offset)
    if field.length is not None:
        return make_span(builder, place, field.length)
    if field.dtype is not None:
        return load_number(builder, field.kind, place)
    stored = context.get_value_type(_field_type(struct.kind, name))
    return tagged(builder, builder.load(builder.bitcast(place, stored.as_pointer())), "reference")


@lower_setattr_generic(StructType)
def _set(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    struct, given = signature.args
    field = fields_of(struct.kind)[name]
    if field.length is not None:
        raise errors.TypingError(f"{name} is an array: set its elements one by one")
    place = offset_address(builder, values[0], field.offset)
    value = context.cast(builder, values[1], given, _field_type(struct.kind, name))
    if field.dtype is not None:
        store_number(builder, field.kind, place, value)
    else:
        tagged(builder, builder.store(value, builder.bitcast(place, value.type.as_pointer())), "reference")
