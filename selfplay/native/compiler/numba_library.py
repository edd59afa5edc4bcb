"""Calls into Numba's library, for what the compiler does not write itself: NumPy, and most of `math`."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import callconv, cgutils, codegen, compiler, cpu, errors, imputils, registry, targetconfig, types
from numba.core.compiler_lock import global_compiler_lock

from selfplay.native.compiler.frames import Builder, Frame
from selfplay.native.compiler.values import BOOL, FLOAT, INT, MIXED, NONE, WIDE, TupleType, Value, llvm_type, value_of


class Unsupported(Exception):
    """Numba has no such operation, or it would have to allocate."""


class _Libraries(codegen.CodeLibrary):
    """Gathers the functions of Numba's that the program calls."""

    def __init__(self, generator: Any) -> None:
        super().__init__(generator, "selfplay")
        self.libraries: dict[Any, None] = {}

    def add_linking_library(self, library: Any) -> None:
        self.libraries[library] = None

    add_ir_module = finalize = get_function = get_llvm_str = get_asm_str = NotImplemented


class _Convention(callconv.CPUCallConv):
    """Numba's calling convention is ours, but for the place of an exception and the second argument's other fields."""

    def _get_excinfo_argument(self, function: Any) -> Any:
        argument = function.args[1]
        if argument.type == cgutils.voidptr_t:
            argument = copy.copy(argument)
            argument.type = callconv.excinfo_ptr_t.as_pointer()
        return argument

    def _return_errcode_raw(self, builder: Any, code: Any) -> None:
        builder.return_failure(code) if isinstance(builder, Builder) else builder.ret(code)


class _Context(cpu.CPUContext):
    @property
    def call_conv(self) -> Any:
        return _Convention(self)


@contextmanager
def _context(at: Frame) -> Iterator[Any]:
    program = at.program
    if program.numba is None:
        registry.cpu_target.target_context.refresh()  # This takes a second, which most programs are spared.
        context = program.numba = registry.cpu_target.target_context.subtarget(
            enable_nrt=False, enable_boundscheck=program.checked
        )
        context.__class__ = _Context
        context.error_model = callconv.create_error_model("python" if program.checked else "numpy", context)
        context.libraries = _Libraries(context.codegen())
    flags = compiler.Flags()
    flags.nrt = False
    flags.boundscheck = program.checked
    at.locate()
    try:
        with targetconfig.ConfigStack().enter(flags), program.numba.push_code_library(program.numba.libraries):
            yield program.numba
    except (errors.NumbaError, NotImplementedError, ValueError, RuntimeError, TypeError) as error:
        raise Unsupported from error


def link(program: Any, module: Any) -> None:
    for library in program.numba.libraries.libraries if program.numba else ():
        with global_compiler_lock:
            module.link_in(library._get_module_for_linking(), preserve=True)


def constant(at: Frame, value: Any, kind: Any) -> Any:
    with _context(at) as context:
        return context.get_constant_generic(at.builder, kind, value)


def _to_numba(context: Any, builder: Any, value: Any) -> tuple[Any, Any]:
    """The type and LLVM value of a Value that is not a Constant, or of any Python object."""
    if not isinstance(value, Value):
        kind = context.typing_context.resolve_value_type(value)
        return kind, context.get_constant_generic(builder, kind, value)
    if isinstance(value.type, TupleType):
        items = [Value(kind, builder.extract_value(value.ir, at)) for at, kind in enumerate(value.type.items)]
        parts = [_to_numba(context, builder, item) for item in items]
        kind = types.Tuple([kind for kind, _ in parts])
        return kind, context.make_tuple(builder, kind, [held for _, held in parts])
    if value.type is WIDE:
        return INT, builder.trunc(value.ir, llvm_type(INT))
    if not isinstance(value.type, types.Type) and value.type is not MIXED:
        raise Unsupported
    return FLOAT if value.type is MIXED else value.type, context.get_dummy_value() if value.type is NONE else value.ir


def _from_numba(context: Any, builder: Any, kind: Any, held: Any) -> Value:
    if isinstance(kind, types.BaseTuple):
        items = [_from_numba(context, builder, *pair) for pair in zip(kind, cgutils.unpack_tuple(builder, held))]
        packed = cgutils.make_anonymous_struct(builder, [item.ir for item in items])
        return Value(TupleType(tuple(item.type for item in items)), packed)
    if kind == types.uint64:
        return Value(WIDE, builder.zext(held, llvm_type(WIDE)))
    for theirs, ours in ((types.Boolean, BOOL), (types.Integer, INT), (types.Float, FLOAT)):
        if isinstance(kind, theirs):
            return Value(ours, context.cast(builder, held, kind, ours))
    return value_of(kind, held)


def call(at: Frame, function: Any, arguments: list[Any], keywords: dict[str, Any]) -> Value:
    """`function` is a Python object, or a Value that `attribute` gave."""
    builder = at.builder
    with _context(at) as context:
        typing = context.typing_context
        callee = function.type if isinstance(function, Value) else typing.resolve_value_type(function)
        given = [_to_numba(context, builder, argument) for argument in arguments]
        named = {name: _to_numba(context, builder, argument) for name, argument in keywords.items()}
        signature = typing.resolve_function_type(callee, [kind for kind, _ in given], {n: named[n][0] for n in named})
        if signature is None:
            raise Unsupported
        if signature.pysig:
            bound = signature.pysig.bind(*given, **named)
            given = [
                bound.arguments.get(name) or (kind, context.get_constant_generic(builder, kind, parameter.default))
                for (name, parameter), kind in zip(signature.pysig.parameters.items(), signature.args)
            ]
        held = [context.cast(builder, value, kind, wanted) for (kind, value), wanted in zip(given, signature.args)]
        result = context.get_function(callee, signature)(builder, [function.ir, *held] if signature.recvr else held)
        return _from_numba(context, builder, signature.return_type, result)


def attribute(at: Frame, value: Value, name: str) -> Value:
    with _context(at) as context:
        kind = context.typing_context.resolve_getattr(value.type, name)
        if kind is None:
            raise Unsupported
        if isinstance(kind, types.BoundFunction):
            return Value(kind, context.get_bound_function(at.builder, value.ir, kind))
        held = context.get_getattr(value.type, name)(context, at.builder, value.type, value.ir, name)
        return _from_numba(context, at.builder, kind, held)


def iterator(at: Frame, value: Value) -> Any:
    """A function that writes one step of a loop over the value, and gives whether there is an item, and the item."""
    with _context(at) as context:
        if not isinstance(value.type, types.IterableType):
            raise Unsupported
        state = imputils.call_getiter(context, at.builder, value.type, value.ir)

    def step() -> tuple[Any, Value]:
        with _context(at) as context:
            kind = value.type.iterator_type
            pair = imputils.call_iternext(context, at.builder, kind, state)
            return pair.is_valid(), _from_numba(context, at.builder, kind.yield_type, pair.yielded_value())

    return step
