"""The records that a game's compiled functions work on."""

from selfplay.native.structs import Span, Struct

CHANCE = -1  # the mover before a roll or a deal


class State(Struct):
    """A position. A game's subclass adds numbers and arrays of them; states are copied and stored as plain bytes."""


class Side(Struct):
    """One seat as a feature sees it: the `us` or `them` of a feature group. A game's subclass adds what it has."""

    seat: int  # from 0
    to_move: bool  # whether it is this seat's turn
    action: int  # in a model that holds a mixed strategy, the move that is being scored


class Moves(Struct):
    """A list of moves for a game to add to. A move is any int from 0 up."""

    count: int  # how many have been added
    items: Span[int]  # they come first here, in order

    def add(self, move: int) -> None:
        """Adds a legal move."""
        self.items[self.count] = move
        self.count += 1
