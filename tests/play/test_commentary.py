"""What the person is told, and the other ways in which a move can be clicked."""

import itertools

import pytest
from pages import OWN_GAMES, quick_advice  # noqa: F401
from playing import random_positions

import selfplay
from selfplay.drawing.narration import in_sentences, status, step_to
from selfplay.drawing.renderers import renderer_of
from selfplay.drawing.term_table import counted_places
from selfplay.evaluation.groups import built_in_groups, load_groups
from selfplay.play.clicks import Clicks
from selfplay.play.entry import read_move
from selfplay.play.human_game import HumanGame
from selfplay.rules.grid import Grid
from selfplay.rules.loader import built_in_games
from selfplay.search.limit import Limit

FOUR, _, BATTLESHIPS = OWN_GAMES
KO = "9/9/9/9/9/9/1XO6/XO1O5/1XO6 X"


def after(game, text, *moves):
    return selfplay.game(game).position(text).play_all(moves)


def clicked(position, *spots):
    clicks = Clicks(position, renderer_of(position.game, position.mover), may_move=True)
    *_, move = map(clicks.pick, spots)
    return position.move_text(move)


def test_advice_is_the_same_whatever_is_hidden_and_the_opponents_choice_is_not():
    model = selfplay.load(f"{BATTLESHIPS}/zero")
    advised, hidden = set(), set()
    for seed in range(8):
        game = HumanGame(model, Limit(depth=1), None, 1, seed)
        game.reply()
        game.reply()
        advised.add(game.advice().move)
        hidden.add(game.moves[0])
    assert len(advised) == 1 < len(hidden)


@pytest.mark.parametrize(
    ("game", "text", "moves", "told"),
    [
        ("chess", "7k/8/6K1/8/8/8/8/5Q2 w - - 0 1", ["Qf7"], "Drawn: stalemate"),
        ("chess", "7k/8/6K1/8/8/8/8/5Q2 w - - 99 80", ["Qa1"], "Drawn: fifty-move rule"),
        ("chess", None, ["Nf3", "Nf6", "Ng1", "Ng8"] * 2, "Drawn: threefold repetition"),
        ("checkers", "B:W32:B27", ["27-31"], "You played 27-31 and crowned a king."),
        ("go", KO, ["c2"], "You played c2 and captured 1 stone."),
        ("go", "9/9/9/9/OOOOOOOOO/XXXXXXXXX/9/9/9 X", ["pass"], "Capture dead stones first"),
        (
            "go",
            "9/9/9/9/OOOOOOOOO/XXXXXXXXX/9/9/9 X",
            ["pass", "pass"],
            "Black 36 (9 stones + 27 territory), White 52.5 (9 stones + 36 territory + 7.5 komi). The margin is 16.5.",
        ),
        ("othello", None, ["f5"], "Discs: Black 4, White 1."),
        ("othello", "OX" + "-" * 62 + " X", ["pass"], "You had no move, and passed."),
        ("backgammon", "4HPwATDgc/ABMA 62", ["24/16", "43", "13/9 13/10"], "White rolled 4-3."),
        ("backgammon", "4HPwATDgc/ABMA 62", ["24/16", "43", "13/9 13/10"], "13/9 and hit a blot."),
        (FOUR, None, ["a1", "a2", "b1", "b2", "g1", "c1", "g2", "d1", "g3", "c2", "f1", "d2"], "with a2, b2, c2, d2."),
        ("tic-tac-toe", None, ["a1", "a2", "b2", "a3", "c1", "b1", "c3"], "Won with a1, b2, c3."),
    ],
)
def test_what_happened_is_said(game, text, moves, told):
    end = after(game, text, *moves)
    renderer = renderer_of(end.game, 0)
    steps = [step_to(one, renderer, 0) for one in end.history()[1:]]
    assert told in f"{in_sentences(steps, renderer)} {status(end, renderer, 0)} {renderer.summary(end)}"


def test_the_score_that_is_told_is_the_one_that_decides():
    for position in random_positions("go", 20, seed=3):
        end = position if position.result else position.play("pass")
        end = end if end.result else end.play("pass")
        words = renderer_of(end.game).summary(end).split()
        assert (float(words[1]) > float(words[words.index("White") + 1])) == (end.result[0] > 0)


@pytest.mark.parametrize(
    ("game", "text", "moves", "spots", "why"),
    [
        ("go", KO, ["c2"], ["b2"], "ko rule"),
        ("go", "9/9/9/9/9/9/9/O8/1O7 X", [], ["a1"], "suicide"),
        ("othello", None, [], ["a1"], "must flip"),
        ("checkers", "B:W18:B1,15", [], ["b8"], "must capture"),
        ("chess", None, [], ["a1"], "blocked or pinned"),
        ("chess", None, ["e4", "e5"], ["d1", "d4"], "in the way"),
        ("chess", None, [], ["g1", "g3"], "a knight moves"),
        ("chess", "4r2k/8/8/8/8/8/4R3/4K3 w - - 0 1", [], ["e2", "a2"], "your king would be in check"),
        ("chess", "k4r2/8/8/8/8/8/8/4K2R w K - 0 1", [], ["e1", "g1"], "castling needs"),
        ("backgammon", "4HPwATDgc/ABMA 65", [], ["24", "19"], "19 point is blocked"),
        ("backgammon", "4HPwATDgc/ABMA 65", [], ["8", "off"], "must be home"),
        ("oh-hell", "K84.9.2.AT/T65.A.4.K7/92.J.AK3.2 TD 1,5", [], ["1"], "add up to 7"),
        (FOUR, None, [f"a{row}" for row in range(1, 7)], ["a3"], "column is full"),
        (BATTLESHIPS, None, [], ["Player 2's sea a1"], "made on Player 1's sea"),
    ],
)
def test_a_refused_move_says_why(game, text, moves, spots, why):
    with pytest.raises(selfplay.SelfplayError, match=why):
        clicked(after(game, text, *moves), *spots)


def test_a_typed_move_is_refused_for_the_same_reason():
    position = after("go", KO, "c2")
    with pytest.raises(selfplay.SelfplayError, match="ko rule"):
        read_move(position, renderer_of(position.game), "B2")


@pytest.mark.parametrize(
    ("game", "text", "spots", "meant"),
    [
        ("chess", "r3k3/8/8/8/8/8/8/4K3 b q - 0 1", ["e8", "a8"], "e8c8"),
        ("checkers", "B:W6,15,32:B1", ["b8", "f4"], "1x10x19"),
        ("backgammon", "4HPwATDgc/ABMA 65", ["24", "13"], "24/18 18/13"),
        ("backgammon", "4HPwATDgc/ABMA 22", ["13", "7", "6", "4"], "13/11 11/9 9/7 6/4"),
        (FOUR, None, ["d6"], "d1"),
        (BATTLESHIPS, None, ["c1", "a1"], "a1-b1-c1"),
        (BATTLESHIPS, None, ["a1-b1-c1"], "a1-b1-c1"),
    ],
)
def test_a_move_can_be_clicked_as_people_do(game, text, spots, meant):
    assert clicked(after(game, text), *spots) == meant


def test_no_shortcut_guesses():
    with pytest.raises(selfplay.SelfplayError, match="a1 is taken"):
        clicked(after("tic-tac-toe", "XOXOXO---"), "a1")
    with pytest.raises(selfplay.SelfplayError, match="one die at a time"):
        clicked(after("backgammon", "4HPwATDgc/ABMA 62", "24/16", "42"), "13", "7")


@pytest.mark.parametrize(
    ("model", "text", "term", "places"),
    [
        ("chess/learned", "4k3/p6p/8/3P4/8/8/P7/4K3 b - - 0 1", "pawns.passed", ["d5", "h7"]),
        ("chess/learned", "r3k3/p7/8/8/8/8/P7/1N2K2R b - - 0 1", "kings.rook_to_ours", ["h1", "a8"]),
        ("othello/textbook", None, "squares.disc", ["d4", "e4", "d5", "e5"]),
        ("go/textbook", "9/9/9/9/4X4/9/9/9/O8 X", "area.line", ["a1"]),
        ("backgammon/learned", "4HPwATDgc/ABMA 31", "points.stacked", ["6", "12", "13", "19"]),
    ],
)
def test_the_places_that_a_term_counts_come_from_its_definition(model, text, term, places):
    model = selfplay.load(model)
    assert counted_places(model, model.game.position(text), renderer_of(model.game), 0)[term] == places


@pytest.mark.parametrize("game", built_in_games())
def test_every_built_in_term_has_plain_words(game):
    game = selfplay.game(game)
    for group in load_groups(game, built_in_groups(game)):
        assert group.declared.titles.keys() == group.terms.keys(), group.name


def test_hexagons_that_touch_are_drawn_touching():
    grid = Grid.hexagon(3)
    renderer = type(renderer_of(selfplay.game(FOUR)))(selfplay.game(FOUR), grid=grid)
    boxes = renderer.places()
    for one, other in itertools.combinations(boxes, 2):
        distance = abs(complex(*boxes[one].centre) - complex(*boxes[other].centre))
        assert (distance < 101) == (grid.cell(other) in grid.neighbours()[grid.cell(one)])
    assert all(0 < box.x < box.x + box.width < renderer.width for box in boxes.values())
