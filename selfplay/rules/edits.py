"""Two texts of a user's game: whether one is an edit of the other, and whether its rules are the same."""

import ast

from selfplay.native.structs import fields_of
from selfplay.rules.contract import Game
from selfplay.storage.sources import Source

# Fields of a Game that cannot change which games can be played, or their results.
_NOT_RULES = {"name", "recipe", "textbook", "view", "display", "seat_names", "marks", "cells", "draw"}
_NOT_RULES |= {"move_text", "read_move", "ending"}
_FEATURE_MAKERS = {"features", "multiplier", "patterns"}


def is_edit_of(game: Game, other: Game) -> bool:
    """Whether both come from files, and share the game's name, the file's name, or the fields of the state.

    Other parameters make another game.
    """
    if game.definition and other.definition:
        return game.name == other.name
    if not (game.source and other.source) or game.source.parameters != other.source.parameters:
        return False
    return game.name == other.name or game.source.name == other.source.name or _fields(game) == _fields(other)


def _fields(game: Game) -> list[object]:
    return [(name, field.dtype, field.length) for name, field in fields_of(game.state).items()]


def have_same_rules(first: Source, second: Source) -> bool:
    """Whether they differ at most in comments, layout, features, notation and the recipe. If in doubt, they do not."""
    return first == second or _rules_in(first) == _rules_in(second)


def have_same_code(first: Source, second: Source) -> bool:
    """Whether they differ at most in comments and layout."""
    return _code_in(first) == _code_in(second)


def _code_in(source: Source) -> list[str]:
    texts = (("", source.text), *source.helpers)
    return [*(name + ast.dump(_without_docstrings(text)) for name, text in texts), str(source.parameters)]


def _rules_in(source: Source) -> list[str]:
    main = _without_docstrings(source.text)
    main.body = [one for one in main.body if not (_makes_features(one) or _imports_vocabulary(one))]
    for node in ast.walk(main):
        if isinstance(node, ast.Call) and _called(node) == "Game":
            node.keywords = [keyword for keyword in node.keywords if keyword.arg not in _NOT_RULES]
    while unused := _unused(main):
        main.body = [statement for statement in main.body if statement not in unused]
    return [ast.dump(main), *_code_in(source)[1:]]


def _without_docstrings(text: str) -> ast.Module:
    tree = ast.parse(text)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node) is not None:
            del node.body[0]
    return tree


def _called(node: ast.expr) -> str | None:
    """The name of what a call or a decorator applies."""
    function = node.func if isinstance(node, ast.Call) else node
    return getattr(function, "id", None) or getattr(function, "attr", None)


def _makes_features(statement: ast.stmt) -> bool:
    match statement:
        case ast.FunctionDef(decorator_list=[maker]) | ast.Assign(value=ast.Call() as maker):
            return _called(maker) in _FEATURE_MAKERS
    return False


def _imports_vocabulary(statement: ast.stmt) -> bool:
    """Its names need no import, so the list of them changes nothing."""
    is_ours = isinstance(statement, ast.ImportFrom) and statement.module == "selfplay.vocabulary"
    return is_ours and not any(isinstance(node, ast.alias) and node.asname for node in ast.walk(statement))


def _unused(module: ast.Module) -> list[ast.stmt]:
    """Functions and constants that nothing mentions. A constant that comes from a call may have had side effects."""
    used = {node.id for node in ast.walk(module) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}

    def is_unused(statement: ast.stmt) -> bool:
        match statement:
            case ast.FunctionDef(name=name, decorator_list=[]):
                return name not in used
            case ast.Assign(targets=[ast.Name(id=name)], value=value):
                calls = {_called(node) for node in ast.walk(value) if isinstance(node, ast.Call)}
                return name not in used and calls <= {"table", "tapered", "Recipe", "View"}
        return False

    return [statement for statement in module.body if is_unused(statement)]
