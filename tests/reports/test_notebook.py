import pytest
from pages import MODELS, SCRIPT, Page, script_run, short_name
from playing import random_model, random_positions

import selfplay


def shown(thing):
    return Page(thing._repr_html_())


@pytest.mark.parametrize("model", MODELS, ids=short_name)
def test_any_games_positions_and_models_are_displayed(model):
    loaded = selfplay.load(model)
    for position in [loaded.game.position(), *random_positions(model.rpartition("/")[0], 3, seed=1)]:
        page = shown(position)
        assert len(page.of_class("board") + page.of_class("diagram")) == 1
        assert str(position) in page.text
    assert f"{len(loaded.vector):,} weights" in shown(loaded).text


def test_a_position_is_a_board_with_its_pieces_and_its_state():
    page = shown(selfplay.game("chess").position().play_all(["f3", "e5", "g4", "Qh4"]))
    assert sum(use["href"] == "#selfplay-chess-p" for use in page.all("use")) == 16
    assert "Black wins" in page.text


def test_a_model_is_heat_maps_and_tables():
    model = random_model("tic-tac-toe")
    page = shown(model)
    assert len(page.of_class("board")) == 1
    assert "lines.fork" in page.text
    assert f"{abs(model.weights['lines.fork[to move]']):.2f}"[:3] in page.text


def test_a_match_is_a_table():
    result = selfplay.match("tic-tac-toe/textbook", "random", games=20, depth=2, workers=1)
    assert f"{result.wins} {result.draws} {result.losses} {result.score:.1%}" in shown(result).text


def test_a_match_for_points_has_its_margin():
    result = selfplay.match("oh-hell/textbook", "random", games=3, depth=1, workers=1)
    assert "Points a game" in shown(result).text


def test_a_run_is_its_curves_and_names_show_as_text(tmp_path):
    run = script_run(tmp_path)
    assert [image["src"][:18] for image in shown(run).all("img")] == ["data:image/svg+xml"] * 2
    for thing in (run, run.model, selfplay.match(run.model, "random", games=2, depth=1, workers=1)):
        page = shown(thing)
        assert SCRIPT in page.text
        assert not page.all("script")
