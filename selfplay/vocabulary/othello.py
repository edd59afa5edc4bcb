"""The names for writing features of othello."""

from selfplay.games.othello.vocabulary import *  # noqa: F403
from selfplay.games.othello.vocabulary import __all__ as __all__
