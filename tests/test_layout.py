"""What `lint-imports` cannot see: the name of a game in the core, and tests that lean on experiments."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parent.parent
ABOVE_THE_CORE = {"api", "cli", "games", "vocabulary"}
GAME_NAME = re.compile(r"(?i:chess|othello|checkers|backgammon|oh.hell|tic.tac.toe)|\bGo(?![a-z]| Text)\b")


def names_and_strings(path):
    """Those of the code itself. Docstrings and comments may give a game as an example."""
    nodes = list(ast.walk(ast.parse(path.read_text(encoding="utf-8"))))
    docstrings = [node.value for node in nodes if isinstance(node, ast.Expr)]
    for node in nodes:
        text = getattr(node, "id", None) or getattr(node, "name", None) or getattr(node, "value", None)
        if isinstance(text, str) and node not in docstrings:
            yield text


def test_the_core_names_no_game():
    core = [path for path in ROOT.glob("selfplay/*/**/*.py") if ABOVE_THE_CORE.isdisjoint(path.relative_to(ROOT).parts)]
    assert len(core) > 100
    assert [(path.name, text) for path in core for text in names_and_strings(path) if GAME_NAME.search(text)] == []


def test_no_test_uses_an_experiment():
    uses = re.compile(r"""(?:import |from |["'])experiments\b[. ]""")
    assert [path.name for path in ROOT.glob("tests/**/*.py") if uses.search(path.read_text(encoding="utf-8"))] == []
