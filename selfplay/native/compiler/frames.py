"""The state of compiling: the program, the LLVM function being written, and the Python function being walked."""

import ast
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NoReturn

from llvmlite import ir
from numba.core import cgutils

from selfplay.native import faults
from selfplay.native.compiler.kinds import ADDRESS, WORD, offset_address
from selfplay.native.compiler.syntax import Scope
from selfplay.native.compiler.values import ChoiceType, ObjectType, Value
from selfplay.native.fingerprint import is_ours

STATUS = ir.IntType(32)
RUNTIME = "selfplay.native.runtime"
Body = Callable[[Value], None]


class Unreachable(Exception):
    """Control does not get past this point: it has returned, jumped or raised."""


class Refusal(Exception):
    """A statement cannot be compiled. It has no remark if the cause is a fault that is reported elsewhere."""

    def __init__(self, remark: faults.Remark | None = None) -> None:
        self.remark = remark


class Builder(ir.IRBuilder):
    can_fail = False
    place: tuple[str, int] | None = None  # the user's file and line that an exception raised now comes from

    def context_word(self, name: str, index: int = 0) -> Any:
        """The address of a field of the calling thread's `faults.Context`."""
        offset = getattr(faults.Context, name).offset + 8 * index
        return self.bitcast(offset_address(self, self.function.args[1], offset), WORD.as_pointer())

    def return_failure(self, status: Any) -> None:
        self.can_fail = True
        if self.place:
            is_unplaced = self.icmp_signed("==", status, STATUS(faults.RAISED))
            status = self.select(is_unplaced, STATUS(faults.status_for(*self.place)), status)
        self.ret(status)

    def return_exception(self, kind: type[BaseException], arguments: tuple[Any, ...]) -> None:
        """Leaves the record of an exception in the form that Numba's own functions do."""
        pickled = pickle.dumps((kind, arguments, None))
        records = self.module.exceptions
        if pickled not in records:
            text = static(self.module, cgutils.make_bytearray(pickled))
            records[pickled] = static(self.module, ir.Constant.literal_struct([text, STATUS(len(pickled))]))
        self.store(records[pickled].ptrtoint(WORD), self.context_word("exception"))
        self.return_failure(STATUS(faults.RAISED))


def static(module: Any, data: Any, alignment: int = 16) -> Any:
    """The address of constant data."""
    variable = cgutils.global_constant(module, f"constant.{len(module.globals)}", data)
    variable.align = alignment
    return variable.bitcast(ADDRESS)


@dataclass
class Program:
    """What is known of the whole program. Its passes repeat until they learn nothing new about types."""

    checked: bool
    module: Any = None
    routines: dict[Any, "Routine"] = field(default_factory=dict)  # of this pass, by function and argument types
    in_progress: list["Routine"] = field(default_factory=list)
    statics: dict[Any, Any] = field(default_factory=dict)  # of this pass
    numba: Any = None  # its target context, once a function of its library is used
    has_learned: bool = False
    learned: dict[Any, Any] = field(default_factory=dict)  # types of variables in loops, and of recursive calls
    objects: dict[Any, ObjectType] = field(default_factory=dict)
    constants: dict[Any, tuple[Any, Any]] = field(default_factory=dict)  # each with its type
    folded: dict[Any, Any] = field(default_factory=dict)
    unsigned_fields: dict[Any, bool] = field(default_factory=dict)  # whether each int field is a mask
    _choices: dict[Any, ChoiceType] = field(default_factory=dict)

    def object_type(self, site: Any, cls: type) -> ObjectType:
        return self.objects.setdefault((site, cls), ObjectType(cls, len(self.objects)))

    def choice_type(self, value: Any) -> ChoiceType:
        number = len(self._choices)
        key = value if type(value) is str else id(value)
        return self._choices.setdefault(key, ChoiceType(frozenset([number]), {number: value}))


class Routine:
    """One LLVM function: a Python function for one set of argument types, with all that is inlined in it."""

    def __init__(self, scope: Scope, function: Any, parameters: tuple[Any, ...], llvm_function: Any) -> None:
        self.scope = scope
        self.function = function
        self.parameters = parameters
        self.llvm_function = llvm_function
        self.result: Any = None
        self.declared_result: Any = None
        self.is_recursive = False
        self.restart()

    def restart(self) -> None:
        self.llvm_function.blocks.clear()
        self.builder = Builder(self.llvm_function.append_basic_block())
        self.must_restart = False
        self.allocates = False  # whether it may leave memory taken when it returns
        self.edges: list[Any] = []
        self.callees: list[Routine] = []
        self.remarks: list[faults.Remark] = []
        self.is_faulty = False


class Frame:
    """A Python function whose body is being walked. Its subclass in program.py ties the compiler's modules together."""

    def __init__(self, program: Program, routine: Routine, scope: Scope, function: Any, caller: Any = None) -> None:
        self.program = program
        self.routine = routine
        self.builder = routine.builder
        self.scope = scope
        self.function = function
        self.caller: Frame | None = caller  # if it is inlined
        self.is_users = not is_ours(function)
        self.is_runtime = function.__module__.startswith(RUNTIME) if function.__module__ else False
        self.node: Any = scope.node
        self.path: tuple[Any, ...] = (*caller.site, scope) if caller else (scope, function, routine.parameters)
        self.variables: dict[str, Any] = {}
        self.captured: dict[tuple[Scope, str], Value] = {}
        self.loops: list[Any] = []
        self.returns: Any = None
        self.on_yield: Body | None = None
        self.last_callee: Routine | None = None  # the user's function that this statement of the package has called

    def evaluate(self, node: ast.AST) -> Value:
        raise NotImplementedError

    def run(self, body: list[Any]) -> None:
        raise NotImplementedError

    def call(self, callee: Any, /, *arguments: Value, **keywords: Value) -> Value:
        """`callee` is a Value or a Python object."""
        raise NotImplementedError

    def receive(self, given: dict[tuple[Scope, str], Value]) -> None:
        """Starts the function with its arguments, and the variables that it takes from outside."""
        raise NotImplementedError

    def for_each(self, iterable: Value, body: Body) -> None:
        raise NotImplementedError

    @property
    def site(self) -> tuple[Any, ...]:
        """Names this place in the program, the same in every pass."""
        return *self.path, self.node

    @contextmanager
    def apart(self, label: Any) -> Iterator[None]:
        """Makes what is written inside a site of its own, though it has the same node."""
        path = self.path
        self.path = (*path, label)
        try:
            yield
        finally:
            self.path = path

    @property
    def written_in(self) -> "Frame":
        """The frame whose line a message should name: the runtime library has none of its own."""
        return self.caller.written_in if self.is_runtime and self.caller else self

    @property
    def place(self) -> tuple[str, int]:
        frame = self.written_in
        return frame.function.__code__.co_filename, frame.node.lineno

    def _blame(self, cause: str) -> tuple[str, int, str]:
        """The package's code fails only through what a user's function gave it."""
        if self.written_in.is_users or not (callee := self.written_in.last_callee):
            return *self.place, cause
        name = "this lambda" if callee.scope.name == "lambda" else f"{callee.scope.name}()"
        return callee.function.__code__.co_filename, callee.scope.node.lineno, f"in the result of {name}, {cause}"

    def refusal(self, cause: str) -> Refusal:
        return Refusal(faults.Remark("fault", *self._blame(cause)))

    def record(self, refusal: Refusal) -> None:
        """Notes a fault, so that compiling can go on and find the others."""
        self.routine.is_faulty = True
        self.routine.remarks += filter(None, [refusal.remark])
        self.builder.position_at_end(self.new_block())

    def remark(self, sort: str, text: str) -> None:
        if self.written_in.is_users:
            self.routine.remarks.append(faults.Remark(sort, *self.place, text))

    def new_block(self) -> Any:
        return self.builder.append_basic_block()

    def variable(self, kind: Any) -> Any:
        """Room on the stack for a value of an LLVM type."""
        with self.builder.goto_entry_block():
            return self.builder.alloca(kind)

    @contextmanager
    def unlikely(self, condition: Any) -> Iterator[None]:
        """What is written inside runs only if the condition holds. Exceptions in it get the user's line."""
        self.locate()
        rare, rest = self.new_block(), self.new_block()
        self.builder.cbranch(condition, rare, rest).set_weights([1, 999])
        self.builder.position_at_end(rare)
        try:
            yield
            if not self.builder.block.is_terminated:
                self.builder.branch(rest)
        except Unreachable:
            pass
        self.builder.position_at_end(rest)

    def locate(self) -> None:
        self.builder.place = self.place if self.written_in.is_users else None

    def fail(self, kind: type[BaseException], message: Any = None, *numbers: Any) -> NoReturn:
        """Raises when run. Each `faults.NUMBER` in the message stands for one of the numbers."""
        self.locate()
        if kind is TypeError and self.written_in.last_callee:
            file, line, message = self._blame(message)
            self.builder.place = file, line
        for index, number in enumerate(numbers):
            self.builder.store(number, self.builder.context_word("numbers", index))
        self.builder.return_exception(kind, () if message is None else (message,))
        raise Unreachable

    def require(self, condition: Any, kind: type[BaseException], message: str, *numbers: Any) -> None:
        with self.unlikely(self.builder.not_(condition)):
            self.fail(kind, message, *numbers)

    def check(self, condition: Any, kind: type[BaseException], message: str, *numbers: Any) -> None:
        """The same as `require`, but only in a checked program."""
        if self.program.checked:
            self.require(condition, kind, message, *numbers)

    def allocate(self, count: Any, size: int) -> Any:
        """Memory for `count` items from the thread's arena. A routine that lets none of it escape gives it back."""
        builder = self.builder
        self.routine.allocates = True
        self.remark("allocation", self.written_in.scope.name)
        top = builder.load(builder.context_word("top"))
        end = builder.add(top, builder.and_(builder.add(builder.mul(count, WORD(size)), WORD(15)), WORD(-16)))
        is_sane = builder.icmp_unsigned("<=", count, WORD(faults.ARENA_BYTES))
        fits = builder.and_(is_sane, builder.icmp_unsigned("<=", end, builder.load(builder.context_word("end"))))
        message = f"the lists, sets and dicts made in one call take more than {faults.ARENA_BYTES >> 20} MB"
        self.require(fits, MemoryError, message)
        builder.store(end, builder.context_word("top"))
        return builder.inttoptr(top, ADDRESS)
