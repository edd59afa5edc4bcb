"""What `selfplay discover` may make Othello features of: the discs, the empty squares and the legal moves."""

from selfplay.discovery.geometry import grid_language
from selfplay.discovery.language import SquareSet, both_sides
from selfplay.games.othello.notation import GRID

LANGUAGE = grid_language(
    GRID,
    [
        *both_sides("discs", "{our} discs", is_pieces=True),
        SquareSet("empty", "us.empty", "the empty squares", "empty", is_pieces=True),
        *both_sides("moves", "{our} legal moves", "among {our} legal moves", is_pieces=True),
    ],
)
