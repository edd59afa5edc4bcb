"""The names for writing features of tic-tac-toe."""

from selfplay.games.tic_tac_toe.vocabulary import *  # noqa: F403
from selfplay.games.tic_tac_toe.vocabulary import __all__ as __all__
