"""The `f` of a feature function, for the compiler. It is imported only when a group has to be compiled.

`f.name` and `f.name[i]` are an accumulator's address with a slot number. `+=` does the work; the assignment that Python
makes afterwards does nothing.
"""

import math
from dataclasses import dataclass
from typing import Any

from numba.core.typing.templates import Signature

from selfplay.native.compiler.arithmetic import whole
from selfplay.native.compiler.conversions import Converter, is_number
from selfplay.native.compiler.flow import for_each_option
from selfplay.native.compiler.frames import Frame
from selfplay.native.compiler.inference import type_of
from selfplay.native.compiler.kinds import (
    ADDRESS,
    WORD,
    SpanType,
    SquaresType,
    load_number,
    make_span,
    offset_address,
    span_parts,
)
from selfplay.native.compiler.values import (
    FLOAT,
    INT,
    MIXED,
    ChoiceType,
    Constant,
    CustomType,
    Value,
    describe,
    llvm_type,
)
from selfplay.native.faults import NUMBER
from selfplay.storage.errors import unknown

_ONLY_ADDING = "a term can only be added to or taken from: write += or -=, not ="


class _Counted(CustomType):
    always_inline = True  # so that the sums stay in registers in any helper that is given one

    def store(self, at: Frame, value: Value, stored: Value) -> None:
        if not isinstance(stored.type, EntryType):
            raise at.refusal(_ONLY_ADDING)


@dataclass(frozen=True)
class TermsType(_Counted):
    slots: Any
    accumulator: Any
    llvm_type = ADDRESS
    description = "f"

    def attribute(self, at: Frame, value: Value, name: str) -> Value:
        terms = {term: rest for term, *rest in self.slots.terms}
        if name not in terms:
            raise at.refusal(unknown("term", name, terms) + ", or declare it in @features(...)")
        first, shape, labels = terms[name]
        return Value(EntryType(self.accumulator, shape, labels), make_span(at.builder, value.ir, first))


@dataclass(frozen=True)
class EntryType(_Counted):
    """A term, or part of one, with `shape` still to be indexed."""

    accumulator: Any
    shape: tuple[int, ...]
    labels: tuple[tuple[str, ...], ...]
    llvm_type = llvm_type(SpanType(int))
    description = "a term"

    def item(self, at: Frame, value: Value, index: Value) -> Value:
        if not self.shape:
            raise at.refusal("this term is a single count, and takes no further index")
        builder, size = at.builder, self.shape[0]
        index = Converter(at).present(index, "an index")
        if isinstance(kind := type_of(at.program, index), ChoiceType) and not is_number(kind):
            index = self._labelled(at, index)
        held = whole(at, index, "a term's index")
        message = f"a term's index is {NUMBER}, which is not from 0 to {size - 1}"
        at.check(builder.icmp_unsigned("<", held, WORD(size)), IndexError, message, held)
        accumulator, slot = span_parts(builder, value.ir)
        slot = builder.add(slot, builder.mul(held, WORD(math.prod(self.shape[1:]))))
        return Value(
            EntryType(self.accumulator, self.shape[1:], self.labels[1:]), make_span(builder, accumulator, slot)
        )

    def _labelled(self, at: Frame, label: Value) -> Value:
        """The index of a label. One that is chosen at run time is wrong only if it is ever used."""
        labels = [text.lower() for text in self.labels[0]]

        def index_of(option: Value) -> Value:
            text = str(getattr(option.value, "name", option.value))
            if text.lower() in labels:
                return Constant(labels.index(text.lower()))
            cause = unknown("label", text, self.labels[0]) if labels else "this table has no labels; give it a number"
            if option is label:
                raise at.refusal(cause)
            at.fail(KeyError, cause)

        return index_of(label) if isinstance(label, Constant) else for_each_option(at, label, index_of)

    def update(self, at: Frame, value: Value, symbol: str, operand: Value) -> Value:
        if symbol not in ("+", "-"):
            raise at.refusal(_ONLY_ADDING)
        if self.shape:
            raise at.refusal("this term is a table: say which entry, as in f.name[index] += 1")
        builder, operand = at.builder, Converter(at).present(operand, "a number")
        kind = type_of(at.program, operand)
        if isinstance(kind, SquaresType):
            raise at.refusal("a set of squares is not a number: add len(squares) or bool(squares)")
        if not is_number(kind) and not isinstance(kind, CustomType):
            raise at.refusal(f"a term counts numbers, not {describe(kind)}; len() or bool() may be meant")
        count = Converter(at).convert(operand, FLOAT)
        if kind in (FLOAT, MIXED):
            is_finite = builder.fcmp_ordered("==", builder.fsub(count, count), count.type(0))
            at.require(is_finite, ValueError, "a term was given NaN or infinity")
        accumulator, slot = span_parts(builder, value.ir)
        count = builder.fneg(count) if symbol == "-" else count
        at.call(self.accumulator.kind.add, Value(self.accumulator, accumulator), Value(INT, slot), Value(FLOAT, count))
        return value


def terms_of(slots: Any, accumulator: Any) -> Any:
    return Signature(
        TermsType(slots.value, accumulator), (slots, accumulator), None
    ), lambda at, builder, _, address: address


def trusted_read(weights: Any, index: Any) -> Any:
    def emit(at: Frame, builder: Any, span: Any, index: Any) -> Any:
        start = span_parts(builder, span)[0]
        return load_number(builder, float, offset_address(builder, start, builder.mul(index, WORD(8))))

    return FLOAT(SpanType(float), INT), emit
