import pytest

import selfplay
from selfplay.storage.errors import SelfplayError
from tests.oracles.poker import histories, our_move


@pytest.mark.parametrize(("name", "count", "information_states"), [("kuhn", 58, 12), ("leduc", 9457, 936)])
def test_every_history_agrees_with_openspiel(name, count, information_states):
    views = set()
    every = list(histories(name))
    for ours, theirs in every:
        assert ours.result == (tuple(theirs.returns()) if theirs.is_terminal() else None)
        if ours.result is None:
            assert sorted(ours.move_codes) == sorted(
                our_move(name, ours, theirs, one) for one in theirs.legal_actions()
            )
            assert ours.mover == (None if theirs.is_chance_node() else theirs.current_player())
            if ours.mover is not None:
                views.add((str(ours.seen_by(ours.mover)), theirs.information_state_string()))
    assert len(every) == count
    assert len(views) == len(dict(views)) == len({theirs for _, theirs in views}) == information_states


@pytest.mark.parametrize("text", ["", "Ks", "Ks ? bet", "? Qh check bet raise call Js bet", "Ks Qh bet fold"])
def test_text_gives_back_the_position(text):
    game = selfplay.game("leduc")
    assert game.position(str(game.position(text) if text else game.position())) == game.position(text or None)


@pytest.mark.parametrize("text", ["K K", "? ?", "K Q raise raise", "K ? check check", "A"])
def test_impossible_hands_are_refused(text):
    with pytest.raises(SelfplayError):
        selfplay.game("kuhn").position(text)


def test_the_opponents_card_is_seen_only_at_a_showdown():
    game = selfplay.game("kuhn")
    assert str(game.position("K Q bet fold").seen_by(1)) == "? Q bet fold"
    assert str(game.position("K Q bet call").seen_by(1)) == "K Q bet call"
