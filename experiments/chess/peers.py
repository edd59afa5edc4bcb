"""Plays `selfplay uci` against an outside engine on a clock, with python-chess as the referee.

python -m experiments.chess.peers PEER BOOK.epd RECORD.jsonl --games 300 --tc 5+0.05

Finished pairs are kept in the record, so the same command goes on where it stopped. With --adjudicate, a game ends once
both engines have agreed for a while that it is won or dead level.
"""

import argparse
import json
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import chess
import chess.engine

from experiments.chess.oracles import PEERS, open_peer, read_boards
from selfplay.arena.statistics import elo_of, score_estimate

WON, WON_PLIES = 400, 6  # centipawns
LEVEL, LEVEL_PLIES, LEVEL_FROM_PLY = 15, 16, 60


def adjudicated(scores):
    """White's points, or None."""
    for sign, points in ((1, 1.0), (-1, 0.0)):
        if len(scores) >= WON_PLIES and all(score is not None and sign * score >= WON for score in scores[-WON_PLIES:]):
            return points
    is_level = all(score is not None and abs(score) <= LEVEL for score in scores[-LEVEL_PLIES:])
    return 0.5 if len(scores) >= LEVEL_FROM_PLY and is_level else None


def play(engines, depths, board, base, increment, adjudicate):
    """`engines` and `depths` are by colour. Gives White's points, how the game ended, and any colour at fault."""
    clocks, scores, game = {chess.WHITE: base, chess.BLACK: base}, [], object()
    for engine in engines.values():  # The new game is announced off the clock.
        engine.play(chess.Board(), chess.engine.Limit(depth=1), game=game)
    while not (board.is_game_over() or board.is_fifty_moves() or board.is_repetition(3)):
        mover = board.turn
        limit = chess.engine.Limit(
            white_clock=clocks[chess.WHITE], black_clock=clocks[chess.BLACK], white_inc=increment, black_inc=increment
        )
        limit.depth = depths.get(mover)
        started = time.perf_counter()
        try:
            answer = engines[mover].play(board, limit, game=game, info=chess.engine.INFO_SCORE)
        except chess.engine.EngineError:
            return float(not mover), "crash or illegal move", mover
        clocks[mover] -= time.perf_counter() - started
        if clocks[mover] < 0 or not answer.move:
            return float(not mover), "time" if answer.move else "crash or illegal move", mover
        clocks[mover] += increment
        board.push(answer.move)
        scores.append(answer.info["score"].white().score(mate_score=30_000) if "score" in answer.info else None)
        if adjudicate and (points := adjudicated(scores)) is not None:
            return points, "adjudication", None
    return (float(not board.turn) if board.is_checkmate() else 0.5), "rules", None


def play_pair(arguments, ours, peer, opening):
    base, increment = map(float, arguments.tc.split("+"))
    for colour in chess.COLORS:
        engines, depths = {colour: ours, not colour: peer}, {not colour: arguments.peer_depth}
        points, ending, at_fault = play(engines, depths, opening.copy(), base, increment, arguments.adjudicate)
        blame = "" if at_fault is None else "ours: " if at_fault == colour else "peer: "
        yield {"points": points if colour else 1 - points, "ending": blame + ending}


def play_pairs(arguments, openings, indices):
    """On one core, with one process of each engine."""
    command = [sys.executable, "-m", "selfplay", "uci", arguments.model]
    with chess.engine.SimpleEngine.popen_uci(command, timeout=120) as ours, open_peer(arguments.peer) as peer:
        ours.ping()
        for index in indices:
            games = list(play_pair(arguments, ours, peer, openings[index]))
            with arguments.record.open("a") as file:
                file.write(json.dumps({"opening": index, "games": games}) + "\n")


def recorded(path):
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


def report(pairs):
    games = [game for pair in pairs for game in pair["games"]]
    halves = Counter(round(2 * sum(game["points"] for game in pair["games"])) for pair in pairs)
    score, points = score_estimate([halves[count] for count in range(5)]), Counter(game["points"] for game in games)
    print(f"{len(games)} games: +{points[1]} ={points[0.5]} -{points[0]}", end=", ")
    print(f"Elo {elo_of(score.mean):+.0f} ({elo_of(score.low):+.0f} to {elo_of(score.high):+.0f})", end=", ")
    print(dict(Counter(game["ending"] for game in games)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=PEERS)
    parser.add_argument("book")
    parser.add_argument("record", type=Path)
    parser.add_argument("--games", type=int, default=100)
    parser.add_argument("--tc", default="1+0.01")
    parser.add_argument("--model", default="chess/learned")
    parser.add_argument("--first-opening", type=int, default=0)
    parser.add_argument("--peer-depth", type=int, help="makes the peer move at once, to test our clock alone")
    parser.add_argument("--adjudicate", action="store_true")
    parser.add_argument("--at-once", type=int, default=2, help="games at a time; each takes one core")
    arguments = parser.parse_args()
    openings, done = read_boards(arguments.book), {pair["opening"] for pair in recorded(arguments.record)}
    wanted = range(arguments.first_opening, arguments.first_opening + arguments.games // 2)
    shares = [sorted(set(wanted) - done)[first :: arguments.at_once] for first in range(arguments.at_once)]
    with ThreadPoolExecutor(arguments.at_once) as pool:
        list(pool.map(lambda indices: play_pairs(arguments, openings, indices), shares))
    report(recorded(arguments.record))
