import random

import pytest

from selfplay.evaluation.model_file import load_model
from selfplay.games.backgammon.board import Board
from selfplay.games.backgammon.notation import men_by_point, write_position
from selfplay.rules.loader import load_game
from selfplay.search.engine import Engine
from selfplay.storage.errors import SelfplayError
from tests.oracles.backgammon import compare_game

START = "4HPwATDgc/ABMA"
GAME = load_game("backgammon")


def position(ours, theirs, roll=0):
    """Each side's men by its own numbering; the rest are off."""
    sides = [[15 - sum(men.values())] + [men.get(point, 0) for point in range(1, 26)] for men in (ours, theirs)]
    return GAME.position(write_position(Board(men=sides[0] + sides[1], roll=roll)))


@pytest.mark.parametrize("seed", range(8))
def test_resulting_positions_and_points_agree_with_openspiel(seed):
    assert compare_game(seed) > 20


def test_the_first_roll_is_never_a_double_and_later_ones_may_be():
    start = GAME.position()
    assert str(start) == START and start == GAME.position(START)
    later = start.play("31").play("8/5 6/5")
    assert (len(start.moves()), len(later.moves())) == (15, 21)
    for before in (start, later):
        assert sum(GAME.rules.probability(before.state, roll) for roll in before.move_codes) == pytest.approx(1)


def test_position_ids_are_gnu_backgammons():
    assert str(GAME.position(f"{START} 31").play("8/5 6/5")) == "sGfwATDgc/ABMA"


def test_a_double_is_one_move():
    after = GAME.position(f"{START} 33").play("8/5(2) 6/3(2)")
    assert after.mover is None and after.facts.turn == 1
    held = {point: count for point, count in enumerate(men_by_point(after.state, 0)) if count}
    assert held == {24: 2, 13: 5, 8: 1, 6: 3, 5: 2, 3: 2}


def test_a_man_on_the_bar_against_a_closed_board_passes_and_the_search_goes_on():
    shut_out = position({25: 1, 6: 5}, dict.fromkeys(range(1, 7), 2), roll=64)
    assert shut_out.moves() == ["pass"]
    found = Engine("backgammon/textbook").search(shut_out, depth=3)
    assert (found.move, found.depth) == ("pass", 3)


def test_both_dice_must_be_played_or_else_the_larger():
    assert position({24: 1, 10: 1}, {7: 2, 12: 2, 20: 2}, roll=65).moves() == ["24/19 10/4"]
    assert position({24: 1}, {12: 2}, roll=65).moves() == ["24/18"]


def test_a_man_comes_off_with_a_larger_die_only_from_the_rearmost_point():
    assert position({4: 1, 2: 2}, {1: 1}, roll=65).moves() == ["4/off 2/off"]
    assert set(position({7: 1, 2: 1}, {1: 1}, roll=21).moves()) == {"7/5 5/4", "7/5 2/1", "7/6 2/off"}


@pytest.mark.parametrize(
    ("loser", "points"), [({6: 14}, 1), ({18: 15}, 2), ({19: 1, 6: 14}, 3), ({25: 1, 6: 14}, 3), ({25: 1}, 1)]
)
def test_gammons_and_backgammons(loser, points):
    assert position({1: 1}, loser, roll=21).play("1/off").result == (points, -points)


@pytest.mark.parametrize("text", ["24/13", "24/18/13", "24/18 18/13", "24/18, 18/13", "18/13  24/18"])
def test_a_move_may_be_written_as_players_write_it(text):
    before = GAME.position(START).play("5-6")
    assert before.play(text) == before.play("24/18 18/13")


def test_a_man_hits_on_its_way_only_if_told_to_or_forced_to():
    one_blot, two_blots = position({13: 1}, {15: 1}, roll=31), position({13: 1}, {15: 1, 13: 1}, roll=31)
    assert [men_by_point(one_blot.play(text).state, 1)[25] for text in ("13/9", "13/10*/9")] == [0, 1]
    assert men_by_point(position({13: 1}, {15: 1, 13: 2}, roll=31).play("13/9").state, 1)[25] == 1
    with pytest.raises(SelfplayError, match="legal moves are"):
        two_blots.play("13/9")


@pytest.mark.parametrize("text", ["24/17", "13/24", "8/5", "bar/20", "8/5(9)", "99/3", "pass", "", "6/5 5/6 24/13"])
def test_illegal_moves_are_refused(text):
    with pytest.raises(SelfplayError, match="illegal move"):
        GAME.position(f"{START} 65").play(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("4HPwATDgc/AB", "14 characters"),
        (f"{START} 71", "two dice"),
        ("//////////////", "more than 15"),
        ("AAAAAAAAAAAAAA", "neither side"),
        (write_position(Board(men=[14, 1] + [0] * 24 + [14] + [0] * 23 + [1, 0])), "both sides"),
    ],
)
def test_impossible_positions_are_refused(text, cause):
    with pytest.raises(SelfplayError, match=cause):
        GAME.position(text)


def test_the_shots_feature_gives_the_published_chances_of_hitting_a_blot():
    model = load_model("backgammon/textbook")
    weight = model.weights["shots.hit[to roll][0]"]
    ways = [
        model.explain(position({20: 1}, {5 + away: 1}))["shots.hit[to roll][0]"] / weight * 36 for away in range(1, 13)
    ]
    assert ways == pytest.approx([11, 12, 14, 15, 15, 17, 6, 6, 5, 3, 2, 3])


def test_the_drawing_shows_every_man_the_bar_and_the_dice():
    drawing = position({25: 2, 6: 7}, {1: 3}, roll=52).diagram()
    assert "X: 92 pips, 2 on the bar, 6 off" in drawing and "X to play 5-2" in drawing
    assert sum(line[:41].count("O") for line in drawing.splitlines()) == 3


def test_text_gives_back_the_same_choices():
    rng, now = random.Random(1), GAME.position()
    while now.result is None:
        assert GAME.position(str(now)).moves() == now.moves()
        now = now.play(rng.choice(now.moves()))
