"""Compiles entry points and all that they call into one object file.

Numba types and lowers each function. Left to itself it would also optimise each one alone and again inside every
caller; here LLVM sees the whole program once, which compiles faster, inlines better and lets functions recurse.
"""

import copy
import inspect
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba.core import callconv, cgutils, codegen, compiler, cpu, errors, lowering, registry
from numba.core.compiler_lock import global_compiler_lock

from selfplay.native import faults, machine
from selfplay.native.compiler import calls, fields, operators  # noqa: F401 (importing them teaches Numba our types)
from selfplay.native.compiler.constants import for_numba
from selfplay.native.compiler.messages import short_error
from selfplay.native.fingerprint import is_ours

_INLINING_THRESHOLD = 400  # LLVM's 250 is meant for C; a call here also passes on a status
_C_LIBRARY = {"exp", "log", "log1p", "log2", "log10", "pow", "sqrt", "tanh", "floor", "ceil", "memcmp", "bcmp"}


class _Collector(codegen.CodeLibrary):
    """Gathers what Numba lowers into one module, without optimising it."""

    def __init__(self, generator: Any) -> None:
        super().__init__(generator, "selfplay")
        self.module = llvm.parse_assembly(str(self.create_ir_module("selfplay")))
        self.libraries: dict[Any, None] = {}  # Numba's own helpers, in order

    def add_linking_library(self, library: Any) -> None:
        self.libraries[library] = None

    def add_ir_module(self, module: Any) -> None:
        self.module.link_in(llvm.parse_assembly(cgutils.normalize_ir_text(str(module))))

    def finalize(self) -> None:
        for library in self.libraries:
            self.module.link_in(library._get_module_for_linking(), preserve=True)

    def get_function(self, name: str) -> Any:
        return self.module.get_function(name)

    def get_llvm_str(self) -> str:
        return str(self.module)

    def get_asm_str(self) -> str:
        return str(machine.target_machine().emit_assembly(self.module))


def _user_place() -> tuple[str, int] | None:
    """The file and line that Numba is lowering, if it is from outside this package. Only the call stack knows."""
    frame = inspect.currentframe()
    while frame is not None and not isinstance(frame.f_locals.get("self"), lowering.BaseLower):
        frame = frame.f_back
    if frame is None:
        return None
    lower = frame.f_locals["self"]
    is_users = isinstance(lower.library, _Collector) and not is_ours(calls.program.get().in_progress[-1][0])
    return (lower.loc.filename, lower.loc.line) if is_users else None


class _LocatingConvention(callconv.CPUCallConv):
    """Puts the user's file and line into the status of a call that fails, as faults.py describes."""

    def _return_errcode_raw(self, builder: Any, code: Any) -> None:
        can_fail = not isinstance(code, ir.Constant) or code.constant == faults.RAISED
        if can_fail and (place := _user_place()):
            is_unplaced = builder.icmp_signed("==", code, code.type(faults.RAISED))
            code = builder.select(is_unplaced, code.type(faults.status_for(*place)), code)
        builder.ret(code)

    def return_dynamic_user_exc(self, builder: Any, kind: Any, arguments: Any, *rest: Any, **named: Any) -> None:
        """Keeps only the fixed words of a message, as the rest would have to be allocated."""
        self.return_user_exc(builder, kind, tuple(word for word in arguments if isinstance(word, str)))


class _Context(cpu.CPUContext):
    @property
    def call_conv(self) -> Any:
        return _LocatingConvention(self)


class Program:
    """The functions that have been asked for, by argument types, and their lowered code."""

    def __init__(self, checked: bool) -> None:
        self.checked = checked
        registry.cpu_target.typing_context.refresh()
        registry.cpu_target.target_context.refresh()
        self.context = copy.copy(registry.cpu_target.target_context)
        self.context.__class__ = _Context
        self.collector = _Collector(self.context.codegen())
        self.in_progress: list[tuple[Any, tuple[Any, ...]]] = []
        self._symbols: dict[tuple[Any, tuple[Any, ...]], str] = {}
        self._lowered: dict[tuple[Any, tuple[Any, ...]], Any] = {}

    def result_type(self, function: Any, kinds: tuple[Any, ...]) -> Any:
        """What a call returns. Unless it is declared, finding out compiles the function."""
        if declared := calls.declared_types(function).get("return"):
            return declared
        if (function, kinds) in self.in_progress:
            raise errors.TypingError(f"{function.__name__}() calls itself; write it as a loop")
        return self._lower(function, kinds).signature.return_type

    def symbol(self, function: Any, kinds: tuple[Any, ...]) -> str:
        """The name to call a function by. The function is compiled before the program is linked."""
        return self._symbols.setdefault((function, kinds), f"{function.__name__}.{len(self._symbols)}")

    def export(self, function: Any) -> str:
        declared = calls.declared_types(function)
        kinds = tuple(declared[name] for name in inspect.signature(function).parameters)
        return self.symbol(function, kinds)

    def link(self) -> Any:
        """The whole program as one LLVM module."""
        done = 0
        while done < len(self._symbols):
            self._define(*list(self._symbols)[done])
            done += 1
        self.collector.finalize()
        return self.collector.module

    def _lower(self, function: Any, kinds: tuple[Any, ...]) -> Any:
        if (function, kinds) in self._lowered:
            return self._lowered[function, kinds]
        flags = compiler.Flags()
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
        flags.nrt = False
        flags.boundscheck = self.checked
        flags.error_model = "python" if self.checked else "numpy"
        flags.forceinline = hasattr(function, "always_inline") or any(hasattr(k, "always_inline") for k in kinds)
        result = calls.declared_types(function).get("return")
        self.in_progress.append((function, kinds))
        try:
            typing_context = registry.cpu_target.typing_context
            lowered = compiler.compile_extra(
                typing_context, self.context, for_numba(function), kinds, result, flags, {}, self.collector
            )
        except Exception as error:
            if is_ours(function):
                raise
            raise short_error(error, function) from None
        finally:
            self.in_progress.pop()
        self._lowered[function, kinds] = lowered
        return lowered

    def _define(self, function: Any, kinds: tuple[Any, ...]) -> None:
        """Makes our symbol for a function pass straight on to the one that Numba named."""
        lowered = self._lower(function, kinds)
        module = self.collector.create_ir_module("forward")
        shape = self.context.call_conv.get_function_type(lowered.signature.return_type, kinds)
        forward = ir.Function(module, shape, self._symbols[function, kinds])
        forward.attributes.add("alwaysinline")
        builder = ir.IRBuilder(forward.append_basic_block())
        builder.ret(builder.call(ir.Function(module, shape, lowered.fndesc.llvm_func_name), forward.args))
        self.collector.add_ir_module(module)


def _optimise(module: Any, exported: set[str]) -> None:
    for value in (*module.functions, *module.global_variables):
        if not value.is_declaration and value.name not in exported and not value.name.startswith(machine.LINKED_PREFIX):
            value.linkage = "internal"
    options = llvm.create_pipeline_tuning_options(speed_level=3)
    options.inlining_threshold = _INLINING_THRESHOLD
    options.slp_vectorization = True
    # Our loops are short, so these would only add branches to mispredict.
    options.loop_vectorization = options.loop_unrolling = options.loop_interleaving = False
    builder = llvm.create_pass_builder(machine.target_machine(), options)
    builder.getModulePassManager().run(module, builder)


def compile_program(entries: Sequence[Callable[..., Any]], checked: bool) -> tuple[bytes, bool]:
    """An object file with `selfplay_NAME` for each entry, and whether it needs Numba's run-time helpers."""
    with global_compiler_lock, warnings.catch_warnings():
        warnings.simplefilter("ignore", errors.NumbaWarning)
        program = Program(checked)
        token = calls.program.set(program)
        try:
            symbols = {program.export(entry): f"selfplay_{entry.__name__}" for entry in entries}
            module = program.link()
        finally:
            calls.program.reset(token)
        for symbol, name in symbols.items():
            module.get_function(symbol).name = name
        module.verify()
        _optimise(module, set(symbols.values()))
        outside = {value.name for value in (*module.functions, *module.global_variables) if value.is_declaration}
        needs_numba = any(not name.startswith(("llvm.", "selfplay_")) for name in outside - _C_LIBRARY)
        return machine.target_machine().emit_object(module), needs_numba
