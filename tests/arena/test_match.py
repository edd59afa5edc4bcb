import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import chess.pgn
import pytest

import selfplay

PGN_EXTRACT = shutil.which("pgn-extract") or shutil.which("pgn-extract", path="/usr/games")


def faulty(fault):
    return "uci:" + shlex.join([sys.executable, str(Path(__file__).parents[1] / "faulty_engine.py"), fault])


def read_games(path):
    with path.open() as file:
        return list(iter(lambda: chess.pgn.read_game(file), None))


def test_material_beats_random_moves():
    result = selfplay.match("chess/textbook", "random", games=20, depth=3)
    assert result.losses == 0
    assert result.elo_low > 0


def test_the_result_does_not_depend_on_the_workers():
    one, two = (selfplay.match("chess/textbook", "chess/zero", games=12, nodes=200, workers=count) for count in (1, 2))
    assert one.to_json() | {"seconds": 0} == two.to_json() | {"seconds": 0}


def test_each_player_can_have_its_own_limit():
    result = selfplay.match(
        "tic-tac-toe/zero", "tic-tac-toe/zero", games=200, depth=1, first={"depth": 9}, opening_plies=1
    )
    assert result.losses == 0
    assert result.wins > 100


def test_openings_differ_and_each_is_played_with_both_colours(tmp_path):
    result = selfplay.match("chess/textbook", "chess/zero", games=10, depth=2, pgn=tmp_path / "games.pgn")
    games = read_games(tmp_path / "games.pgn")
    openings = [tuple(game.mainline_moves())[:6] for game in games]
    assert openings[::2] == openings[1::2]
    assert len(set(openings)) == result.distinct_rounds == 5
    assert [game.headers["White"] for game in games] == ["chess/textbook", "chess/zero"] * 5
    assert not any(game.errors for game in games)
    wins = [game.headers["Result"] == ("0-1" if index % 2 else "1-0") for index, game in enumerate(games)]
    assert sum(wins) == result.wins


@pytest.mark.skipif(not PGN_EXTRACT, reason="pgn-extract is not installed")
def test_pgn_extract_reads_the_games(tmp_path):
    selfplay.match("chess/textbook", "random", games=6, depth=2, pgn=tmp_path / "games.pgn")
    done = subprocess.run([PGN_EXTRACT, "-s", tmp_path / "games.pgn"], capture_output=True, text=True, check=True)
    assert (done.stdout.count("[Event "), done.stderr) == (6, "")


def test_the_sprt_stops_a_clear_match_early():
    result = selfplay.match("chess/textbook", "random", depth=2, sprt=(0, 50))
    assert result.verdict == "better"
    assert result.games < 200


def test_games_on_a_clock():
    result = selfplay.match("tic-tac-toe/textbook", "random", games=10, tc="60+1", depth=9, opening_plies=0)
    assert (result.games, result.losses, result.faults) == (10, 0, {})


@pytest.mark.parametrize(
    ("fault", "reason"), [("crash", "crashed"), ("hang", "hung"), ("illegal", "played an illegal move")]
)
def test_a_faulty_engine_loses_and_the_report_says_why(fault, reason):
    result = selfplay.match("chess/textbook", faulty(fault), games=2, depth=1, second={"timeout": 0.5})
    assert result.wins == 2
    assert f"{reason} (2 games lost so)" in str(result)


def test_an_outside_engine_gets_its_own_options_and_limit(tmp_path):
    log = tmp_path / "heard.txt"
    selfplay.match("random", faulty("illegal"), games=2, depth=1, second={"log": log, "tc": "60+0.5"})
    assert "go wtime 60000 btime 60000 winc 500 binc 500" in log.read_text().splitlines()


@pytest.mark.parametrize(
    ("players", "settings", "message"),
    [
        (("chess/textbook", "tic-tac-toe/zero"), {}, "same game"),
        (("random", "random"), {}, "--game"),
        (("chess/zero", "uci:no-such-engine-here"), {}, "cannot start"),
        (("chess/zero", faulty("mute")), {}, "crashed before it was ready"),
        (("chess/zero", faulty("crash")), {"second": {"Colour": "red"}}, "unknown option"),
        (("chess/zero", "random"), {"first": {"without": "luck"}}, "unknown search technique"),
        (("chess/zero", "random"), {"games": 0}, "games must be"),
        (("chess/zero", "random"), {"tc": "fast"}, "time control"),
        (("chess/zero", "random"), {"sprt": (5, 0)}, "must be below"),
    ],
)
def test_a_mistaken_match_is_refused(players, settings, message):
    with pytest.raises(selfplay.SelfplayError, match=message):
        selfplay.match(*players, **settings)
