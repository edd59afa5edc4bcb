"""Checks the rules of Go against OpenSpiel over random games.

python -m tests.oracles.go --games 1000
"""

import argparse
import random
from collections import Counter

import pyspiel

from selfplay.rules.loader import load_game


def compare_game(seed, size=9):
    """Plays one random game by both sets of rules, and counts what it compared."""
    chooser, counts = random.Random(seed), Counter(games=1)
    ours = load_game(f"go:size={size}").position()
    theirs = pyspiel.load_game(f"go(board_size={size},komi=7.5,max_game_length=10000)").new_initial_state()
    while ours.result is None:
        legal, allowed = set(ours.move_codes), set(theirs.legal_actions())  # Both number the points alike.
        assert legal <= allowed, f"seed {seed}: we allow too much in {ours}"
        for move in allowed:  # OpenSpiel allows a move that repeats a board, and calls the game drawn.
            after = theirs.child(move)
            is_superko = after.is_terminal() and after.returns() == [0, 0]
            assert is_superko == (move not in legal), f"seed {seed}: we differ on {ours.move_text(move)} in {ours}"
        counts.update(positions=1, superko_bans=len(allowed - legal))
        move = chooser.choice(ours.move_codes)
        ours = ours.after(move)
        theirs.apply_action(move)
    assert theirs.is_terminal() and list(ours.result) == theirs.returns(), f"seed {seed}: the results differ in {ours}"
    return counts + Counter(black_wins=ours.result[0] > 0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--size", type=int, default=9)
    options = parser.parse_args()
    print("All agree:", dict(sum((compare_game(seed, options.size) for seed in range(options.games)), Counter())))


if __name__ == "__main__":
    main()
