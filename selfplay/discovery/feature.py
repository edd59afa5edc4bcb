"""A found feature: what it counts, how its table is indexed, and how it is put into words."""

import math
import re
from collections.abc import Iterable

import msgspec
import numpy as np
from numpy.typing import NDArray

from selfplay.discovery.language import AND, NOT, Expression, Language

SIZE = "size"
EACH = "each"
_LONGEST_NAME = 48


class Index(msgspec.Struct, frozen=True, omit_defaults=True):
    """An axis of a table.

    `kind` is the name of a SquareIndex; or SIZE, for the size of the set or number `of`, which is by default the
    feature's own; or EACH, for the part of the feature's set that each piece reaches.
    """

    kind: str
    length: int
    of: Expression | None = None
    step: int = 1  # sizes to an entry

    def entries(self, sizes: NDArray[np.float32]) -> NDArray[np.float32]:
        return np.clip(np.floor(sizes / self.step), 0, self.length - 1)

    @property
    def is_own_size(self) -> bool:
        return self.kind in (SIZE, EACH) and self.of is None

    @property
    def is_turn(self) -> bool:
        return self.of == Expression("to_move")


class Feature(msgspec.Struct, frozen=True, omit_defaults=True):
    counted: Expression  # a set or a number
    indices: tuple[Index, ...] = ()
    name: str = ""
    gain: float = 0.0  # the share of the model's squared error that it removes, given the other features

    @property
    def entries(self) -> int:
        return math.prod(index.length for index in self.indices)

    @property
    def form(self) -> tuple[Expression, tuple[Index, ...]]:
        return self.counted, self.indices

    def parts(self) -> set[Expression]:
        tops = [self.counted, *(index.of for index in self.indices if index.of)]
        return {part for top in tops for part in top.walk()}


def sentence(language: Language, feature: Feature) -> str:
    """Such as "our pawns with none of their pawns ahead on this file or the next, by rank"."""
    indices = [_index_words(language, index) for index in feature.indices]
    return _noun(language, feature.counted) + (", by " + " and by ".join(indices)) * bool(indices)


def _index_words(language: Language, index: Index) -> str:
    if index.kind not in (SIZE, EACH):
        return language.index_named[index.kind].words
    steps = f" in steps of {index.step}" * (index.step > 1)
    if index.of is None:
        return ("how many each piece reaches" if index.kind == EACH else "how many there are") + steps
    if index.is_turn:
        return "whose turn it is"
    return "the number of " * (index.of.name not in language.number_named) + _noun(language, index.of) + steps


def _noun(language: Language, expression: Expression) -> str:
    subject, *rest = expression.literals
    declared = language.set_named.get(subject.name) or language.number_named.get(subject.name)
    noun = declared.noun if declared else ""
    places = [_where(language, literal) for literal in rest]
    if not noun or (rest and noun.startswith("the squares")):
        noun = "the squares"
        places.insert(0, _where(language, subject))
    return " ".join([noun, " and ".join(filter(None, [", ".join(places[:-1]), *places[-1:]]))]).strip()


def _where(language: Language, literal: Expression) -> str:
    is_negated = literal.name == NOT
    positive = ~literal if is_negated else literal
    if declared := language.set_named.get(positive.name):
        if is_negated and declared.where_not:
            return declared.where_not
        where = declared.where or f"holding {{any}} of {declared.noun}"
        noun = ""
    else:
        where = language.operator_named[positive.name].where
        operand = positive.operands[0]
        noun = f"({_noun(language, operand)})" if operand.operands else _noun(language, operand)
        if (one := language.set_named.get(operand.name)) and one.is_single and "{any}" in where:
            return where.replace("with {any} of", "without" if is_negated else "with").format(noun=noun)
    return "not " * (is_negated and "{any}" not in where) + where.format(any="none" if is_negated else "one", noun=noun)


def entry_labels(language: Language, index: Index) -> list[str]:
    """What each entry stands for, such as "0-1", "2-3" and "4+"."""
    if index.kind not in (SIZE, EACH):
        return [str(language.index_named[index.kind].first + entry) for entry in range(index.length)]
    if index.is_turn:
        return ["waiting", "to move"]
    if index.of == Expression("seat"):
        return [f"seat {seat}" for seat in range(index.length)]
    starts = range(0, index.length * index.step, index.step)
    return [*(f"{at}-{at + index.step - 1}" if index.step > 1 else str(at) for at in starts[:-1]), f"{starts[-1]}+"]


def identifier(language: Language, expression: Expression, longest: int) -> str:
    """A Python name for it, of as many of its literals as fit, or else of as many words."""
    labels = [_label(language, literal) for literal in expression.literals]
    while len(labels) > 2 and len("_".join(labels)) > longest:
        labels.pop()
    name = "_".join(labels)
    if len(name) > longest:
        name = name.replace("_own_", "_")
    return name if len(name) <= longest else name[: longest + 1].rpartition("_")[0] or name[:longest]


def _label(language: Language, expression: Expression) -> str:
    if expression.name == AND:
        return "_".join(_label(language, literal) for literal in expression.operands)
    if expression.name == NOT:
        operator = language.operator_named.get((~expression).name)
        return ("no_" if operator and "{any}" in operator.where else "not_") + _label(language, ~expression)
    if expression.operands:
        return language.operator_named[expression.name].label.format(_label(language, expression.operands[0]))
    return re.sub("^our_", "own_", re.sub("^their_", "enemy_", expression.name))


def named(language: Language, feature: Feature, taken: Iterable[str]) -> Feature:
    """With a name that is not among those taken."""
    endings = [_label(language, index.of or Expression(index.kind)) for index in feature.indices]
    ending = f"_by_{endings[-1]}".replace("to_move", "turn").replace("_by_each", "_each") if endings else ""
    stem = identifier(language, feature.counted, max(_LONGEST_NAME + len("own_") - len(ending), 16))
    return msgspec.structs.replace(feature, name=unused(stem.removeprefix("own_") + ending, taken))


def unused(name: str, taken: Iterable[str]) -> str:
    """The name, with a number after it if need be."""
    names = set(taken)
    return next(one for one in (name, *(f"{name}_{n}" for n in range(2, len(names) + 3))) if one not in names)
