"""A position as each seat sees it, ready for the feature groups to read."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any

from selfplay.native.build import Native, build
from selfplay.native.primitives import view_as
from selfplay.native.structs import Block, Span, Struct, fields_of
from selfplay.rules.contract import Game, Side, State, View


class SidePair(Struct):
    us: Side
    them: Side


class Views(Struct):
    seats: Span[SidePair]
    turn: int
    phase: float
    wants_detail: bool


@functools.cache
def view_of(game: Game) -> View:
    """The game's view. In a user's game, and any that has no view, `us.state` is the position itself.

    On a grid, `us.piece_on(cell)` is then the number of the mark on a cell.
    """
    view = game.view or View(side=Side, describe=lambda state, seat, side: None)
    is_ours = game.view and game.is_built_in
    return view if is_ours or "state" in fields_of(view.side) else _with_state(view, game)


def _with_state(view: View, game: Game) -> View:
    describe_rest = view.describe
    reflect_rest = view.reflect or (lambda side, seen: None)

    def describe(state: Any, seat: int, side: Any) -> None:
        side.state = state
        describe_rest(state, seat, side)

    def reflect(side: Any, seen: Any) -> None:
        seen.state = side.state
        reflect_rest(side, seen)

    members: dict[str, Any] = {"__annotations__": {"state": game.state}}
    if piece := game.piece:
        members["piece_on"] = lambda side, cell: piece(side.state, cell)
    side = type(view.side.__name__, (view.side,), members)
    return dataclasses.replace(view, side=side, describe=describe, reflect=reflect if view.reflect else None)


def new_views(game: Game, wants_detail: bool) -> Views:
    view = view_of(game)
    sides = [view.side(seat=seat) for seat in range(game.players)]
    seats = Block(SidePair, game.players)
    for seat, pair in enumerate(seats):
        following = (seat + 1) % game.players
        pair.us = sides[seat]
        pair.them = view.side(seat=following) if view.reflect else sides[following]
    return Views(seats=seats, wants_detail=wants_detail)


def _fill_views_function(game: Game) -> Callable[[State, int, Views], None]:
    view = view_of(game)
    own = game.state
    players = game.players
    side = view.side
    describe = view.describe
    detail = view.detail or (lambda side: None)
    reflect = view.reflect or (lambda side, seen: None)
    phase = view.phase or (lambda state: 0.0)
    last_phase = len(view.phases) - 1

    def fill_views(state: State, turn: int, views: Views) -> None:
        views.turn = turn
        views.phase = min(max(0.0, phase(view_as(own, state))), last_phase)
        for seat in range(players):
            us = view_as(side, views.seats[seat].us)
            as_seen = views.seats[(seat + players - 1) % players].them
            us.to_move = as_seen.to_move = seat == turn
            describe(view_as(own, state), seat, us)
            if views.wants_detail:
                detail(us)
            reflect(us, view_as(side, as_seen))

    return fill_views


@functools.cache
def compiled_fill_views(game: Game) -> Native:
    """The function that fills in a Views from a state and whose turn it is."""
    return build(f"the view of {game.name}", _fill_views_function(game), checked=not game.is_built_in)["fill_views"]
