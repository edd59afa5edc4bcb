"""What `selfplay discover` may make Go features of: the stones, the empty points, and the view's counts."""

from selfplay.discovery.geometry import grid_language, set_type
from selfplay.discovery.language import Number, SquareSet, both_sides

from .notation import GRID

_STONES_OF = f'''def stones_of(side) -> {set_type(GRID)}:
    """One colour's stones, as a set."""
    found = {set_type(GRID)}(0)
    for row in range({GRID.height}):
        found |= {set_type(GRID)}(side.rows[row]) << {GRID.width} * row
    return found'''

LANGUAGE = grid_language(
    GRID,
    [
        *both_sides("stones", "{our} stones", code="stones_of({us})", is_pieces=True, cost=4 * GRID.height),
        SquareSet("empty", "BOARD & ~our_stones & ~their_stones", "the empty points", "empty", is_pieces=True),
    ],
    operators=("adjacent", "diagonal", "touching", "within_two", "adjacent_to_two", "adjacent_to_three"),
    numbers=[
        Number(f"{our}_{name}", f"{us}.{name}", f"the count of {our} {name}")
        for name in ("territory", "chains", "groups")
        for our, us in (("our", "us"), ("their", "them"))
    ],
    definitions={"stones_of": _STONES_OF},
)
