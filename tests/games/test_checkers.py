import random

import pytest

from selfplay.evaluation.groups import built_in_groups, load_groups
from selfplay.evaluation.layout import Layout
from selfplay.evaluation.model import Model
from selfplay.games.checkers.notation import SQUARE_OF
from selfplay.rules.loader import load_game
from selfplay.rules.perft import perft
from selfplay.search.engine import Engine
from selfplay.storage.errors import SelfplayError
from tests.oracles.checkers import PUBLISHED, compare_game

CHECKERS = load_game("checkers")
WINDMILL = "B:W14,15,22,23:BK10"  # The king can take all four men, either way round, and ends where it began.


def counts(group, position):
    """Each feature of a group: the mover's count, less the opponent's."""
    layout = Layout(CHECKERS, load_groups(CHECKERS, group))
    return Model(layout, [1.0] * layout.column_count).explain(position)


def test_move_counts_are_the_published_ones():
    assert [perft(CHECKERS.position(), depth) for depth in range(1, 10)] == list(PUBLISHED[:9])


def test_random_games_agree_with_openspiel():
    assert "the same winner" in {compare_game(seed) for seed in range(20)}


def test_a_capture_is_forced_and_a_double_jump_is_one_move():
    position = CHECKERS.position("B:W18,26,32:B1,15")
    assert position.moves() == ["15x22x31"]
    assert str(position.play("15x22x31")) == "W:W32:B1,K31"


def test_a_man_stops_on_being_crowned():
    assert CHECKERS.position("B:W26,27:B22").moves() == ["22x31"]
    assert CHECKERS.position("B:W26,27:BK22").moves() == ["22x31x24"]


def test_a_king_may_jump_back_to_its_own_square():
    position = CHECKERS.position(WINDMILL)
    assert sorted(position.moves()) == ["10x17x26x19x10", "10x19x26x17x10"]
    after = position.play("10x17x26x19x10")
    assert (str(after), after.result) == ("W:W:BK10", (1, -1))


def test_a_side_that_is_blocked_loses():
    assert CHECKERS.position("B:W32:B28").result == (-1, 1)


@pytest.mark.parametrize("text", ["15x31", "15X22X31", "15-22-31", "15:31", " 15 x 22 x 31 "])
def test_other_ways_to_write_a_capture(text):
    assert str(CHECKERS.position("B:W18,26,32:B1,15").play(text)) == "W:W32:B1,K31"


def test_an_ambiguous_or_unfinished_capture_is_refused():
    with pytest.raises(SelfplayError, match="could be 10x17x26x19x10 or 10x19x26x17x10"):
        CHECKERS.position(WINDMILL).play("10x10")
    with pytest.raises(SelfplayError, match="illegal move"):
        CHECKERS.position(WINDMILL).play("10x17")


@pytest.mark.parametrize(
    "text", ["B:W21-32:B1-12", "b:b1-12:w21-32.", '[FEN "B:W21-31, 32:B1-12"]', "\ufeffB:W21-32:B1-12:H0:F1\r\n"]
)
def test_dialects_of_fen(text):
    assert CHECKERS.position(text) == CHECKERS.position()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "such as"),
        ("B:W21:W22", "such as"),
        ("B:W33:B1", "not a square"),
        ("B:W0:B1", "not a square"),
        ("B:W30-21:B1", "not a square"),
        ("B:W21:B21", "21 is given twice"),
        ("B:W3:B9", "must be a king"),
        ("B:W20-32:B1", "more than 12"),
        ("B:W:B1", "White has no piece"),
    ],
)
def test_bad_positions_are_refused_by_cause(text, cause):
    with pytest.raises(SelfplayError, match=cause):
        CHECKERS.position(text)


def test_forty_moves_each_without_progress_are_a_draw():
    position = CHECKERS.position("B:WK32:BK1,12:H79")
    assert position.play("1-5").result == (0, 0)
    assert position.play("12-16").result is None


def test_the_third_repetition_is_a_draw():
    there_and_back = ["1-5", "32-28", "5-1", "28-32"]
    position = CHECKERS.position("B:WK32:BK1").play_all(there_and_back)
    assert position.result is None
    assert position.play_all(there_and_back).result == (0, 0)


def test_one_king_each_ends_by_the_draw_rule():
    engine, position = Engine("checkers/textbook"), CHECKERS.position("B:WK32:BK1")
    while position.result is None:
        position = position.play(engine.search(position, depth=6).move)
    assert position.result == (0, 0) and position.plies <= 80


def test_the_search_plays_out_forced_captures_beyond_its_depth():
    position = CHECKERS.position("B:W23,24,29,30:B7,8,11,15")
    found = Engine("checkers/textbook").search(position, depth=1)
    assert found.move == "15-19" and found.score > 50


def test_features_do_not_depend_on_colour():
    groups, chooser, position = built_in_groups(CHECKERS), random.Random(1), CHECKERS.position()
    while position.result is None:
        mover, white, black = str(position).split(":")
        swapped = CHECKERS.position(f"{'BW'[mover == 'B']}:W{turned(black)}:B{turned(white)}")
        if position.plies % 8 in (0, 3):
            assert counts(groups, swapped) == pytest.approx(counts(groups, position))
        position = position.play(chooser.choice(position.moves()))


def turned(listed):
    return ",".join("K" * (item[0] == "K") + str(33 - int(item.lstrip("K"))) for item in listed[1:].split(","))


def test_safe_moves_are_those_whose_piece_cannot_be_jumped():
    chooser, compared = random.Random(2), 0
    for _ in range(4):
        position = CHECKERS.position()
        while position.result is None:
            if "x" not in position.moves()[0]:
                safe = sum(not can_be_jumped(position.play(move), move.split("-")[1]) for move in position.moves())
                assert counts("activity", position)[f"activity.safe_moves[to move][{min(safe, 8)}]"] == 1
                compared += 1
            position = position.play(chooser.choice(position.moves()))
    assert compared > 100


def can_be_jumped(position, number):
    """By the first jump of some reply."""
    return any(
        2 * SQUARE_OF[int(number)] == sum(SQUARE_OF[int(stop)] for stop in reply.split("x")[:2])
        for reply in position.moves()
        if "x" in reply
    )
