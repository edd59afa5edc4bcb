"""Reads the moves and sides that a person types."""

import re

from selfplay.drawing.renderer import Renderer
from selfplay.drawing.renderers import renderer_of
from selfplay.rules.contract import Game
from selfplay.rules.position import Position
from selfplay.storage.errors import SelfplayError, quoted, unknown

_MOST_LISTED = 40


def read_move(position: Position, renderer: Renderer, text: str) -> int:
    """Takes all that the game reads, with any spacing or dashes, and the first letters of a move that no other has."""
    try:
        return position.move_code(text)
    except SelfplayError:
        wanted = _bare(text)
    spellings = _spellings(position, renderer)
    exact = [move for move, known in spellings.items() if wanted in known]
    begun = [move for move, known in spellings.items() if wanted and any(one.startswith(wanted) for one in known)]
    if len(exact) == 1:
        return exact[0]
    # Where a game has a notation of its own, a few letters may be a slip rather than a short form.
    if len(begun) == 1 and wanted.isalpha() and (position.game.read_move is None or "pass".startswith(wanted)):
        return begun[0]
    if exact or begun:
        raise SelfplayError(f"{quoted(text)} is not enough; did you mean {listed(position, renderer, exact or begun)}?")
    why = _refusal(position, renderer, text)
    raise SelfplayError(f"{quoted(text)} is not a legal move{why}; you can play {listed(position, renderer)}")


def _refusal(position: Position, renderer: Renderer, text: str) -> str:
    """The rule against a typed move, if the text is one word or only names spots."""
    words = tuple(re.findall(r"[a-z]\d+|\d+(?!\w)|[^\s/-]+", text.lower()))
    is_path = len(words) == 1 and all(len(path) == 1 for path in renderer.ways(position))
    is_path |= len(words) == 2 and set(words) <= renderer.spots(position, ()).keys()
    why = renderer.refusal(position, words) if is_path else ""
    return f": {why}" if why else ""


def listed(position: Position, renderer: Renderer, moves: list[int] | None = None) -> str:
    """The names of some moves, by default the legal ones, as text."""
    names = sorted(renderer.move_name(position, move) for move in moves or position.move_codes)
    more = f" or {len(names) - _MOST_LISTED:,} more" * (len(names) > _MOST_LISTED)
    return ", ".join(names[:_MOST_LISTED]) + more


def _spellings(position: Position, renderer: Renderer) -> dict[int, set[str]]:
    """Each move's names, and the spots that would be clicked to make it."""
    texts = {move: [position.move_text(move), renderer.move_name(position, move)] for move in position.move_codes}
    for path, move in renderer.ways(position).items():
        texts[move].append(" ".join(path))
    return {move: set(map(_bare, known)) for move, known in texts.items()}


def _bare(text: str) -> str:
    """The text without case and punctuation. Numbers stay apart, since 1-15 is not 11-5."""
    return re.sub(r"(?<!\d) | (?!\d)", "", " ".join(re.findall(r"[^\W_]+|[♠♥♦♣]", text.lower())))


def read_seat(game: Game, side: str | None) -> int | None:
    """A side by its name or its number, from 1; None if none is given."""
    if not side:
        return None
    renderer = renderer_of(game)
    for seat in range(game.players):
        names = (str(seat + 1), game.seat_name(seat), renderer.seat_name(seat).partition(" (")[0])
        if side.strip().lower() in map(str.lower, names):
            return seat
    raise SelfplayError(unknown("side", side, map(game.seat_name, range(game.players))) + ", or give its number")
