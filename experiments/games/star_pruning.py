"""Measures what Star1 and Star2 save in backgammon, and checks that they change no value and no move.

python -m experiments.games.star_pruning --positions 40 --depths 2 3
"""

import argparse
import random

import selfplay

SEARCHES = {"expectiminimax": ["star1", "star2"], "Star1": ["star2"], "Star2": []}


def played_positions(model, count):
    """One position with a choice from each of so many games."""
    engine, dice = selfplay.Engine(model), random.Random(0)
    for _ in range(count):
        position, choices = model.game.position(), []
        while position.result is None:
            position = position.play(dice.choice(position.moves()))
            choices += [position] * (len(position.move_codes) > 1)
            position = position.play(engine.search(position, depth=1).move)
        yield dice.choice(choices)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--positions", type=int, default=40)
    parser.add_argument("--depths", type=int, nargs="+", default=[2, 3])
    given, model = parser.parse_args(), selfplay.load("backgammon/learned")
    positions = list(played_positions(model, given.positions))
    for depth in given.depths:
        answers = {}
        for name, without in [*SEARCHES.items(), ("Star2 on the five best moves", [])]:
            engine = selfplay.Engine(model, without=without)
            found = [engine.search(position, depth=depth, plain=name in SEARCHES) for position in positions]
            answers[name] = [(one.move, one.expected) for one in found]
            same = sum(ours == plain for ours, plain in zip(answers[name], answers["expectiminimax"]))
            nodes, seconds = (sum(getattr(one, what) for one in found) / len(found) for what in ("nodes", "seconds"))
            print(f"depth {depth}, {name}: {nodes:,.0f} nodes, {1000 * seconds:.1f} ms; {same} answers agree")


if __name__ == "__main__":
    main()
