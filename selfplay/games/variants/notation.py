"""Moves as text: UCI as Fairy-Stockfish writes it (`e2e4`, `e7e8q`, `N@f3`), and standard algebraic notation (SAN)."""

import re

from selfplay.games.variants.geometry import MOVE, reach_of
from selfplay.games.variants.variant import Variant
from selfplay.rules.position import Position
from selfplay.storage.errors import SelfplayError, quoted

from .board import EN_PASSANT, Board, arriving_kind, is_drop, origin_of, special_of, target_of
from .fen import colour_set

_SAN = re.compile(r"([A-Z])?([a-l])?(\d{1,2})?([x:@-])?([a-l]\d{1,2})(?:=?([A-Za-z]))?", re.ASCII)


def is_castling(board: Board, move: int) -> bool:
    return bool(colour_set(board, board.side) >> target_of(move) & 1)


def promotion_letter(variant: Variant, move: int) -> str:
    return variant.letters[special_of(move) - 1] if 0 < special_of(move) < EN_PASSANT and not is_drop(move) else ""


def king_target(variant: Variant, move: int) -> int:
    """Of castling."""
    king = origin_of(move)
    file = variant.castling_kingside_file if target_of(move) > king else variant.castling_queenside_file
    return king - king % variant.grid.width + file


def uci_text(variant: Variant, board: Board, move: int, chess960: bool = False) -> str:
    """Castling is the king's move, unless that could be a plain move or this is Chess960: then it takes the rook."""
    names = variant.grid.names
    origin = origin_of(move)
    target = target_of(move)
    if is_drop(move):
        return f"{variant.letters[special_of(move) - 1].upper()}@{names[target]}"
    if is_castling(board, move) and not chess960 and not variant.chess960:
        plain = reach_of(variant, board.side, board.squares[origin], MOVE, origin).targets
        target = target if plain >> king_target(variant, move) & 1 else king_target(variant, move)
    return names[origin] + names[target] + promotion_letter(variant, move)


def san_text(variant: Variant, position: Position, move: int) -> str:
    after = position.after(move)
    assert isinstance(after.state, Board)
    return _bare_san(variant, position, move) + ("+" if after.move_codes else "#") * bool(after.state.checkers)


def _bare_san(variant: Variant, position: Position, move: int) -> str:
    board = position.state
    assert isinstance(board, Board)
    if is_drop(move):
        return uci_text(variant, board, move)
    if is_castling(board, move):
        return "O-O" if target_of(move) > origin_of(move) else "O-O-O"
    names = variant.grid.names
    origin = names[origin_of(move)]
    kind = board.squares[origin_of(move)]
    is_pawn = kind == variant.kind("pawn")
    captures = special_of(move) == EN_PASSANT or colour_set(board, 1 - board.side) >> target_of(move) & 1
    rivals = [
        names[origin_of(other)]
        for other in position.move_codes
        if target_of(other) == target_of(move) and origin_of(other) not in (origin_of(move), target_of(move))
        if board.squares[origin_of(other)] == kind
    ]
    if all(rival[0] != origin[0] for rival in rivals):
        origin = origin[0] if rivals or (is_pawn and captures) else ""
    elif all(rival[1:] != origin[1:] for rival in rivals):
        origin = origin[1:]
    promotion = promotion_letter(variant, move).upper()
    letter = "" if is_pawn else variant.letters[kind].upper()
    return f"{letter}{origin}{'x' * captures}{names[target_of(move)]}{'=' * bool(promotion)}{promotion}"


def find_move(variant: Variant, position: Position, text: str) -> int | None:
    """A move in SAN, or castling in either of UCI's forms."""
    board = position.state
    assert isinstance(board, Board)
    names = variant.grid.names
    text = text.rstrip("+#!?")
    castlings = [move for move in position.move_codes if is_castling(board, move)]
    for move in castlings:
        forms = [names[origin_of(move)] + names[end] for end in (target_of(move), king_target(variant, move))]
        if text.lower().replace("0", "o") == _bare_san(variant, position, move).lower() or text.lower() in forms:
            return move
    if not (found := _SAN.fullmatch(text)):
        return None
    letter, file, rank, link, target, promotion = found.groups("")

    def fits(move: int) -> bool:
        origin = names[origin_of(move)]
        kind = arriving_kind(board, move) if is_drop(move) else board.squares[origin_of(move)]
        is_piece = (
            variant.letters[kind] == letter.lower() if letter else kind == variant.kind("pawn") or bool(file and rank)
        )
        is_from = file in ("", origin[0]) and rank in ("", origin[1:]) and is_drop(move) == (link == "@")
        return is_piece and is_from and promotion_letter(variant, move) == promotion.lower()

    fitting = [
        move
        for move in position.move_codes
        if names[target_of(move)] == target and move not in castlings and fits(move)
    ]
    if len(fitting) > 1:
        raise SelfplayError(f"{quoted(text)} could be {' or '.join(_bare_san(variant, position, m) for m in fitting)}")
    return fitting[0] if fitting else None
