"""Refuses a `Game(...)` whose parts are of the wrong kind or do not fit together, before any of it is compiled."""

import dis
import inspect
import itertools
import types
import typing
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from selfplay.native.squares import Squares
from selfplay.native.structs import fields_of, size_of
from selfplay.rules.compiled import MOST_STRUCTURES
from selfplay.rules.state import Side, State
from selfplay.storage.errors import SelfplayError, quoted
from selfplay.storage.limits import real_number, whole_number

if TYPE_CHECKING:
    from selfplay.rules.contract import Game, View

MOST_PLAYERS = 16
MOST_MOVES = 20_000
MOST_PLIES = 100_000
MOST_STATE_BYTES = 2**16
LARGEST_PAYOFF = 10_000  # the search's table keeps a payoff in 21 bits, six of them after the point
_MOST_KINDS_OF_MOVE = 4096
_MOST_PHASES = 256


def check_declaration(game: "Game") -> None:
    for part in (game, game.hooks, game.recipe, game.view, game.pieces):
        _check_kinds(part)
    for structure in game.hooks.more_structures:
        _check_function("each of more_structures", structure, [Any], int)
    _check_sizes(game)
    _check_state(game.state)
    _check_pairs(game)
    _check_names(game)
    if game.view:
        _check_view(game.view)


def _check_kinds(part: Any) -> None:
    """Holds each field of a dataclass to its annotation."""
    for name, annotation in inspect.get_annotations(type(part)).items():
        value = getattr(part, name)
        wanted, *others = typing.get_args(annotation) if isinstance(annotation, types.UnionType) else (annotation,)
        kind = typing.get_origin(wanted) or wanted
        if value is None and types.NoneType in others:
            continue
        if kind is Callable:
            _check_function(name, value, *typing.get_args(wanted))
        elif not others[:-1] and not isinstance(value, {float: int | float, tuple: tuple | list}.get(kind, kind)):
            raise SelfplayError(f"{type(part).__name__}'s {name} must be of type {kind.__name__}, not {quoted(value)}")


def _check_function(name: str, function: Any, parameters: list[Any], result: Any) -> None:
    function = getattr(function, "py_func", function)  # It may have been decorated for Numba.
    is_compiled = result in (None, bool, int, float)
    wanted = f"{name} must be a function of {len(parameters)} argument{'s' * (len(parameters) != 1)}"
    if not (inspect.isfunction(function) or (inspect.ismethod(function) and not is_compiled)):
        raise SelfplayError(f"{wanted}, made by def or lambda, not {quoted(function)}")
    try:
        inspect.signature(function).bind(*parameters)
    except TypeError:
        raise SelfplayError(f"{wanted}, not {function.__name__}{inspect.signature(function)}") from None
    if is_compiled and result is not None and _may_return_nothing(function):
        raise SelfplayError(f"{name} must return a value, but {function.__name__}() can end without one")


def _may_return_nothing(function: Any) -> bool:
    steps = [(step.opname, step.argval) for step in dis.get_instructions(function)]
    returns_none = (("LOAD_CONST", None), ("RETURN_VALUE", None))
    return ("RETURN_CONST", None) in steps or returns_none in itertools.pairwise(steps)


def _check_sizes(game: "Game") -> None:
    whole_number("players", game.players, 1, MOST_PLAYERS)
    whole_number("max_moves", game.max_moves, 1, MOST_MOVES)
    whole_number("max_plies", game.max_plies, 1, MOST_PLIES)
    whole_number("the hooks' kinds", game.hooks.kinds, 1, _MOST_KINDS_OF_MOVE)
    whole_number("the number of more_structures", len(game.hooks.more_structures), 0, MOST_STRUCTURES - 1)
    whole_number("the hooks' butterfly_bits", game.hooks.butterfly_bits, 1, 16)
    real_number("max_payoff", game.max_payoff, 1, LARGEST_PAYOFF)
    if game.teams and (len(game.teams) != game.players or set(game.teams) != set(range(game.team_count))):
        raise SelfplayError(f"teams must give each seat's team, from 0, as in (0, 1, 0, 1), not {quoted(game.teams)}")
    if game.teams and game.team_count in (1, game.players):
        raise SelfplayError("teams needs at least two teams, and two seats in one of them; otherwise leave it out")
    if game.repetitions:
        whole_number("repetitions, if not 0,", game.repetitions, 2, MOST_PLIES)


def _check_state(state: type[State]) -> None:
    if not issubclass(state, State):
        raise SelfplayError(f"the state must be a subclass of State: write `class {state.__name__}(State):`")
    for name, field in fields_of(state).items():
        if isinstance(field.kind, str):
            raise SelfplayError(f"the type of {state.__name__}.{name} is text; drop any `from __future__` import")
        if field.dtype is None:
            raise SelfplayError(f"{state.__name__}.{name} must be a number, or be given a length with `= array(n)`")
        if field.length is not None:
            whole_number(f"the length of {state.__name__}.{name}", field.length, 1, MOST_STATE_BYTES)
    if not fields_of(state):
        raise SelfplayError(f"{state.__name__} has no fields; declare them as in `turn: int` or `cells = array(9)`")
    whole_number(f"the size of {state.__name__} in bytes", size_of(state), 1, MOST_STATE_BYTES)


def _check_pairs(game: "Game") -> None:
    hooks = game.hooks
    for part, name, needed in (
        (game, "observe", "sample"),
        (game, "sample", "observe"),
        (game, "read_position", "write_position"),
        (game, "write_position", "read_position"),
        (game, "piece", "grid"),
        (hooks, "allows_null_move", "null_move"),
        (hooks, "more_structures", "structure"),
        (hooks, "noisy_moves", "gain"),
        (hooks, "quiet_moves", "gain"),
        (hooks, "freedom", "moves_left"),
    ):
        if getattr(part, name) and not getattr(part, needed):
            raise SelfplayError(f"a game that gives {name} must give {needed} too")
    if hooks.moves_left and (not game.is_duel or game.probability or game.observe or game.repetitions):
        raise SelfplayError("moves_left is only for two opponents, with no chance, hidden information or repetitions")


def _check_names(game: "Game") -> None:
    names = game.seat_names
    if names and not (all(isinstance(name, str) for name in names) and len(set(names)) == len(names) == game.players):
        raise SelfplayError(f"seat_names must be {game.players} different names, not {quoted(names)}")
    if len(set(game.marks)) < len(game.marks) or not all(mark.isalnum() or mark in "#*+@" for mark in game.marks):
        raise SelfplayError(f"marks must be different letters or digits, not {quoted(game.marks)}")


def _check_view(view: "View") -> None:
    if not issubclass(view.side, Side):
        raise SelfplayError(f"a view's side must be a subclass of Side: write `class {view.side.__name__}(Side):`")
    whole_number("the number of phases", len(view.phases), 1, _MOST_PHASES)
    if view.tapered and len(view.phases) != 2:
        raise SelfplayError("a tapered view must have two phases")
    if len(view.phases) > 1 and view.phase is None:
        raise SelfplayError("a view that has several phases must give phase too")
    whole_number("the number of a view's pieces", len(view.pieces), 0, 7)
    for name in (*view.costly, *view.slow, *view.pieces, *filter(None, [view.anchor])):
        if name not in fields_of(view.side):
            raise SelfplayError(f"the view names {quoted(name)}, which is not a field of {view.side.__name__}")
    for name, kind in dict.fromkeys(view.pieces, Squares).items() | ({(view.anchor, int)} if view.anchor else set()):
        if fields_of(view.side)[name].kind is not kind:
            raise SelfplayError(f"the view's {name} must be of type {kind.__name__}")
