import json
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import chess.pgn
import psutil
import pytest

import selfplay
from selfplay.games.chess.endings import can_win
from selfplay.search.limit import Clock

INPUTS = Path(__file__).parents[1] / "inputs"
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
    ("fault", "reason"),
    [("crash", "crashed"), ("hang", "hung"), ("illegal", "played an illegal move"), ("babble", "1,048,576 characters")],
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
        (("chess/zero", faulty("crash")), {"second": {"UCI_Elo": -5}}, "from 1350 to 2850, not '-5'"),
        (("chess/zero", faulty("crash")), {"second": {"UCI_Elo": 1500.5}}, "a whole number"),
        (("chess/zero", faulty("crash")), {"second": {"UCI_LimitStrength": "maybe"}}, "true or false"),
        (("chess/zero", faulty("crash")), {"second": {"Style": "Very"}}, "one of"),
        (("chess/zero", faulty("crash")), {"second": {"timeout": "nan"}}, "positive number"),
        (("go/zero", "random"), {"pgn": "games.pgn"}, "--records"),
        (("chess/zero", "random"), {"tc": "0/60"}, "time control"),
        (("chess/zero", "random"), {"first": {"without": "luck"}}, "unknown search technique"),
        (("chess/zero", "random"), {"games": 0}, "games must be"),
        (("chess/zero", "random"), {"tc": "fast"}, "time control"),
        (("chess/zero", "random"), {"sprt": (5, 0)}, "must be below"),
    ],
)
def test_a_mistaken_match_is_refused(players, settings, message):
    with pytest.raises(selfplay.SelfplayError, match=message):
        selfplay.match(*players, **settings)


@pytest.mark.parametrize("options", [{"uci_limitstrength": "True"}, {"UCI_Elo": 1500.0}])
def test_options_are_sent_as_the_protocol_spells_them(tmp_path, options):
    own = {"log": tmp_path / "heard.txt", "style": "very risky", "clear hash": True, "tc": "40/1:30"} | options
    selfplay.match("random", faulty("illegal"), games=2, second=own)
    assert set(own["log"].read_text().splitlines()) >= {
        "setoption name UCI_LimitStrength value true",
        "setoption name Style value Very Risky",
        "setoption name Clear Hash",
        "go wtime 90000 btime 90000 winc 0 binc 0 movestogo 40",
    }


def test_a_hung_engines_children_are_killed(tmp_path):
    selfplay.match("random", faulty("spawn"), games=2, depth=1, second={"log": tmp_path / "log", "timeout": 0.3})
    children = [int(pid) for pid in (tmp_path / "log.pids").read_text().split()]
    living = [psutil.Process(pid) for pid in children if psutil.pid_exists(pid)]
    assert len(children) == 2
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in psutil.wait_procs(living, 0.5)[1])


def test_a_clock_gets_more_time_after_its_moves():
    assert Clock.read("0:02+0.1") == Clock(2, 0.1)
    control = Clock.read("2/10+1")
    assert control.after_move(3, control) == Clock(8, 1, 1)
    assert Clock(8, 1, 1).after_move(2, control) == Clock(17, 1, 2)


def test_a_long_game_leaves_enough_on_the_clock_for_a_stall():
    clock = control = Clock.read("1+0.01")
    for _ in range(300):
        _, most = clock.allowance(overhead=0.02)
        clock = clock.after_move(most, control)
        assert clock.left - control.increment > 0.08


def test_a_flag_against_a_bare_king_is_a_draw():
    result = selfplay.match("chess/zero", "chess/zero", games=2, tc="0.0000001", book=INPUTS / "flag_bare_king.epd")
    assert (result.draws, result.endings) == (2, {"time forfeit": 2})
    assert selfplay.match("chess/zero", "chess/zero", games=2, tc="0.0000001").seats == [0, 1]


def test_who_can_win_on_time_agrees_with_python_chess():
    sets = ["8", "N7", "NN6", "B7", "1B6", "B1B5", "BB6", "R7", "Q7", "P7", "QR6"]
    for white in sets:
        for black in sets:
            fen = f"6k1/{black.lower()}/8/8/8/8/{white}/7K w - - 0 1"
            if chess.Board(fen).is_valid():
                expected = not chess.Board(fen).has_insufficient_material(chess.WHITE)
                assert can_win(selfplay.game("chess").position(fen), 0) == expected, fen


@pytest.mark.parametrize("players", [("chess/textbook", "chess/textbook"), (faulty("repeat"), faulty("repeat"))])
def test_a_books_moves_count_for_repetition_and_are_saved(tmp_path, players):
    """A model takes the draw since it is a queen down; the outside engine knows no other move."""
    book = INPUTS / "book_history.pgn"
    if players[0] == "chess/textbook":
        fen = '[FEN "rnb1kbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"]\n'
        (book := tmp_path / "odds.pgn").write_text(fen + (INPUTS / "book_history.pgn").read_text())
    result = selfplay.match(*players, games=2, depth=2, book=book, pgn=tmp_path / "games.pgn")
    assert (result.endings, result.plies) == ({"threefold repetition": 2}, 8)
    assert str(read_games(tmp_path / "games.pgn")[0].mainline()).endswith("3. Nf3 Nf6 4. Ng1 Ng8")


def test_an_sprt_stops_when_games_only_repeat(tmp_path):
    (tmp_path / "book.txt").write_text("XOXXOO-X-\n")
    result = selfplay.match("tic-tac-toe/zero", "tic-tac-toe/zero", depth=9, sprt=(0, 5), book=tmp_path / "book.txt")
    assert (result.verdict, result.games < 100) == ("open", True)
    assert "stopped undecided: the games only repeat" in str(result)


def test_seats_length_and_endings_are_those_of_random_tic_tac_toe():
    """By enumeration, X wins 737 games in 1,260 and draws 160, and a game lasts 7.626 plies."""
    result = selfplay.match("random", "random", game="tic-tac-toe", games=2000, opening_plies=0, workers=1).to_json()
    assert result["seats"] == pytest.approx([817 / 1260, 443 / 1260], abs=0.03)
    assert result["plies"] == pytest.approx(7.626, abs=0.1)
    assert result["endings"] == {"full board": result["draws"], "three in a row": 2000 - result["draws"]}


@pytest.mark.parametrize("game", ["tic-tac-toe", "backgammon", "oh-hell"])
def test_any_games_records_replay_to_their_results(tmp_path, game):
    result = selfplay.match("random", "random", game=game, games=6, records=tmp_path / "games.jsonl")
    records = [json.loads(line) for line in (tmp_path / "games.jsonl").read_text().splitlines()]
    assert len(records) == 6
    assert sum(result.seats) == pytest.approx(len(result.seats) / 2)
    for record in records:
        last = selfplay.game(game).position(record["position"]).play_all(record["moves"])
        assert (list(last.result), last.ending) == (record["payoffs"], record["ending"])


def test_a_result_names_its_limit():
    assert "2 games at 1,000 nodes a move" in str(selfplay.match("othello/zero", "random", games=2))
    result = selfplay.match("tic-tac-toe/zero", "tic-tac-toe/zero", games=2, depth=1, second={"nodes": 50})
    assert result.to_json()["limit"] == "depth 1 against 50 nodes a move"


def test_a_one_sided_default_match_goes_on_until_its_interval_is_narrow():
    assert selfplay.match("random", "random", game="tic-tac-toe", workers=1).games == 200
    result = selfplay.match("tic-tac-toe/textbook", "random", depth=4, opening_plies=0, workers=1)
    assert 200 < result.games <= 1000
    assert result.elo - 100 <= result.elo_low < result.elo_high <= result.elo + 100


def test_the_games_cannot_replace_an_input(cli, tmp_path):
    shutil.copy(INPUTS / "book_history.pgn", "b.pgn")
    assert "also an input" in cli("match", "chess/zero", "random", "--book", "b.pgn", "--pgn", "b.pgn").error
    assert (tmp_path / "b.pgn").read_bytes() == (INPUTS / "book_history.pgn").read_bytes()


def test_control_characters_do_not_reach_the_terminal(cli):
    name = "a\x1b[2J\x9b\r.json"
    assert r"a\x1b[2J\x9b\r.json" in cli("match", name, "random").error
    selfplay.load("tic-tac-toe/zero").save(name)
    assert cli("match", name, "random", "--games", 2).out.startswith(r"a\x1b[2J\x9b\r.json against")
