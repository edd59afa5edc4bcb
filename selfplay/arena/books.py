"""Reads opening books.

A book has a position on each line, unless the game has formats of its own in the part `books.read_openings`. That part
takes the game, a path and Notices, and yields rows of states, each of which is an opening, or a `BookGame`.
"""

import heapq
import logging
import random
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from selfplay.native.build import lazily_built
from selfplay.native.primitives import local, struct_at
from selfplay.native.structs import Byte, Span, bytes_of
from selfplay.rules.compiled import Facts, Rules, new_moves
from selfplay.rules.contract import Game
from selfplay.rules.position import Position, replay
from selfplay.rules.random_positions import States
from selfplay.rules.state import Moves, State
from selfplay.storage.errors import SelfplayError
from selfplay.storage.files import PathText
from selfplay.storage.notices import Notices
from selfplay.storage.streams import text_blocks, text_lines

_log = logging.getLogger("selfplay")
_FEWEST_LINES_PARSED = 5000
_BYTES_A_GROUP = 2**20


@dataclass(frozen=True)
class BookGame:
    """Moves that lead to one opening."""

    states: States  # one before each move, and one after the last
    moves: list[int]


_Entry = States | BookGame


@dataclass(frozen=True)
class History:
    """How a book reached an opening."""

    first: bytes
    moves: tuple[int, ...]
    keys: tuple[int, ...]  # of the position before each move


def _inspect_rows(rules: Rules, states: Span[Byte], legal: Moves, keys: Span[int], goes_on: Span[bool]) -> None:
    facts = local(Facts)
    for row in range(len(keys)):
        state = struct_at(State, states, row * rules.state_bytes)
        rules.inspect(state, facts)
        rules.moves(state, legal)
        keys[row] = facts.key
        goes_on[row] = legal.count > 0 and not facts.is_drawn


_compiled_inspect = lazily_built("the check of a book", _inspect_rows)


def book_entries(game: Game, path: PathText, wanted: int | None, seed: int) -> Iterator[tuple[States, History | None]]:
    """Rows of states from which the game goes on. A row that has a history comes alone.

    A bad line is an error, since a match should be played from the book that was asked for. If only so many openings
    are `wanted`, a long book of a slowly parsed notation is sampled, by the seed.
    """
    notices = Notices(strict=True)
    own_reader = game.part("books.read_openings", None)
    entries = (
        own_reader(game, path, notices)
        if own_reader
        else read_lines(game, text_blocks(path, notices), path, wanted, seed)
    )
    read = playable = 0
    for entry, keys, goes_on in _inspected(game, entries):
        if not isinstance(entry, BookGame):
            read += len(entry)
            playable += sum(goes_on)
            yield entry[np.array(goes_on, bool)], None
            continue
        read += 1
        if goes_on[-1] and not 0 < game.repetitions <= keys.count(keys[-1]):
            playable += 1
            history = History(entry.states[0].tobytes(), tuple(entry.moves), tuple(keys[:-1]))
            yield entry.states[-1:], history if entry.moves else None
    for warning in notices.mended.lines():
        _log.warning("%s", warning)
    if not playable:
        raise SelfplayError(f"the book has no {game.name} position that can be played on", path)
    if playable < read:
        _log.warning("%s: left out %d openings in which the game is over", path, read - playable)


def read_book(game: Game, path: PathText) -> list[Position]:
    """A small book's positions, each with the moves that led to it."""
    return [
        replay(game, history.first, history.moves) if history else replay(game, state.tobytes(), ())
        for states, history in book_entries(game, path, None, 0)
        for state in states
    ]


def _inspected(game: Game, entries: Iterable[_Entry]) -> Iterator[tuple[_Entry, list[int], list[bool]]]:
    """Each entry, with its states' keys and whether the game goes on from them. Many share one compiled call."""
    legal = new_moves(game)
    for group in _grouped(entries):
        states = np.concatenate([_states_of(entry) for entry in group])
        keys = np.zeros(len(states), np.int64)
        goes_on = np.zeros(len(states), bool)
        _compiled_inspect()(game.rules, states.ravel(), legal, keys, goes_on)
        first = 0
        for entry in group:
            own = slice(first, first + len(_states_of(entry)))
            yield entry, keys[own].tolist(), goes_on[own].tolist()
            first = own.stop


def _grouped(entries: Iterable[_Entry]) -> Iterator[list[_Entry]]:
    group = []
    size = 0
    for entry in entries:
        group.append(entry)
        size += _states_of(entry).nbytes
        if size >= _BYTES_A_GROUP:
            yield group
            group = []
            size = 0
    if group:
        yield group


def _states_of(entry: _Entry) -> States:
    return entry.states if isinstance(entry, BookGame) else entry


def read_lines(
    game: Game, blocks: Iterable[bytes], path: PathText, wanted: int | None = None, seed: int = 0
) -> Iterator[BookGame]:
    lines = text_lines(blocks)
    if wanted is not None:
        draw = random.Random(seed).random
        lines = iter(sorted(heapq.nsmallest(max(wanted, _FEWEST_LINES_PARSED), lines, key=lambda _: draw())))
    for number, text in lines:
        try:
            line = game.position(text).history()
        except SelfplayError as error:
            raise SelfplayError(error.cause, path, number) from None
        yield BookGame(np.array([bytes_of(each.state) for each in line]), [each.last_move for each in line[1:]])
