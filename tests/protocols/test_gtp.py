import pytest

from selfplay.evaluation.model_file import load_model
from selfplay.protocols.gtp import gtp_server
from selfplay.protocols.gtp_clock import ByoYomiClock
from selfplay.rules.loader import load_game
from selfplay.search.limit import Clock, Limit
from selfplay.storage.errors import SelfplayError

# After these, Black has no move.
TO_A_FORCED_PASS = ["d3", "c3", "b3", "b2", "f5", "a3", "a1", "c1"]
SHORTEST_OTHELLO = ["d3", "c3", "b3", "d2", "e1", "d6", "d7", "e3", "f4"]


def talk(script, model="go/textbook", limit=Limit(depth=1)):  # noqa: B008
    """The answers to commands that are separated by semicolons."""
    answers = list(gtp_server(load_model(model), limit, 0, "1.0").answers(script.split(";")))
    assert all(answer.endswith("\n\n") and "\n\n" not in answer[:-1] for answer in answers)
    return [answer.strip() for answer in answers]


def plays(moves):
    return ";".join(f"play {'bw'[ply % 2]} {move}" for ply, move in enumerate(moves))


def test_ids_comments_control_characters_and_quit():
    script = "\ufeff7 protocol_version\r\n;  \n;# name\n;na\x01me\t# who?\n;8 nonsense;9;quit;name"
    assert talk(script) == ["=7 2", "= selfplay", "?8 unknown command", "?9 unknown command", "="]


def test_it_knows_every_required_command():
    required = "protocol_version name version known_command list_commands quit boardsize clear_board komi play genmove"
    listed, known, unknown = talk("list_commands;known_command undo;known_command answers")
    assert set(required.split()) <= set(listed.split()) and (known, unknown) == ("= true", "= false")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("boardsize 19", "unacceptable size"),
        ("boardsize nine", "syntax error"),
        ("komi nan", "syntax error"),
        ("play b", "syntax error"),
        ("play red a1", "syntax error"),
        ("play b 11", "syntax error"),
        ("play w E5", "illegal move"),
        ("play w i5", "illegal move"),
        ("play w t19", "illegal move"),
        ("genmove b w", "syntax error"),
        ("time_settings -1 0 0", "syntax error"),
        ("fixed_handicap 10", "invalid number of stones"),
        ("fixed_handicap 2", "board not empty"),
    ],
)
def test_a_bad_command_changes_nothing(command, message):
    _, before, answer, after = talk(f"play B e5;showboard;{command};showboard")
    assert (answer, after) == (f"? {message}", before)


def test_go_takes_moves_out_of_turn_and_takes_them_back():
    answers = talk("play b e5;play b e6;play w a1;final_status_list alive;undo;final_score;undo;undo;undo")
    assert answers[3:] == ["= A1 E5 E6", "=", "= B+73.5", "=", "=", "? cannot undo"]


def test_komi_decides_whether_it_may_pass_and_win():
    after_a_pass = "play b e5;play w e4;play b pass;reg_genmove w;final_score"
    assert talk(after_a_pass)[-2:] == ["= pass", "= W+7.5"]
    move, score = talk("komi -0.5;" + after_a_pass)[-2:]
    assert move != "= pass" and score == "= B+0.5"


def test_go_may_be_resumed_after_two_passes():
    assert talk("play b e5;play w pass;play b pass;play w pass;play b d4;play w e5")[2:] == ["="] * 3 + [
        "? illegal move"
    ]


def test_handicaps_lie_where_gnu_go_puts_them():
    assert sorted(talk("fixed_handicap 3")[0].split()) == ["=", "C3", "C7", "G7"]
    assert sorted(talk("fixed_handicap 7")[0].split()) == ["=", "C3", "C5", "C7", "E5", "G3", "G5", "G7"]
    assert len(talk("place_free_handicap 20")[0].split()) == 1 + 9
    answers = talk("set_free_handicap a1 a1;set_free_handicap a1 b1;undo;final_status_list alive")
    assert answers == ["? bad vertex list", "=", "? cannot undo", "= A1 B1"]


def test_a_whole_game_of_go_is_legal_and_scored_as_the_rules_say():
    *moves, score = talk("genmove b;genmove w;" * 150 + "final_score")
    position = load_game("go").position()
    while position.result is None:
        position = position.play(moves.pop(0).removeprefix("= "))
    assert set(moves) == {"= pass"} and score.startswith("= B+" if position.result[0] > 0 else "= W+")


def test_it_moves_even_with_no_time_left():
    answers = talk("time_settings 0 1 1;time_left b 0 1;genmove b", limit=Limit())
    assert answers[-1].removeprefix("= ").lower() in load_game("go").position().moves()


def test_the_clock_runs_from_main_time_into_periods():
    clock = ByoYomiClock(period=10, period_stones=2, left=5)
    assert clock.for_search() == Clock(10, increment=5)
    clock.spend(6)
    assert clock.for_search() == Clock(9, moves_to_go=1)
    clock.spend(3)
    assert clock.for_search() == Clock(10, moves_to_go=2)


@pytest.mark.parametrize("the_pass", ["", "play b pass", "genmove b"])
def test_othello_takes_a_forced_pass_or_does_without(the_pass):
    answers = talk(f"set_game Othello;boardsize 8;{plays(TO_A_FORCED_PASS)};{the_pass};play w e3", "othello/zero")
    assert set(answers) <= {"=", "= pass"}


def test_othello_keeps_to_its_turns_and_scores_only_at_the_end():
    assert talk("play w e3;play b pass;genmove w;final_score;set_game Go", "othello/zero") == [
        *("? illegal move", "? illegal move", "? it is Black's turn", "? cannot score", "? unsupported game")
    ]
    assert talk(f"{plays(SHORTEST_OTHELLO)};genmove w;final_score", "othello/zero")[-2:] == ["= pass", "= B+64"]


def test_other_games_are_refused():
    with pytest.raises(SelfplayError, match="GTP is for go, othello, not checkers"):
        talk("name", "checkers/zero")
