"""What a user's game gets for saying what is on each cell of its grid: a drawing, move text and position text."""

import dataclasses
import functools
import re
from collections.abc import Callable
from typing import Any

from selfplay.native.build import Native, build
from selfplay.native.primitives import view_as
from selfplay.native.structs import fields_of
from selfplay.rules.contract import Game, State
from selfplay.rules.grid import Grid
from selfplay.storage.errors import SelfplayError, quoted

PATTERNS = "patterns"  # the name of its default feature group
EMPTY = "-"
_MARKS = "XOABCDEFGHIJKLMN"
_BAD_PIECE = "a cell must hold 0 if it is empty, or else the number of one of the game's marks, from 1"


def with_board_defaults(game: Game) -> Game:
    """Fills in whatever the game has left out. One that is not played on a grid is given back as it is."""
    grid = game.grid
    if grid is None or not (game.piece or _has_cells(game, grid)):
        return game
    marks = game.marks or _MARKS[: game.players]
    piece = game.piece or (lambda state, cell: state.cells[cell])
    notation = _Notation(game.state, grid, piece, marks, game.players)
    defaults: dict[str, Any] = {"piece": piece, "marks": marks, "cells": game.cells or notation.cells}
    if game.move_text is Game.move_text:
        defaults["move_text"] = notation.move_text
        if grid.from_to and not game.read_move:
            defaults["read_move"] = notation.read_move
    if not (game.piece or game.read_position or game.observe) and set(fields_of(game.state)) == {"cells", "turn"}:
        defaults |= {"read_position": notation.read_position, "write_position": notation.write_position}
    if not game.seat_names and len(marks) == game.players:
        defaults["seat_names"] = tuple(marks)
    return dataclasses.replace(game, **defaults)


def _has_cells(game: Game, grid: Grid) -> bool:
    field = fields_of(game.state).get("cells")
    if field and field.length != grid.size:
        raise SelfplayError(f"the grid has {grid.size} cells, so the state must have `cells = array({grid.size})`")
    return field is not None


def checked_piece(piece: Callable[[Any, int], int], marks: str) -> Callable[[Any, int], int]:
    """The same function, but it raises rather than give a number that has no mark."""
    kinds = len(marks)

    def checked(state: Any, cell: int) -> int:
        found = int(piece(state, cell))
        if not 0 <= found <= kinds:
            raise SelfplayError(_BAD_PIECE)
        return found

    return checked


@dataclasses.dataclass(frozen=True)
class _Notation:
    state: type[State]
    grid: Grid
    piece: Callable[[Any, int], int]
    marks: str
    players: int

    @functools.cached_property
    def _compiled_piece(self) -> Native:
        own = self.state
        piece = checked_piece(self.piece, self.marks)

        def piece_on(state: State, cell: int) -> int:
            return piece(view_as(own, state), cell)

        return build("the board", piece_on, checked=True)["piece_on"]

    def cells(self, state: State) -> list[str]:
        letters = ("", *self.marks)
        return [letters[self._compiled_piece(state, cell)] for cell in range(self.grid.size)]

    def move_text(self, state: State, move: int) -> str:
        return "".join(self.grid.names[cell] for cell in self.grid.move_cells(move)) or str(move)

    def read_move(self, state: State, text: str) -> int | None:
        """Such as a2-a3, a2xb3 or a2 a3."""
        names = self.grid.names
        cells = re.fullmatch(r"(\D\d+)\s*[-–x:]?\s*(\D\d+)", text.lower())
        if not cells or cells[1] not in names or cells[2] not in names:
            return None
        return names.index(cells[1]) * self.grid.size + names.index(cells[2])

    @property
    def _seats(self) -> list[str]:
        return list(self.marks) if len(self.marks) == self.players else [str(n + 1) for n in range(self.players)]

    def write_position(self, state: Any) -> str:
        if not 0 <= state.turn < self.players:
            raise SelfplayError(f"the state's turn must be a seat, from 0 to {self.players - 1}, not {state.turn}")
        return f"{''.join(mark or EMPTY for mark in self.cells(state))} {self._seats[state.turn]}"

    def read_position(self, text: str) -> State:
        """Spaces and slashes between the rows are allowed, and either case unless the marks depend on it."""
        *rows, turn = text.replace("/", " ").replace(".", EMPTY).split() or [""]
        letters = EMPTY + self.marks
        cells = [_index(letter, list(letters)) for letter in "".join(rows)]
        seat = _index(turn, self._seats)
        if len(cells) != self.grid.size or -1 in cells or seat == -1:
            raise SelfplayError(
                f"it must be {self.grid.size} of {quoted(letters)} for a1, b1, ..., then a space and the mover, "
                + " or ".join(self._seats)
            )
        if outside := [cell for cell, mark in enumerate(cells) if mark and cell not in self.grid.playable]:
            raise SelfplayError(f"{self.grid.names[outside[0]]} is off the board, so it must be {EMPTY}")
        return self.state(cells=cells, turn=seat)


def _index(text: str, choices: list[str]) -> int:
    return next((choices.index(spelling) for spelling in (text, text.swapcase()) if spelling in choices), -1)
