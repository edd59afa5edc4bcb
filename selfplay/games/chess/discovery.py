"""What `selfplay discover` may make chess features of: the pieces, and the squares that they attack."""

from selfplay.discovery.geometry import grid_language, mirrored
from selfplay.discovery.language import SquareIndex, SquareSet, both_sides
from selfplay.games.chess.fen import GRID

_OFFICERS = ("knights", "bishops", "rooks", "queens")
_SETS = [
    *(one for name in ("pawns", *_OFFICERS) for one in both_sides(name, "{our} " + name, is_pieces=True)),
    *both_sides("king", "{our} king", "under {our} king", "only({us}.king)", is_pieces=True, is_single=True),
    *both_sides("pieces", "{our} men", is_pieces=True),
    *both_sides("officers", "{our} officers", code="{us}.pieces & ~{us}.pawns & ~only({us}.king)"),
    SquareSet("occupied", "us.occupied", where="occupied"),
    *both_sides("attacks", "the squares that {our} men attack", "attacked by {our} men"),
    *both_sides("attacks_twice", "the squares that {our} men attack twice", "attacked twice by {our} men"),
    *both_sides("pawn_attacks", "the squares that {our} pawns attack", "attacked by {our} pawns", "{us}.by_pawns"),
    *(
        one
        for name in _OFFICERS
        for one in both_sides(
            f"{name[:-1]}_attacks",
            "the squares that {our} " + name + " attack",
            "attacked by {our} " + name,
            "{us}.by_" + name,
            each=("{our}_" + name, "{us}.attacks_from(square)"),
        )
    ),
    *(
        one
        for name, arguments in (("knight", ""), ("bishop", ", us.occupied"), ("rook", ", us.occupied"))
        for one in both_sides(
            f"king_{name}_moves",
            f"the squares a {name}'s move from {{our}} king",
            f"a {name}'s move from {{our}} king",
            f"{name}_attacks({{us}}.king{arguments})",
            cost=20 if arguments else 2,
        )
    ),
]

LANGUAGE = grid_language(
    mirrored(GRID),
    _SETS,
    operators=(
        *("above", "below", "beside", "diagonal_above", "diagonal_below", "file_above", "file_below"),
        *("span_above", "span_below", "files_of", "files_beside", "cone_below", "touching", "within_two"),
    ),
    indices=[
        SquareIndex(f"{our}_king", f"distance(square, {us}.king)", 8, f"distance from {our} king", f"{our}_king")
        for our, us in (("our", "us"), ("their", "them"))
    ],
)
