"""Games as a newcomer writes them play the same compiled as in the interpreter."""

import logging
import random
import re
import types
from pathlib import Path

import numpy as np
import pytest

from selfplay.checks.timing import advice_on_containers
from selfplay.native.structs import fields_of
from selfplay.rules.loader import load_game

DRAFTS = Path(__file__).parent / "drafts"


class PlainState:
    """A state of Python's own ints and lists."""

    def __init__(self, kind):
        for name, field in fields_of(kind).items():
            setattr(self, name, 0 if field.length is None else np.zeros(field.length, object))

    def __setattr__(self, name, value):
        super().__setattr__(name, np.array(value, object) if isinstance(value, list) else value)


def plain_games(game, count):
    """Yields each position of some random games, with its state and legal moves as the interpreter has them."""
    choices = random.Random(1)
    for _ in range(count):
        position, state = game.position(), PlainState(game.state)
        game.start(state)
        while True:
            found = []
            game.moves(state, types.SimpleNamespace(add=found.append))
            yield position, state, found
            if not found:
                break
            move = choices.choice(found)
            game.play(state, move)
            position = position.after(move)


@pytest.mark.parametrize("name", ["kalah", "atari_go", "pawn_race"])
def test_a_first_draft_plays_as_it_does_in_python(name, caplog):
    game = load_game(DRAFTS / f"{name}.py")
    with caplog.at_level(logging.WARNING):
        for position, state, found in plain_games(game, 20):
            assert list(position.move_codes) == found
            assert position.mover == game.mover(state) or not found
            if not found:
                assert list(position.result) == [game.payoff(state, seat) for seat in range(2)]
    assert not caplog.text


def test_check_times_each_part_and_names_the_lines_that_build_containers(cli):
    found = cli("check", DRAFTS / "atari_go.py", "--json").json
    assert list(found["nanoseconds"]) == ["moves", "play", "the features in patterns"]
    assert all(each > 0 for each in found["nanoseconds"].values())
    advice = advice_on_containers([load_game(DRAFTS / "atari_go.py").rules.moves])
    lines = (DRAFTS / "atari_go.py").read_text().splitlines()
    named = [lines[int(number) - 1] for one in advice for number in re.findall(r" (\d+)[,:]", one)]
    assert named and all(re.search(r"[\[{]|set\(|\.(add|append)\(", line) for line in named)
