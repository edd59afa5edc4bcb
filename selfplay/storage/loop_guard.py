"""Makes an endless loop in a user's file raise, since nothing can interrupt it once it is compiled."""

import ast

MAX_ITERATIONS = 10_000_000  # of the loops in one call of a function
ENDLESS = f"this loop seems endless: it went round {MAX_ITERATIONS:,} times"

_COUNTER = "_loop_iterations"
_GUARD = f"""
{_COUNTER} += 1
if {_COUNTER} > {MAX_ITERATIONS}:
    raise RuntimeError({ENDLESS!r})
"""


def guard_loops(tree: ast.Module) -> ast.Module:
    """Counts the iterations of each function's `while` and `range` loops. The lines keep their numbers."""
    for function in [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]:
        loops = _open_ended_loops(function)
        for loop in loops:
            loop.body[:0] = _statements(_GUARD, loop)
        if loops:
            after_docstring = int(ast.get_docstring(function) is not None)
            function.body[after_docstring:after_docstring] = _statements(f"{_COUNTER} = 0", function)
    return tree


def _open_ended_loops(parent: ast.AST) -> list[ast.While | ast.For]:
    """Those of one function, without the functions inside it. A loop over squares or a table always ends."""
    loops: list[ast.While | ast.For] = []
    for node in ast.iter_child_nodes(parent):
        match node:
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                continue
            case ast.While():
                loops.append(node)
            case ast.For(iter=ast.Call(func=ast.Name(id="range"), args=bounds)) if not all(map(_is_small, bounds)):
                loops.append(node)
        loops += _open_ended_loops(node)
    return loops


def _is_small(bound: ast.expr) -> bool:
    return isinstance(bound, ast.Constant) and isinstance(bound.value, int) and bound.value <= 100


def _statements(text: str, place: ast.stmt) -> list[ast.stmt]:
    statements = ast.parse(text).body
    for statement in statements:
        for node in ast.walk(statement):
            ast.copy_location(node, place)
    return statements
