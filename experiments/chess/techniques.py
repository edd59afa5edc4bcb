"""What each technique of the search is worth: `chess/learned` against itself without that technique, at equal nodes.

python -m experiments.chess.techniques BOOK.epd [GAMES [NODES]]
"""

import sys

import selfplay
from selfplay.arena.results import elo_text

TECHNIQUES = ["table", "quiescence", "pvs", "aspiration", "history", "continuation", "repetition"]
TECHNIQUES += selfplay.game("chess").hooks.selective

games, nodes = (int(word) for word in [*sys.argv[2:], *["100", "4000"][len(sys.argv) - 2 :]])
for technique in TECHNIQUES:
    result = selfplay.match(
        "chess/learned", "chess/learned", second={"without": technique}, games=games, nodes=nodes, book=sys.argv[1]
    )
    print(
        f"{technique}: {elo_text(result.elo)} ({elo_text(result.elo_low)} to {elo_text(result.elo_high)})", flush=True
    )
