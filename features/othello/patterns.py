"""The eleven shapes of Michael Buro's Logistello, each read wherever the board's symmetries put it: 46 in all.

In a weight's name, `x` is a disc of the side to move, `o` is the opponent's and `-` is an empty square.
"""

from selfplay.vocabulary import patterns
from selfplay.vocabulary.othello import GRID, disc_on

SHAPES = patterns(
    GRID,
    disc_on,
    {
        "edge": "b2 a1 b1 c1 d1 e1 f1 g1 h1 g2",
        "corner": "a1 b1 c1 a2 b2 c2 a3 b3 c3",
        "long_corner": "a1 b1 c1 d1 e1 a2 b2 c2 d2 e2",
        "row_2": "a2 b2 c2 d2 e2 f2 g2 h2",
        "row_3": "a3 b3 c3 d3 e3 f3 g3 h3",
        "row_4": "a4 b4 c4 d4 e4 f4 g4 h4",
        "diagonal_4": "d1 c2 b3 a4",
        "diagonal_5": "e1 d2 c3 b4 a5",
        "diagonal_6": "f1 e2 d3 c4 b5 a6",
        "diagonal_7": "g1 f2 e3 d4 c5 b6 a7",
        "diagonal_8": "h1 g2 f3 e4 d5 c6 b7 a8",
    },
    titles={
        "edge": "The edges and X-squares",
        "corner": "The 3×3 corners",
        "long_corner": "The 2×5 corners",
        **{f"row_{row}": f"The {nth} rows from the edge" for row, nth in enumerate(["second", "third", "fourth"], 2)},
        **{f"diagonal_{length}": f"The diagonals of {length} squares" for length in range(4, 9)},
    },
)
