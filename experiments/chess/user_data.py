"""Real files against python-chess, and the cost of large files. Use an idle machine for all parts but the first.

python -m experiments.chess.user_data files PGN_FOLDER LABELLED_FOLDER
python -m experiments.chess.user_data reading GAMES.pgn
python -m experiments.chess.user_data fitting RUN...  # chess runs with eleven million positions in all
python -m experiments.chess.user_data matching BOOK.epd
"""

import io
import itertools
import json
import os
import sys
import tempfile
import time
from pathlib import Path

import chess
import chess.pgn

import selfplay
from selfplay.games.chess.fen import write_fens
from selfplay.regression.labelled import read_labelled
from selfplay.reports.game_files import game_formats
from selfplay.storage.notices import Notices
from selfplay.training.run import RunFolder
from tests.support.processes import started

CHESS = selfplay.game("chess")


def finished_games(path):
    file = io.StringIO(path.read_bytes().decode("utf-8-sig", errors="replace"), newline=None)
    return (game for game in iter(lambda: chess.pgn.read_game(file), None) if game.headers["Result"] != "*")


def oracle_positions(path):
    if path.suffix != ".pgn":
        lines = filter(str.strip, path.read_text().splitlines())
        return [chess.Board(" ".join(line.split()[:4])).epd() for line in lines]
    positions = []
    for game in finished_games(path):
        board = game.board()
        for move in game.mainline_moves():
            positions.append(board.epd())
            board.push(move)
    return positions


def files(*folders):
    for path in sorted(path for folder in folders for path in Path(folder).iterdir()):
        notices = Notices()
        parts = list(read_labelled(CHESS, path, notices))
        scores = [score for part in parts for score in part.scores.tolist()]
        ours = [" ".join(fen.split()[:4]) for part in parts for fen in write_fens(part.states)]
        assert ours == oracle_positions(path), path
        counts = f"{sum(part.games for part in parts)} games, results {[scores.count(one) for one in (1, 0.5, 0)]}"
        print(f"{path.name}: {counts}, {notices.skipped.count} skipped; the positions are python-chess's")


def reading(path):
    def games_a_second(count):
        begun = time.perf_counter()
        return count() / (time.perf_counter() - begun)

    ours = max(
        games_a_second(lambda: sum(part.games for part in read_labelled(CHESS, path, Notices()))) for _ in range(5)
    )
    theirs = max(games_a_second(lambda: len(list(finished_games(Path(path))))) for _ in range(3))
    print(f"{ours:,.0f} games a second; python-chess {theirs:,.0f}; ratio {ours / theirs:.0f}")


def fitting(*paths):
    runs = map(RunFolder.open, paths)
    batches = (played for run in runs for past in reversed(run.generations) for played in run.batches_of(past.number))
    lines = (line for played in batches for line in game_formats(CHESS)["book"].write(CHESS, played, 0))
    with tempfile.TemporaryDirectory() as folder:
        for count in (1000, 1_000_000, 10_000_000):  # The first is to compile.
            with Path(folder, "positions.book").open("w") as file:
                file.writelines(itertools.islice(lines, count))
            found, cost = cost_of("fit", "chess", file.name, "--out", f"{folder}/model.json")
            print(f"{found['positions']:,} positions, {found['used']:,} used: {cost}", flush=True)


def matching(book):
    match = ["match", "chess/textbook", "chess/textbook", "--nodes", 200, "--games"]
    with tempfile.TemporaryDirectory() as folder:
        lines = itertools.islice(itertools.cycle(Path(book).read_text().splitlines(keepends=True)), 1_000_000)
        with Path(folder, "long.epd").open("w") as file:
            file.writelines(lines)
        cost_of(*match, 2, "--book", book, "--pgn", f"{folder}/games.pgn")  # This is to compile.
        print("Two games from a book of a million lines:", cost_of(*match, 2, "--book", file.name)[1])
        print("2,000 games:", cost_of(*match, 2000)[1])
        print("The same with --pgn:", cost_of(*match, 2000, "--pgn", f"{folder}/games.pgn")[1])


def cost_of(*words):
    """A command's JSON, and its time and memory in words."""
    begun = time.perf_counter()
    with started(*words, "--json") as process:
        megabytes = os.wait4(process.pid, 0)[2].ru_maxrss / 1024
        return json.load(process.stdout), f"{time.perf_counter() - begun:.1f} s, {megabytes:,.0f} MB at most"


if __name__ == "__main__":
    {"files": files, "reading": reading, "fitting": fitting, "matching": matching}[sys.argv[1]](*sys.argv[2:])
