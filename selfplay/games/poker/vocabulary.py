"""The names for writing poker features. `us` is a `Player`, and `us.action` is the action that is being scored."""

from selfplay.evaluation import vocabulary
from selfplay.evaluation.vocabulary import *  # noqa: F403
from selfplay.evaluation.vocabulary import table
from selfplay.games.poker.hand import CALL, FOLD, RAISE
from selfplay.games.poker.view import Player

RANK = table(["J", "Q", "K"])
"""A table with an entry for each rank, to be indexed by `us.rank` or `us.board`."""

__all__ = ["CALL", "FOLD", "RAISE", "RANK", "Player"]
__all__ += vocabulary.__all__
