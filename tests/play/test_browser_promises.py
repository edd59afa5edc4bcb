"""In a browser: no secret leaks, no move is played blind, no game is lost, and the reasons fit the advice."""

import re
import threading

import pytest
from pages import OWN_GAMES, quick_advice  # noqa: F401

from selfplay.play.advice import Advice

BATTLESHIPS = f"{OWN_GAMES[2]}/zero"
DEAL = "A84.9.2.AT/T65.A.4.K7/92.J.AK3.2 TD 1,5,5"


def test_firing_where_the_advice_would_hide_a_ship_does_not_sink_one(sit_down):
    player = sit_down(BATTLESHIPS, seed=1)
    advised = player.page.inner_text(".line").split("-")
    player.click(advised[-1], advised[0])
    second = player.offered()[0]
    player.click(second)
    player.click(next(spot for spot in player.offered()))
    news = []
    for cell in advised:
        player.click(cell)
        news.append(re.match(rf"You played {cell}: a (hit|miss)\.", player.text("news"))[1])
    assert "miss" in news
    assert player.page.inner_text("#board .legend").split() == ["x", "hit", "#", "ship", "o", "miss"]


def test_a_click_before_the_reply_is_seen_is_not_played(sit_down, page):
    player = sit_down("tic-tac-toe/textbook")
    points = [player.centre(spot) for spot in ("a1", "c3", "a3")]
    held = []
    page.route("**/reply", lambda route: held.append(route))
    for point in points[:2]:
        page.mouse.click(*point)
    page.wait_for_selector("#busy:has-text('Thinking')", state="visible")
    page.mouse.click(*points[2])
    held[0].continue_()
    player.wait()
    assert player.moves()[0] == "a1"
    assert len(player.moves()) == 2


def test_a_double_click_plays_one_card_and_chooses_no_promotion(sit_down, page):
    player = sit_down("oh-hell/textbook")
    player.start_from(DEAL)
    point = player.centre("AS")
    page.mouse.click(*point)
    player.wait()
    page.mouse.move(*player.centre("8S"))
    page.mouse.down(click_count=2)  # the second click of a slow double click
    page.mouse.up(click_count=2)
    player.wait()
    assert len(player.moves()) == 3
    assert player.text("news").endswith("You took the trick with A♠.")

    player = sit_down("chess/textbook")
    player.start_from("7k/P6p/8/8/8/8/8/K7 w - - 0 1")
    player.click("a7")
    page.dblclick('[data-spot="a8"]')
    player.click("a8")
    assert (player.moves(), len(player.offered())) == ([], 4)


def test_moves_are_taken_while_the_advice_is_still_being_compiled(sit_down, page, monkeypatch):
    player = sit_down("tic-tac-toe/textbook")
    compiled = threading.Event()
    reasons = Advice.reasons
    monkeypatch.setattr(Advice, "reasons", lambda advice: compiled.wait() and reasons(advice))
    page.reload()
    page.wait_for_selector("body:not(.busy)")
    page.click('[data-spot="b2"]')
    page.wait_for_selector("#moves [data-ply='2']")
    compiled.set()
    player.wait()
    assert "your expected score" in player.text("outlook")


def test_a_game_and_its_choices_survive_other_tabs_a_restart_and_a_new_game(sit_down, page):
    player = sit_down("tic-tac-toe/textbook", depth=2)
    page.click("#thoughts summary")
    player.start_from("X--------", side="2")
    player.click("b2")
    moves = player.moves()

    other = player.duplicate()
    assert other.moves() == moves
    other.click(other.offered()[0])
    for _ in range(17):
        page.request.post(page.url + "games", data={})
    player.press("#hint")
    assert player.moves() == moves

    player = sit_down("tic-tac-toe/textbook", depth=1)
    assert (player.moves(), player.text("status")) == (moves, "Your move as O")
    assert [page.input_value(f"[name={name}]") for name in ("strength", "side")] == ["As given: depth 2", "2"]
    assert not page.is_visible("#outlook")

    player.start_from("")
    assert len(player.moves()) == 1
    player.press("#earlier button")
    assert player.moves() == moves


@pytest.mark.parametrize("action", ["pick", "reply"])
def test_a_request_that_fails_is_made_good(sit_down, page, action):
    def lose_the_answer(route):
        route.fetch()
        route.abort()

    player = sit_down("tic-tac-toe/textbook")
    page.route(f"**/{action}", lose_the_answer if action == "pick" else lambda route: route.abort(), times=1)
    player.click("b2")
    assert (len(player.moves()), player.text("status"), player.text("message")) == (2, "Your move as X", "")


def test_a_pasted_position_is_the_one_that_was_copied(sit_down, page):
    player = sit_down("backgammon/textbook")
    player.start_from("", side="2")
    copied = player.text("position"), player.labels()
    player.start_from(copied[0])
    assert (player.text("position"), player.labels()) == copied
    assert (player.text("status"), player.moves()) == ("Your move as White (O)", [])

    player = sit_down("oh-hell/textbook")
    player.start_from("Q7.3.A.A54/K8.4.K.K32/??????? 3S - -", side="1")
    player.click("bid 2", "AD")
    assert player.moves()[3:5] == ["A♦", "K♦"]
    assert player.text("status") == "Your move as West"

    player = sit_down("chess/textbook")
    player.start_from("7k/7p/8/8/8/8/P7/K7 b - - 0 57", side="1")
    assert player.text("moves").startswith("57.")


def test_the_terms_are_those_at_the_end_of_the_line(sit_down, page):
    player = sit_down("checkers/textbook")
    player.start_from("B:W10,14,19,23,26,28,31,32:B3,5,7,8,9,12,20")
    headline, worth = map(int, re.findall(r"(\d+)%", player.text("outlook"))[:2])
    assert headline > 60
    assert headline == pytest.approx(worth, abs=3)
    assert "Number of men" in player.text("outlook")

    men = page.locator(".preview circle[r='37']")
    at_the_end = men.count()
    page.click("[data-frame='0']")
    assert men.count() > at_the_end
    page.hover("text=Number of men")
    assert men.count() == at_the_end
    assert 0 < page.locator("[data-counted].shown").count() == page.locator(".preview circle[r='24']").count()


def test_pieces_are_dragged_and_the_keys_work(sit_down, page):
    player = sit_down("chess/textbook")
    player.start_from("4k3/pppp4/8/8/8/8/4P3/4K2R w K - 0 1")
    player.press("#hint")
    hint = player.text("message")
    player.click("e2")
    assert (player.text("message"), page.locator("#board .hinted").count()) == (hint, 2)
    page.keyboard.press("Escape")
    player.wait()
    assert "e1, white king, legal" in player.labels()
    page.drag_and_drop('[data-spot="e1"]', '[data-spot="h1"]')
    player.wait()
    page.focus('[data-spot="f1"]')
    for key in ("ArrowUp", "ArrowLeft", "Enter", "ArrowUp", "ArrowUp", "Enter"):
        page.keyboard.press(key)
        player.wait()
    assert player.moves()[::2] == ["O-O", "e4"]
    assert page.evaluate("document.activeElement.dataset.spot") == "e4"


def test_on_a_phone_either_way_up_the_board_and_a_refusal_are_both_in_view(sit_down, page):
    player = sit_down("oh-hell/textbook")
    player.start_from("84.9.2.AT/T65.A.4.K7/92.J.AK3.2 TD 1,5,5 AS")
    for width, height in ((360, 740), (740, 360)):
        page.set_viewport_size({"width": width, "height": height})
        player.click("AH")
        assert "you must follow suit, and spades were led" in player.text("message")
        for part in ("#board", "#message", "#undo"):
            box = page.locator(part).bounding_box()
            assert 0 <= box["y"] <= box["y"] + box["height"] <= height
