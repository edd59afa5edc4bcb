"""Checks the rules of checkers against published move counts, and against OpenSpiel over random games.

python -m tests.oracles.checkers --games 1000 --depth 12
"""

import argparse
import random
from collections import Counter

import pyspiel

from selfplay.games.checkers.notation import GRID, SQUARE_OF
from selfplay.rules.loader import load_game
from selfplay.rules.perft import perft

# OEIS A133046. A whole capture is one move, and two paths with the same result are two moves.
PUBLISHED = (7, 49, 302, 1469, 7361, 36768, 179740, 845931, 3963680, 18391564, 85242128, 388623673)
# OpenSpiel's first player starts at the bottom, so its board is ours turned round.
NUMBERS = {GRID.names[63 - square]: str(number) for number, square in SQUARE_OF.items()}
LETTERS = {"o": "b", "8": "B", "+": "w", "*": "W", ".": ""}
THEIR_DRAWING_PLIES = 40  # without a capture


def whole_moves(state, so_far=""):
    """The state after each whole move, by the move's text. OpenSpiel makes each jump an action of its own."""
    found = {}
    for action in state.legal_actions():
        name, after = state.action_to_string(action), state.child(action)
        is_jump = abs(int(name[1]) - int(name[3])) == 2
        text = (so_far or NUMBERS[name[:2]]) + "-x"[is_jump] + NUMBERS[name[2:]]
        found |= whole_moves(after, text) if after.current_player() == state.current_player() else {text: after}
    return found


def cells_of(state):
    return [LETTERS[mark] for line in str(state).splitlines()[:8] for mark in reversed(line[1:])]


def compare_game(seed):
    """Plays one random game by both sets of rules, and says how it ended."""
    chooser, game = random.Random(seed), load_game("checkers")
    ours, theirs, since_capture = game.position(), pyspiel.load_game("checkers").new_initial_state(), 0
    while ours.result is None and since_capture < THEIR_DRAWING_PLIES:
        choices = whole_moves(theirs)
        assert sorted(ours.moves()) == sorted(choices), f"seed {seed}: the moves differ in {ours}"
        move = chooser.choice(sorted(choices))
        ours, theirs, since_capture = ours.play(move), choices[move], 0 if "x" in move else since_capture + 1
        assert game.cells(ours.state) == cells_of(theirs), f"seed {seed}: the boards differ in {ours}"
    if since_capture == THEIR_DRAWING_PLIES:
        return "stopped by OpenSpiel's draw rule"
    if ours.is_repetition:
        return "stopped by our threefold repetition"
    assert theirs.is_terminal() and list(ours.result) == theirs.returns(), f"seed {seed}: the results differ in {ours}"
    return "the same winner"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--depth", type=int, default=10)
    options = parser.parse_args()
    for depth, published in enumerate(PUBLISHED[: options.depth], 1):
        counted = perft(load_game("checkers").position(), depth)
        print(f"depth {depth}: {counted:,}")
        assert counted == published, f"the published count is {published:,}"
    for ending, games in Counter(map(compare_game, range(options.games))).most_common():
        print(f"{games} games: {ending}")


if __name__ == "__main__":
    main()
