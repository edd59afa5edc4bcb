"""Feeds seeded mutations of every kind of input to one process, under a cap on memory and on each one's time.

python -m tests.stress.fuzz [--mutations 100000] [--seed 1] [--games chess,go]

An input may be taken or refused with SelfplayError. Any other exception is printed with the input, and counted. A crash
or a hang ends the process with a traceback, and leaves the input in the folder that is named at the start.
"""

import argparse
import collections
import contextlib
import faulthandler
import gzip
import json
import logging
import queue
import random
import re
import resource
import shutil
import signal
import sys
import tempfile
import threading
import traceback
from pathlib import Path

import selfplay
from selfplay.api.trees import trace_search
from selfplay.arena.books import read_book
from selfplay.games.chess.pgn_writer import pgn_game
from selfplay.protocols.gtp import gtp_server
from selfplay.protocols.uci import UciServer
from selfplay.rules.loader import built_in_games
from selfplay.search.limit import Limit
from selfplay.training.refit import StoredGames
from selfplay.training.run import RunFolder

STORED = Path(__file__).resolve().parents[2] / "tests" / "stored"
MEMORY_BYTES, CPU_SECONDS, WALL_SECONDS = 4 * 2**30, 5, 600

NUMBERS = [0, -1, 1, 2, 9, 64, 127, 128, 255, 256, 65536, 2**31, 2**63, 2**64, -(2**63), 10**400, 0.5, 1e308, 1e-320]
VALUES = [*NUMBERS, None, True, "", "x", "a.py", "\0", "\ud800", [], [[]], {}, {"": {}}, float("nan"), float("inf")]
TOKENS = [
    *(str(number).encode() for number in NUMBERS),
    *(letter.encode() for letter in "\0\r\n\t \"'\\/-*.,:;#%$(){}[]²٣İß♘\ufeff\u2028"),
    *(b"\xff", b"nan", b"inf", b"9" * 5000, b"[" * 2000, b"(" * 2000, b"pass", b"0000", b"1/2-1/2"),
]
TREES = [
    [[3, 12, 8], [2, 4, 6], [14, 5, 2]],
    [{"chance": [[0.5, [1, 2]], ["1/2", [3, -4]]]}, {"chance": [[0.25, 7], [0.75, [0, 1]]]}],
    [[{"payoffs": [1, 2, 6]}, {"payoffs": [4, 2, 3]}], [[{"payoffs": [6, 1, 2]}], {"payoffs": [7, 4, 1]}]],
]
UCI_LINES = """uci|isready|ucinewgame|debug on|ponderhit|position startpos|position startpos moves e2e4 e7e5 g1f3
position fen r3k2r/8/8/3pP3/8/8/6p1/R3K2R w KQkq d6 0 9 moves e5d6 g2h1q|position fen 7k/5Q2/6K1/8/8/8/8/8 b - - 0 1
go depth 2|go nodes 50 searchmoves e2e4 d2d4|go wtime 10 btime 10 winc 1 binc 1 movestogo 5|go movetime 1|go mate 1
go infinite|go ponder|setoption name Hash value 1|setoption name Move Overhead value 10
setoption name Model value chess/textbook"""
GTP_LINES = """7 name|known_command play|list_commands|boardsize 9|boardsize 8|clear_board|komi 6.5|play b e5|play w c4
play black f5|play white pass|genmove b|genmove w|reg_genmove b|undo|showboard|time_settings 60 5 1|time_left b 30 0
final_score|final_status_list alive|fixed_handicap 4|place_free_handicap 3|set_free_handicap c3 g7|set_game Othello"""


def mutated(seeds, rng):
    data = rng.choice(seeds)
    if data[:1] in b"[{" and rng.random() < 0.5:
        with contextlib.suppress(ValueError):
            return json.dumps(with_another_value(json.loads(data), rng)).encode()
    for _ in range(rng.choice((1, 1, 1, 2, 3, 8))):
        data = with_one_edit(data, rng.choice(seeds), rng)
    return data


def with_another_value(value, rng):
    if not isinstance(value, list | dict) or not value or rng.random() < 0.1:
        return rng.choice(VALUES)
    key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if rng.random() < 0.1:
        del value[key]
    else:
        value[key] = with_another_value(value[key], rng)
    return value


def with_one_edit(data, other, rng):
    """Most edits keep to the input's own letters, so that many mutants get past the parser."""
    at, to = sorted(rng.randrange(len(data) + 1) for _ in range(2))
    near, source = at + rng.choice((1, 1, 2, 8)), rng.randrange(len(other) + 1)
    number = rng.choice(list(re.finditer(rb"\d+", data)) or [re.match(b"", data)])
    return rng.choice(
        [
            data[:at] + other[source : source + 1] + data[at + 1 :],
            data[:at] + other[at:near] + data[near:],
            data[:at] + data[to : to + 1] + data[at + 1 : to] + data[at : at + 1] + data[to + 1 :],
            data[:at] + data[at:near].swapcase() + data[near:],
            data[:at] + rng.randbytes(1) + data[at + 1 :],
            data[:at] + rng.choice(TOKENS) + data[at:],
            data[:at] + data[at:near] * rng.choice((0, 0, 2, 300)) + data[near:],
            data[:at] + other[source:],
            data[: number.start()] + str(rng.choice(NUMBERS)).encode() + data[number.end() :],
        ]
    )


def random_game(game, rng, plies=300):
    position = game.position()
    while position.result is None and position.plies < plies:
        position = position.after(rng.choice(position.move_codes))
    return position


def text_of(file):
    return file.read_bytes().decode(errors="surrogateescape")


def game_targets(name, rng):
    """A target is a name, a share of the mutations, some sound inputs, and a function that tries one from a file."""
    game, model = selfplay.game(name), selfplay.load(f"{name}/textbook")
    engine = selfplay.Engine(model, hash_mb=0.01)
    games = [random_game(game, rng) for _ in range(6)]
    positions = [position for last in games for position in last.history()[:-1]]
    texts = [str(position) for position in positions]

    def use(position):
        model.evaluate(position), position.diagram()
        engine.search(position, nodes=30)
        for _ in range(4):
            if position.result is None:
                position = position.after(rng.choice(position.move_codes))
        str(position), position.result

    def use_model(file):
        loaded = selfplay.load(file)
        loaded.explain(position := loaded.game.position())
        selfplay.Engine(loaded, hash_mb=0.01).search(position, nodes=30)

    def use_book(file):
        use(read_book(game, file)[-1])

    few = rng.sample(positions, 4)
    yield "positions", 8, texts, lambda file: use(game.position(text_of(file)))
    moves = [move for position in few for move in position.moves()]
    yield "moves", 4, moves, lambda file: str(rng.choice(few).play(text_of(file)))
    yield "books", 2, ["\n".join(rng.sample(texts, 3)) for _ in range(20)], use_book
    model.save(saved := Path(tempfile.mkdtemp(dir=Path.cwd()), "model.json"))
    yield "models", 2, [saved.read_text()], use_model
    if name == "chess":
        pgn = [pgn_game(rng.choice(last.history()[:40]), {"Result": "*"}, "a remark") * 2 for last in games]
        epd = [f'{" ".join(text.split()[:4])} bm e4; hmvc 3; fmvn 12; id "x";\n' for text in texts[::20]]
        yield "books", 8, [*pgn, *epd, pgn[0].encode("utf-16"), gzip.compress(pgn[1].encode(), mtime=0)], use_book
        yield "UCI lines", 16, re.split("[|\n]", UCI_LINES), uci_talker()
    if name in ("go", "othello"):
        server = gtp_server(model, Limit(nodes=30), 0, "0")
        yield "GTP lines", 8, re.split("[|\n]", GTP_LINES), lambda file: tell_gtp(server, text_of(file))


def tell_gtp(server, line):
    if any(answer.startswith("?") for answer in server.answers([line])):
        raise selfplay.SelfplayError("refused")


def uci_talker():
    """After each line, it waits for the engine's thread to refuse an option, which shows that it is alive and idle."""
    lines, answers = queue.Queue(), queue.Queue()
    server = UciServer("chess/textbook", "0", answers.put)
    threading.Thread(target=server.serve, args=(iter(lines.get, None),), daemon=True).start()

    def tell(file):
        for line in (text_of(file), "stop", "setoption name Marker value 1"):
            lines.put(line)
        said = []
        while "'Marker'" not in (answer := answers.get()):
            said.append(answer)
        if any("error" in answer for answer in said):
            raise selfplay.SelfplayError("refused")

    return tell


def file_targets(rng):
    algorithms = [None, "minimax", "alphabeta", "expectiminimax", "maxn"]
    trees = [json.dumps(tree) for tree in TREES]
    yield "trees", 16, trees, lambda file: trace_search(str(file), rng.choice(algorithms), None, None, None)
    run, game = shutil.copytree(STORED / "run", Path("run")), selfplay.game("chess")

    def use_run(file):
        shutil.copy(file, run / "run.json")
        repr(selfplay.Run(run)), RunFolder.open(run).default_recipe(game)
        list(StoredGames(run, game).samples("logistic"))

    yield "runs", 2, [(run / "run.json").read_text()], use_run


@contextlib.contextmanager
def time_capped():
    """These signals end the process even inside compiled code. The second is for a wait that uses no processor."""
    signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS), signal.alarm(WALL_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0), signal.alarm(0)


def fuzz(mutations, seed, games):
    """Counts what became of each kind of input. It works in the current folder."""
    rng, file, outcomes = random.Random(seed), Path("input"), collections.defaultdict(collections.Counter)
    targets = [*file_targets(rng), *(target for name in games for target in game_targets(name, rng))]
    shares = [share for _, share, _, _ in targets]
    for (kind, _, sound, use), count in zip(targets, shared_out(mutations, shares)):
        seeds = [one if isinstance(one, bytes) else one.encode() for one in sound]
        for data in seeds[:30]:  # Whatever needs compiling is compiled now, outside the cap.
            file.write_bytes(data)
            with contextlib.suppress(selfplay.SelfplayError):
                use(file)
        for _ in range(count):
            file.write_bytes(data := mutated(seeds, rng))
            outcomes[kind][outcome_of(use, file, data)] += 1
    return outcomes


def shared_out(total, shares):
    counts = [total * share // sum(shares) for share in shares]
    return [counts[0] + total - sum(counts), *counts[1:]]


def outcome_of(use, file, data):
    try:
        with time_capped():
            use(file)
    except selfplay.SelfplayError:
        return "refused"
    except Exception:
        print(f"{data[:300]!r}\n{traceback.format_exc(limit=-3)}", file=sys.stderr)
        return "failed"
    return "taken"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mutations", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--games", default=",".join(built_in_games()))
    given = parser.parse_args()
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_BYTES, MEMORY_BYTES))
    faulthandler.enable()
    for number in (signal.SIGPROF, signal.SIGALRM):
        faulthandler.register(number, chain=True)
    threading.excepthook = lambda fault: (
        traceback.print_exception(fault.exc_value),
        signal.raise_signal(signal.SIGALRM),
    )
    logging.getLogger("selfplay").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        print(f"Working in {folder}", file=sys.stderr)
        outcomes = fuzz(given.mutations, given.seed, given.games.split(","))
    print(json.dumps(outcomes, indent=1))
    sys.exit(any(counts["failed"] for counts in outcomes.values()))


if __name__ == "__main__":
    main()
