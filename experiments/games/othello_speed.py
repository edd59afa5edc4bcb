"""The FFO endgames, and the search's speed beside OpenSpiel's Python alpha-beta. Use an idle machine.

python -m experiments.games.othello_speed FFO.json
"""

import json
import random
import sys
import time
from pathlib import Path

import numpy as np
import pyspiel
from open_spiel.python.algorithms.minimax import alpha_beta_search

import selfplay

OTHELLO = selfplay.game("othello")


def endgames(path):
    engine, seconds = selfplay.Engine("othello/learned"), []
    for problem in (one for one in json.loads(Path(path).read_text())["positions"] if one["id"] <= 19):
        found = engine.search(OTHELLO.position(f"{problem['board']} {problem['to_move']}"), depth=60)
        assert (found.score, found.move in problem["best"]) == (problem["score"], True), problem["id"]
        seconds.append(found.seconds)
    print(f"{len(seconds)} FFO positions have their exact scores; the slowest took {max(seconds):.3f} s")


def same_position(seed):
    chooser, ours, theirs = random.Random(seed), OTHELLO.position(), pyspiel.load_game("othello").new_initial_state()
    for _ in range(20):
        action = chooser.choice(theirs.legal_actions())
        ours = ours.play("pass" if action == 64 else OTHELLO.grid.names[action])
        theirs.apply_action(action)
    return ours, theirs


def openspiel_speed(states):
    """With a weight for each square. A node is a move made, and these are counted in a second, untimed search."""
    weights, moves = np.random.default_rng(0).normal(size=3 * 64), []

    class Counting:
        def __init__(self, state):
            self.state = state

        def __getattr__(self, name):
            return getattr(self.state, name)

        def clone(self):
            moves.append(1)
            return Counting(self.state.clone())

    def search(state):
        alpha_beta_search(state.get_game(), state, lambda leaf: weights @ leaf.observation_tensor(0), 4, 0)

    begun = time.perf_counter()
    for state in states:
        search(state)
    seconds = time.perf_counter() - begun
    for state in states:
        search(Counting(state))
    return len(moves) / seconds


def speed():
    positions, states = zip(*map(same_position, range(10)))
    theirs = openspiel_speed(states)
    print(f"OpenSpiel: {theirs:,.0f} nodes a second")
    for model in ("othello/textbook", "othello/learned"):
        found = [selfplay.Engine(model).search(position, nodes=500_000) for position in positions]
        ours = sum(one.nodes for one in found) / sum(one.seconds for one in found)
        print(f"{model}: {ours:,.0f} nodes a second, {ours / theirs:.0f} times that")


if __name__ == "__main__":
    endgames(sys.argv[1])
    speed()
