"""Battleships, a game with hidden information and no chance.

Each player hides a ship of three cells and a ship of two in a sea of 5 by 5. Then they take turns to fire at a cell,
and are told whether it was a hit. The first to hit all five cells wins.

    selfplay train examples/battleships.py --out runs/ships --generations 3
"""

from selfplay.vocabulary import (
    COUNT,
    Diagram,
    Display,
    Game,
    Grid,
    Moves,
    Random,
    Recipe,
    Span,
    Squares,
    State,
    array,
    features,
    only,
)

SEA = Grid(5, 5)
CELLS = SEA.size
FLEET_CELLS = 5
LONG = [Squares(sum(map(only, cells))) for cells in SEA.blocks(3, 1) + SEA.blocks(1, 3)]
SHORT = [Squares(sum(map(only, cells))) for cells in SEA.blocks(2, 1) + SEA.blocks(1, 2)]
BERTHS = LONG + SHORT  # A move is a cell to fire at, or CELLS plus the number of a berth.


class Seas(State):
    ships: Span[Squares] = array(2)  # the only secret
    shots: Span[Squares] = array(2)  # that each seat has fired
    hits: Span[Squares] = array(2)
    plies: int


def mover(seas: Seas) -> int:
    """Seat 0 hides both its ships, then seat 1 does."""
    return seas.plies // 2 if seas.plies < 4 else seas.plies % 2


def moves(seas: Seas, found: Moves) -> None:
    """They depend only on what the mover can see."""
    seat = mover(seas)
    if seas.plies < 4:
        for berth in range(len(BERTHS)):
            if len(BERTHS[berth]) == 3 - seas.plies % 2 and not BERTHS[berth] & seas.ships[seat]:
                found.add(CELLS + berth)
    else:
        for cell in range(CELLS):
            if cell not in seas.shots[seat]:
                found.add(cell)


def play(seas: Seas, move: int) -> None:
    seat = mover(seas)
    if move >= CELLS:
        seas.ships[seat] |= BERTHS[move - CELLS]
    else:
        seas.shots[seat] |= only(move)
        seas.hits[seat] |= only(move) & seas.ships[1 - seat]
    seas.plies += 1


def has_won(seas: Seas, seat: int) -> bool:
    return len(seas.hits[seat]) == FLEET_CELLS


def observe(seas: Seas, seat: int) -> None:
    """Erases what the seat cannot see. The engine never gets more than what is left."""
    seas.ships[1 - seat] = Squares(0)


def sample(seas: Seas, seat: int, random: Random) -> None:
    """Puts in a fleet that agrees with every hit and miss, each with the same chance."""
    ships_hidden, fitting = seas.plies - 2 * (1 - seat), 0
    if ships_hidden <= 0:
        return
    for long in LONG:
        for short in SHORT:
            if not long & short and (long | short) & seas.shots[seat] == seas.hits[seat]:
                fitting += 1
                if random.below(fitting) == 0:
                    seas.ships[1 - seat] = long if ships_hidden == 1 else long | short


def move_text(seas: Seas, move: int) -> str:
    cells = [move] if move < CELLS else BERTHS[move - CELLS]
    return "-".join(SEA.names[cell] for cell in cells)


def diagrams(seas: Seas) -> list[Diagram]:
    """A ship is hidden in the mover's own sea, and a shot lands in the other."""
    active = mover(seas) if seas.plies < 4 else 1 - mover(seas)
    found = []
    for seat in range(2):
        layers = {"x": seas.hits[1 - seat], "o": seas.shots[1 - seat], "#": seas.ships[seat]}
        marks = [next((mark for mark in layers if cell in Squares(layers[mark])), "") for cell in range(CELLS)]
        found.append(Diagram(f"Player {seat + 1}'s sea", SEA, marks, is_active=seat == active))
    return found


def comment(before: Seas, move: int, after: Seas) -> str:
    if move >= CELLS:
        return ""
    return "a hit" if move in Squares(after.hits[mover(before)]) else "a miss"


@features(hits=COUNT, misses=COUNT, to_fire=COUNT)
def gunnery(us, them, f):
    hits, shots = us.state.hits[us.seat], us.state.shots[us.seat]
    f.hits += len(hits)
    f.misses += len(shots & ~hits)
    f.to_fire += us.to_move


GAME = Game(
    state=Seas,
    max_moves=len(SHORT),
    max_plies=4 + 2 * CELLS,
    mover=mover,
    moves=moves,
    play=play,
    is_over=lambda seas: has_won(seas, 0) or has_won(seas, 1),
    payoff=lambda seas, seat: 1 if has_won(seas, seat) else -1,
    observe=observe,
    sample=sample,
    move_text=move_text,
    display=Display(diagrams=diagrams, legend={"x": "hit", "#": "ship", "o": "miss"}, comment=comment),
    # A deeper search would suppose that from its second shot on, it knows where the ships are.
    recipe=Recipe(depth=1, first_games=100, opening_plies=4, match_opening_plies=4),
)
