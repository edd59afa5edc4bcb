import pytest
from playing import random_positions

import selfplay
from selfplay.evaluation.groups import load_groups
from selfplay.evaluation.per_piece import verify_per_piece
from selfplay.rules.random_positions import random_states

CHESS = selfplay.game("chess")


@pytest.mark.parametrize("name", ["material", "squares", "kings", "king_squares"])
def test_the_built_in_claims_hold(name):
    verify_per_piece(load_groups(CHESS, name)[0], random_states(CHESS, 500))


def test_the_search_sees_eval_whichever_way_it_came():
    model = selfplay.load("chess/learned")
    engine = selfplay.Engine(model, without=["quiescence", "correction", "extensions"])
    for position in random_positions("chess", 40, seed=4, most_plies=150):
        children = [position.play(move) for move in position.moves()]
        if all(child.result is None for child in children):
            best = max(-model.evaluate(child) for child in children)
            assert engine.search(position, depth=1).score == pytest.approx(best, abs=1e-3)


@pytest.mark.parametrize(
    "body",
    [
        "f.term += len(us.bishops) > 1",
        "f.term += len(us.knights & us.by_pawns)",
        "f.term += len(us.pawns) * distance(us.king, them.king)",
    ],
)
def test_check_refuses_a_false_claim(cli, tmp_path, body):
    (tmp_path / "claim.py").write_text(f"@per_piece\n@features(term=COUNT)\ndef claim(us, them, f):\n    {body}\n")
    error = cli("check", "claim.py").error
    assert "claim.py" in error
    assert "no sum over single pieces in the position" in error


def test_marked_and_unmarked_functions_do_not_share_a_file(tmp_path):
    function = "@features({0}=COUNT)\ndef {0}(us, them, f):\n    f.{0} += len(us.pawns)\n"
    (tmp_path / "mixed.py").write_text(function.format("one") + "@per_piece\n" + function.format("two"))
    with pytest.raises(selfplay.SelfplayError, match="separate files"):
        load_groups(CHESS, [tmp_path / "mixed.py"])
