"""Input past a stated limit is refused by that limit, and hostile input of every kind does no harm."""

import gzip
import io
import json
import sys

import pytest

from selfplay.storage import limits
from tests.support.processes import output_of, started

MODEL, MATCH = "tic-tac-toe/textbook", ("match", "tic-tac-toe/textbook", "random")


def test_a_file_that_is_too_large(cli, tmp_path):
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    assert "huge.json: the file is larger than the limit of 64 MB" in cli("analyse", "huge.json").error


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_line_that_is_too_long(cli, tmp_path, pack):
    (tmp_path / "book").write_bytes(pack(b"# title\n" + b"X" * (limits.MAX_LINE_CHARACTERS + 1) + b"\n"))
    assert "line 2: a line is longer than the limit of 1,048,576" in cli(*MATCH, "--book", "book").error


def test_a_line_at_the_limit_is_taken(cli, tmp_path):
    (tmp_path / "book").write_bytes(b"X--------\n" + b"#" * limits.MAX_LINE_CHARACTERS + b"\n")
    assert cli(*MATCH, "--book", "book", "--games", 2, "--json").json["games"] == 2


def test_a_server_answers_a_line_that_is_too_long(cli, monkeypatch):
    longest = "name".ljust(limits.MAX_LINE_CHARACTERS)
    monkeypatch.setattr(sys, "stdin", io.StringIO(f"{longest}\n{longest}{longest} name\nprotocol_version\n"))
    answers = cli("gtp", "othello/zero").out.split("\n\n")
    assert answers == ["= selfplay", "? the line is longer than the limit of 1,048,576 characters", "= 2", ""]


@pytest.mark.parametrize("lines", [20_000, 60_000])
def test_a_game_that_is_too_long(cli, tmp_path, lines):
    (tmp_path / "book.pgn").write_text('[Event "a"]\n\n1. e4 {' + ("x" * 70 + "\n") * lines + "} e5 *\n")
    assert "limit of 1 MB" in cli("match", "chess/zero", "random", "--book", "book.pgn").error


@pytest.mark.parametrize("command", ["analyse", "tree"])
def test_nesting_that_is_too_deep(cli, tmp_path, command):
    (tmp_path / "deep.json").write_text("[" * 100_000 + "1" + "]" * 100_000)
    assert "deep.json, line 1: nested more deeply than the limit of 100" in cli(command, "deep.json").error


def test_nesting_at_the_limit_is_taken(cli, tmp_path):
    (tmp_path / "deep.json").write_text("[" * limits.MAX_NESTING + "7" + "]" * limits.MAX_NESTING)
    assert cli("tree", "deep.json", "--json").json["value"] == 7


def test_too_many_weights(cli, tmp_path):
    (tmp_path / "vast.py").write_text(
        "@features(all=table(3000, 3000))\ndef vast(us, them, f):\n    f.all[0, 0] += 1\n"
    )
    assert "8,000,000" in cli("train", "tic-tac-toe", "--features", "vast.py").error


@pytest.mark.parametrize(
    ("words", "most"),
    [
        (("analyse", MODEL, "--depth", "{}"), limits.MAX_DEPTH),
        (("perft", "tic-tac-toe", "--depth", "{}"), limits.MAX_DEPTH),
        (("analyse", MODEL, "--nodes", "{}"), limits.MAX_NODES),
        ((*MATCH, "--first", "hash={}"), limits.MAX_HASH_MEGABYTES),
        ((*MATCH, "--games", "{}"), limits.MAX_GAMES),
        ((*MATCH, "--workers", "{}"), limits.MAX_WORKERS),
        ((*MATCH, "--seed", "{}"), limits.MAX_SEED),
        (("train", "tic-tac-toe", "--generations", "{}"), limits.MAX_GENERATIONS),
    ],
)
def test_a_number_past_its_limit(cli, words, most):
    assert f"to {most} " in cli(*(word.format(most + 1) for word in words)).error.replace(",", "")


@pytest.mark.skipif(sys.platform != "linux", reason="it caps memory and time in Linux's way")
def test_mutated_input_is_taken_or_refused():
    with started("--mutations", 2000, "--games", "chess,othello", program=("-m", "tests.stress.fuzz")) as process:
        outcomes = json.loads(output_of(process))
    assert set(outcomes) >= {"positions", "moves", "models", "books", "trees", "UCI lines", "GTP lines"}
    assert all(set(counts) == {"taken", "refused"} for counts in outcomes.values())


def test_the_most_moves_and_a_very_long_game_stay_in_range():
    with started("--games", "chess", "--rounds", 1, "--search-only", program=("-m", "tests.stress.soak")) as process:
        assert "a position with 218 moves, a game of 1,000 plies" in output_of(process)
