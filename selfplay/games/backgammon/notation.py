"""Backgammon as text: GNU Backgammon's position ID with the roll or a match ID, and moves such as `8/5 6/5`."""

import base64
import functools
import logging
import re
from collections.abc import Iterable
from itertools import pairwise

from selfplay.games.backgammon.board import BAR, MEN, OFF, OPENING, PLACES, STEP_BITS, Board, first_step
from selfplay.storage.errors import SelfplayError

_ID_BYTES = 10
_POSITION = re.compile(
    r"(?:(?:GNU ?(?:BG|Backgammon)|Position|ID|:)\s*)*"  # the labels that GNU Backgammon puts before it
    r"([A-Za-z0-9+/]{14})(?:(?:\s*:|\s+Match ID\s*:|\s)\s*([A-Za-z0-9+/]{12}))?(?:\s+(.*))?",
    re.DOTALL | re.IGNORECASE,
)
_MATCH_ID_BYTES = 9
# The lowest bit of each field of a match ID. Its player 1 is X, our first seat.
_CUBE, _CUBE_OWNER, _ON_ROLL, _GAME_STATE, _OFFERS, _DICE, _MATCH_LENGTH = 0, 4, 6, 8, 12, 15, 21
_CENTRED = 3
_ROLL = re.compile(r"([1-6])[-, ]?([1-6])")
_PATH = re.compile(r"((?:\w+\*?/)+\w+)\*?(?:\(([1-4])\))?")
_NAMES = {BAR: "bar", OFF: "off"}
_POINTS = {str(point): point for point in range(PLACES)} | {name: point for point, name in _NAMES.items()}

Step = tuple[int, int]  # the point that a man leaves, and the one that it reaches


def men_by_point(board: Board, seat: int) -> list[int]:
    """A seat's men, from those borne off (0) to those on the bar (25)."""
    return [int(count) for count in board.men_of(seat)]


def write_position(board: Board) -> str:
    """The ID has, for the waiting side and then the mover, a 1 for each man on a point and a 0 to end the point."""
    counts = men_by_point(board, 1 - board.turn)[1:] + men_by_point(board, board.turn)[1:]
    bits = "".join("1" * count + "0" for count in counts)
    name = base64.b64encode(int(bits[::-1], 2).to_bytes(_ID_BYTES, "little")).decode().rstrip("=")
    return f"{name} {board.roll}" if board.roll else name


def exact_text(board: Board) -> str:
    """Text that reads back as the same position. When the second seat is on roll, that takes a match ID."""
    return with_match_id(board) if board.turn else write_position(board)


def with_match_id(board: Board) -> str:
    """The position ID, and a match ID that says who is on roll and with what dice."""
    high, low = divmod(board.roll, 10)
    key = _CENTRED << _CUBE_OWNER | (1 - board.turn) << _ON_ROLL | 1 << _GAME_STATE | (high | low << 3) << _DICE
    return f"{write_position(board).split()[0]}:{base64.b64encode(key.to_bytes(_MATCH_ID_BYTES, 'little')).decode()}"


def _read_match_id(text: str) -> tuple[int, int]:
    """The seat on roll, and its roll or 0."""
    key = int.from_bytes(base64.b64decode(text), "little")
    low, high = sorted((key >> _DICE & 7, key >> _DICE + 3 & 7))
    if high and not 1 <= low <= high <= 6:
        raise SelfplayError("the match ID's dice are not from 1 to 6")
    if key >> _CUBE & 15 or key >> _OFFERS & 7 or key >> _MATCH_LENGTH & 2**15 - 1:
        _warn_of_cube_and_score()
    return 1 - (key >> _ON_ROLL & 1), 10 * high + low


@functools.cache
def _warn_of_cube_and_score() -> None:
    logging.getLogger("selfplay").warning("A match ID's cube and score are ignored: this is cubeless money play")


def read_position(text: str, on_roll: int = 0) -> Board:
    """A position ID alone does not say whose turn it is, so it is then that of the seat `on_roll`."""
    found = _POSITION.fullmatch(text)
    if not found:
        raise SelfplayError(
            "it must be a position ID of 14 characters, then the roll if made or a match ID of 12: "
            "4HPwATDgc/ABMA 31 or 4HPwATDgc/ABMA:cIkFAAAAAAAA"
        )
    turn, rolled = _read_match_id(found[2]) if found[2] else (on_roll, 0)
    roll = read_roll(found[3]) if found[3] else rolled
    if roll is None:
        raise SelfplayError("a roll is two dice from 1 to 6, such as 31")
    if rolled not in (0, roll):
        raise SelfplayError(f"the match ID has the roll {rolled}, not {roll}")
    bits = f"{int.from_bytes(base64.b64decode(found[1] + '=='), 'little'):080b}"[::-1]
    counts = [len(run) for run in bits.split("0")]
    theirs, ours = ([MEN - sum(side), *side] for side in (counts[:BAR], counts[BAR : 2 * BAR]))
    if min(ours[OFF], theirs[OFF]) < 0 or any(counts[2 * BAR :]):
        raise SelfplayError(f"a side has more than {MEN} men")
    if ours[OFF] == theirs[OFF] == MEN:
        raise SelfplayError("neither side has a man on the board")
    if shared := [point for point in range(1, BAR) if ours[point] and theirs[BAR - point]]:
        raise SelfplayError(f"both sides have men on the mover's {shared[0]} point")
    is_opening = not roll and ours == theirs == list(OPENING)
    return Board(men=theirs + ours if turn else ours + theirs, turn=turn, roll=roll, is_opening=is_opening)


def read_roll(text: str) -> int | None:
    found = _ROLL.fullmatch(text)
    return int(max(found.groups()) + min(found.groups())) if found else None


def steps_of(move: int) -> list[Step]:
    """A move's steps, in an order in which they can be played."""
    return [first_step(move >> shift) for shift in range(0, move.bit_length(), STEP_BITS)]


def move_text(board: Board, move: int) -> str:
    if not board.roll:
        return str(move)
    steps = sorted(steps_of(move), reverse=True)
    return " ".join("/".join(_NAMES.get(point, str(point)) for point in step) for step in steps) or "pass"


def find_move(board: Board, text: str, legal: Iterable[int]) -> int | None:
    """The move that leads where the text does. It may be written like `24/13`, `24/18*/13` or `8/5(2) 6/3(2)`."""
    steps = _read_steps(text)
    if not steps:
        return None
    men, hits = _effect(board, steps)
    effects = {move: _effect(board, steps_of(move)) for move in legal}
    fitting = {move: made for move, (after, made) in effects.items() if after == men and made >= hits}
    # A man hits on its way only if the text says so, or it has no other way.
    chosen = [move for move, made in fitting.items() if made == hits] or list(fitting)
    return chosen[0] if len(chosen) == 1 else None


def _read_steps(text: str) -> list[Step] | None:
    steps: list[Step] = []
    for word in text.lower().replace(",", " ").split():
        found = _PATH.fullmatch(word)
        names = found[1].replace("*", "").split("/") if found else []
        if not found or not all(name in _POINTS for name in names):
            return None
        steps += list(pairwise(_POINTS[name] for name in names)) * int(found[2] or 1)
    return steps if all(source > target for source, target in steps) else None


def _effect(board: Board, steps: list[Step]) -> tuple[list[int], set[int]]:
    """The mover's men after these steps, and the points on which they hit."""
    ours, theirs = men_by_point(board, board.turn), men_by_point(board, 1 - board.turn)
    for source, target in steps:
        ours[source] -= 1
        ours[target] += 1
    return ours, {target for _, target in steps if target != OFF and theirs[BAR - target]}
