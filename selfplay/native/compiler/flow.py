"""Where paths of control meet, and what the variables hold there.

A variable that differs between the paths becomes a Merge, which gets a type and a place on the stack only if it is
read. The branches into a junction are therefore written last, so that stores can still be added before them.
"""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from selfplay.native.compiler.conversions import Converter
from selfplay.native.compiler.frames import Frame, Refusal, Unreachable
from selfplay.native.compiler.inference import Conflict, join, join_all, type_of
from selfplay.native.compiler.values import FAULTY, NOTHING, Constant, Value, llvm_type, value_of

_RESULT = "the result"


@dataclass
class Edge:
    block: Any
    target: Any
    variables: dict[str, Any]


class Merge:
    def __init__(self, junction: "Junction", name: str) -> None:
        self.junction = junction
        self.name = name
        self.type: Any = None
        self.slot: Any = None

    def _incoming(self) -> list[Any]:
        return [edge.variables.get(self.name, NOTHING) for edge in self.junction.edges]

    def _types(self, seen: set["Merge"]) -> Iterable[Any]:
        for value in self._incoming():
            if not isinstance(value, Merge):
                yield type_of(self.junction.at.program, value)
            elif value not in seen:
                seen.add(value)
                yield from [value.settle().type] if value.slot or value.junction.is_open else value._types(seen)

    def settle(self) -> "Merge":
        """Gives it a type and a slot, and has each edge store to that."""
        at = self.junction.at
        kinds = [] if self.slot else list(self._types({self}))
        if self.slot is None:  # Settling a loop's variable, just now, may have settled this one too.
            self.type = join_all(at.program, [at.program.learned.get((self.junction.site, self.name)), *kinds])
            self.slot = at.variable(llvm_type(self.type))
            for edge in self.junction.edges:
                self.store_on(edge)
        return self

    def store_on(self, edge: Edge) -> None:
        at = self.junction.at
        value = edge.variables.get(self.name, NOTHING)
        if value is self:
            return
        kind = value.settle().type if isinstance(value, Merge) else type_of(at.program, value)
        joined = join(at.program, self.type, kind)
        if joined != self.type:  # The loop's body was compiled for too narrow a type.
            key = self.junction.site, self.name
            at.program.learned[key] = join(at.program, at.program.learned.get(key), joined)
            at.routine.must_restart = True
        elif kind is not None:
            with at.builder.goto_block(edge.block):
                at.builder.store(Converter(at).convert(current(at, value), self.type), self.slot)
                edge.block = at.builder.block


def current(at: Frame, held: Any) -> Value:
    """The value that a variable holds."""
    if not isinstance(held, Merge):
        value: Value = held
        return value
    held.settle()
    return FAULTY if held.type is None else value_of(held.type, at.builder.load(held.slot))


def _is_same(first: Any, second: Any) -> bool:
    return first is second or (
        isinstance(first, Constant) and isinstance(second, Constant) and first.value is second.value
    )


class Junction:
    """A point that several paths lead to, each perhaps with a result."""

    def __init__(self, at: Frame) -> None:
        self.at = at
        self.site: Any = None
        self.block = at.new_block()
        self.edges: list[Edge] = []
        self.is_open = False  # whether edges may still arrive after its variables have been read

    def arrive(self, result: Value = NOTHING, target: Any = None) -> None:
        """Ends the current block with a jump here."""
        edge = Edge(self.at.builder.block, target or self.block, {**self.at.variables, _RESULT: result})
        self.edges.append(edge)
        self.at.routine.edges.append(edge)

    def gather(self, block: Any, variables: dict[str, Any], path: Callable[[], Value | None]) -> None:
        """Writes a path that starts in `block`, and leads here unless it jumps away."""
        self.at.builder.position_at_end(block)
        self.at.variables = dict(variables)
        with suppress(Unreachable):
            self.arrive(path() or NOTHING)

    def enter(self) -> Any:
        """Goes on from here, and gives the result, which may be a Merge."""
        self.at.builder.position_at_end(self.block)
        if not self.edges:
            self.at.builder.unreachable()
            raise Unreachable
        first, *others = (edge.variables for edge in self.edges)
        merged = dict(first)
        for variables in others:
            for name in variables.keys() | first.keys():
                if not _is_same(first.get(name), variables.get(name)):
                    merged[name] = Merge(self, name)
        result = merged.pop(_RESULT)
        self.at.variables = merged
        return result

    def result(self, subject: str = "this") -> Value:
        try:
            value = current(self.at, self.enter())
        except Conflict as conflict:
            raise self.at.refusal(f"{subject} may be {conflict}; keep to one type, or None") from None
        if value is FAULTY:
            raise Refusal
        return value


class Loop(Junction):
    """The start of a loop's body, which is reached from before the loop and from the end of each iteration."""

    def __init__(self, at: Frame, assigned: Iterable[str]) -> None:
        super().__init__(at)
        self.site = at.site
        self.is_open = True
        self.merges = {name: Merge(self, name) for name in assigned}
        self.variables = at.variables | self.merges
        self.exit = Junction(at)
        self.repeat: Junction = self  # where `continue` leads
        self.pass_through(self.block)

    def pass_through(self, target: Any) -> None:
        """Carries the variables over to the next iteration, and goes on in `target`."""
        self.arrive(target=target)
        self.at.builder.position_at_end(target)
        self.at.variables = dict(self.variables)
        for name, merge in [(name, merge) for name, merge in self.merges.items() if merge.slot]:
            try:
                merge.store_on(self.edges[-1])
            except Conflict as conflict:
                raise self.at.refusal(f"{name} is given {conflict}; use a variable for each") from None


def choose(at: Frame, condition: Value, if_true: Callable[[], Any], if_false: Callable[[], Any]) -> Junction:
    """The junction after two paths. If the condition is a constant, the other path is not compiled."""
    junction = Junction(at)
    variables = at.variables
    if isinstance(condition, Constant):
        junction.gather(at.builder.block, variables, if_true if condition.value else if_false)
        return junction
    blocks = at.new_block(), at.new_block()
    at.builder.cbranch(condition.ir, *blocks)
    for block, path in zip(blocks, (if_true, if_false)):
        junction.gather(block, variables, path)
    return junction


def for_each_option(at: Frame, choice: Value, handle: Callable[[Value], Value | None]) -> Value:
    """Compiles `handle` for each constant that a value of a ChoiceType may be. LLVM makes a table where it can."""
    junction = Junction(at)
    variables = at.variables
    blocks = {number: at.new_block() for number in sorted(choice.type.numbers)}
    switch = at.builder.switch(choice.ir, blocks[min(blocks)])
    for number, block in blocks.items():
        switch.add_case(number, block)
        junction.gather(block, variables, lambda: handle(Constant(choice.type.options[number])) or Constant(None))  # noqa: B023
    return junction.result()
