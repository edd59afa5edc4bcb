import shlex
import shutil
import sys
from pathlib import Path

import pytest

OURS = f"gtp:{shlex.quote(sys.executable)} -m selfplay gtp"
# Logs each command, answers those in a table, and agrees to all others.
FAKE = """
import sys
answers = {answers!r}
print("A banner", flush=True)
with open("log.txt", "a", buffering=1) as log:
    for line in sys.stdin:
        log.write(line)
        answer = answers.get(line.split()[0], "=")
        if answer == "crash" or line.startswith("quit"):
            break
        if answer != "hang":
            print(answer, end="\\r\\n\\r\\n", flush=True)
"""
DEAD_STONE = Path(__file__).parents[1] / "inputs" / "go_dead_stones.txt"
SMALL = ("--games", 2, "--depth", 1, "--workers", 1)


@pytest.fixture
def fake(tmp_path):
    def make(**answers):
        (tmp_path / "fake.py").write_text(FAKE.format(answers={"genmove": "= PASS"} | answers))
        return f"gtp:{shlex.quote(sys.executable)} fake.py"

    return make


@pytest.mark.parametrize("game", ["go", "othello"])
def test_our_engine_plays_whole_games_as_an_outside_player(cli, game, monkeypatch, pytestconfig):
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath))
    result = cli("match", f"{OURS} {game}/textbook --depth 2", "random", "--game", game, *SMALL, "--json").json
    assert result["wins"] > 0 and result["faults"] == {}


def installed(program):
    return pytest.mark.skipif(
        not shutil.which(program) and not shutil.which(program, path="/usr/games"), reason=program
    )


@installed("gtp-rhino")
def test_rhino_passes_by_itself(cli):
    result = cli(
        "match", "random", "gtp:gtp-rhino -b 0 -l 1", "--game", "othello", *SMALL, "--games", 10, "--json"
    ).json
    assert result["losses"] > 5 and result["faults"] == {}


@pytest.mark.parametrize(
    ("answers", "fault"),
    [
        ({"genmove": "= resign"}, "resigned"),
        ({"genmove": "= Z99"}, "played an illegal move"),
        ({"genmove": "? no"}, "refused to move"),
        ({"genmove": "crash"}, "crashed"),
        ({"genmove": "hang"}, "hung"),
        ({"play": "? illegal move"}, "refused a legal move"),
    ],
)
def test_a_faulty_program_loses_its_games(cli, fake, answers, fault):
    program = fake(**answers)
    result = cli("match", "go/zero", program, *SMALL, "--second", "timeout=0.2", "--json").json
    assert (result["wins"], result["faults"]) == (2, {f"{program} {fault}": 2})


def test_a_program_that_cannot_play_the_game_is_bad_input(cli, fake):
    assert "refused 'boardsize 9'" in cli("match", "go/zero", fake(boardsize="? unacceptable size"), *SMALL).error
    assert "refused 'level 3'" in cli("match", "go/zero", fake(level="? what"), *SMALL, "--second", "level=3").error
    assert "not checkers" in cli("match", "checkers/zero", fake(), *SMALL).error


def test_it_is_told_the_clock_and_a_books_stones(cli, fake, tmp_path):
    (tmp_path / "book.txt").write_text("9/9/9/9/4X4/9/9/9/O8 X komi=0.5\n")
    cli("match", "go/zero", fake(genmove="= resign"), *SMALL, "--tc", "90+1", "--book", "book.txt", "--json")
    told = "time_settings 90 0 0\nkomi 0.5\nplay white a1\nplay black e5\ntime_left black 90 0\ngenmove black\n"
    assert told in (tmp_path / "log.txt").read_text()


def test_othello_cannot_start_from_a_book(cli, fake, tmp_path):
    (tmp_path / "book.txt").write_text("-" * 27 + "OX------XXX" + "-" * 26 + " O\n")
    assert "cannot set up" in cli("match", "othello/zero", fake(), *SMALL, "--book", "book.txt").error


@installed("gnugo")
def test_gnu_go_and_we_agree_that_a_stone_is_dead(cli):
    result = cli("match", "go/textbook", "gtp:gnugo --mode gtp --level 1", *SMALL, "--book", DEAD_STONE, "--json").json
    assert (result["wins"], result["losses"], result["seats"], result["faults"]) == (1, 1, [1, 0], {})


@pytest.mark.parametrize(("dead", "seats"), [("= A1", [1, 0]), ("=", [0, 1])])
def test_the_stones_that_programs_call_dead_are_taken_off(cli, fake, dead, seats):
    program = fake(known_command="= true", final_status_list=dead, **{"kgs-genmove_cleanup": "= pass"})
    assert cli("match", program, program, "--game", "go", *SMALL, "--book", DEAD_STONE, "--json").json["seats"] == seats


@pytest.mark.parametrize(
    ("limit", "told"),
    [
        (("--movetime", 50), "its own limit"),
        (("--nodes", 9), "its own limit"),
        (("--movetime", 1500), "1000 ms a move"),
    ],
)
def test_a_limit_that_gtp_cannot_carry_draws_a_warning(cli, fake, limit, told):
    outcome = cli("match", "random", fake(genmove="= resign"), "--game", "go", "--games", 2, *limit, "--json")
    assert outcome.json["limit"] == told
    assert "GTP cannot carry" in outcome.err and "GTP cannot carry" in outcome.json["warnings"][0]
