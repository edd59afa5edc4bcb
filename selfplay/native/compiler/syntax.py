"""Finds a function's syntax tree, rewrites it into fewer constructs, and works out the scope of each name."""

import ast
import collections
import functools
import linecache
import operator
import sys
import types
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from selfplay.native.fingerprint import code_objects
from selfplay.storage.errors import SelfplayError

COMPREHENSION = "<comprehension>"
_FUNCTIONS = (ast.FunctionDef, ast.Lambda)


class Scope:
    """A function, lambda or comprehension, and the names that it uses."""

    def __init__(self, node: Any, parent: "Scope | None") -> None:
        self.node = node
        self.parent = parent
        self.name: str = getattr(node, "name", "lambda")
        own = list(nodes_in(node.body))
        self.inner = {child: Scope(child, self) for child in own if isinstance(child, _FUNCTIONS)}
        self.is_generator = any(isinstance(child, ast.Yield) for child in own)
        self.reads = collections.Counter(n.id for n in own if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load))
        self.nonlocals = {name for child in own if isinstance(child, ast.Nonlocal) for name in child.names}

        self.assignments = assignments = collections.Counter(assigned_names(node.body))
        assignments.update(argument.arg for argument in ast.walk(node.args) if isinstance(argument, ast.arg))
        walrus_targets = {n for scope in self.inner.values() if scope.name == COMPREHENSION for n in scope.nonlocals}
        if self.name == COMPREHENSION:
            self.nonlocals |= walrus_targets
        self.locals = (assignments.keys() | walrus_targets) - self.nonlocals
        self.free: set[str] = self.nonlocals.union(self.reads, *(scope.free for scope in self.inner.values()))
        self.free -= self.locals
        changed_inside = self.locals.intersection(n for s in self.inner.values() for n in s._changed_outside())
        self.boxed = sorted(changed_inside)  # kept in an object, so that inner functions can assign them
        # Inner functions that take their variables as they are when called, and so may call themselves and each other.
        self.definitions = {
            scope.name: scope
            for child, scope in self.inner.items()
            if isinstance(child, ast.FunctionDef) and assignments[scope.name] == 1 and not child.decorator_list
            if all(isinstance(default, ast.Constant) for default in defaults_of(child).values())
        }

    def _changed_outside(self) -> set[str]:
        return self.nonlocals.union(*(scope._changed_outside() for scope in self.inner.values())) - self.locals

    def owner_of(self, name: str) -> "Scope | None":
        return self if name in self.locals else self.parent and self.parent.owner_of(name)

    @functools.cached_property
    def captures(self) -> list[tuple["Scope", str]]:
        """The variables of outer scopes that it needs, itself or for the inner functions that it calls."""
        found: dict[tuple[Scope, str], None] = {}
        waiting = [self]
        for scope in waiting:
            for name in sorted(scope.free):
                if owner := scope.owner_of(name):
                    if name not in owner.definitions:
                        found[owner, name] = None
                    elif owner.definitions[name] not in waiting:
                        waiting.append(owner.definitions[name])
        return list(found)


def nodes_in(nodes: Any) -> Iterator[Any]:
    """The nodes and all below them, but for the bodies of inner functions and classes."""
    for node in nodes:
        yield node
        if isinstance(node, _FUNCTIONS):
            yield from nodes_in(defaults_of(node).values())
        elif not isinstance(node, ast.ClassDef):
            yield from nodes_in(ast.iter_child_nodes(node))


def assigned_names(nodes: Any) -> Iterator[str]:
    for node in nodes_in(nodes):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            yield node.id
        elif isinstance(node, ast.alias):
            yield node.asname or node.name
        elif isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name


def defaults_of(node: Any) -> dict[str, ast.expr]:
    arguments = node.args
    positional = zip(reversed(arguments.posonlyargs + arguments.args), reversed(arguments.defaults))
    return {
        name.arg: value for name, value in (*positional, *zip(arguments.kwonlyargs, arguments.kw_defaults)) if value
    }


def scope_of(function: Any) -> Scope:
    code = function.__code__
    tree = function.__globals__.get("__syntax_tree__") or _parsed(code)
    candidates = _functions_by_line(tree).get((code.co_name, code.co_firstlineno), [])
    if code.co_name == "<lambda>" and len(candidates) > 1:
        spans = [(a, c, b, d) for a, b, c, d in code.co_positions() if c is not None and (c, d) != (0, 0)]
        candidates = [(node, s) for node, s in candidates if all(s[:2] <= t[:2] and t[2:] <= s[2:] for t in spans)]
    if not candidates:
        raise SelfplayError(f"{code.co_name}() cannot be compiled without its source; keep it in a .py file")
    return _root_scope(candidates[-1][0])


def _parsed(code: types.CodeType) -> ast.Module:
    file = code.co_filename
    linecache.checkcache(file)
    is_command = file == "<string>" and "-c" in sys.orig_argv[:-1]
    tree, codes = _parse(
        sys.orig_argv[sys.orig_argv.index("-c") + 1] if is_command else "".join(linecache.getlines(file))
    )
    # The cache's key comes from the bytecode, so the text must be the one that was imported.
    if code not in codes and Path(file).is_file():
        raise SelfplayError("it has changed since it was imported; start again", file)
    return tree


@functools.cache
def _parse(text: str) -> tuple[ast.Module, set[types.CodeType]]:
    tree = ast.parse(text)
    return tree, set(code_objects(compile(tree, "", "exec", dont_inherit=True)))


@functools.cache
def _functions_by_line(tree: ast.Module) -> dict[tuple[str, int], list[tuple[Any, Any]]]:
    """Each with the span of its body if it is a lambda. Inner ones come later."""
    found = collections.defaultdict[tuple[str, int], list[tuple[Any, Any]]](list)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            found[node.name, min([node.lineno, *(part.lineno for part in node.decorator_list)])].append((node, None))
        elif isinstance(node, ast.Lambda):
            body = node.body
            found["<lambda>", node.lineno].append(
                (node, (body.lineno, body.col_offset, body.end_lineno, body.end_col_offset))
            )
    return found


@functools.cache
def _root_scope(node: Any) -> Scope:
    return Scope(ast.fix_missing_locations(_Simplifier(node).visit(node)), None)


def _call(function: Any, *arguments: ast.expr) -> Any:
    return ast.Call(ast.Constant(function), list(arguments), [])


def _read(name: str) -> Any:
    return ast.Name(name, ast.Load())


class _Simplifier(ast.NodeTransformer):
    """Rewrites in place. A lambda's body becomes a list of statements, and a Constant may hold any object."""

    def __init__(self, root: ast.AST) -> None:
        self._root = root

    def visit(self, node: Any) -> Any:
        self.generic_visit(node)
        rewrite = getattr(self, f"_{type(node).__name__.lower()}", None)
        return ast.copy_location(rewrite(node), node) if rewrite else node

    def _lambda(self, node: Any) -> Any:
        if not isinstance(node.body, list):
            node.body = [ast.copy_location(ast.Return(node.body), node.body)]
        return node

    def _assign(self, node: Any) -> Any:
        match node:
            case ast.Assign([ast.Name(name)], ast.Lambda()):
                function: Any = node.value
                return ast.FunctionDef(name, function.args, function.body, [])
        return node

    def _annassign(self, node: Any) -> Any:
        return ast.Assign([node.target], node.value) if node.value else ast.Pass()

    def _assert(self, node: Any) -> Any:
        return ast.If(node.test, [], [ast.Raise(_call(AssertionError, *filter(None, [node.msg])), None)])

    def _expr(self, node: Any) -> Any:
        if isinstance(node.value, ast.YieldFrom):
            return ast.For(ast.Name(".item", ast.Store()), node.value.value, [ast.Expr(ast.Yield(_read(".item")))], [])
        return node

    def _call(self, node: Any) -> Any:
        match node:
            case ast.Call(ast.Name("print")):
                return ast.Constant(None)
            case ast.Call(ast.Attribute(ast.Call(ast.Name("bin"), [number]), "count"), [ast.Constant("1")]):
                return ast.Call(ast.Attribute(number, "bit_count", ast.Load()), [], [])
        return node

    def _for(self, node: Any) -> Any:
        node.iter = _without_list(node.iter)
        return node

    def _compare(self, node: Any) -> Any:
        last = node.comparators[-1]
        if isinstance(node.ops[-1], ast.In | ast.NotIn) and isinstance(last, ast.List | ast.Set):
            node.comparators[-1] = ast.Tuple(last.elts, ast.Load())
        return node

    def _generatorexp(self, node: Any) -> Any:
        body: Any = [ast.Expr(ast.Yield(node.elt))]
        for clause in reversed(node.generators):
            for condition in reversed(clause.ifs):
                body = [ast.If(condition, body, [])]
            source = _read(".source") if clause is node.generators[0] else _without_list(clause.iter)
            body = [ast.copy_location(ast.For(clause.target, source, body, []), clause.iter)]
        for walrus in [part for part in nodes_in(body) if isinstance(part, ast.NamedExpr)]:
            if _mentions(self._root, walrus.target.id) > _mentions(node, walrus.target.id):
                body.insert(0, ast.Nonlocal([walrus.target.id]))
        function: Any = ast.Lambda(ast.arguments([], [ast.arg(".source")], None, [], [], None, []), body)
        function.name = COMPREHENSION
        return ast.Call(function, [_without_list(node.generators[0].iter)], [])

    def _listcomp(self, node: Any) -> Any:
        return _call(list, self._generatorexp(node))

    def _setcomp(self, node: Any) -> Any:
        return _call(set, self._generatorexp(node))

    def _dictcomp(self, node: Any) -> Any:
        node.elt = ast.Tuple([node.key, node.value], ast.Load())
        return _call(dict, self._generatorexp(node))

    def _match(self, node: Any) -> Any:
        chain: list[Any] = []
        for case in reversed(node.cases):
            test = ast.BoolOp(ast.And(), [_matches(case.pattern, _read(".subject")), case.guard or ast.Constant(True)])
            chain = [ast.copy_location(ast.If(test, case.body, chain), case.pattern)]
        return ast.If(ast.Constant(True), [ast.Assign([ast.Name(".subject", ast.Store())], node.subject), *chain], [])


def _without_list(iterable: Any) -> Any:
    """A list that is written out only to be looped over need not be built."""
    return ast.Tuple(iterable.elts, ast.Load()) if isinstance(iterable, ast.List) else iterable


def _mentions(node: ast.AST, name: str) -> int:
    return sum(isinstance(part, ast.Name) and part.id == name for part in ast.walk(node))


def _matches(pattern: Any, subject: Any) -> Any:
    """The test for a pattern of `match`. One that has none stays as it is, to be refused."""
    match pattern:
        case ast.MatchValue(value):
            return ast.Compare(subject, [ast.Eq()], [value])
        case ast.MatchSingleton(value):
            return ast.Compare(subject, [ast.Is()], [ast.Constant(value)])
        case ast.MatchOr(patterns):
            return ast.BoolOp(ast.Or(), [_matches(option, subject) for option in patterns])
        case ast.MatchAs(inner, name):
            bound = ast.Tuple([ast.NamedExpr(ast.Name(name or ".any", ast.Store()), subject)], ast.Load())
            return ast.BoolOp(ast.And(), [_matches(inner, subject), bound]) if inner else bound
        case ast.MatchSequence(patterns):
            tests = [
                _matches(item, _call(operator.getitem, subject, ast.Constant(n))) for n, item in enumerate(patterns)
            ]
            return ast.BoolOp(
                ast.And(), [ast.Compare(_call(len, subject), [ast.Eq()], [ast.Constant(len(tests))]), *tests]
            )
    return pattern
