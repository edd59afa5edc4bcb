"""Gives other values to the constants of a user's file: its top-level names that are set to a plain number or bool."""

import ast
import math
from collections.abc import Iterable, Iterator

from selfplay.storage.errors import SelfplayError, quoted, unknown


def _assignments(tree: ast.Module) -> Iterator[tuple[ast.expr, ast.expr]]:
    for statement in tree.body:
        if isinstance(statement, ast.AnnAssign) and statement.value:
            yield statement.target, statement.value
        elif isinstance(statement, ast.Assign) and len(statement.targets) == 1:
            target, value = statement.targets[0], statement.value
            yield from (
                zip(target.elts, value.elts)
                if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple)
                else [(target, value)]
            )


def _constants(tree: ast.Module) -> Iterator[tuple[str, ast.expr, float]]:
    for target, value in _assignments(tree):
        literal = value.operand if isinstance(value, ast.UnaryOp) and isinstance(value.op, ast.USub) else value
        if (
            isinstance(target, ast.Name)
            and isinstance(literal, ast.Constant)
            and isinstance(literal.value, int | float)
        ):
            yield target.id.lower(), value, literal.value


def with_constants(tree: ast.Module, values: Iterable[tuple[str, str]], path: str) -> ast.Module:
    """Names are in lower case. Each value must be of the type that the file gives."""
    constants = list(_constants(tree))
    replacements = {}
    for name, text in values:
        found = [(node, former) for each, node, former in constants if each == name]
        if not found:
            cause = unknown("parameter", name, dict.fromkeys(each for each, _, _ in constants))
            raise SelfplayError(
                f"{cause}; a parameter is a number set at the top of the file, as in {name.upper()} = 4", path
            )
        if len(found) > 1:
            raise SelfplayError(f"{name} cannot be a parameter, as the file sets it twice", path, found[1][0].lineno)
        node, former = found[0]
        replacements[node] = ast.copy_location(ast.Constant(_value(name, text, former, path, node.lineno)), node)

    class Replacer(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            return replacements[node] if node in replacements else self.generic_visit(node)

    return Replacer().generic_visit(tree) if replacements else tree  # type: ignore[return-value]


def _value(name: str, text: str, former: float, path: str, line: int) -> float:
    try:
        value: float = {"true": True, "false": False}[text.lower()] if isinstance(former, bool) else type(former)(text)
    except (KeyError, ValueError):
        value = math.nan
    if not abs(value) < 2**63:
        wanted = {bool: "true or false", int: "a whole number", float: "a number"}[type(former)]
        raise SelfplayError(f"the parameter {name} must be {wanted}, not {quoted(text)}", path, line)
    return value
