"""Checks moves, FEN and results against pyffish: on each built-in variant, and on randomly combined options.

python -m experiments.variants.rules --games 5 --variants 1000
"""

import argparse
import logging
import random
import tempfile
from collections import Counter
from pathlib import Path

import selfplay
from selfplay.games.variants import SECTIONS
from tests.oracles.variants import compare_game, compare_random_variant


def report(title, positions):
    endings = Counter(position.ending or "not ended" for position in positions)
    print(f"{title}: all agree in {sum(each.plies + 1 for each in positions):,} positions; {dict(endings)}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=5, help="of each built-in variant")
    parser.add_argument("--variants", type=int, default=1000)
    parser.add_argument("--first-seed", type=int, default=1000)
    parser.add_argument("--plies", type=int, default=150, help="at most, in a game")
    options = parser.parse_args()
    logging.disable(logging.WARNING)
    games = [(name, seed) for name in SECTIONS.keys() - {"chess"} for seed in range(options.games)]
    report("Built in", [compare_game(selfplay.game(n), SECTIONS[n], random.Random(s), options.plies) for n, s in games])
    with tempfile.TemporaryDirectory() as folder:
        seeds = range(options.first_seed, options.first_seed + options.variants)
        played = [compare_random_variant(Path(folder), seed, 1, options.plies) for seed in seeds]
    report(f"{sum(map(bool, played))} random variants", [last for some in played for last in some or ()])
