import pytest
from playing import random_model, random_positions

import selfplay
from selfplay.search.explanation import TermValue, end_of_line, explain, largest_terms


@pytest.mark.parametrize("game", ["chess", "othello", "oh-hell"])
def test_the_sides_add_up_to_eval(game):
    model = random_model(game)
    for position in random_positions(game, 5, seed=4, most_plies=40):
        found = explain(model, position, position.facts.turn)
        assert found.total == pytest.approx(model.evaluate(position))
        assert sum(term.ours - term.theirs for term in found.largest(3)) == pytest.approx(found.total)


def test_a_line_is_carried_on_until_it_is_quiet():
    model = selfplay.load("checkers/textbook")
    position = model.game.position("B:W10,14,19,23,26,28,31,32:B3,5,7,8,9,12,20")
    found = selfplay.Engine(model).search(position, depth=1)
    end = end_of_line(model, position, found.line)
    assert model.evaluate(position) < 0
    assert explain(model, end, position.mover).total == pytest.approx(found.score, abs=1)

    chess = selfplay.load("chess/textbook")
    end = end_of_line(chess, chess.game.position("4k3/8/2p5/3p4/8/8/8/3QK3 w - - 0 1"), ["d1d5"])
    assert explain(chess, end, 0).total == -1


def test_the_rest_is_never_the_longest_bar():
    terms = [TermValue(str(n), value, value, 0) for n, value in enumerate([9, 2, 1, 1, 1, -1, 0.1, 0.1])]
    assert [term.value for term in largest_terms(terms, 2)] == [9, 2, 1, 1, pytest.approx(0.2)]
