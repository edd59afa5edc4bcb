"""What features can be made of in a game: sets of squares, operators on them, numbers, and indices for tables.

Each part carries its Python code, for the feature file, and its words, for the sentence that describes a feature.
A game declares its own as `discovery.LANGUAGE` in its package.
"""

import functools
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

import msgspec

from selfplay.rules.grid import Grid

AND = "and"
NOT = "not"


class Expression(msgspec.Struct, frozen=True, order=True, array_like=True, cache_hash=True):
    """A declared set or number, an operator with its operand, an intersection (AND) or a complement (NOT)."""

    name: str
    operands: tuple["Expression", ...] = ()

    def __invert__(self) -> "Expression":
        return self.operands[0] if self.name == NOT else Expression(NOT, (self,))

    def __and__(self, other: "Expression") -> "Expression":
        return intersection([*self.literals, *other.literals])

    @property
    def literals(self) -> tuple["Expression", ...]:
        """The sets that it is the intersection of. The first is the subject of its sentence."""
        return self.operands if self.name == AND else (self,)

    def less_one_literal(self) -> Iterator["Expression"]:
        subject, *rest = self.literals
        return (intersection([subject, *(one for one in rest if one != dropped)]) for dropped in rest)

    def walk(self) -> Iterator["Expression"]:
        """Its parts, each after its own parts, and last itself."""
        for operand in self.operands:
            yield from operand.walk()
        yield self


def intersection(literals: Iterable[Expression]) -> Expression:
    subject, *rest = dict.fromkeys(literals)
    return Expression(AND, (subject, *sorted(rest, key=lambda one: (one.name == NOT, one)))) if rest else subject


@dataclass(frozen=True)
class SquareSet:
    name: str
    code: str  # of `us`, `them`, the game's vocabulary, the language's definitions and earlier sets' names
    noun: str = ""  # "our pawns". Only a set that has one is counted, or given to operators.
    where: str = ""  # "attacked by our pawns"; by default "holding" and the noun
    is_pieces: bool = False  # Every operator is tried on these, and their number may index a table.
    is_single: bool = False  # whether its noun is one thing, such as a king
    cost: float = 1  # in machine operations, roughly
    # If it is the union of what each piece reaches: the name of the pieces' set, and code for the piece on `square`.
    each: tuple[str, str] | None = None
    where_not: str = ""  # for its complement, if "not" before `where` reads badly


@dataclass(frozen=True)
class Number:
    name: str
    code: str
    noun: str
    is_whole: bool = True


@dataclass(frozen=True)
class Operator:
    """A function from a set to a set, among the language's definitions."""

    name: str
    where: str  # with {noun} for the operand; {any} becomes "one" or "none"
    cost: float
    label: str  # for names, with {} for the operand's
    is_far_reaching: bool = False


@dataclass(frozen=True)
class SquareIndex:
    """A number for each square, such as its rank."""

    name: str
    code: str  # of `square`
    size: int
    words: str
    centre: str = ""  # a set of one square, if the number is the distance from it in steps, straight or diagonal
    first: int = 0  # what people call its first entry


@dataclass(frozen=True, kw_only=True, eq=False)
class Language:
    grid: Grid
    sets: tuple[SquareSet, ...]
    operators: tuple[Operator, ...]
    indices: tuple[SquareIndex, ...]
    numbers: tuple[Number, ...] = ()
    definitions: Mapping[str, str] = field(default_factory=dict)  # the source of constants and functions, by name
    upright_seat: int = 0  # one whose sets are not turned or flipped
    seats_differ: bool = False  # whether a feature may be worth more to one seat than to another

    @functools.cached_property
    def set_named(self) -> dict[str, SquareSet]:
        return {one.name: one for one in self.sets}

    @functools.cached_property
    def operator_named(self) -> dict[str, Operator]:
        return {one.name: one for one in self.operators}

    @functools.cached_property
    def number_named(self) -> dict[str, Number]:
        return {one.name: one for one in (TO_MOVE, SEAT, *self.numbers)}

    @functools.cached_property
    def index_named(self) -> dict[str, SquareIndex]:
        return {one.name: one for one in self.indices}

    def is_region(self, expression: Expression) -> bool:
        """Whether it is a declared set that never changes."""
        declared = self.set_named.get(expression.name)
        return declared is not None and declared.code in self.definitions

    def definitions_for(self, code: str) -> list[str]:
        """The source of all that this code needs, constants first."""
        needed: set[str] = set()
        waiting = names_in(code)
        while waiting := (waiting & self.definitions.keys()) - needed:
            needed |= waiting
            waiting = names_in(" ".join(self.definitions[name] for name in waiting))
        sources = [source for name, source in self.definitions.items() if name in needed]
        return sorted(sources, key=lambda source: source.startswith("def "))


TO_MOVE = Number("to_move", "us.to_move", "having the move")
SEAT = Number("seat", "us.seat", "our seat")


def names_in(code: str) -> set[str]:
    """The names that some code mentions, apart from attributes, text and comments."""
    return set(re.findall(r"(?<![.\w])[A-Za-z_]\w*", re.sub(r'"""[\s\S]*?"""|"[^"\n]*"|#.*', "", code)))


def both_sides(
    name: str,
    noun: str,
    where: str = "",
    code: str = "",
    is_pieces: bool = False,
    cost: float = 1,
    each: tuple[str, str] | None = None,
    is_single: bool = False,
) -> Iterator[SquareSet]:
    """Our set and theirs. The texts may have {our} and {us} for the side; `code` is by default its field `name`."""
    for side in ({"our": "our", "us": "us", "them": "them"}, {"our": "their", "us": "them", "them": "us"}):
        yield SquareSet(
            name=f"{side['our']}_{name}",
            code=(code or "{us}." + name).format(**side),
            noun=noun.format(**side),
            where=where.format(**side),
            is_pieces=is_pieces,
            is_single=is_single,
            cost=cost,
            each=each and (each[0].format(**side), each[1].format(**side)),
        )
