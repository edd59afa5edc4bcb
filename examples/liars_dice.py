"""Liar's dice, a game of bluff: each player has one hidden die, and bids on what the two show. A 4 counts as any face.

A bid such as 2x3 says that there are at least two threes. The next player must bid higher, or call "liar".
Its model is a mixed strategy, which is learned from regrets.

    selfplay train examples/liars_dice.py --out runs/dice --generations 6
    selfplay exploit runs/dice
"""

from selfplay.vocabulary import CHANCE, Game, Moves, Recipe, Span, State, array, features, table

FACES = 4
BIDS = [f"{count}x{face}" for count in (1, 2) for face in range(1, FACES + 1)]
LIAR = len(BIDS)
HIDDEN = 0


class Cups(State):
    dice: Span[int] = array(2)
    rolled: int
    bids: int  # how many have been made
    last_bid: int
    is_called: bool


def mover(cups: Cups) -> int:
    return CHANCE if cups.rolled < 2 else cups.bids % 2


def moves(cups: Cups, found: Moves) -> None:
    if cups.rolled < 2:
        for face in range(1, FACES + 1):
            found.add(face)
    elif cups.bids:
        for move in range(cups.last_bid + 1, LIAR + 1):
            found.add(move)
    else:
        for bid in range(LIAR):
            found.add(bid)


def play(cups: Cups, move: int) -> None:
    if cups.rolled < 2:
        cups.dice[cups.rolled] = move
        cups.rolled += 1
    elif move == LIAR:
        cups.is_called = True
    else:
        cups.last_bid = move
        cups.bids += 1


def payoff(cups: Cups, seat: int) -> float:
    shown = 0
    for die in cups.dice:
        shown += die == cups.last_bid % FACES + 1 or die == FACES
    was_a_lie = shown <= cups.last_bid // FACES
    return 1 if was_a_lie == (seat == mover(cups)) else -1


def observe(cups: Cups, seat: int) -> None:
    if not cups.is_called:
        cups.dice[1 - seat] = HIDDEN


def sample(cups: Cups, seat: int, random) -> None:
    for other in range(cups.rolled):
        if cups.dice[other] == HIDDEN:
            cups.dice[other] = 1 + random.below(FACES)


def draw(cups: Cups) -> str:
    dice = " and ".join(str(die or "?") for die in cups.dice)
    return f"Dice: {dice}. Bid: {BIDS[cups.last_bid] if cups.bids else 'none yet'}."


@features(
    once=True, choice=table(["1", "2", "3", "4"], ["no bid", *BIDS], ["first", "second", "later"], [*BIDS, "liar"])
)
def strategy(us, them, f):
    """Scores `us.action`, from a state in which the other die is hidden."""
    cups = us.state
    f.choice[max(cups.dice[us.seat] - 1, 0), cups.last_bid + 1 if cups.bids else 0, min(cups.bids, 2), us.action] += 1


GAME = Game(
    state=Cups,
    max_moves=LIAR,
    max_plies=LIAR + 3,
    mover=mover,
    moves=moves,
    probability=lambda cups, face: 1 / FACES,
    play=play,
    is_over=lambda cups: cups.is_called,
    payoff=payoff,
    observe=observe,
    sample=sample,
    move_text=lambda cups, move: str(move) if cups.rolled < 2 else [*BIDS, "liar"][move],
    draw=draw,
    recipe=Recipe(link="proportional", first_games=20_000, most_games=500_000, match_opening_plies=0),
)
