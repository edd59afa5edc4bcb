"""What techniques of the search are worth: `chess/learned` against itself without each, by SPRT at equal time.

python -m experiments.chess.techniques BOOK.epd [TECHNIQUE...] --games 600 --movetime 2

It needs an idle machine. A test is of 0 against 20 Elo, and is left open if it reaches the cap on games.
"""

import argparse

import selfplay
from selfplay.arena.results import elo_text

TECHNIQUES = ["table", "quiescence", "pvs", "aspiration", "history", "continuation", "repetition"]
TECHNIQUES += selfplay.game("chess").hooks.selective

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("book")
parser.add_argument("techniques", nargs="*", default=TECHNIQUES)
parser.add_argument("--games", type=int, default=600)
parser.add_argument("--movetime", type=float, default=2)
options = parser.parse_args()
model = selfplay.load("chess/learned")
settings = {"games": options.games, "movetime": options.movetime, "book": options.book, "sprt": (0, 20), "seed": 101}
for technique in options.techniques:
    result = selfplay.match(model, model, first={"hash": 1}, second={"hash": 1, "without": technique}, **settings)
    interval = f"{elo_text(result.elo_low)} to {elo_text(result.elo_high)}"
    print(f"{technique}: {result.verdict}, {elo_text(result.elo)} ({interval}) in {result.games} games", flush=True)
