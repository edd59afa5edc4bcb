import pytest

import selfplay
from selfplay.rules.move_lists import play_line


@pytest.mark.parametrize("line", ["e4 e5 Nf3", "1. e4 e5 2. Nf3 *", "1.e4 1...e5 2.Nf3 1-0", "e2e4, e7e5, g1f3"])
def test_a_line_as_people_type_it(line):
    start = selfplay.game("chess").position()
    assert play_line(start, line) == start.play_all(["e2e4", "e7e5", "g1f3"])


def test_a_line_whose_moves_have_spaces():
    start = selfplay.game("backgammon").position("4HPwATDgc/ABMA 61")
    assert play_line(start, "13/7 8/7 31 8/5 6/5") == start.play_all(["13/7 8/7", "31", "8/5 6/5"])


def test_a_bad_move_in_a_line_is_named(cli):
    assert "'Ke3'" in cli("analyse", "chess/textbook", "--moves", "1. e4 e5 2. Ke3").error


def test_the_end_of_the_line_is_explained_by_side_in_a_named_unit(cli):
    words = ("analyse", "chess/textbook", "--moves", "1. e4 e5 2. Nf3 Qh4", "--depth", 2)
    found = cli(*words, "--json").json
    assert (found["unit"], found["eval"], found["end"]["eval"], found["end"]["line"][0]) == ("pawns", 0, 9, "f3h4")
    assert found["end"]["sides"]["material.queen"] == {"ours": 9, "theirs": 0}
    in_centipawns = cli(*words, "--centipawns", "--json").json
    assert (in_centipawns["score"], in_centipawns["end"]["eval"]) == pytest.approx((100 * found["score"], 900))
    assert "Unit: pawns" in cli(*words).out


def test_show_names_its_unit_and_offers_centipawns(cli):
    assert cli("show", "chess/textbook", "--centipawns", "--json").json["weights"][
        "material.rook@endgame"
    ] == pytest.approx(500)
    assert "Weights are in log-odds" in cli("show", "tic-tac-toe/learned").out
    assert "no pieces" in cli("show", "tic-tac-toe/learned", "--centipawns").error
