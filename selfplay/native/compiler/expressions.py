"""Compiles each kind of expression."""

import ast
import functools
import itertools
import operator
from collections.abc import Callable
from typing import Any

from selfplay.native.compiler import arithmetic, operators, variables
from selfplay.native.compiler.attributes import get_attribute
from selfplay.native.compiler.conversions import Converter, is_number
from selfplay.native.compiler.flow import Junction, choose, current, for_each_option
from selfplay.native.compiler.folding import are_constants, as_tuple, fold
from selfplay.native.compiler.frames import Frame, Refusal
from selfplay.native.compiler.inference import Conflict, type_of
from selfplay.native.compiler.subscripts import get_item
from selfplay.native.compiler.values import (
    BOOL,
    FAULTY,
    ChoiceType,
    Constant,
    OptionalType,
    TupleType,
    Value,
    describe,
    value_of,
)
from selfplay.native.runtime import iterators
from selfplay.native.runtime.ranges import Range, Slice

SYMBOLS: dict[Any, str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%"}
SYMBOLS |= {ast.Pow: "**", ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^", ast.LShift: "<<", ast.RShift: ">>"}
SYMBOLS |= {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.MatMult: "@"}
SYMBOLS |= {ast.USub: "-", ast.UAdd: "+", ast.Invert: "~"}
_UNARY: dict[str, Any] = {"-": operator.neg, "+": operator.pos, "~": operator.invert}


def evaluate(at: Frame, node: ast.AST) -> Value:
    match node:
        case ast.Name():
            return variables.read(at, node.id)
        case ast.Constant():
            return Constant(node.value)
        case ast.Attribute():
            return get_attribute(at, at.evaluate(node.value), node.attr)
        case ast.Call():
            return _call(at, node)
        case ast.BinOp():
            return operators.binary(at, SYMBOLS[type(node.op)], at.evaluate(node.left), at.evaluate(node.right))
        case ast.Subscript():
            return get_item(at, at.evaluate(node.value), at.evaluate(node.slice))
        case ast.Compare():
            return _comparison(at, at.evaluate(node.left), node.ops, node.comparators)
        case ast.UnaryOp():
            return _unary(at, node)
        case ast.BoolOp():
            return _first_deciding(at, node, node.values)
        case ast.IfExp():
            paths = (functools.partial(at.evaluate, side) for side in (node.body, node.orelse))
            return branch(at, node.test, condition(at, node.test), *paths).result()
        case ast.Tuple():
            return _display(at, node.elts, tuple)
        case ast.List() | ast.Set():
            return at.call(list if isinstance(node, ast.List) else set, _display(at, node.elts, None))
        case ast.Dict():
            return _dict(at, node)
        case ast.Slice():
            bounds = [at.evaluate(bound) if bound else Constant(None) for bound in (node.lower, node.upper, node.step)]
            return fold(at, slice, *bounds) if are_constants(*bounds) else Converter(at).pack(bounds, Slice)
        case ast.Lambda():
            return variables.closure(at, at.scope.inner[node])
        case ast.NamedExpr():
            variables.assign(at, node.target.id, value := at.evaluate(node.value))
            return value
        case ast.Yield() if at.on_yield:
            at.on_yield(at.evaluate(node.value) if node.value else Constant(None))
            return Constant(None)
        case ast.JoinedStr():
            return _text(at, "", node.values)
        case ast.pattern():
            raise at.refusal("this pattern cannot be compiled; match numbers, names and tuples of a fixed length")
    raise at.refusal("this expression cannot be compiled")


def condition(at: Frame, node: ast.AST) -> Value:
    """The truth of an expression. The parts of `and` and `or` may then differ in type."""
    if not isinstance(node, ast.BoolOp):
        return operators.truth(at, at.evaluate(node))

    def rest(parts: list[ast.expr]) -> Value:
        first = condition(at, parts[0])
        paths = (lambda: rest(parts[1:]), lambda: Constant(isinstance(node.op, ast.Or)))
        return choose(at, first, *paths[:: 1 if isinstance(node.op, ast.And) else -1]).result() if parts[1:] else first

    return rest(node.values)


def branch(at: Frame, node: ast.AST, test: Value, if_true: Callable[[], Any], if_false: Callable[[], Any]) -> Junction:
    """Where the test shows that a variable is not None, its type says so."""

    def narrowed(name: str, path: Callable[[], Any]) -> Any:
        value = variables.read(at, name)
        if isinstance(value.type, OptionalType):
            at.variables[name] = value_of(value.type.item, at.builder.extract_value(value.ir, 0))
        return path()

    match node:
        case ast.Compare(ast.Name(name), [ast.Is()], [ast.Constant(None)]) if (
            name in at.variables and test.type is BOOL
        ):
            if_false = functools.partial(narrowed, name, if_false)
        case ast.Compare(ast.Name(name), [ast.IsNot()], [ast.Constant(None)]) if (
            name in at.variables and test.type is BOOL
        ):
            if_true = functools.partial(narrowed, name, if_true)
    return choose(at, test, if_true, if_false)


def _first_deciding(at: Frame, node: ast.BoolOp, parts: list[ast.expr]) -> Value:
    """The value of `and` or `or`. Where a bool meets another type, it is only the truth."""
    first = at.evaluate(parts[0])
    if not parts[1:]:
        return first
    is_and = isinstance(node.op, ast.And)
    kinds = []

    def path(is_first: bool) -> Value:
        value = _first_deciding(at, node, parts[1:]) if not is_first else first
        value = (
            Converter(at).present(value) if is_first and not is_and and isinstance(value.type, OptionalType) else value
        )
        kinds.append(type_of(at.program, value))
        at.variables[".truth"] = (
            Constant(not is_and) if is_first else value if kinds[-1] is BOOL else operators.truth(at, value)
        )
        return value

    junction = choose(at, operators.truth(at, first), lambda: path(not is_and), lambda: path(is_and))
    held = junction.enter()
    try:
        result = current(at, held)
    except Conflict as conflict:
        if BOOL not in kinds:
            raise at.refusal(f"this may be {conflict}; keep to one type, or None") from None
        result = current(at, at.variables[".truth"])
    if result is FAULTY:
        raise Refusal
    return result


def _comparison(at: Frame, left: Value, tests: list[ast.cmpop], others: list[ast.expr]) -> Value:
    right, test = at.evaluate(others[0]), tests[0]
    if isinstance(test, ast.In | ast.NotIn):
        result = operators.is_in(at, left, right)
    elif isinstance(test, ast.Is | ast.IsNot):
        result = operators.is_same(at, left, right)
    else:
        result = operators.compare(at, SYMBOLS[type(test)], left, right)
    result = operators.negation(at, result) if isinstance(test, ast.NotIn | ast.IsNot) else result
    if not tests[1:]:
        return result
    rest = functools.partial(_comparison, at, right, tests[1:], others[1:])
    return choose(at, operators.truth(at, result), rest, lambda: Constant(False)).result()


def _unary(at: Frame, node: ast.UnaryOp) -> Value:
    if isinstance(node.op, ast.Not):
        return operators.negation(at, condition(at, node.operand))
    symbol, value = SYMBOLS[type(node.op)], at.evaluate(node.operand)
    if isinstance(value, Constant):
        return fold(at, _UNARY[symbol], value)
    value = Converter(at).present(value, "a number")
    if not is_number(value.type):
        raise at.refusal(f"{symbol} needs a number, not {describe(value.type)}")
    return arithmetic.unary(at, symbol, value)


def _spread(at: Frame, nodes: list[ast.expr]) -> list[Value | list[Value]]:
    """The values, with each starred tuple spread out. Any other starred value is left in a list of its own."""
    found: list[Value | list[Value]] = []
    for node in nodes:
        if not isinstance(node, ast.Starred):
            found.append(at.evaluate(node))
            continue
        value = at.evaluate(node.value)
        value = Converter(at).present(value, "something to unpack")
        kind = type_of(at.program, value)
        if isinstance(value.value, tuple | list):
            found += map(Constant, value.value)
        else:
            found += Converter(at).unpack(value) if isinstance(kind, TupleType) and kind.cls is not Range else [[value]]
    return found


def _display(at: Frame, nodes: list[ast.expr], finish: Any) -> Value:
    """A tuple of the items if their number is fixed, or else `finish` of an iterable of them."""
    found: list[Any] = _spread(at, nodes)
    if not any(isinstance(item, list) for item in found):
        return fold(at, as_tuple, *found) if are_constants(*found) else Converter(at).pack(found)
    parts = [item[0] if isinstance(item, list) else Converter(at).pack([item]) for item in found]
    chained = at.call(iterators.concatenated, *parts)
    return at.call(finish, chained) if finish else chained


def _dict(at: Frame, node: ast.Dict) -> Value:
    pairs = [
        Converter(at).pack([at.evaluate(key), at.evaluate(value)]) if key else None
        for key, value in zip(node.keys, node.values)
    ]
    if None in pairs:
        raise at.refusal("** cannot be compiled; copy the dict, and use update()")
    return at.call(dict, Converter(at).pack(list(filter(None, pairs))))


def _call(at: Frame, node: ast.Call) -> Value:
    callee = at.evaluate(node.func)
    arguments: list[Any] = _spread(at, node.args)
    if any(keyword.arg is None for keyword in node.keywords):
        raise at.refusal("** cannot be compiled; name each argument")
    keywords = {keyword.arg or "": at.evaluate(keyword.value) for keyword in node.keywords}
    if any(isinstance(argument, list) for argument in arguments):
        if callee.value is zip and len(arguments) == 1:
            return at.call(iterators.transposed, *arguments[0])
        if callee.value not in (min, max, itertools.chain) or len(arguments) > 1:
            raise at.refusal("* can spread only a tuple of a fixed length; unpack it first, as in `a, b = pair`")
        return at.call(iterators.flattened if callee.value is itertools.chain else callee, *arguments[0], **keywords)
    return at.call(callee, *arguments, **keywords)


def _text(at: Frame, start: str, parts: list[Any]) -> Value:
    """An f-string whose parts are all texts that were written out, or constants."""
    if not parts:
        return Constant(start)
    value = at.evaluate(parts[0].value if isinstance(parts[0], ast.FormattedValue) else parts[0])
    if getattr(parts[0], "format_spec", None) or getattr(parts[0], "conversion", -1) != -1:
        raise at.refusal(operators.BUILDS_TEXT)
    if isinstance(value, Constant):
        return _text(at, f"{start}{value.value}", parts[1:])
    if not isinstance(value.type, ChoiceType):
        raise at.refusal(operators.BUILDS_TEXT)
    return for_each_option(at, value, lambda option: _text(at, f"{start}{option.value}", parts[1:]))
