import queue
import subprocess
import sys
import threading

import chess
import chess.engine
import pytest

from selfplay.protocols.uci import UciServer

PATIENCE = 120  # seconds; only a hang would reach it
MATE_IN_TWO = "kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1"


class Gui:
    def __init__(self):
        self.commands, self.answers = queue.Queue(), queue.Queue()
        server = UciServer("chess/textbook", "1", self.answers.put)
        self.thread = threading.Thread(target=server.serve, args=(iter(self.commands.get, None),), daemon=True)
        self.thread.start()

    def ask(self, *commands, until):
        for command in commands:
            self.commands.put(command)
        lines = [self.answers.get(timeout=PATIENCE)]
        while not lines[-1].startswith(until):
            lines.append(self.answers.get(timeout=PATIENCE))
        return lines

    def best_move(self, *commands):
        return self.ask(*commands, until="bestmove")[-1].split()[1]


@pytest.fixture
def gui():
    gui = Gui()
    yield gui
    gui.commands.put("quit")
    gui.thread.join(PATIENCE)
    assert not gui.thread.is_alive()


def test_a_line_past_the_limit_is_refused_and_not_obeyed_in_part(gui):
    lines = gui.ask("position startpos moves e2e4".ljust(2**20) + " e7e5", "go depth 1", until="bestmove")
    assert "longer than the limit of 1,048,576" in lines[0]
    assert lines[-1] == "bestmove 0000"


def test_python_chess_can_drive_the_launcher():
    launch = "from selfplay.cli.main import uci_launcher; uci_launcher()"
    with chess.engine.SimpleEngine.popen_uci([sys.executable, "-c", launch], timeout=PATIENCE) as engine:
        engine.configure({"Hash": 4, "Move Overhead": 5, "Model": "chess/textbook"})
        board = chess.Board(MATE_IN_TWO)
        info = engine.analyse(board, chess.engine.Limit(mate=2))
        assert info["score"].white() == chess.engine.Mate(2)
        for move in info["pv"]:
            board.push(move)
        assert board.is_checkmate()
        clock = chess.engine.Limit(white_clock=1, black_clock=1, white_inc=0.01, black_inc=0.01, remaining_moves=20)
        assert engine.play(chess.Board(), clock).move in chess.Board().legal_moves


@pytest.mark.parametrize(
    "limit",
    [
        "wtime 1 btime 1",
        "wtime -50 btime -50",
        "movetime 0",
        "nodes 0",
        "depth 2 junk",
        "wtime 20.0 btime 2e1",
        "btime 20",
        "movetime soon",
    ],
)
def test_there_is_always_one_legal_move(gui, limit):
    assert chess.Move.from_uci(gui.best_move("position startpos", f"go {limit}")) in chess.Board().legal_moves
    assert gui.ask("isready", until="readyok") == ["readyok"]


def test_stalemate(gui):
    assert gui.best_move("position fen 7k/5Q2/6K1/8/8/8/8/8 b - - 0 1", "go depth 3") == "0000"


def test_an_infinite_search_answers_isready_and_waits_for_stop(gui):
    lines = gui.ask(f"position fen {MATE_IN_TWO}", "go infinite", until="info depth 100")
    lines += gui.ask("isready", until="readyok")
    assert not any(line.startswith("bestmove") for line in lines)
    assert gui.best_move("stop") == "a1a6"


def test_stop_straight_after_go(gui):
    assert chess.Move.from_uci(gui.best_move("position startpos", "go infinite", "stop")) in chess.Board().legal_moves


def test_searchmoves(gui):
    assert gui.best_move(f"position fen {MATE_IN_TWO}", "go searchmoves a1h1 a1g1 depth 5") in ("a1h1", "a1g1")


def test_being_mated_is_a_negative_score(gui):
    assert "score mate -1" in gui.ask(f"position fen {MATE_IN_TWO} moves a1a6", "go depth 6", until="bestmove")[-2]


def test_a_game_goes_on_past_a_draw_that_nobody_claimed(gui):
    shuffle = " g1f3 g8f6 f3g1 f6g8"
    gui.best_move("position startpos moves" + shuffle, "go depth 1")
    assert (
        chess.Move.from_uci(gui.best_move("position startpos moves" + shuffle * 3, "go depth 2"))
        in chess.Board().legal_moves
    )


def test_unknown_words_are_skipped_and_mistakes_are_named(gui):
    assert gui.ask("", "nonsense", "joho isready", until="readyok") == ["readyok"]
    assert "Hash must be" in gui.ask("setoption name hash value -1", until="info string")[-1]
    assert "no such model" in gui.ask("setoption name Model value nowhere.json", until="info string")[-1]
    assert "illegal move 'e2e5'" in gui.ask("position startpos moves e2e5", until="info string")[-1]
    assert gui.best_move("go depth 1") == "0000"
    assert gui.best_move("position startpos", "go depth 1") != "0000"


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        (
            "fen r3k1r1/8/8/8/8/8/8/1R2K2R w KQkq - 0 1",
            "r3k1r1/8/8/8/8/8/8/1R2K2R w Kq - 0 1",
        ),
        ("fen 4k3/8/8/8/8/8/8/4K2R w K e6 0 1", "4k3/8/8/8/8/8/8/4K2R w K - 0 1"),
        ("fen 4k3/8/8/3Pp3/8/8/8/4K3 w KQ e6 0 1", "4k3/8/8/3Pp3/8/8/8/4K3 w - e6 0 1"),
        ("startpos moves e2e4 0000", "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - 0 1"),
    ],
)
def test_stale_rights_are_dropped_and_null_moves_are_made(gui, given, meant):
    for move in chess.Board(meant).legal_moves:
        assert gui.best_move(f"position {given}", f"go depth 1 searchmoves {move}") == move.uci()
    assert gui.best_move("go depth 1 searchmoves e1c1") != "e1c1"


def test_it_offers_a_move_to_ponder_on(gui):
    assert gui.ask(f"position fen {MATE_IN_TWO}", "go depth 5", until="bestmove")[-1].startswith(
        "bestmove a1a6 ponder "
    )


def test_pondering_outlasts_the_clock_and_ponderhit_starts_it(gui):
    lines = gui.ask(
        "setoption name Ponder value true", "position startpos", "go ponder movetime 0", until="info depth 6"
    )
    assert not any(line.startswith(("bestmove", "info string")) for line in lines)
    assert chess.Move.from_uci(gui.best_move("ponderhit")) in chess.Board().legal_moves


def test_ponderhit_does_not_end_the_search(gui):
    lines = gui.ask("position startpos", "go ponder movetime 100000 depth 7", "ponderhit", until="bestmove")
    assert lines[-2].startswith("info depth 7 ")


COUNT_PROGRAMS = """
from selfplay.native.build import _engines
from tests.protocols.test_uci import MATE_IN_TWO, Gui

gui = Gui()
gui.ask("setoption name Threads value 2", "setoption name MultiPV value 2", "isready", until="readyok")
print(len(_engines))
gui.best_move("ucinewgame", "position startpos moves e2e4 0000", "go wtime 100 btime 100 searchmoves d2d4")
gui.best_move(f"position fen {MATE_IN_TWO.replace('w -', 'w KQ')}", "go ponder depth 3", "ponderhit")
print(len(_engines))
"""


def test_nothing_is_compiled_after_readyok(request):
    command = [sys.executable, "-c", COUNT_PROGRAMS]
    ready, later = subprocess.check_output(command, cwd=request.config.rootpath, text=True).split()
    assert ready == later
