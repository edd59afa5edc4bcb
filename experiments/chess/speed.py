"""Speed and start-up time, beside Stockfish 15.1 without NNUE. Run it on an idle machine.

python -m experiments.chess.speed BOOK.epd
"""

import os
import subprocess
import sys
import tempfile
import time

import chess
import chess.engine

import selfplay
from experiments.chess.oracles import open_peer, read_boards
from selfplay.arena.batches import Batch, Pairing, play_batch, warm_up
from selfplay.arena.openings import Book
from selfplay.arena.players import Player
from selfplay.search.limit import Limit
from selfplay.workers.pool import Workers

SELFPLAY = [sys.executable, "-m", "selfplay"]


def search_speed(boards):
    """Both count a node for each move made. The positions are openings, and the same games 30 and 60 plies on."""
    engine, totals = selfplay.Engine("chess/learned", hash_mb=16), {"selfplay": [0, 0], "Stockfish": [0, 0]}
    with open_peer("stockfish") as stockfish:
        for board in boards[:5]:
            position = engine.model.game.position(board.fen())
            while position.result is None and position.plies <= 60:
                if position.plies % 30 == 0:
                    ours = engine.search(position, nodes=400_000)
                    theirs = stockfish.analyse(
                        chess.Board(str(position)), chess.engine.Limit(nodes=400_000), game=object()
                    )
                    for name, found in (
                        ("selfplay", (ours.nodes, ours.seconds)),
                        ("Stockfish", (theirs["nodes"], theirs["time"])),
                    ):
                        totals[name] = [total + part for total, part in zip(totals[name], found)]
                position = position.play(engine.search(position, nodes=2000).move)
    ours, theirs = (nodes / seconds for nodes, seconds in totals.values())
    print(f"Search: {ours / 1e6:.2f} million nodes a second; Stockfish {theirs / 1e6:.2f}; ratio {ours / theirs:.2f}")


def self_play(model, limit, games, workers, book, plies):
    """Games a minute and nodes a second, with every game played to its end."""
    player = Player("self", limit, model)
    warm_up(model.game, [player])
    pairings = [Pairing(book.opening(index, plies, 1), (0, 0), index) for index in range(games)]
    batches = [Batch(model.game, (player,), tuple(pairings[first::16])) for first in range(16)]
    started = time.perf_counter()
    with Workers.local(workers).map(play_batch, batches) as results:
        nodes = sum(int(played.nodes.sum()) for played in results)
    seconds = time.perf_counter() - started
    return 60 * games / seconds, nodes / seconds


def training_speed():
    """As `train` plays: its default features, its openings and its first search limit."""
    with tempfile.TemporaryDirectory() as folder:
        model = selfplay.train("chess", generations=3, out=folder).model
    recipe, book = model.game.recipe, Book.read(model.game, None)
    limit = Limit(soft_nodes=recipe.first_nodes)
    one, two = (self_play(model, limit, 1200 * count, count, book, recipe.opening_plies)[1] for count in (1, 2))
    print(f"Self-play: {one / 1e6:.2f} million nodes a second on one core; two workers give {two / one:.2f} times that")


def games_a_minute(path, boards):
    model = selfplay.load("chess/learned")
    ours = self_play(model, Limit(nodes=1000), 48, 1, Book.read(model.game, path), 0)[0]
    with open_peer("stockfish") as stockfish:
        started, games = time.perf_counter(), [board.copy() for board in boards[:24]]
        for board in games:
            while not (board.is_game_over() or board.is_fifty_moves() or board.is_repetition(3)):
                board.push(stockfish.play(board, chess.engine.Limit(nodes=1000), game=id(board)).move)
        theirs = 60 * len(games) / (time.perf_counter() - started)
    print(f"At 1,000 nodes a move: {ours:.0f} games a minute; Stockfish {theirs:.0f}; ratio {ours / theirs:.2f}")


def seconds_for(*words, **variables):
    started = time.perf_counter()
    subprocess.run([*SELFPLAY, *words], env=os.environ | variables, check=True, capture_output=True)
    return time.perf_counter() - started


def start_up():
    with tempfile.TemporaryDirectory() as folder:
        train = ["train", "chess", "--generations", "1", "--games", "1", "--out"]
        cold, warm = (seconds_for(*train, f"{folder}/{name}", SELFPLAY_CACHE_DIR=f"{folder}/cache") for name in "ab")
    analyse = [seconds_for("analyse", "chess/learned", "--depth", "1") for _ in range(4)][1:]
    print(f"A first `train` compiles for {cold - warm:.1f} s; a warm `analyse` takes {max(analyse):.2f} s")


def stop_latency():
    with subprocess.Popen([*SELFPLAY, "uci"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as engine:

        def ask(command, answer):
            started = time.perf_counter()
            print(command, file=engine.stdin, flush=True)
            while not engine.stdout.readline().startswith(answer):
                pass
            return time.perf_counter() - started

        hello, waits = ask("uci", "uciok"), []
        for depth in [1, 4, 8, 12] * 5:
            ask("ucinewgame\ngo infinite", f"info depth {depth} ")
            waits.append(ask("stop", "bestmove"))
        engine.stdin.close()
    print(f"`uci` is answered {hello:.2f} s after launch; the slowest of 20 `stop`s took {1000 * max(waits):.1f} ms")


if __name__ == "__main__":
    openings = read_boards(sys.argv[1])
    search_speed(openings)
    training_speed()
    games_a_minute(sys.argv[1], openings)
    stop_latency()
    start_up()
