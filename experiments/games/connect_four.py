"""How often a Connect Four model keeps the theoretical result at depth 2, judged by an exact search of its own.

python -m experiments.games.connect_four MODEL Test_L2_R1.txt

The positions are Pascal Pons's: on each line, the columns played (1 to 7) and a score whose sign is the result.
"""

import argparse
from pathlib import Path

import numba
import numpy as np

import selfplay

GAME = Path(__file__).parents[2] / "examples" / "connect_four.py"
# The judge shares nothing with the example. Its board has seven bits a column, the top one always clear.
BOTTOM = sum(1 << 7 * column for column in range(7))
BOARD = BOTTOM * 63
TABLE_SIZE = 4_194_301


@numba.njit("int64(int64)")
def winning_cells(discs):
    cells = discs << 1 & discs << 2 & discs << 3
    for step in (6, 7, 8):
        cells |= discs << step & discs << 2 * step & (discs << 3 * step | discs >> step)
        cells |= discs >> step & discs >> 2 * step & (discs >> 3 * step | discs << step)
    return cells & BOARD


@numba.njit("boolean(int64, int64, boolean, int64[::1])")
def succeeds(own, taken, draw_will_do, table):
    """Whether the mover can force a win or, if a draw will do, avoid a loss."""
    playable = taken + BOTTOM & BOARD
    if not playable:
        return draw_will_do
    if winning_cells(own) & playable:
        return True
    threats = winning_cells(own ^ taken) & ~taken
    key = 2 * (own + taken) + draw_will_do + 2
    if table[key % TABLE_SIZE] >> 1 == key:
        return table[key % TABLE_SIZE] & 1 == 1
    candidates, success = threats & playable or playable, False
    for column in (3, 2, 4, 1, 5, 0, 6):
        move = candidates & 63 << 7 * column
        if move and not succeeds(own ^ taken, taken | move, not draw_will_do, table):
            success = True
            break
    table[key % TABLE_SIZE] = 2 * key + success
    return success


def good_columns(columns, result, table):
    """Those that keep a win (1) or a draw (0). Raises if the published result is not the true one."""
    own = taken = 0
    for column in columns:
        own, taken = own ^ taken, taken | taken + (1 << 7 * column)
    moves = {column: taken + BOTTOM & 63 << 7 * column for column in range(7)}
    good = {
        column
        for column, move in moves.items()
        if move and (move & winning_cells(own) or not succeeds(own ^ taken, taken | move, result > 0, table))
    }
    if not good or (result == 0 and succeeds(own, taken, False, table)):
        raise AssertionError(f"the judge disagrees with the published result of {columns}")
    return good


def read_problems(path):
    """Each position that is not already lost, with the columns that keep its result."""
    game, table, problems = selfplay.game(GAME), np.zeros(TABLE_SIZE, np.int64), []
    for played, score in map(str.split, Path(path).read_text().splitlines()):
        if int(score) >= 0:
            columns, position = [int(digit) - 1 for digit in played], game.position()
            for column in columns:
                position = position.play(next(move for move in position.moves() if move[0] == "abcdefg"[column]))
            problems.append((position, good_columns(columns, min(int(score), 1), table)))
    return problems


def count_kept(model, problems, seed=0):
    engine = selfplay.Engine(model, hash_mb=0.1, seed=seed)
    return sum("abcdefg".index(engine.search(position, depth=2).move[0]) in good for position, good in problems)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("positions")
    arguments = parser.parse_args()
    problems = read_problems(arguments.positions)
    kept = count_kept(arguments.model, problems)
    by_chance = np.mean([count_kept(f"{GAME}/zero", problems, seed) for seed in range(20)])
    print(f"{arguments.model} keeps the result in {kept} of {len(problems)} positions ({kept / len(problems):.1%})")
    print(f"Zero weights keep it in {by_chance / len(problems):.1%}, over 20 seeds")


if __name__ == "__main__":
    main()
