"""Writes docs/reference.md from the docstrings and comments of the vocabulary: `python -m tests.support.reference`."""

import ast
import dataclasses
import functools
import importlib.util
import inspect
import pkgutil
import re
import sys
from pathlib import Path

from selfplay import vocabulary
from selfplay.native.structs import is_struct
from selfplay.vocabulary import Side

PAGE = Path(__file__).parents[2] / "docs" / "reference.md"
HEAD = """# Reference

Every name that a feature file or a game file may use without importing it. An editor finds them in
`selfplay.vocabulary` and `selfplay.vocabulary.GAME`. [Features](features.md) and [your own game](own-game.md) show how
they fit together.
This page is made from the source's docstrings and comments by `python -m tests.support.reference`.
"""
MISSING = "Not yet described."
# Only the loader, the search or a built-in game has a use for these.
INTERNAL = {
    "Game": {"source", "own_features", "vocabulary", "variant_of", "rules", "part", "is_built_in", "team_count"},
    "Hooks": {"structures"},
    "Random": {"position", "seed", "bits"},
}


@functools.cache
def source_of(module):
    text = inspect.getsource(sys.modules[module])
    return ast.parse(text), text.splitlines()


def comment_on(node, lines):
    """At the end of its line, or else on the lines above it."""
    if beside := lines[node.end_lineno - 1].encode()[node.end_col_offset :].decode().partition("# ")[2]:
        return beside
    above = []
    while (line := lines[node.lineno - 2 - len(above)].strip()).startswith("#"):
        above.insert(0, line.lstrip("# "))
    return " ".join(above)


def assigned_names(node):
    targets = [node.target] if isinstance(node, ast.AnnAssign) else node.targets if isinstance(node, ast.Assign) else []
    return [part.id for target in targets for part in ast.walk(target) if isinstance(part, ast.Name)]


def definition(module, name):
    """The statement that defines a name, and its module, through any imports."""
    for node in source_of(module)[0].body:
        if name in (getattr(node, "name", None), *assigned_names(node)):
            return node, module
    for node in source_of(module)[0].body:
        for alias in node.names if isinstance(node, ast.ImportFrom) else ():
            home = importlib.util.resolve_name("." * node.level + (node.module or ""), sys.modules[module].__package__)
            if name == (alias.asname or alias.name) or (alias.name == "*" and hasattr(sys.modules[home], name)):
                return definition(home, name if alias.name == "*" else alias.name)
    raise LookupError(f"{module} has no {name}")


def signature(function):
    arguments = re.sub(r"^(self|cls)(, )?", "", ast.unparse(function.args))
    is_property = any("property" in ast.unparse(decorator) for decorator in function.decorator_list)
    result = ast.unparse(function.returns).strip("'")
    return f"{function.name}: {result}" if is_property else f"{function.name}({arguments}) -> {result}"


def field_entry(node, lines):
    """A field that holds a function is shown as a call, with the arguments that its comment names."""
    name, kind, comment = node.target.id, ast.unparse(node.annotation), comment_on(node, lines)
    if hook := re.fullmatch(r"Callable\[\[(.*)\], (.*)\]( \| None)?", kind):
        named = re.match(r"\(([\w, ]*)\): (.*)", comment)
        if not named or len(named[1].split(",")) != len(ast.parse(f"[{hook[1]}]").body[0].value.elts):
            return f"{name}({hook[1]}) -> {hook[2]}", ""  # The comment must start as in "(state, move): ...".
        return f"{name}({named[1]}) -> {hook[2]}", named[2]
    default = ast.unparse(node.value) if node.value else ""
    return f"{name}: {kind}" + f" = {default}" * bool(default and not default.startswith(("field(", "array("))), comment


def members(kind):
    node, module = definition(kind.__module__, kind.__name__)
    for part in node.body:
        name = part.target.id if isinstance(part, ast.AnnAssign) else getattr(part, "name", "_")
        if name.startswith("_") or name in INTERNAL.get(kind.__name__, ()):
            continue
        if isinstance(part, ast.FunctionDef):
            yield signature(part), ast.get_docstring(part)
        else:
            usage, meaning = field_entry(part, source_of(module)[1])
            is_required = dataclasses.is_dataclass(kind) and part.value is None
            yield usage, meaning and f"Required. {sentence(meaning)}" if is_required else meaning


def sentence(text):
    text = " ".join(text.split())
    return text[0].upper() + text[1:] + "." * (text[-1] not in ".?")


def table(entries):
    rows = ["| Name | Meaning |", "|---|---|"]
    for usage, meaning in entries:
        rows.append(
            "| `{}` | {} |".format(*(text.replace("|", r"\|") for text in (usage, sentence(meaning or MISSING))))
        )
    return "\n".join(rows) if len(rows) > 2 else ""


def section(module, names):
    """A table of the functions and constants, then one for each class."""
    plain, classes = [], []
    for name in sorted(names, key=str.lower):
        node, home = definition(module.__name__, name)
        if isinstance(node, ast.ClassDef):
            classes.append(getattr(module, name))
        elif isinstance(node, ast.FunctionDef):
            plain.append((signature(node), ast.get_docstring(node)))
        else:
            plain.append((name, comment_on(node, source_of(home)[1])))
    yield table(plain)
    for kind in classes:
        yield from class_section(kind)


def class_section(kind):
    yield f"### {kind.__name__}"
    yield inspect.cleandoc(kind.__doc__ or MISSING)
    yield table(members(kind))
    if issubclass(kind, Side):  # What its methods give, such as Go's chains.
        for method in filter(inspect.isfunction, vars(kind).values()):
            if is_struct(result := method.__annotations__.get("return")):
                yield from class_section(result)


def page():
    parts = [HEAD.strip(), "## Every game", *section(vocabulary, vocabulary.__all__)]
    for found in pkgutil.iter_modules(vocabulary.__path__):
        module = importlib.import_module(f"{vocabulary.__name__}.{found.name}")
        own = [name for name in module.__all__ if name not in vocabulary.__all__]
        home = sys.modules[source_of(module.__name__)[0].body[1].module]
        parts += [f"## {found.name.replace('_', '-')}", inspect.cleandoc(home.__doc__), *section(module, own)]
    return "\n\n".join(filter(None, parts)) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
