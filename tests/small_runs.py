"""A run of tic-tac-toe that takes a tenth of a second."""

import pytest

import selfplay

SETTINGS = {"games": 75, "seed": 5, "window": 2}
COMMAND = ("train", "tic-tac-toe", "--games", 75, "--seed", 5, "--window", 2)
CORNERS = """
@features(corner=COUNT)
def corners(us, them, f):
    f.corner += len(us.marks & Squares(0b101000101))
"""


@pytest.fixture(scope="module", autouse=True)
def without_plots():
    """The curve and the report take ten times as long as these runs."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(selfplay.Run, "plot", lambda self, path: None)
        patch.setattr(selfplay.Run, "report", lambda self, path: None)
        yield


def train(out, generations=4, **changes):
    return selfplay.train("tic-tac-toe", out=out, generations=generations, **SETTINGS | changes)
