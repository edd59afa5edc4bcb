"""Positions as a GUI sends them. It owns the game, so we play on wherever its meaning is clear."""

from collections.abc import Callable
from contextlib import suppress

from selfplay.rules.contract import Game
from selfplay.rules.position import Position
from selfplay.storage.errors import SelfplayError, quoted

NULL_MOVE = "0000"
_MOVER, _CASTLING, _EN_PASSANT = 1, 2, 3  # fields of a FEN
_MOST_RIGHTS = 8


def read_fen(game: Game, fields: list[str], inform: Callable[[str], None]) -> Position:
    """Drops each castling right, and the en passant square, that the pieces contradict."""
    try:
        return game.position(" ".join(fields))
    except SelfplayError:
        if len(fields) <= _EN_PASSANT or not (position := _with_rights(game, fields, "", "-")):
            raise
    rights = "".join(right for right in fields[_CASTLING][:_MOST_RIGHTS] if _with_rights(game, fields, right, "-"))
    for en_passant in ("-", fields[_EN_PASSANT]):
        position = _with_rights(game, fields, rights, en_passant) or position
    inform(f"dropped the rights in {quoted(' '.join(fields))} that the pieces contradict, leaving {position}")
    return position


def _with_rights(game: Game, fields: list[str], castling: str, en_passant: str) -> Position | None:
    with suppress(SelfplayError):
        return game.position(" ".join([*fields[:_CASTLING], castling or "-", en_passant, *fields[_EN_PASSANT + 1 :]]))
    return None


def after_move(position: Position, move: str) -> Position:
    """A draw by rule does not stop it, since the GUI decides whether one is claimed."""
    if move != NULL_MOVE:
        return position.after(position.move_code(move))
    if position.facts.in_check:
        raise SelfplayError(f"a null move is illegal in check, in {position}")
    fields = str(position).split()
    fields[_MOVER] = "b" if fields[_MOVER] == "w" else "w"
    fields[_EN_PASSANT] = "-"
    return position.game.position(" ".join(fields))
