"""What a second thread is worth to `chess/learned`. It needs two idle cores, and plays one game at a time.

python -m experiments.chess.threads BOOK.epd [GAMES [TIME_CONTROL]]
"""

import sys

import selfplay

games, control = [*sys.argv[2:], *["200", "1+0.01"][len(sys.argv) - 2 :]]
settings = {"games": int(games), "tc": control, "book": sys.argv[1], "seed": 101, "workers": 1}
print(selfplay.match("chess/learned", "chess/learned", first={"threads": 2}, **settings))
