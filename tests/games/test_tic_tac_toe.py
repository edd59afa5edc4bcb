import pytest

import selfplay
from selfplay.rules.perft import perft

GAME = selfplay.game("tic-tac-toe")


def test_published_counts():
    assert [perft(GAME.position(), depth) for depth in range(5, 10)] == [15120, 54720, 148176, 200448, 127872]


@pytest.mark.parametrize("text", ["XX-------", "XXXOO-O--", "O--------", "XO", "XO?------"])
def test_impossible_positions_are_refused(text):
    with pytest.raises(selfplay.SelfplayError, match="bad tic-tac-toe position"):
        GAME.position(text)


@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize("seat", [0, 1])
def test_the_learned_model_at_depth_2_loses_to_no_line_of_play(seat, plain):
    """Several seeds, so that no lucky way of breaking a tie hides a losing move."""
    engines = [selfplay.Engine("tic-tac-toe/learned", hash_mb=0.01, seed=seed) for seed in range(3)]
    waiting, seen = [GAME.position()], set()
    while waiting:
        position = waiting.pop()
        if position in seen:
            continue
        seen.add(position)
        if position.result is not None:
            assert position.result[seat] >= 0, position.history()
        elif position.mover == seat:
            waiting += [position.play(engine.search(position, depth=2, plain=plain).move) for engine in engines]
        else:
            waiting += map(position.play, position.moves())
    assert len(seen) > 100
