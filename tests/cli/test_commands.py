import subprocess
import sys
from pathlib import Path

import pytest

from selfplay.cli.main import COMMANDS


def test_train_show_plot_and_match(cli):
    trained = cli("train", "chess", "--out", "run", "--generations", 2, "--games", 30, "--json")
    assert (trained.json["model"], trained.json["generations"], trained.json["games"]) == (
        str(Path("run/model.json")),
        2,
        60,
    )
    assert "Generation 2" in trained.err
    assert Path("run/curve.png").read_bytes().startswith(b"\x89PNG")
    assert "Effective value" in cli("show", "run").out
    assert "squares.knight, endgame" in cli("show", "run", "--term", "squares.knight").out
    assert cli("plot", "run", "run", "--out", "both.svg").code == cli("plot", "run/model.json").code == 0
    assert "Piece values" in Path("both.svg").read_text()
    result = cli("match", "run/model.json", "chess/textbook", "--games", 4, "--nodes", 100, "--json").json
    assert result["wins"] + result["draws"] + result["losses"] == 4


def test_train_with_no_limit_or_folder_has_defaults(cli):
    assert cli("train", "tic-tac-toe", "--minutes", 0.005, "--json").json["model"] == str(
        Path("runs/tic-tac-toe-1/model.json")
    )


def test_analyse(cli):
    found = cli("analyse", "chess/textbook", "--position", "7k/8/6K1/8/8/8/8/R7 w - -", "--depth", 3, "--json").json
    assert (found["move"], found["mate"], found["depth"], found["terms"]) == ("a1a8", 1, 3, {"material.rook": 5})
    assert "material.pawn" in cli("analyse", "chess/textbook", "--move", "e4", "--move", "d5", "--move", "exd5").out


def test_perft_and_bench(cli):
    assert cli("perft", "chess", "--depth", 3, "--json").json["nodes"] == 8902
    first, second = (cli("bench", "--depth", 4, "--json").json for _ in range(2))
    assert first["nodes"] == second["nodes"] > 1000


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["perft", "chequers", "--depth", 1], "unknown game 'chequers'"),
        (["perft", "chess", "--depth", 1, "--position", "8/8"], "eight ranks"),
        (["analyse", "chess/textbook", "--move", "e2e5"], "illegal move 'e2e5'"),
        (["analyse", "chess/textbook", "--depth", 0], "depth must be"),
        (["analyse", "missing.json"], "missing.json: no such model"),
        (["show", "chess/best"], "choose from chess/learned"),
        (["match", "chess/zero", "random", "--first", "deep"], "NAME=VALUE"),
        (["plot", "chess/learned", "--out", "plot.doc"], ".png, .svg or .pdf"),
        (["uci", "tic-tac-toe/zero"], "UCI is for chess"),
    ],
)
def test_bad_input_exits_with_2_and_names_the_cause(cli, words, message):
    assert message in cli(*words).error


@pytest.mark.parametrize("command", [name for names in COMMANDS.values() for name in names])
def test_every_command_has_help(cli, command):
    assert f"selfplay {command}" in cli(command, "--help").out


def test_a_warm_analysis_imports_nothing_heavy(cli):
    words = ["analyse", "chess/textbook", "--depth", "1"]
    assert cli(*words).code == 0
    started = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "selfplay", *words],
        capture_output=True,
        text=True,
        cwd=Path(__file__).parents[2],
    )
    imported = {line.rpartition("|")[2].strip() for line in started.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"numba", "sklearn", "scipy", "matplotlib", "flask"}
