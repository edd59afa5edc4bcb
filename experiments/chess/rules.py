"""Checks the rules of chess against published perft counts and against python-chess, and Elo against published vectors.

python -m experiments.chess.rules PERFT_FOLDER MATCH_STATISTICS.json
"""

import json
import random
import re
import sys
from pathlib import Path

import chess
from joblib import Parallel, delayed

import selfplay
from selfplay.arena.statistics import Sprt, elo_of, score_estimate
from selfplay.rules.perft import perft

CHESS = selfplay.game("chess")
LARGEST_COUNT, GAMES = 200_000_000, 2000


def check_perft(folder):
    checked = 0
    for file in sorted(Path(folder).glob("*.epd")):
        for number, line in enumerate(file.read_text().splitlines(), 1):
            counts = [(int(depth), int(count)) for depth, count in re.findall(r"D(\d+) (\d+)", line)]
            try:
                position = CHESS.position(line.partition(";")[0]) if counts else None
            except selfplay.SelfplayError as error:
                print(f"{file.name}, line {number} refused: {error}")
                continue
            for depth, count in counts:
                if count <= LARGEST_COUNT:
                    assert perft(position, depth) == count, (file.name, number, depth)
                    checked += 1
    print(f"{checked} perft counts match")


def check_game(seed):
    chooser, board, position = random.Random(seed), chess.Board(), selfplay.game("chess").position()
    while True:
        legal = sorted(move.uci() for move in board.legal_moves)
        if not legal:
            result = (0, 0) if not board.is_check() else (-1, 1) if board.turn else (1, -1)
        else:
            is_drawn = board.is_insufficient_material() or board.is_fifty_moves() or board.is_repetition(3)
            result = (0, 0) if is_drawn else None
        assert position.result == result, (seed, board.fen())
        if result is not None:
            return board.ply()
        assert sorted(position.moves()) == legal, (seed, board.fen())
        move = chooser.choice(legal)
        position = position.play(move)
        board.push(chess.Move.from_uci(move))


def check_statistics(path):
    vectors, checked = json.loads(Path(path).read_text()), 0
    for vector in vectors["elo"] + vectors["sprt"]:
        counts = vector.get("penta") or [vector["losses"], vector["draws"], vector["wins"]]
        found = score_estimate(counts)
        ours = {
            "elo": elo_of(found.mean),
            "elo_error": (elo_of(found.high) - elo_of(found.low)) / 2,
            "score": found.mean,
        }
        if vector.get("model") == "logistic":
            ours["llr"] = Sprt(vector["elo0"], vector["elo1"]).llr(counts)
        for name in ours.keys() & vector["expected"].keys():
            assert abs(ours[name] - vector["expected"][name]) <= 0.01 * abs(vector["expected"][name]), vector
            checked += 1
    print(f"{checked} published scores, Elo differences, errors and logistic LLRs match to 1%")


if __name__ == "__main__":
    check_statistics(sys.argv[2])
    check_perft(sys.argv[1])
    plies = Parallel(-1)(delayed(check_game)(seed) for seed in range(GAMES))
    print(f"{GAMES} random games of {sum(plies):,} plies agree with python-chess")
