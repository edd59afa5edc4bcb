"""Why a game of chess has ended, and whether a side could still win it."""

from selfplay.games.chess.bitboards import LIGHT_SQUARES
from selfplay.games.chess.board import BISHOP, KING, KNIGHT, PAWN, QUEEN, Board
from selfplay.native.squares import Squares
from selfplay.rules.position import Position


def ending(position: Position) -> str:
    """Of a game that is over, other than by repetition."""
    if not position.move_codes:
        return "checkmate" if position.facts.in_check else "stalemate"
    return "fifty-move rule" if position.facts.reversible_plies >= 100 else "insufficient material"


def can_win(position: Position, seat: int) -> bool:
    """Whether the seat has the material to mate, with the opponent's help. If not, a win on time is a draw."""
    board = position.state
    assert isinstance(board, Board)
    pieces = [Squares(squares) for squares in board.pieces]
    ours = Squares(board.colours[seat]) & ~pieces[KING]
    theirs = Squares(board.colours[1 - seat]) & ~pieces[KING]
    if not ours:
        return False
    if len(ours) == 1 and ours & pieces[KNIGHT]:  # It needs a piece to block the king in, and a queen would take it.
        return bool(theirs & ~pieces[QUEEN])
    if not ours & ~pieces[BISHOP]:
        on_both_colours = pieces[BISHOP] & LIGHT_SQUARES and pieces[BISHOP] & ~LIGHT_SQUARES
        return bool(on_both_colours or pieces[PAWN] or pieces[KNIGHT])
    return True
