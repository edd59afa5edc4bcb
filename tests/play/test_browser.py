"""The pages in headless Chromium. A test fails on any console error, dialog, or request to another address."""

import re
import shutil
import threading
from contextlib import ExitStack

import pytest
from pages import OWN_GAMES, SCRIPT, quick_advice, script_run  # noqa: F401
from playwright.sync_api import sync_playwright

from selfplay.play.opponents import Opponents
from selfplay.play.web import HOST, Defaults, application, open_server
from selfplay.search.limit import Limit

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PHONE = {"width": 360, "height": 740}
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="the browser tests need chromium on PATH")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser):
    page, faults = browser.new_page(), []
    page.set_default_timeout(300_000)  # The server may have to compile.
    page.add_init_script("{ const later = setTimeout; window.setTimeout = (task) => later(task); }")  # no pauses
    page.on("console", lambda message: message.type in ("error", "warning") and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda asked: asked.url.startswith(("file:", f"http://{HOST}:")) or faults.append(asked.url))
    yield page
    page.set_viewport_size(PHONE)
    width = page.evaluate("document.documentElement.scrollWidth")
    page.close()
    assert not faults
    assert width <= PHONE["width"]


class Player:
    def __init__(self, page):
        self.page = page

    def wait(self):
        self.page.wait_for_selector("body[aria-busy=false]")

    def press(self, selector):
        self.page.click(selector)
        self.wait()

    def click(self, *spots):
        for spot in spots:
            self.press(f'[data-spot="{spot}"]')

    def start_from(self, position):
        self.page.fill("[name=position]", position)
        self.press("text=New game")

    def offered(self):
        return self.page.locator(".offered, #choices button").evaluate_all("all => all.map(one => one.dataset.spot)")

    def moves(self):
        return self.page.locator("#moves [data-ply]").all_inner_texts()

    def text(self, name):
        return self.page.inner_text(f"#{name}")


@pytest.fixture
def sit_down(page):
    with ExitStack() as stack:

        def against(model, depth=1):
            server = open_server(application(Opponents(str(model)), Defaults(Limit(depth=depth), seed=1)), 0)
            threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
            stack.callback(server.shutdown)
            page.goto(f"http://{HOST}:{server.port}/")
            player = Player(page)
            player.wait()
            return player

        yield against


def test_a_whole_game_of_tic_tac_toe(sit_down):
    player = sit_down("tic-tac-toe/textbook", depth=9)
    assert len(player.offered()) == 9
    while player.offered():
        player.press("#hint")
        player.click(re.fullmatch(r"Try (\w+)\.", player.text("message"))[1])
    assert (player.text("status"), len(player.moves())) == ("Drawn", 9)
    player.press("#undo")
    assert (player.text("status"), len(player.moves())) == ("Your move as X", 8)


def test_a_promotion_in_chess(sit_down):
    player = sit_down("chess/textbook")
    player.start_from("7k/P6p/8/8/8/8/8/K7 w - - 0 1")
    player.click("a7", "a8")
    assert sorted(player.offered()) == ["bishop", "knight", "queen", "rook"]
    player.click("knight")
    assert player.moves()[0] == "a8=N"
    assert player.text("position").startswith("N")
    assert "material.knight" in player.text("outlook")


def test_mistakes_are_answered_and_a_reload_keeps_the_game(sit_down, page):
    player = sit_down("chess/textbook")
    player.click("e2", "e5")
    assert "not a legal move" in player.text("message")
    player.click("e4")
    player.start_from(SCRIPT)
    assert SCRIPT in player.text("message")
    page.fill("[name=move]", "Nf3")
    player.press("#typed button")
    page.reload()
    player.wait()
    assert player.moves()[::2] == ["e4", "Nf3"]


def test_a_multi_jump_in_checkers(sit_down):
    player = sit_down("checkers/textbook")
    player.start_from("B:W6,15,32:B1")
    player.click("b8", "d6")
    assert (player.offered(), player.moves()) == (["f4"], [])
    player.click("f4")
    assert player.moves()[0] == "1x10x19"


def test_a_backgammon_turn(sit_down, page):
    player = sit_down("backgammon/textbook")
    player.start_from("4HPwATDgc/ABMA 31")
    player.click("6", "5")
    assert page.locator(".die").get_attribute("aria-label") == "a die showing 3"
    player.click("8", "5")
    assert player.moves()[0] == "8/5 6/5"
    assert len(player.moves()) == 2


def test_a_trick_of_oh_hell(sit_down):
    player = sit_down("oh-hell/textbook")
    player.start_from("A84.9.2.AT/T65.A.4.K7/92.J.AK3.2 TD")
    player.click("bid 2", "AS")
    assert re.fullmatch(r"bid 2 bid \d bid \d A♠ \w+♠ \w♠", " ".join(player.moves()))
    assert "West (you): bid 2, won 1" in player.page.text_content("#board")


def test_a_users_game_is_drawn_from_its_board_and_played_from_either_side(sit_down, page):
    player = sit_down(f"{OWN_GAMES[0]}/zero")
    assert player.offered() == [f"{column}1" for column in "abcdefg"]
    page.select_option("[name=side]", "2")
    player.press("text=New game")
    page.locator(".offered").first.press("Enter")
    player.wait()
    assert (player.text("status"), len(player.moves())) == ("Your move as O", 3)


def test_a_run_named_like_a_script_is_played_and_its_report_stepped_through(sit_down, page, tmp_path):
    run = script_run(tmp_path)
    player = sit_down(run.path)
    assert SCRIPT in page.inner_text("h1")
    player.start_from("X--------")
    assert "<img src=x onerror=alert(1)>.corners" in player.text("outlook")
    page.select_option("[name=generation]", "0")
    player.wait()
    assert "corners" not in player.text("outlook")

    page.goto((run.path / "report.html").as_uri())
    assert SCRIPT in page.inner_text("#weights")
    assert page.locator("img").evaluate_all("all => all.every(image => image.naturalWidth > 0)")
    page.click("button:text('Next')")
    assert page.inner_text(".frame .status") == "O to move"
    page.keyboard.press("End")
    assert page.inner_text(".frame .status") in ("X wins", "O wins", "Drawn")
    page.locator(".moves button").nth(1).click()
    assert (page.inner_text(".frame .status"), page.input_value(".sample input")) == ("X to move", "2")
