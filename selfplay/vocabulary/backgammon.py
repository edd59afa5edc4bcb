"""The names for writing features of backgammon."""

from selfplay.games.backgammon.vocabulary import *  # noqa: F403
from selfplay.games.backgammon.vocabulary import __all__ as __all__
