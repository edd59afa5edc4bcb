"""Holds Othello and the Connect Four example to published move counts, and to OpenSpiel over seeded random games.

python -m tests.oracles.othello [--games 1000] [--depth 10]
"""

import argparse
import random
from pathlib import Path

import pyspiel

from selfplay.rules.contract import Game
from selfplay.rules.loader import load_game
from selfplay.rules.perft import perft

CONNECT_FOUR = Path(__file__).parents[2] / "examples" / "connect_four.py"
# A pass takes a ply, and a game that ends before the depth counts for nothing. Othello's are Aart Bik's counts, less
# the 228 games that are over after nine plies.
PUBLISHED = {
    "othello": (4, 12, 56, 244, 1396, 8200, 55092, 390216, 3005288, 24571056),
    "connect-four": (7, 49, 343, 2401, 16807, 117649, 823536, 5673234, 39394572, 268031646),
}


def compare_game(game: Game, seed: int) -> int:
    """Plays one game in both programs, raising if they ever differ. Gives the number of passes in it."""
    chooser, passes = random.Random(seed), 0
    ours, theirs = game.position(), pyspiel.load_game(game.name.replace("-", "_")).new_initial_state()
    while not theirs.is_terminal():
        if game.name == "othello":
            actions = {text: 64 if text == "pass" else game.grid.cell(text) for text in ours.moves()}
        else:
            actions = {text: "abcdefg".index(text[0]) for text in ours.moves()}
        if sorted(actions.values()) != theirs.legal_actions() or ours.mover != theirs.current_player():
            raise AssertionError(f"seed {seed}: the moves differ in {ours}")
        move = chooser.choice(ours.moves())
        passes += move == "pass"
        ours = ours.play(move)
        theirs.apply_action(actions[move])
    # OpenSpiel says only who won.
    if ours.result is None or [(payoff > 0) - (payoff < 0) for payoff in ours.result] != theirs.returns():
        raise AssertionError(f"seed {seed}: the results differ in {ours}")
    return passes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1000)
    parser.add_argument("--depth", type=int, default=10, choices=range(1, 11))
    arguments = parser.parse_args()
    for game in map(load_game, ("othello", CONNECT_FOUR)):
        for depth, published in enumerate(PUBLISHED[game.name][: arguments.depth], 1):
            if (counted := perft(game.position(), depth)) != published:
                raise SystemExit(f"{game.name}, depth {depth}: {counted:,} sequences, not {published:,}")
        passes = sum(compare_game(game, seed) for seed in range(arguments.games))
        print(f"{game.name}: counts match to depth {arguments.depth} ({counted:,})")
        print(f"{game.name}: {arguments.games:,} games, with {passes:,} passes, agree with OpenSpiel")


if __name__ == "__main__":
    main()
