"""Checks Oh Hell's legal moves and scores against OpenSpiel over random deals.

python -m tests.oracles.oh_hell --games 1000
"""

import argparse
import random

import pyspiel

from selfplay.rules.loader import load_game

THEIR_GAME = pyspiel.load_game("oh_hell", {"players": 3, "num_tricks_fixed": 7})


def compare_game(seed, name="oh-hell"):
    """Gives the scores."""
    rng, ours = random.Random(seed), load_game(name).position()
    theirs = THEIR_GAME.new_initial_state().child(7).child(2)  # seven tricks, and the last seat deals
    while ours.result is None:
        actions = {theirs.action_to_string(action)[::-1]: action for action in theirs.legal_actions()}
        assert set(ours.moves()) == set(actions), f"seed {seed}: {ours}"
        assert ours.mover == (None if theirs.is_chance_node() else theirs.current_player()), f"seed {seed}: {ours}"
        move = rng.choice(ours.moves())
        ours, theirs = ours.play(move), theirs.child(actions[move])
    assert theirs.is_terminal() and tuple(theirs.returns()) == ours.result, f"seed {seed}: {ours}"
    return ours.result


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1000)
    scores = [score for seed in range(parser.parse_args().games) for score in compare_game(seed)]
    print(f"All agree; {sum(score >= 10 for score in scores):,} of {len(scores):,} bids were made")
