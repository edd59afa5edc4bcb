"""Kalah with four pits and three seeds, written with slices and a copy of the board."""

from selfplay.vocabulary import COUNT, Game, Span, State, array, features, table

PITS = 4
SIDES = {0: slice(0, PITS), 1: slice(PITS + 1, 2 * PITS + 1)}
STORE = {0: PITS, 1: 2 * PITS + 1}


class Board(State):
    pits: Span[int] = array(2 * PITS + 2)
    turn: int


def start(board):
    board.pits[:] = ([3] * PITS + [0]) * 2


def own(seat):
    return range(STORE[seat] - PITS, STORE[seat])


def moves(board, found):
    if not all(any(board.pits[side]) for side in SIDES.values()):
        return
    for pit in filter(lambda pit: board.pits[pit] > 0, own(board.turn)):
        found.add(pit)


def play(board, move):
    pits, me = list(board.pits), board.turn
    seeds, pits[move] = pits[move], 0
    track = [pit % len(pits) for pit in range(move + 1, move + 40) if pit % len(pits) != STORE[1 - me]]
    for last in track[:seeds]:
        pits[last] += 1
    if last in own(me) and pits[last] == 1 and pits[-2 - last]:
        pits[STORE[me]] += pits[last] + pits[-2 - last]
        pits[last] = pits[-2 - last] = 0
    if last != STORE[me]:
        board.turn ^= 1
    board.pits = pits


def payoff(board, seat):
    totals = [sum(board.pits[SIDES[side]]) + board.pits[STORE[side]] for side in (0, 1)]
    lead = totals[seat] - totals[1 - seat]
    return 0 if lead == 0 else lead / abs(lead)


@features(store=COUNT, pit=table(["empty", "again", "other"]))
def seeds(us, them, f):
    f.store += us.state.pits[STORE[us.seat]]
    for distance, count in enumerate(reversed(us.state.pits[SIDES[us.seat]]), start=1):
        kind = "empty" if not count else "again" if count == distance else "other"
        print(f"{distance:>2} is {kind}")
        f.pit[kind] += 1


GAME = Game(
    state=Board,
    max_moves=PITS,
    max_plies=120,
    start=start,
    mover=lambda b: b.turn,
    moves=moves,
    play=play,
    payoff=payoff,
)
