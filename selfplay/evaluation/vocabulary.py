"""The names that every feature file and game file may use. `selfplay.vocabulary` is their public home."""

from selfplay.evaluation.patterns import patterns
from selfplay.evaluation.per_piece import per_piece
from selfplay.evaluation.terms import COUNT, Terms, features, multiplier, ordered, penalised, table, tapered, unordered
from selfplay.native.primitives import highest, local, lowest
from selfplay.native.random import Random
from selfplay.native.squares import Squares, only, squares_for
from selfplay.native.structs import Int8, Span, Struct, array
from selfplay.rules.contract import CHANCE, Game, Hooks, Moves, Recipe, Side, State, View
from selfplay.rules.display import Diagram, Display
from selfplay.rules.grid import Grid
from selfplay.storage.errors import SelfplayError

__all__ = [
    "COUNT",
    "Terms",
    "features",
    "multiplier",
    "ordered",
    "patterns",
    "penalised",
    "per_piece",
    "table",
    "tapered",
    "unordered",
]
__all__ += ["CHANCE", "Game", "Grid", "Hooks", "Moves", "Random", "Recipe", "SelfplayError", "Side", "State", "View"]
__all__ += ["Diagram", "Display"]
__all__ += ["Int8", "Span", "Squares", "Struct", "array", "highest", "local", "lowest", "only", "squares_for"]
