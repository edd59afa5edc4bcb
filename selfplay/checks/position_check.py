"""What feature groups count in one position, side by side, and what they print there."""

import contextlib
import inspect
import io
import traceback
import types
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from selfplay.evaluation.groups import Group
from selfplay.evaluation.layout import Layout
from selfplay.evaluation.model import Model
from selfplay.evaluation.views import compiled_fill_views, new_views
from selfplay.native.squares import is_squares
from selfplay.native.structs import Struct, bytes_of, element_of, fields_of
from selfplay.rules.position import Position
from selfplay.storage.errors import SelfplayError
from selfplay.storage.sources import Source


@dataclass(frozen=True)
class PositionReport:
    seats: list[str]
    counts: dict[str, dict[str, list[float]]]  # by term and entry: each seat's count, if any is not zero
    multiplier: float
    printed: dict[str, str]  # by what was run


def check_position(groups: Sequence[Group], position: Position) -> PositionReport:
    """The counts are the compiled code's. That prints nothing, so the functions are also run as plain Python."""
    game = position.game
    model = Model(Layout(game, groups))
    seats = [game.seat_name(seat) for seat in range(game.players)]
    by_seat = [model.listed(position.state, position.facts.turn, seat, own_only=True) for seat in range(game.players)]
    counts = [dict(zip(listed.slots.tolist(), listed.counts.tolist())) for listed in by_seat]
    by_term: dict[str, dict[str, list[float]]] = {name: {} for name in model.layout.terms}
    for slot in sorted(set().union(*counts)):
        by_term[model.layout.term_of(slot).name][model.layout.slot_name(slot)] = [one.get(slot, 0) for one in counts]
    printed = _printed_by_rules(position) | _printed_by_features(groups, position)
    return PositionReport(seats, by_term, by_seat[0].multiplier, {name: text for name, text in printed.items() if text})


def _printed_by_rules(position: Position) -> dict[str, str]:
    game = position.game
    if position.facts.is_over:
        return {}
    return {"moves": _printed(game.source, game.moves, _Plain(position.state, {}), _Discard())}


def _printed_by_features(groups: Sequence[Group], position: Position) -> dict[str, str]:
    game = position.game
    views = new_views(game, wants_detail=True)
    compiled_fill_views(game)(position.state, position.facts.turn, views)
    known: dict[int, Struct] = {
        one.address: one for pair in views.seats for one in (pair.us, pair.them, position.state)
    }
    printed = {}
    for group in groups:
        source = group.source or game.source
        for seat, pair in enumerate(views.seats):
            sides = _Plain(pair.us, known), _Plain(pair.them, known)
            is_called = not (group.declared.once and game.is_duel) or seat == position.facts.turn
            text = _printed(source, group.declared.describe, *sides, _Discard()) if is_called else ""
            text += "".join(_printed(source, function, *sides) for function in group.declared.multipliers)
            printed[f"{group.name}, for {game.seat_name(seat)}"] = text
    return printed


def _printed(source: Source | None, function: Callable[..., Any], *arguments: Any) -> str:
    if source is None or not any("print" in text for text in (source.text, *dict(source.helpers).values())):
        return ""
    with contextlib.redirect_stdout(io.StringIO()) as output:
        try:
            function(*arguments)
        except Exception as error:
            lines = [at.lineno for at in traceback.extract_tb(error.__traceback__) if at.filename == source.path]
            raise SelfplayError(f"{type(error).__name__}: {error}", source.path, lines[-1] if lines else None) from None
    return output.getvalue()


class _Plain:
    """Reads a Struct that compiled code has filled in, with Python's own numbers in place of NumPy's."""

    def __init__(self, struct: Struct, known: dict[int, Struct]) -> None:
        self.__struct = struct
        self.__known = known  # by address: those that it may refer to

    def __getattr__(self, name: str) -> Any:
        struct = self.__struct
        field = fields_of(type(struct)).get(name)
        if field is None:
            value = getattr(type(struct), name)
            return types.MethodType(value, self) if inspect.isfunction(value) else value
        if field.dtype is None:
            address = bytes_of(struct)[field.offset : field.end].view(np.uint64)[0]
            return _Plain(self.__known[int(address)], self.__known)
        value = getattr(struct, name)
        if field.length is None or (name.startswith("_") and field.dtype == np.uint8):  # The latter hold Structs.
            return value
        kind = element_of(field.kind)
        return [kind(item) for item in value.tolist()] if is_squares(kind) else value.tolist()

    def __repr__(self) -> str:
        public = [name for name in fields_of(type(self.__struct)) if not name.startswith("_")]
        return f"{type(self.__struct).__name__}({', '.join(f'{name}={getattr(self, name)!r}' for name in public)})"


class _Discard:
    """Stands in for `f`, or for a list of moves, and keeps nothing."""

    def _ignore(self, *arguments: Any) -> Self:
        return self

    __getattr__ = __getitem__ = __setitem__ = __iadd__ = __isub__ = __call__ = _ignore
