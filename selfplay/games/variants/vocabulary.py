"""The names for writing a chess variant's features. `us` and `them` are each an `Army`.

A feature file is given its own variant's constants.
"""

from typing import Any

from selfplay.evaluation import vocabulary
from selfplay.evaluation.terms import Axis, Term, cells_of, steps
from selfplay.evaluation.vocabulary import *  # noqa: F403
from selfplay.games.variants.geometry import bits
from selfplay.games.variants.variant import Piece, Variant
from selfplay.native.structs import Int8, Table

from .tables import Bits, single
from .view import Army

VARIANT: Variant
WIDTH: int  # the number of files; squares are numbered along the ranks, from 0 for a1
HEIGHT: int  # the number of ranks
KINDS: int  # how many kinds of piece there are
PIECES: Term  # a table by kind of piece
SQUARES: Term  # a table by square
RANKS: Term  # a table by rank
BOARD: Bits  # every square
FILE_OF: Table[Bits]  # by square: its file
BESIDE: Table[Bits]  # by square: the files on either side
AROUND: Table[Bits]  # by square: the squares that touch it
RANK: Table[int]  # by `seat * WIDTH * HEIGHT + square`: its rank, counted from the seat's side, from 0
AHEAD: Table[Bits]  # likewise: all the ranks in front of it


def constants_for(variant: Variant) -> dict[str, Any]:
    grid = variant.grid
    places = [divmod(square, grid.width) for square in range(grid.size)]
    own_ranks = [[variant.own_rank(seat, rank) for rank, _ in places] for seat in range(2)]

    def nearby(is_near: Any) -> Table[Bits]:
        sets = (
            bits(at for at, (y, x) in enumerate(places) if is_near(abs(x - file), abs(y - rank)))
            for rank, file in places
        )
        return Table(Bits, map(Bits, sets))

    return {
        "VARIANT": variant,
        "WIDTH": grid.width,
        "HEIGHT": grid.height,
        "KINDS": len(variant.pieces),
        "PIECES": Term((Axis(tuple(piece.name for piece in variant.pieces)),)),
        "SQUARES": cells_of(grid),
        "RANKS": Term((Axis(tuple(str(rank + 1) for rank in range(grid.height)), steps(grid.height)),)),
        "BOARD": Bits(2**grid.size - 1),
        "FILE_OF": nearby(lambda across, along: across == 0),
        "BESIDE": nearby(lambda across, along: across == 1),
        "AROUND": nearby(lambda across, along: max(across, along) == 1),
        "RANK": Table(Int8, own_ranks[0] + own_ranks[1]),
        "AHEAD": Table(
            Bits, (bits(at for at, other in enumerate(own) if other > rank) for own in own_ranks for rank in own)
        ),
    }


# Outside a feature file, they are those of an 8×8 board with only kings.
globals().update(constants_for(Variant(pieces=(Piece("king", "k", "K"),))))

__all__ = ["AHEAD", "AROUND", "BESIDE", "BOARD", "FILE_OF", "HEIGHT", "KINDS", "PIECES", "RANK", "RANKS", "SQUARES"]
__all__ += ["WIDTH", "Army", "Bits", "single"]
__all__ += vocabulary.__all__
