"""Teaches Numba the `f` of a feature function. It is imported only when a group has to be compiled.

`f.name` and `f.name[i]` are an accumulator's address with a slot number. `+=` does the work; the assignment that Python
makes afterwards does nothing.
"""

import math
import operator
from typing import Any

from numba.core import cgutils, errors, types
from numba.core.datamodel import models
from numba.core.imputils import lower_getattr_generic, lower_setattr_generic
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import register_model

from selfplay.native.compiler.calls import FunctionType
from selfplay.native.compiler.kinds import (
    WORD,
    SpanType,
    load_number,
    offset_address,
    raise_unless,
    span_parts,
)
from selfplay.native.compiler.operators import WHOLE, operation
from selfplay.storage.errors import unknown


class TermsType(types.Type):
    always_inline = True  # so that the sums stay in registers in any helper that is given `f`

    def __init__(self, slots: Any, accumulator: Any) -> None:
        self.slots = slots
        self.accumulator = accumulator
        self.terms = {name: (first, shape) for name, first, shape in slots.terms}
        super().__init__("f")

    @property
    def key(self) -> Any:
        return self.slots, self.accumulator


class EntryType(types.Type):
    """A term, or part of one, with `shape` still to be indexed."""

    always_inline = True
    mutable = True  # or Numba would turn += into +

    def __init__(self, accumulator: Any, shape: tuple[int, ...]) -> None:
        self.accumulator = accumulator
        self.shape = shape
        super().__init__("table" if shape else "term")

    @property
    def key(self) -> Any:
        return self.accumulator, self.shape


register_model(TermsType)(models.OpaqueModel)
register_model(EntryType)(
    lambda manager, kind: models.StructModel(manager, kind, [("accumulator", types.voidptr), ("slot", types.int64)])
)


def terms_of(slots: Any, accumulator: Any) -> Any:
    return TermsType(slots.value, accumulator)(slots, accumulator), lambda context, builder, _, address: address


def trusted_read(weights: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, span: Any, index: Any) -> Any:
        start = span_parts(builder, span)[0]
        return load_number(builder, float, offset_address(builder, start, builder.mul(index, WORD(8))))

    return types.float64(SpanType(float), types.int64), emit


@infer_getattr
class _TermNames(AttributeTemplate):
    key = TermsType

    def generic_resolve(self, f: TermsType, name: str) -> Any:
        if name not in f.terms:
            raise errors.TypingError(unknown("term", name, f.terms) + ", or declare it in @features(...)")
        return EntryType(f.accumulator, f.terms[name][1])


@lower_getattr_generic(TermsType)
def _term(context: Any, builder: Any, f: TermsType, accumulator: Any, name: str) -> Any:
    return cgutils.make_anonymous_struct(builder, [accumulator, WORD(f.terms[name][0])])


@lower_setattr_generic(TermsType)
def _assign_term(context: Any, builder: Any, signature: Any, values: Any, name: str) -> None:
    if not isinstance(signature.args[1], EntryType):
        raise errors.TypingError("a term can only be added to or taken from: write += or -=, not =")


def _index_signature(entry: EntryType, index: Any) -> Any:
    parts = list(index) if isinstance(index, types.BaseTuple) else [index]
    if len(parts) > len(entry.shape) or not all(isinstance(part, WHOLE) for part in parts):
        return None
    wanted = types.UniTuple(types.int64, len(parts)) if isinstance(index, types.BaseTuple) else types.int64
    return EntryType(entry.accumulator, entry.shape[len(parts) :])(entry, wanted)


@operation(operator.getitem, (EntryType, (*WHOLE, types.BaseTuple)), _index_signature)
def _index(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    shape = signature.args[0].shape
    accumulator, slot = span_parts(builder, values[0])
    indices = cgutils.unpack_tuple(builder, values[1]) if signature.args[1] != types.int64 else [values[1]]
    for axis, index in enumerate(indices):
        in_range = builder.icmp_unsigned("<", index, WORD(shape[axis]))
        raise_unless(context, builder, in_range, f"a term's index is not from 0 to {shape[axis] - 1}")
        slot = builder.add(slot, builder.mul(index, WORD(math.prod(shape[axis + 1 :]))))
    return cgutils.make_anonymous_struct(builder, [accumulator, slot])


@operation(operator.setitem, (EntryType, (*WHOLE, types.BaseTuple), EntryType), lambda *given: types.none(*given))
def _assign_entry(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    return context.get_dummy_value()


def _define_update(symbol: Any, negate: bool) -> None:
    def typed(entry: EntryType, value: Any) -> Any:
        return None if entry.shape else entry(entry, types.float64 if isinstance(value, types.Float) else types.int64)

    @operation(symbol, (EntryType, (*WHOLE, types.Float)), typed)
    def update(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        accumulator = signature.args[0].accumulator
        add = FunctionType(accumulator.kind.add, accumulator)
        value = context.cast(builder, values[1], signature.args[1], types.float64)
        if signature.args[1] == types.float64:
            with cgutils.if_unlikely(builder, builder.fcmp_unordered("!=", builder.fsub(value, value), value.type(0))):
                context.call_conv.return_user_exc(builder, ValueError, ("a term was given NaN or infinity",))
        value = builder.fneg(value) if negate else value
        call = types.none(add, types.int64, types.float64)
        add.emit_call(context, builder, call, [*span_parts(builder, values[0]), value])
        return values[0]


_define_update(operator.iadd, negate=False)
_define_update(operator.isub, negate=True)
