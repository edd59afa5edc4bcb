"""Win at Chess at one second a position, and king and rook against king at 0.1 s a move. Run it on an idle machine.

python -m experiments.chess.tactics WAC.epd
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import chess
import chess.engine

import selfplay
from experiments.chess.oracles import open_peer

CHESS = selfplay.game("chess")
ROOK_ENDINGS = ["8/8/8/4k3/8/8/8/R3K3 w - -", "K7/8/8/8/3k4/8/8/7R w - -", "7r/8/8/8/4K3/8/8/k7 b - -"]


def solves(line):
    board, operations = chess.Board.from_epd(line)
    found = selfplay.Engine("chess/learned").search(CHESS.position(board.fen()), movetime=1000)
    return chess.Move.from_uci(found.move) in operations["bm"], operations["id"]


def moves_to_mate(fen):
    """Against Stockfish's defence; None if there is no mate before a draw."""
    board, command = chess.Board(fen), [sys.executable, "-m", "selfplay", "uci"]
    with chess.engine.SimpleEngine.popen_uci(command, timeout=60) as ours, open_peer("stockfish") as defender:
        players = {board.turn: ours, not board.turn: defender}
        while not (board.is_game_over() or board.is_fifty_moves() or board.is_repetition(3)):
            board.push(players[board.turn].play(board, chess.engine.Limit(time=0.1)).move)
    return (len(board.move_stack) + 1) // 2 if board.is_checkmate() else None


if __name__ == "__main__":
    with ThreadPoolExecutor(2) as pool:
        print("Moves to mate with king and rook:", list(pool.map(moves_to_mate, ROOK_ENDINGS)))
        results = list(pool.map(solves, filter(str.strip, Path(sys.argv[1]).read_text().splitlines())))
    missed = [name for solved, name in results if not solved]
    print(f"Win at Chess: {len(results) - len(missed)} of {len(results)}; missed {' '.join(missed)}")
