"""Trains each variant from zero, then plays Debian's Fairy-Stockfish 11.1 at 1+0.01. It needs an idle machine.

python -m experiments.variants.peers --minutes 10 --games 200
"""

import argparse
from pathlib import Path

import selfplay

# It has no atomic or torpedo.
BOTH_KNOW = "antichess three-check king-of-the-hill los-alamos shatranj capablanca crazyhouse no-castling chess960"

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("variants", nargs="*", default=BOTH_KNOW.split())
    parser.add_argument("--minutes", type=float, default=10, help="of training, for each")
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--out", type=Path, default=Path("runs"))
    options = parser.parse_args()
    for name in options.variants:
        run = selfplay.train(name, minutes=options.minutes, seed=1, out=options.out / name)
        peer = {"Move Overhead": 10, "Minimum Thinking Time": 0}  # Its defaults would lose on time.
        result = selfplay.match(
            run.model, "uci:fairy-stockfish", games=options.games, tc="1+0.01", seed=101, second=peer
        )
        print(f"{name}, after {run.games:,} games of self-play\n{result}\n", flush=True)
