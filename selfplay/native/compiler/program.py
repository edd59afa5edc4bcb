"""Compiles entry points and all that they call into one object file.

One walk of a function's syntax tree both works out its types and writes its LLVM code. Where a walk finds that an
earlier type was too narrow, the function or the program is walked again. LLVM then optimises the whole program once.
"""

import ast
import inspect
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba.core import errors
from numba.core.compiler_lock import global_compiler_lock

from selfplay.native import faults, machine
from selfplay.native.compiler import calls, expressions, iteration, numba_library, statements, variables
from selfplay.native.compiler.frames import Body, Frame, Program, Routine
from selfplay.native.compiler.routines import MAX_ATTEMPTS, NO_SETTLED_TYPE, declared_types, routine_for
from selfplay.native.compiler.syntax import scope_of
from selfplay.native.compiler.values import Constant, Value

_INLINING_THRESHOLD = 400  # LLVM's 250 is meant for C; a call here also passes on a status
_C_LIBRARY = {"exp", "log", "log1p", "log2", "log10", "pow", "sqrt", "tanh", "floor", "ceil", "memcmp", "bcmp"}
_PYTHON_FRAMES = 6000  # The walk goes deeper than Python's usual limit.


class _Walker(Frame):
    def evaluate(self, node: ast.AST) -> Value:
        outer = self.node
        self.node = node
        try:
            return expressions.evaluate(self, node)
        finally:
            self.node = outer

    def run(self, body: list[Any]) -> None:
        statements.run(self, body)

    def call(self, callee: Any, /, *arguments: Value, **keywords: Value) -> Value:
        return calls.call(self, callee if isinstance(callee, Value) else Constant(callee), arguments, keywords)

    def receive(self, given: dict[Any, Value]) -> None:
        variables.receive(self, given)

    def for_each(self, iterable: Value, body: Body) -> None:
        iteration.for_each(self, iterable, body)


@contextmanager
def _deep_recursion() -> Iterator[None]:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(limit + _PYTHON_FRAMES)
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


def _walk(program: Program, entries: Sequence[Callable[..., Any]]) -> list[Routine]:
    """One pass. Gives the entries' routines, then all that they call."""
    program.module = ir.Module("selfplay")
    program.module.exceptions = {}  # the record of each, by its pickle
    program.routines = {}
    program.statics = {}
    program.has_learned = False
    found = []
    for entry in entries:
        scope, declared = scope_of(entry), declared_types(entry)
        parameters = tuple(((scope, name), declared[name]) for name in inspect.signature(entry).parameters)
        found.append(routine_for(_Walker, program, scope, entry, parameters))
    seen = set(found)
    for routine in found:
        found += [callee for callee in dict.fromkeys(routine.callees) if callee not in seen]
        seen.update(routine.callees)
    return found


def write_program(entries: Sequence[Callable[..., Any]], checked: bool) -> tuple[Any, list[faults.Remark]]:
    """An LLVM module with `selfplay_NAME` for each entry, and remarks on the user's code. Raises for any faults."""
    program = Program(checked)
    with global_compiler_lock, _deep_recursion(), warnings.catch_warnings():
        warnings.simplefilter("ignore", errors.NumbaWarning)
        for _ in range(MAX_ATTEMPTS):
            routines = _walk(program, entries)
            if not program.has_learned:
                break
    remarks = sorted({remark for routine in routines for remark in routine.remarks})
    if program.has_learned:
        code = routines[-1].function.__code__
        remarks.append(faults.Remark("fault", code.co_filename, code.co_firstlineno, NO_SETTLED_TYPE))
    faults.raise_faults(remarks)
    used = {routine.llvm_function for routine in routines}
    for routine in program.routines.values():
        if routine.llvm_function not in used:  # It was for a type that has since been widened.
            del program.module.globals[routine.llvm_function.name]
    for function in used:
        for block in function.blocks:
            if not block.is_terminated:  # Nothing leads to it.
                ir.IRBuilder(block).unreachable()
    target = machine.target_machine()
    program.module.triple = target.triple
    program.module.data_layout = str(target.target_data)
    module = llvm.parse_assembly(str(program.module))
    numba_library.link(program, module)
    for entry, routine in zip(entries, routines):
        module.get_function(routine.llvm_function.name).name = f"selfplay_{entry.__name__}"
    return module, remarks


def _optimise(module: Any) -> None:
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and not value.name.startswith(("selfplay_", machine.LINKED_PREFIX)):
            value.linkage = "internal"
    options = llvm.create_pipeline_tuning_options(speed_level=3)
    options.inlining_threshold = _INLINING_THRESHOLD
    options.slp_vectorization = True
    # Our loops are short, so these would only add branches to mispredict.
    options.loop_vectorization = options.loop_unrolling = options.loop_interleaving = False
    builder = llvm.create_pass_builder(machine.target_machine(), options)
    builder.getModulePassManager().run(module, builder)


def compile_program(entries: Sequence[Callable[..., Any]], checked: bool) -> machine.Code:
    module, remarks = write_program(entries, checked)
    module.verify()
    _optimise(module)
    outside = {value.name for value in (*module.functions, *module.global_variables) if value.is_declaration}
    needs_numba = any(not name.startswith(("llvm.", "selfplay_")) for name in outside - _C_LIBRARY)
    return machine.Code(machine.target_machine().emit_object(module), needs_numba, remarks)
