"""Why a move that a person tried is not legal."""

from collections.abc import Sequence

from selfplay.rules.position import Position

_HOW = {
    "p": "a pawn steps forwards, and captures diagonally",
    "n": "a knight moves two squares one way and one the other",
    "b": "a bishop moves along a diagonal",
    "r": "a rook moves along a rank or a file",
    "q": "a queen moves along a rank, a file or a diagonal",
    "k": "the king moves one square",
}
_CASTLING = "castling needs an unmoved king and rook, nothing between them, and no check on the king's way"


def broken_rule(position: Position, cells: Sequence[str], squares: list[int]) -> str:
    """`squares` is the one that was picked first, and perhaps where the piece was to go."""
    piece = cells[squares[0]]
    in_check = position.facts.in_check
    if not piece or piece.isupper() != (position.mover == 0):
        return "first choose one of your own pieces"
    if len(squares) == 1:
        return "your king is in check, and that piece cannot help" if in_check else "that piece is blocked or pinned"
    origin, target = squares
    if piece.lower() == "k" and origin in (4, 60) and target - origin in (-4, -2, 2, 3):
        return _CASTLING
    if cells[target] and cells[target].isupper() == piece.isupper():
        return "your own piece is there, and it has no move"
    across = target % 8 - origin % 8
    up = target // 8 - origin // 8
    if not _has_shape(piece.lower(), abs(across), up if piece.isupper() else -up, origin, bool(cells[target])):
        return _HOW[piece.lower()]
    step = (target - origin) // max(abs(across), abs(up))
    if piece.lower() != "n" and any(cells[square] for square in range(origin + step, target, step)):
        return "a piece is in the way"
    return f"your king would {'still ' * in_check}be in check"


def _has_shape(kind: str, across: int, ahead: int, origin: int, is_capture: bool) -> bool:
    """Whether a piece of this kind could go so far, on an otherwise empty board."""
    near, far = sorted((across, abs(ahead)))
    if kind == "p":
        is_step = across == 0 and (ahead == 1 or (ahead == 2 and origin // 8 in (1, 6)))
        return across == ahead == 1 if is_capture else is_step
    shapes = {"n": (near, far) == (1, 2), "b": near == far, "r": near == 0, "q": near in (0, far), "k": far == 1}
    return shapes[kind] and far > 0
