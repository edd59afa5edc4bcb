"""Bridge against its oracle: the point count beside a model's Eval, and exact search of endings.

python -m experiments.games.bridge count MODEL [--deals 2000] [--seed 1] [--solved FILE]
python -m experiments.games.bridge endings [--deals 100]
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np
from endplay.dds import solve_board
from endplay.dds.solve import SolveMode
from endplay.evaluate import hcp

import selfplay
from tests.oracles.bridge import leaders_tricks, random_deal, their_deal

SOUTH = 2


def declarers_tricks(deals, file):
    """At no trumps. They take a few minutes to solve, so a file may keep them."""
    solved = json.loads(file.read_text()) if file and file.exists() else {}
    for deal in set(deals) - solved.keys():
        solved[deal] = 13 - next(iter(solve_board(their_deal(deal, "S", "NT"), SolveMode.OptimalOne)))[1]
    if file:
        file.write_text(json.dumps(solved))
    return np.array([solved[deal] for deal in deals])


def count(options):
    """The line through the points is fitted to these very deals. The model's Eval is taken as it is."""
    model = selfplay.load(options.model)
    deals = [random_deal(f"{options.seed} {number}") for number in range(options.deals)]
    tricks = declarers_tricks(deals, options.solved)
    points = [hcp(one.north) + hcp(one.south) for one in (their_deal(deal, "S", "NT") for deal in deals)]
    by_points = (np.polyval(np.polyfit(points, tricks, 1), points) - tricks) ** 2
    errors = np.array([model.evaluate(model.game.position(f"{deal} S NT"), seat=SOUTH) for deal in deals]) - tricks
    resampled = np.random.default_rng(0).integers(len(deals), size=(2000, len(deals)))
    gains = np.sqrt(by_points[resampled].mean(axis=1)) - np.sqrt((errors**2)[resampled].mean(axis=1))
    print(f"Root-mean-square error in double-dummy tricks, over {len(deals):,} deals at no trumps")
    print(f"The best line through 4-3-2-1 points: {np.sqrt(by_points.mean()):.3f}")
    print(f"{model.name}: {np.sqrt((errors**2).mean()):.3f}, with a mean error of {errors.mean():+.3f}")
    print("It is better by {:.3f} to {:.3f} (95%)".format(*np.percentile(gains, [2.5, 97.5])))


def endings(options):
    engine = selfplay.Engine("bridge-open/textbook")
    for tricks in range(1, 7):
        started = time.process_time()
        for number in range(options.deals):
            deal = random_deal(f"{options.seed} {number}", tricks), "NESW"[number % 4], ("NT", *"SHDC")[number % 5]
            found = engine.search(engine.model.game.position(" ".join(deal)), depth=4 * tricks)
            solved = leaders_tricks(*deal)
            if not found.score == solved[found.move] == max(solved.values()):
                raise SystemExit(f"{deal}: {found}, and the oracle has {solved}")
        seconds = (time.process_time() - started) / options.deals
        print(f"{tricks} tricks: {options.deals} endings agree, in {seconds:.3f} s of one core each")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["count", "endings"])
    parser.add_argument("model", nargs="?", default="bridge/learned")
    parser.add_argument("--deals", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--solved", type=Path)
    arguments = parser.parse_args()
    {"count": count, "endings": endings}[arguments.what](arguments)
