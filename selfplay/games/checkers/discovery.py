"""What `selfplay discover` may make checkers features of: the pieces, their steps and their jumps."""

from selfplay.discovery.geometry import grid_language
from selfplay.discovery.language import SquareSet, both_sides
from selfplay.games.checkers.board import WHITE
from selfplay.games.checkers.notation import GRID

_JUMPABLE = '''def jumpable(up: Squares, down: Squares, empty: Squares) -> Squares:
    """The squares that pieces which move up, or down, could jump over."""
    found = shifted(up, 7) & shifted(empty, -7) | shifted(up, 9) & shifted(empty, -9)
    found |= shifted(down, -7) & shifted(empty, 7)
    return found | shifted(down, -9) & shifted(empty, 9)'''


def _sides(name: str, noun: str, where: str, ours: str, theirs: str, cost: float) -> list[SquareSet]:
    """For sets whose code differs between the sides, as their men move down the board."""
    return [
        SquareSet(f"{our}_{name}", code, noun.format(our=our), where.format(our=our), cost=cost)
        for our, code in (("our", ours), ("their", theirs))
    ]


LANGUAGE = grid_language(
    GRID,
    [
        *(one for name in ("men", "kings", "pieces") for one in both_sides(name, "{our} " + name, is_pieces=True)),
        SquareSet("empty", "us.empty", "the empty squares", "empty", is_pieces=True),
        *_sides(
            "steps",
            "the squares that {our} pieces can step to",
            "within a step of {our} pieces",
            "us.empty & (forward(us.pieces) | backward(us.kings))",
            "us.empty & (backward(them.pieces) | forward(them.kings))",
            cost=10,
        ),
        *_sides(
            "jumps",
            "the squares that {our} pieces could jump over",
            "open to a jump by {our} pieces",
            "jumpable(us.pieces, us.kings, us.empty)",
            "jumpable(them.kings, them.pieces, us.empty)",
            cost=20,
        ),
    ],
    operators=(
        *("diagonal_above", "diagonal_below", "above_two", "below_two", "diagonal", "within_two"),
        *("cone_above", "cone_below", "file_above", "file_below", "span_above", "span_below"),
    ),
    definitions={"jumpable": _JUMPABLE},
    upright_seat=WHITE,
)
