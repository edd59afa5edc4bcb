"""Which cells we hold."""

from selfplay.vocabulary import Terms, features
from selfplay.vocabulary.tic_tac_toe import CELLS, Marks


@features(mark=CELLS)
def cells(us: Marks, them: Marks, f: Terms) -> None:
    """mark: Where the marks stand"""
    for cell in us.marks:
        f.mark[cell] += 1
