"""Outside chess engines and EPD files, through python-chess."""

import shutil
from pathlib import Path

import chess
import chess.engine

# Each peer, with the options that make it one thread of hand-written evaluation and no book.
PEERS = {
    "glaurung": {"Threads": 1, "OwnBook": False, "Hash": 16},
    "ethereal-chess": {"Threads": 1, "Hash": 16, "MoveOverhead": 10},  # Its own 100 ms cripples it at 1+0.01.
    "stockfish": {"Threads": 1, "Use NNUE": False, "Hash": 16},
}


def open_peer(name):
    """Debian keeps them in its games folder."""
    engine = chess.engine.SimpleEngine.popen_uci(shutil.which(name) or f"/usr/games/{name}")
    engine.configure(PEERS[name])
    return engine


def read_boards(path):
    """The positions of an EPD file."""
    return [chess.Board(" ".join(line.split()[:4])) for line in Path(path).read_text().splitlines() if line.strip()]
