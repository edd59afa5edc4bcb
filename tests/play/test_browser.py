"""Whole moves and games on the page, and the report, in a browser."""

import re

from pages import OWN_GAMES, SCRIPT, quick_advice, script_run  # noqa: F401


def test_a_whole_game_of_tic_tac_toe(sit_down):
    player = sit_down("tic-tac-toe/textbook", depth=9)
    assert len(player.offered()) == 9
    while player.offered():
        player.press("#hint")
        player.click(re.fullmatch(r"Try (\w+)\.", player.text("message"))[1])
    assert (player.text("status"), len(player.moves())) == ("Drawn: full board", 9)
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
    assert re.search("Number of knights|seen the end", player.text("outlook"))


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
    assert page.locator("#board .die").get_attribute("aria-label") == "a die showing 3"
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
    assert "Corners (<img src=x onerror=alert(1)>)" in player.text("outlook")
    page.select_option("[name=generation]", "0")
    player.wait()
    assert "Corners" not in player.text("outlook")

    page.goto((run.path / "report.html").as_uri())
    assert SCRIPT in page.inner_text("#weights")
    assert page.locator("img").evaluate_all("all => all.every(image => image.naturalWidth > 0)")
    page.click("button:text('Next')")
    assert page.inner_text(".frame .status") == "O to move"
    page.keyboard.press("End")
    assert page.inner_text(".frame .status") in (
        "X wins: three in a row",
        "O wins: three in a row",
        "Drawn: full board",
    )
    page.locator(".moves button").nth(1).click()
    assert (page.inner_text(".frame .status"), page.input_value(".sample input")) == ("X to move", "2")
