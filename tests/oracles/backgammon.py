"""Checks backgammon's sets of resulting positions, and its points, against OpenSpiel over random games.

python -m tests.oracles.backgammon --games 1000
"""

import argparse
import random
import re

import pyspiel

from selfplay.games.backgammon.notation import men_by_point
from selfplay.rules.loader import load_game

THEIR_GAME = pyspiel.load_game("backgammon", {"scoring_type": "full_scoring", "max_player_turns": 5000})


def compare_game(seed):
    """Gives the number of turns that were compared."""
    rng, turns = random.Random(seed), 0
    ours, theirs = load_game("backgammon").position(), THEIR_GAME.new_initial_state()
    while ours.result is None:
        rolls = _their_rolls(theirs)
        assert set(ours.moves()) == set(rolls), f"seed {seed}: {ours}"
        roll = rng.choice(ours.moves())
        ours, theirs = ours.play(roll), theirs.child(rolls[roll])
        our_results = {_our_men(after): after for after in map(ours.after, ours.move_codes)}
        their_results = _their_results(theirs)
        assert our_results.keys() == their_results.keys(), f"seed {seed}: {ours}"
        assert len(our_results) == len(ours.move_codes), f"seed {seed}: two moves agree in {ours}"
        men = rng.choice(sorted(our_results))
        ours, theirs, turns = our_results[men], their_results[men], turns + 1
    assert theirs.is_terminal() and tuple(theirs.returns()) == ours.result, f"seed {seed}: {ours}"
    return turns


def _their_rolls(state):
    """Their first roll also says who starts; here it is always X."""
    texts = {action: state.action_to_string(action) for action in state.legal_actions()}
    dice = {action: re.search(r"roll: (\d\d)", text)[1] for action, text in texts.items() if "O starts" not in text}
    return {"".join(sorted(roll, reverse=True)): action for action, roll in dice.items()}


def _their_results(state):
    """They play a double as two actions."""
    halves = {_their_men(child): child for child in map(state.child, state.legal_actions())}
    results = {}
    for men, child in halves.items():
        results |= _their_results(child) if child.current_player() == state.current_player() else {men: child}
    return results


def _their_men(state):
    """Each side's men on its points from 1 to 24, and off. The rest are on the bar."""
    off = re.search(r"Scores, X: (\d+), O: (\d+)", str(state)).groups()
    points = [state.board(0, 23 - at) for at in range(24)] + [state.board(1, at) for at in range(24)]
    return (*points, *map(int, off))


def _our_men(position):
    first, second = (men_by_point(position.state, seat) for seat in range(2))
    return (*first[1:25], *second[1:25], first[0], second[0])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=1000)
    print(f"All agree, over {sum(map(compare_game, range(parser.parse_args().games))):,} turns")
