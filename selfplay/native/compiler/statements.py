"""Compiles each kind of statement. One that is refused is noted, and the rest are still compiled."""

import ast
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from selfplay.native import faults
from selfplay.native.compiler import numba_library, operators, variables
from selfplay.native.compiler.attributes import get_attribute, set_attribute, special_method
from selfplay.native.compiler.conversions import Converter
from selfplay.native.compiler.expressions import SYMBOLS, branch, condition
from selfplay.native.compiler.flow import Junction, Loop
from selfplay.native.compiler.frames import Frame, Refusal, Unreachable
from selfplay.native.compiler.inference import Conflict, type_of
from selfplay.native.compiler.subscripts import get_item, set_item
from selfplay.native.compiler.syntax import assigned_names
from selfplay.native.compiler.values import (
    BIT,
    BOOL,
    FAULTY,
    INT,
    INTEGERS,
    Constant,
    TupleType,
    Value,
    describe,
    value_of,
)
from selfplay.native.fingerprint import is_compilable
from selfplay.native.runtime import iterators
from selfplay.native.runtime.ranges import Range

_REFUSED: dict[Any, str] = {
    ast.Global: "a global variable cannot be changed in compiled code; keep it in the state",
    ast.Import: "an import belongs at the top of the file",
    ast.ImportFrom: "an import belongs at the top of the file",
    ast.ClassDef: "a class belongs at the top level of the file",
    ast.With: "a with statement cannot be compiled; read files outside the function",
    ast.Try: "try cannot be compiled; test for the case with if, `in` or dict.get()",
}


def run(at: Frame, statements: list[ast.stmt]) -> None:
    outer = at.node
    try:
        for statement in statements:
            at.node = statement
            before = dict(at.variables)
            if not _attempt(at, lambda: _statement(at, statement)):  # noqa: B023
                at.variables = before | dict.fromkeys(assigned_names([statement]), FAULTY)
                if isinstance(statement, ast.Return | ast.Raise):
                    raise Unreachable
    finally:
        at.node = outer


def _attempt(at: Frame, work: Callable[[], Any]) -> Any:
    """The result of the work, or else True; None if it was refused."""
    try:
        try:
            return work() or True
        except numba_library.Unsupported:
            raise at.refusal("this cannot be done with a NumPy value in compiled code; use a list") from None
        except Conflict as conflict:
            raise at.refusal(f"a value here may be {conflict}; keep to one type, or None") from None
    except Refusal as refusal:
        if at.is_runtime:
            raise
        at.record(refusal)
        return None


def _statement(at: Frame, node: ast.stmt) -> None:
    match node:
        case ast.Assign():
            value = at.evaluate(node.value)
            for target in node.targets:
                _assign(at, target, value)
        case ast.Expr():
            at.evaluate(node.value)
        case ast.If():
            branch(at, node.test, _test(at, node.test), lambda: at.run(node.body), lambda: at.run(node.orelse)).enter()
        case ast.Return():
            _return(at, at.evaluate(node.value) if node.value else Constant(None))
        case ast.AugAssign():
            _update(at, node)
        case ast.For():
            _for(at, node)
        case ast.While():
            _while(at, node)
        case ast.Break() | ast.Continue():
            (at.loops[-1].exit if isinstance(node, ast.Break) else at.loops[-1].repeat).arrive()
            raise Unreachable
        case ast.Raise():
            _raise(at, node.exc)
        case ast.FunctionDef() if node.name not in at.scope.definitions:
            if any("cache" not in ast.unparse(decorator) for decorator in node.decorator_list):
                raise at.refusal("an inner function cannot have a decorator; move it to the top level of the file")
            variables.assign(at, node.name, variables.closure(at, at.scope.inner[node]))
        case ast.Delete():
            for target in node.targets:
                _delete(at, target)
        case ast.Pass() | ast.Nonlocal() | ast.FunctionDef():
            pass
        case _:
            raise at.refusal(_REFUSED.get(type(node), "this statement cannot be compiled"))


def _test(at: Frame, node: ast.expr) -> Value:
    """If it is refused, both paths are still compiled."""
    test: Value = _attempt(at, lambda: condition(at, node)) or Value(BOOL, BIT(0))
    return test


def _return(at: Frame, value: Value) -> None:
    declared = at.routine.declared_result if at.caller is None else None
    at.returns.arrive(value_of(declared, Converter(at).convert(value, declared)) if declared else value)
    raise Unreachable


def _assign(at: Frame, target: ast.expr, value: Value) -> None:
    match target:
        case ast.Name():
            variables.assign(at, target.id, value)
        case ast.Attribute():
            set_attribute(at, at.evaluate(target.value), target.attr, value)
        case ast.Subscript():
            set_item(at, at.evaluate(target.value), at.evaluate(target.slice), value)
        case ast.Starred():
            _assign(at, target.value, value)
        case ast.Tuple() | ast.List():
            with at.apart(target):
                items = _unpacked(at, target.elts, value)
            for part, item in zip(target.elts, items):
                _assign(at, part, item)


def _unpacked(at: Frame, targets: list[ast.expr], value: Value) -> list[Value]:
    converter, count = Converter(at), len(targets)
    value = converter.present(value, "something to unpack")
    kind = type_of(at.program, value)
    star = next((index for index, target in enumerate(targets) if isinstance(target, ast.Starred)), None)
    if star is None and isinstance(kind, TupleType) and kind.cls is not Range:
        if len(kind.items) != count:
            raise at.refusal(f"{describe(kind)} cannot be unpacked into {count} names")
        return converter.unpack(value)
    if kind in INTEGERS:
        raise at.refusal(f"{describe(kind)} cannot be unpacked; divmod() splits one in two")
    items = at.call(iterators.unpackable, value, Constant(count), Constant(star is not None))
    if star is None:
        return [get_item(at, items, Constant(index)) for index in range(count)]
    after = star + 1 - count
    rest = at.call(list, get_item(at, items, Constant(slice(star, after or None))))
    return [rest if n == star else get_item(at, items, Constant(n if n < star else n - count)) for n in range(count)]


def _update(at: Frame, node: ast.AugAssign) -> None:
    def updated(old: Value) -> Value:
        return operators.binary(at, SYMBOLS[type(node.op)], old, at.evaluate(node.value), in_place=True)

    match target := node.target:
        case ast.Name():
            variables.assign(at, target.id, updated(variables.read(at, target.id)))
        case ast.Attribute():
            owner = at.evaluate(target.value)
            set_attribute(at, owner, target.attr, updated(get_attribute(at, owner, target.attr)))
        case ast.Subscript():
            owner, index = at.evaluate(target.value), at.evaluate(target.slice)
            set_item(at, owner, index, updated(get_item(at, owner, index)))


def _delete(at: Frame, target: ast.expr) -> None:
    if isinstance(target, ast.Name):
        at.variables.pop(target.id, None)
        return
    owner = at.evaluate(target.value) if isinstance(target, ast.Subscript) else Constant(None)
    if not isinstance(target, ast.Subscript) or not (method := special_method(at, owner, "__delitem__")):
        raise at.refusal("del works only on the items of a list or a dict")
    at.call(method, owner, at.evaluate(target.slice))


def _iteration(at: Frame, loop: Loop, body: Callable[[], None], following: Any) -> None:
    """One pass through a loop's body, which then goes on in the block `following`."""
    repeat = loop.repeat = Junction(at)
    at.loops.append(loop)
    try:
        repeat.gather(at.builder.block, at.variables, body)
    finally:
        at.loops.pop()
    repeat.enter()
    loop.pass_through(following)


def _finish(at: Frame, loop: Loop, otherwise: list[ast.stmt]) -> None:
    """What follows a loop that ends without a `break`."""
    loop.is_open = False
    loop.exit.gather(at.builder.block, at.variables, lambda: at.run(otherwise))


def _for(at: Frame, node: ast.For) -> None:
    iterable = _attempt(at, lambda: at.evaluate(node.iter))
    loop = Loop(at, assigned_names([node.target, *node.body]))

    def body(item: Value) -> None:
        def assign_and_run() -> None:
            if item is FAULTY or not _attempt(at, lambda: _assign(at, node.target, item)):
                at.variables |= dict.fromkeys(assigned_names([node.target]), FAULTY)
            at.run(node.body)

        at.variables = dict(loop.variables)
        _iteration(at, loop, assign_and_run, at.new_block())

    with suppress(Unreachable):
        if not (iterable and _attempt(at, lambda: at.for_each(iterable, body))):
            with suppress(Unreachable):
                body(FAULTY)
            at.builder.position_at_end(at.new_block())
        at.variables = dict(loop.variables)
        _finish(at, loop, node.orelse)
    loop.is_open = False
    loop.exit.enter()


def _while(at: Frame, node: ast.While) -> None:
    loop = Loop(at, assigned_names([node.test, *node.body]))
    with suppress(Unreachable):
        test = _test(at, node.test)
        tested = at.variables
        inside, after = at.new_block(), at.new_block()
        at.builder.cbranch(Converter(at).convert(test, BOOL), inside, after)
        at.builder.position_at_end(inside)
        with suppress(Unreachable):
            if isinstance(test, Constant) and not test.value:
                at.builder.unreachable()
            else:
                _iteration(at, loop, lambda: at.run(node.body), loop.block)
        at.builder.position_at_end(after)
        at.variables = tested
        if isinstance(test, Constant) and test.value:
            at.builder.unreachable()
        else:
            _finish(at, loop, node.orelse)
    loop.is_open = False
    loop.exit.enter()


def _raise(at: Frame, node: ast.expr | None) -> None:
    """The message keeps its fixed words and whole numbers."""
    made = node if isinstance(node, ast.Call) else None
    kind = at.evaluate(made.func if made else node).value if node else None
    if not (isinstance(kind, type) and issubclass(kind, BaseException)):
        raise at.refusal('only a new exception can be raised, as in raise ValueError("why")')
    text, numbers = "", list[Any]()
    for argument in made.args[:1] if made else ():
        for part in argument.values if isinstance(argument, ast.JoinedStr) else [argument]:
            try:
                words = _words(at, at.evaluate(part.value if isinstance(part, ast.FormattedValue) else part), numbers)
            except Refusal:
                words = "..."
            text += words
    if is_compilable(kind) and not kind.__module__.startswith("selfplay."):  # Another process could not unpickle it.
        kind, text = RuntimeError, ": ".join(filter(None, (kind.__name__, text)))
    at.fail(kind, text or None, *numbers)


def _words(at: Frame, value: Value, numbers: list[Any]) -> str:
    if isinstance(value, Constant):
        return str(value.value)
    if isinstance(value.type, TupleType):
        return f"({', '.join(_words(at, item, numbers) for item in Converter(at).unpack(value))})"
    if value.type not in INTEGERS or len(numbers) == faults.MAX_NUMBERS:
        return "..."
    numbers.append(Converter(at).convert(value, INT))
    return faults.NUMBER
