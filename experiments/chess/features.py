"""`chess/learned` against PeSTO's tables at equal time, and what its two richest groups are worth. Use an idle machine.

python -m experiments.chess.features BOOK.epd PESTO.json [GROUP...]
"""

import sys
import tempfile

import selfplay
from selfplay.games.chess.piece_tables import read_piece_tables

book, tables, *groups = sys.argv[1:]
pesto = read_piece_tables(selfplay.game("chess"), tables)
print(selfplay.match("chess/learned", pesto, games=200, movetime=5, book=book, seed=101), flush=True)
for group in groups:
    with tempfile.TemporaryDirectory() as folder:
        print(selfplay.trial(base="chess/learned", drop=group, minutes=2, resolution=15, out=folder), flush=True)
