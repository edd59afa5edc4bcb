import random
from collections import Counter

import pytest

from selfplay.evaluation.groups import built_in_groups, load_groups
from selfplay.evaluation.layout import Layout
from selfplay.evaluation.model import Model
from selfplay.evaluation.model_file import load_model
from selfplay.rules.loader import load_game
from selfplay.search.engine import Engine
from selfplay.search.trees.reference import minimax
from selfplay.storage.errors import SelfplayError
from tests.oracles.go import compare_game

GO = load_game("go")
KO = "9/9/9/9/9/9/1XO6/XO1O5/1XO6 X"
# Each side has two eyes and nothing else; Black has 45 points and White 36.
FINISHED = "1XXXXOOO1/" + "XXXXXOOOO/" * 7 + "1XXXXOOO1"


def counts(groups, position):
    """Each feature of the groups: the mover's count, less the opponent's."""
    layout = Layout(GO, load_groups(GO, groups))
    return Model(layout, [1.0] * layout.column_count).explain(position)


def random_position(seed, plies):
    chooser, position = random.Random(seed), GO.position()
    for _ in range(plies):
        position = position.after(chooser.choice(position.move_codes[:-1] or position.move_codes))
    return position


def test_random_games_agree_with_openspiel():
    assert sum(map(compare_game, range(30)), Counter())["superko_bans"] > 0


def test_suicide_is_illegal_unless_it_captures():
    assert "a1" not in GO.position("9/9/9/9/9/9/9/O8/1O7 X").moves()
    assert "a1" not in GO.position("9/9/9/9/9/9/9/OO7/1XO6 X").moves()
    assert str(GO.position("9/9/9/9/9/9/9/OX7/1OX6 X").play("a1")) == "9/9/9/9/9/9/9/OX7/X1X6 O b1"


def test_a_ko_may_be_retaken_only_after_a_move_elsewhere():
    taken = GO.position(KO).play("c2")
    assert "b2" not in taken.moves()
    assert "b2" in taken.play_all(["j9", "j1"]).moves()


def test_superko_forbids_sending_two_and_returning_one():
    position = GO.position("9/9/9/9/9/9/9/OOXX5/1X1X5 X").play_all(["a1", "c1"])
    assert str(position) == "9/9/9/9/9/9/9/OOXX5/2OX5 X b1"
    assert "b1" not in position.moves() and "a1" in position.moves()


def test_position_text_keeps_the_legal_moves_and_the_key():
    for position in (GO.position(KO).play("c2"), GO.position().play("pass"), *random_position(3, 250).history()):
        again = GO.position(str(position))
        assert (str(again), again.moves(), again.facts.key) == (str(position), position.moves(), position.facts.key)


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("9/9/9/9/9/9/9/9/9 X", (-1, 1)),
        ("9/9/9/9/4X4/9/9/9/9 X", (1, -1)),
        ("9/9/9/9/4X4/9/9/9/O8 X", (-1, 1)),  # No stone is dead, so all the empty points are neutral.
        (FINISHED + " X", (1, -1)),
        (FINISHED + " X komi=9", (0, 0)),
        (FINISHED + " O komi=9.5", (-1, 1)),
    ],
)
def test_two_passes_end_the_game_and_area_decides_it(text, result):
    once = GO.position(text).play("pass")
    assert once.result is None and once.play("PASS").result == result


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "as in"),
        ("9/9/9/9/9/9/9/9/9", "the mover"),
        ("9/9/9 X", "9 rows"),
        ("9/9/9/9/9/9/9/9/9X X", "row 1 has 10"),
        ("9/9/9/9/9/9/9/9/8Q X", "'q' is not"),
        ("9/9/9/9/9/9/9/O8/XO7 X", "a1 has no liberty"),
        ("9/9/9/9/9/9/9/9/X8 O a1", "could not be played"),
        ("9/9/9/9/9/9/9/9/9 X i5", "not a point"),
        ("9/9/9/9/9/9/9/9/9 X pass pass pass", "two passes"),
        ("9/9/9/9/9/9/9/9/9 X komi=nan", "komi must be"),
    ],
)
def test_bad_positions_are_refused_by_cause(text, cause):
    with pytest.raises(SelfplayError, match=cause):
        GO.position(text)


def test_a_lost_player_passes_rather_than_fill_an_eye_but_the_plain_search_sees_every_move():
    position, model = GO.position(FINISHED + " O pass"), load_model("go/textbook")
    assert Engine(model).search(position, depth=2).move == "pass"
    plain = Engine(model).search(position, depth=2, plain=True)
    assert plain.move in ("j1", "j9") and plain.score == pytest.approx(minimax(model, position, 2))


@pytest.mark.parametrize("name", ["go/zero", "go/textbook"])
def test_games_end_by_passing(name):
    engine, position = Engine(name, hash_mb=0.01), GO.position()
    while position.result is None and position.plies < GO.max_plies:
        position = position.play(engine.search(position, depth=1).move)
    assert str(position).endswith("pass pass")


def test_chains_agree_with_a_plain_walk():
    position = random_position(1, 70)
    cells, expected = GO.cells(position.state), Counter()
    for point in (point for point in range(81) if cells[point]):
        chain = [point]
        for stone in chain:
            chain += [other for other in beside(stone) if cells[other] == cells[point] and other not in chain]
        liberties = len({other for stone in chain for other in beside(stone) if not cells[other]})
        turn, sign = ("to move", 1) if cells[point] == "X" else ("waiting", -1)
        expected[f"liberties.stones[{turn}][{liberties if liberties < 6 else '6+'}]"] += sign
    assert {name: n for name, n in counts("liberties", position).items() if ".stones" in name} == expected


def beside(point):
    return [other for other in range(81) if abs(other // 9 - point // 9) + abs(other % 9 - point % 9) == 1]


def test_groups_know_a_true_eye_from_a_false_one():
    assert counts("groups", GO.position(FINISHED + " X"))["groups.points[to move][two eyes][2]"] == 45
    one_false = GO.position("9/9/9/9/9/9/OOOOO4/XXXOO4/1X1XO4 X")
    assert counts("groups", one_false)["groups.group[to move][one eye][1]"] == 1


@pytest.mark.parametrize(
    ("text", "term", "count"),
    [
        ("9/9/9/9/3X5/2XO5/9/9/9 X", "chain[theirs][captured next][2]", 0),
        ("9/9/9/9/3X5/2XO5/4X4/9/9 X", "chain[theirs][captured next][2]", 1),
        ("9/9/9/9/3X5/2XO5/3XX4/9/9 O", "chain[ours][caught][1]", 1),
        ("9/7O1/9/9/3X5/2XO5/3XX4/9/9 O", "chain[ours][in atari][1]", 1),
        ("9/9/XXXXXXXXX/OOOOOOOOO/9/3X5/1OOOO4/9/9 X", "dead_stones[ours][no eye][3]", 1),
    ],
    ids=["no ladder", "a ladder", "running is no use", "a ladder breaker", "a dead stone"],
)
def test_ladders_and_dead_stones_are_read(text, term, count):
    assert counts("fights", GO.position(text)).get(f"fights.{term}", 0) == count


def test_shapes_are_counted_wherever_they_stand():
    found = counts("shapes", GO.position("9/9/9/9/4X4/9/9/9/9 X"))
    assert (found["shapes.two[---x]"], found["shapes.three[----x----]"], found["shapes.three[--------x]"]) == (4, 1, 4)


def test_features_do_not_change_when_the_board_is_turned():
    position, groups = random_position(2, 40), built_in_groups(GO)
    cells, expected = GO.cells(position.state), counts(groups, position)
    for symmetry in GO.grid.symmetries()[1:]:
        rows = ["".join(cells[symmetry[9 * row + column]] or "." for column in range(9)) for row in range(9)]
        assert counts(groups, GO.position("/".join(rows) + " X")) == pytest.approx(expected)
