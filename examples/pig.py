"""Pig, a game with chance: roll a die as often as you dare, then hold to bank the total. A 1 loses it, and the turn.

The first to reach 50 wins. Set PLAYERS to 3, and the engine uses max-n instead of expectiminimax.

    selfplay train examples/pig.py --out runs/pig --generations 6
"""

from selfplay.vocabulary import CHANCE, COUNT, Game, Moves, Recipe, Span, State, array, features

PLAYERS, GOAL = 2, 50
ROLL, HOLD = 0, 1


class Table(State):
    """A new table is all zeros: seat 0 is about to roll."""

    banked: Span[int] = array(PLAYERS)
    at_stake: int
    turn: int
    is_choosing: bool


def mover(table: Table) -> int:
    return table.turn if table.is_choosing else CHANCE


def moves(table: Table, found: Moves) -> None:
    """Before a roll, the moves are the faces of the die."""
    if table.is_choosing:
        found.add(ROLL)
        found.add(HOLD)
    else:
        for face in range(1, 7):
            found.add(face)


def play(table: Table, move: int) -> None:
    if table.is_choosing:
        table.is_choosing = False
        if move == HOLD:
            table.banked[table.turn] += table.at_stake
            end_turn(table)
    elif move == 1:
        end_turn(table)
    else:
        table.at_stake += move
        table.is_choosing = True


def end_turn(table: Table) -> None:
    table.at_stake, table.turn = 0, (table.turn + 1) % PLAYERS


def draw(table: Table) -> str:
    return f"Banked: {', '.join(map(str, table.banked))}. Player {table.turn + 1} has {table.at_stake} at stake."


@features(banked=COUNT, at_stake=COUNT, to_roll=COUNT)
def points(us, them, f):
    f.banked += us.state.banked[us.seat] / 10
    if us.to_move:
        f.at_stake += us.state.at_stake / 10
        f.to_roll += 1


GAME = Game(
    state=Table,
    players=PLAYERS,
    max_moves=6,
    max_plies=1000,
    mover=mover,
    turn=lambda table: table.turn,
    moves=moves,
    probability=lambda table, face: 1 / 6,
    play=play,
    is_over=lambda table: table.banked[table.turn] + table.at_stake >= GOAL,
    payoff=lambda table, seat: 1 if seat == table.turn else -1,
    move_text=lambda table, move: ("roll", "hold")[move] if table.is_choosing else str(move),
    draw=draw,
    # Both moves lead to a roll, so those are the positions that the search evaluates.
    recipe=Recipe(depth=1, learns_before_chance=True, first_games=1000, opening_plies=0, match_opening_plies=0),
)
